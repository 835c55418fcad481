package query

import (
	"math"
	"slices"
	"unsafe"

	"github.com/dbgbuf/dbgbuf/dbgbuf/record"
	"github.com/dbgbuf/dbgbuf/hostread"
)

// vector has one number for each record of a batch. A float is the bits of a float64,
// and a bool 0 or 1. An integer is in two's complement; if its value is wide, high has
// the bits above 64.
type vector struct{ low, high []uint64 }

// value is a compiled expression.
type value struct {
	// kind is the column's kind, or the one that C would give the result.
	kind record.Kind
	// width is the bits that hold an integer and its sign, whatever the record. It lets
	// most arithmetic run without checks.
	width int
	// fixed is set if the value is the same for every record.
	fixed *vector
	// enum has the names of an enum column's values.
	enum *record.Type
	// eval computes the vector, which is valid until its next call and must not be changed.
	// Only records whose entry in live is 1 can fail, and only their results are defined.
	eval func(live []uint64) vector
}

// maxWidth holds every int64 and every uint64.
const maxWidth = 65

func (v *value) wide() bool { return v.width > 64 }

// machine is the state of one iteration over one table.
type machine struct {
	batch   *hostread.Batch
	turn    int // counts batches, so that a column is read once for each
	ones    []uint64
	records []hostread.Record
	listed  int // the turn that records are of
	err     *Error
	errRow  int
}

// run evaluates v for a batch.
func (m *machine) run(v *value, batch *hostread.Batch) (vector, error) {
	m.batch, m.err = batch, nil
	m.turn++
	for len(m.ones) < batch.Len() {
		m.ones = append(m.ones, 1)
	}
	result := v.eval(m.ones[:batch.Len()])
	if m.err != nil {
		r := m.list()[m.errRow]
		m.err.Message += ", in the record of " + r.Thread().String() + " from " + r.Site().String()
		return vector{}, m.err
	}
	return result, nil
}

func (m *machine) list() []hostread.Record {
	if m.listed != m.turn {
		m.records, m.listed = slices.AppendSeq(m.records[:0], m.batch.Records()), m.turn
	}
	return m.records
}

// fail notes that a record has no value at some place. The earliest record is reported.
func (m *machine) fail(live []uint64, row int, at place, format string, args ...any) {
	if live[row] != 0 && (m.err == nil || row < m.errRow) {
		m.err, m.errRow = at.errorf(format, args...), row
	}
}

// compute makes a value from a function that fills its vector.
func compute(kind record.Kind, width int, fill func(live []uint64, out vector)) *value {
	var out vector
	return &value{kind: kind, width: width, eval: func(live []uint64) vector {
		if out.low = resize(out.low, len(live)); width > 64 {
			out.high = resize(out.high, len(live))
		}
		fill(live, out)
		return out
	}}
}

func computeBool(fill func(live, out []uint64)) *value {
	return compute(record.KindBool, 2, func(live []uint64, out vector) { fill(live, out.low) })
}

func computeFloat(kind record.Kind, fill func(live []uint64, out []float64)) *value {
	return compute(kind, 0, func(live []uint64, out vector) { fill(live, as[float64](out.low)) })
}

func constant(kind record.Kind, width int, n integer) *value {
	all := vector{[]uint64{n.low}, []uint64{n.high}}
	return &value{kind: kind, width: width, fixed: &all, eval: func(live []uint64) vector {
		for len(all.low) < len(live) {
			all.low, all.high = append(all.low, n.low), append(all.high, n.high)
		}
		return vector{all.low[:len(live)], all.high[:len(live)]}
	}}
}

func constantBool(b bool) *value { return constant(record.KindBool, 2, integer{low: bit(b)}) }

func constantFloat(kind record.Kind, f float64) *value {
	return constant(kind, 0, integer{low: math.Float64bits(f)})
}

func constantInteger(kind record.Kind, n integer) *value { return constant(kind, n.width(), n) }

func resize(s []uint64, n int) []uint64 { return slices.Grow(s[:0], n)[:n] }

// as gives the bits of a vector their type.
func as[T int64 | float64](s []uint64) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(s))), len(s))
}

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}
