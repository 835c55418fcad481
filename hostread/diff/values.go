package diff

import (
	"bytes"
	"slices"

	"github.com/dbgbuf/dbgbuf/dbgbuf/record"
	"github.com/dbgbuf/dbgbuf/hostread"
)

// mismatch is where in a field two records differ.
type mismatch struct {
	// scalar is whole if the values differ as a whole: strings, extents, or a null array.
	scalar   int
	distance uint64
}

const whole = -1

// outcome is the result of comparing one field.
type outcome struct {
	differs bool
	// cut says that the field goes on past what could be compared.
	cut          bool
	first, worst mismatch
}

// pair takes two records that stand for each other.
func (c *comparison) pair(a, b *entry) {
	k := a.site.kind
	k.summary.Paired++
	if a.site.twin == nil || b.site.twin == nil {
		a.site.twin, b.site.twin = b.site, a.site
	}
	if a.site.layout == 0 || a.site.layout != b.site.layout || !a.SameBits(b.Record) {
		c.compareFields(a, b)
	}
}

func (c *comparison) compareFields(a, b *entry) {
	k, pair := a.site.kind, Pair{a.Record, b.Record}
	differs, cut := false, false
	for i := range k.fields {
		result := c.compareField(i, a, b)
		if cut = cut || result.cut; !result.differs {
			continue
		}
		rule := &k.fields[i]
		if rule.differing++; rule.differing == 1 || result.worst.distance > rule.worst.distance {
			rule.worst, rule.worstPair = result.worst, pair
		}
		differs = true
	}
	if differs {
		k.summary.Differing++
		c.findings = append(c.findings, finding{Pair: pair, near: pair.on(c.lead)})
	} else if cut {
		k.summary.Cut++
		c.unsure = append(c.unsure, a.Record, b.Record)
	}
}

// compareField compares field i of the records' kind.
func (c *comparison) compareField(i int, a, b *entry) (result outcome) {
	rule := &a.site.kind.fields[i]
	if rule.ignored {
		return result
	}
	fieldA, fieldB := a.site.fields[i], b.site.fields[i]
	kindA, kindB := a.site.Table.Fields[fieldA].Type.Kind.Scalar(), b.site.Table.Fields[fieldB].Type.Kind.Scalar()
	scalars := func(j int, x, y uint64) {
		if match, distance := compareNumbers(number{kindA, x}, number{kindB, y}, rule.tolerance); !match {
			result.add(mismatch{j, distance})
		}
	}
	if !rule.Type.Variable() {
		for j := range rule.Type.Scalars() {
			scalars(j, a.Scalar(fieldA, j), b.Scalar(fieldB, j))
		}
		return result
	}
	x, y := &c.values[0], &c.values[1]
	a.Load(fieldA, x)
	b.Load(fieldB, y)
	if x.Null != y.Null || !slices.Equal(x.Dims, y.Dims) || kindA == record.KindString && !mayBeSameText(x, y) {
		result.add(mismatch{whole, unbounded})
		return result
	}
	for j := range min(len(x.Bits), len(y.Bits)) {
		scalars(j, x.Bits[j], y.Bits[j])
	}
	result.cut = x.Cut || y.Cut
	return result
}

func (o *outcome) add(m mismatch) {
	if !o.differs {
		o.differs, o.first, o.worst = true, m, m
	} else if m.distance > o.worst.distance {
		o.worst = m
	}
}

// mayBeSameText reports whether two strings can have been equal before any cut.
func mayBeSameText(x, y *hostread.Value) bool {
	if len(x.Text) == len(y.Text) {
		return x.Cut == y.Cut && bytes.Equal(x.Text, y.Text)
	}
	if len(x.Text) > len(y.Text) {
		x, y = y, x
	}
	return x.Cut && bytes.HasPrefix(y.Text, x.Text)
}
