package query

import (
	"cmp"

	"github.com/dbgbuf/dbgbuf/dbgbuf/record"
)

// compare compares the numbers that a and b stand for, whatever their kinds.
func compare(op string, a, b *value) *value {
	// A float64 holds integers of this width.
	const exactWidth = 54
	switch {
	case op == ">":
		return compare("<", b, a)
	case op == ">=":
		return compare("<=", b, a)
	case !a.kind.Float() && !b.kind.Float() && (a.wide() || b.wide()):
		return comparison[int64](op, integerOrder(a, b), constantBool(false))
	case !a.kind.Float() && !b.kind.Float():
		return comparison[int64](op, a, b)
	case a.width > exactWidth:
		return comparison[float64](op, mixedOrder(a, b), constantFloat(record.KindFloat64, 0))
	case b.width > exactWidth:
		return comparison[float64](op, constantFloat(record.KindFloat64, 0), mixedOrder(b, a))
	}
	return comparison[float64](op, toFloat(rounded(a, b.kind)), toFloat(rounded(b, a.kind)))
}

func comparison[T int64 | float64](op string, a, b *value) *value {
	return computeBool(func(live, out []uint64) { compareAll(op, as[T](a.eval(live).low), as[T](b.eval(live).low), out) })
}

func compareAll[T int64 | float64](op string, x, y []T, out []uint64) {
	x, y = x[:len(out)], y[:len(out)]
	switch op {
	case "==":
		for i := range out {
			out[i] = bit(x[i] == y[i])
		}
	case "!=":
		for i := range out {
			out[i] = bit(x[i] != y[i])
		}
	case "<":
		for i := range out {
			out[i] = bit(x[i] < y[i])
		}
	case "<=":
		for i := range out {
			out[i] = bit(x[i] <= y[i])
		}
	}
}

// integerOrder has the sign of a - b.
func integerOrder(a, b *value) *value {
	return compute(record.KindInt32, 2, func(live []uint64, out vector) {
		x, y := a.eval(live), b.eval(live)
		for i := range out.low {
			out.low[i] = uint64(x.at(i).compare(y.at(i)))
		}
	})
}

// mixedOrder has the sign of the integer a minus the float b, or is NaN if b is.
func mixedOrder(a, b *value) *value {
	return computeFloat(record.KindFloat64, func(live []uint64, out []float64) {
		x, y := a.eval(live), as[float64](b.eval(live).low)
		for i := range out {
			if out[i] = x.at(i).float() - y[i]; out[i] == 0 {
				out[i] = float64(cmp.Compare(x.at(i).excess(), 0))
			}
		}
	})
}

// truth is 1 where v is not 0.
func truth(v *value) *value {
	if v.kind == record.KindBool {
		return v
	}
	return compare("!=", v, constantBool(false))
}

func not(v *value) *value { return compare("==", v, constantBool(false)) }

// logical joins two bools by && or ||. Only the records that a leaves open are live for
// b, and if there are none, b is not computed.
func logical(op string, a, b *value) *value {
	decides := bit(op == "||")
	switch {
	case a.fixed != nil && a.fixed.low[0] == decides:
		return a
	case a.fixed != nil:
		return b
	}
	return computeBool(func(live, open []uint64) {
		left, some := a.eval(live).low[:len(open)], uint64(0)
		for i, alive := range live[:len(open)] {
			open[i] = alive & (left[i] ^ decides)
			some |= open[i]
		}
		if some == 0 {
			copy(open, left)
			return
		}
		for i, right := range b.eval(open).low[:len(open)] {
			open[i] = open[i]&right | left[i]&decides
		}
	})
}
