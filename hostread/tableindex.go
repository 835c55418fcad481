package hostread

import (
	"math/bits"
	"sort"
	"sync"
)

const (
	// fewTables is the most for which a view of one table looks through every packet.
	// With more, reading each in turn would take time in proportion to tables × packets.
	fewTables = 8
	// seqStride is the distance between the packets whose seqs an index holds.
	seqStride = 32
)

// tableIndex lists each table's packets, once asked.
type tableIndex struct {
	once    sync.Once
	packets map[*Table][]indexed
	seqs    [][32]uint32 // of each lane, at every seqStride-th packet
}

// indexed is a packet, and the first one of its group.
type indexed struct{ packet, group uint32 }

func (x *tableIndex) build(c *Capture) {
	x.packets = make(map[*Table][]indexed, len(c.tables))
	var seqs [32]uint32
	var group uint32
	for i, p := range c.packets {
		if p.key&startsGroup != 0 {
			seqs, group = [32]uint32{}, uint32(i)
		}
		if i%seqStride == 0 {
			x.seqs = append(x.seqs, seqs)
		}
		for left := p.mask; left != 0; left &= left - 1 {
			seqs[bits.TrailingZeros32(left)]++
		}
		table := c.sites[p.site].Table
		x.packets[table] = append(x.packets[table], indexed{uint32(i), group})
	}
}

// indexed returns the packets that v admits, unless looking through them all is as quick.
func (v *View) indexed() ([]indexed, bool) {
	if v.table == nil || v.from == v.to || len(v.capture.tables) <= fewTables {
		return nil, false
	}
	x := v.capture.index
	x.once.Do(func() { x.build(v.capture) })
	all := x.packets[v.table]
	before := func(packet int) int {
		return sort.Search(len(all), func(i int) bool { return int(all[i].packet) >= packet })
	}
	return all[before(v.from):before(v.to)], true
}

// indexedSpans is spans for the packets that indexed gave.
func (v *View) indexedSpans(packets []indexed, yield func(span) bool) {
	var launch *Launch
	for len(packets) > 0 {
		first, n := packets[0], 1
		for n < len(packets) && packets[n].group == first.group {
			n++
		}
		if launch == nil || launch.to <= int(first.packet) {
			launch = v.capture.launches[v.capture.launchOf(int(first.packet))]
		}
		if !v.indexedGroup(launch, packets[:n], yield) {
			return
		}
		packets = packets[n:]
	}
}

// indexedGroup is groupSpans for one table's packets of a group.
func (v *View) indexedGroup(launch *Launch, group []indexed, yield func(span) bool) bool {
	c := v.capture
	var lanes uint32
	for _, p := range group {
		lanes |= c.packets[p.packet].mask &^ v.skipped
	}
	if len(group) == 1 && lanes != 0 {
		if seq, shared := c.indexedSeq(group[0], lanes); shared {
			return yield(span{launch, group[0].packet, lanes, seq})
		}
	}
	for ; lanes != 0; lanes &= lanes - 1 {
		lane := lanes & -lanes
		for _, p := range group {
			if c.packets[p.packet].mask&lane == 0 {
				continue
			}
			if seq, _ := c.indexedSeq(p, lane); !yield(span{launch, p.packet, lane, seq}) {
				return false
			}
		}
	}
	return true
}

// indexedSeq is sharedSeq of the packets before p in its group, but reads only the last few.
func (c *Capture) indexedSeq(p indexed, lanes uint32) (seq uint32, shared bool) {
	from := p.packet - p.packet%seqStride
	if from <= p.group {
		return sharedSeq(c.packets[p.group:p.packet], lanes)
	}
	held := &c.index.seqs[from/seqStride]
	base := held[bits.TrailingZeros32(lanes)]
	for left := lanes; left != 0; left &= left - 1 {
		if held[bits.TrailingZeros32(left)] != base {
			return 0, false
		}
	}
	seq, shared = sharedSeq(c.packets[from:p.packet], lanes)
	return base + seq, shared
}
