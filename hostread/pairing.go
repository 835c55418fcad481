package hostread

import (
	"math/bits"

	"github.com/dbgbuf/dbgbuf/internal/wire"
)

// What code needs that reads records in an order of its own, where columns are no help.

// ThreadOrder returns numbers that sort the threads of a launch into thread order, most
// significant first. Launches of one Shape agree on them. It is cheaper than Thread.
func (r Record) ThreadOrder() (z, y, x uint64) {
	h := r.header()
	return uint64(h.Block[2]), uint64(h.Block[1]), uint64(h.Block[0])<<32 | uint64(h.First()+r.lane)
}

// Scalar returns Value(field).Bits[i], for a field whose type is not Variable.
func (r Record) Scalar(field, i int) uint64 {
	f := &r.Site().layout.Fields[field]
	kind := f.Type.Kind.Scalar()
	row, _ := r.row()
	return row.scalar(kind, f.Offset+i*kind.Size())
}

// SameBits reports whether two records have the same bytes, whatever their types.
func (r Record) SameBits(other Record) bool {
	a, words := r.row()
	b, otherWords := other.row()
	if words != otherWords {
		return false
	}
	var differ uint32
	for i := range words {
		differ |= a.word(i) ^ b.word(i)
	}
	return differ == 0
}

// row returns the record's words, and how many they are.
func (r Record) row() (row, int) {
	c, p := r.launch.capture, r.entry()
	payload := c.packetWords(p)[wire.HeaderWords:]
	rank := min(bits.OnesCount32(p.mask&(1<<r.lane-1)), len(payload))
	return row{payload[rank:], bits.OnesCount32(p.mask)}, int(c.header(p).Words)
}
