package hostread

import (
	"iter"
	"math/bits"
	"runtime"
	"slices"
	"sort"

	"github.com/dbgbuf/dbgbuf/internal/parallel"
	"github.com/dbgbuf/dbgbuf/internal/wire"
)

// Block is a block that logged. In a launch without blocks each thread counts as one,
// and Index is that thread's.
type Block struct {
	Launch *Launch
	Index  [3]uint32

	from, to int // its packets
	view     *View
	chosen   []uint32
}

// Call is some threads of a block that logged at one site together.
type Call struct {
	Site *Site
	// Bit n of a mask stands for thread First+n of the block, counted with x fastest.
	First int
	// Logged has the threads that logged, and Chosen those whose records are in the view.
	Logged, Chosen uint32
}

// Blocks returns the blocks that v has records of, in order. Only a Filter can cause an error.
func (v View) Blocks() (iter.Seq[Block], error) {
	chosen, err := v.chosenLanes()
	return func(yield func(Block) bool) {
		from, to := v.bounds()
		for i := from; i < to; i++ {
			if v.lanes(chosen, i) == 0 {
				continue
			}
			b := v.capture.blockOf(i)
			if b.view, b.chosen, i = &v, chosen, b.to-1; !yield(b) {
				return
			}
		}
	}, err
}

// Calls iterates over all the block's calls, whether in the view or not, by First.
func (b Block) Calls() iter.Seq[Call] {
	return func(yield func(Call) bool) {
		c, first := b.Launch.capture, 0
		for i := b.from; i < b.to; i++ {
			p := c.packets[i]
			if p.key&startsGroup != 0 {
				first = int(c.header(p).First())
			}
			if !yield(Call{c.sites[p.site], first, p.mask, b.view.lanes(b.chosen, i)}) {
				return
			}
		}
	}
}

// Sites returns the sites that the launch has records of.
func (l *Launch) Sites() []*Site {
	var sites []*Site
	seen, previous := map[uint32]bool{}, allBits
	for _, p := range l.capture.packets[l.from:l.to] {
		if p.site != previous && !seen[p.site] {
			sites, seen[p.site] = append(sites, l.capture.sites[p.site]), true
		}
		previous = p.site
	}
	return sites
}

func (c *Capture) blockOf(packet int) Block {
	l := c.launches[sort.Search(len(c.launches), func(i int) bool { return c.launches[i].to > packet })]
	b := Block{Launch: l, Index: c.header(c.packets[packet]).Block, from: packet, to: c.groupEnd(packet)}
	c.prefetch(c.packets, packet+headersAhead, wire.HeaderBytes)
	for b.from > l.from && c.header(c.packets[b.from-1]).Block == b.Index {
		b.from--
	}
	for b.to < l.to && c.header(c.packets[b.to]).Block == b.Index {
		c.prefetch(c.packets, b.to+headersAhead, wire.HeaderBytes)
		b.to = c.groupEnd(b.to)
	}
	return b
}

// bounds returns a range of packets that has all of v's records.
func (v *View) bounds() (from, to int) {
	if len(v.list) > 0 {
		return 0, len(v.capture.packets)
	}
	return v.from, v.to
}

// chosenLanes returns v's lanes of each packet within its bounds, or nil if they follow
// from v without reading it.
func (v *View) chosenLanes() ([]uint32, error) {
	if v.filters == nil && v.list == nil {
		return nil, nil
	}
	from, to := v.bounds()
	chosen, parts := make([]uint32, to-from), []View{*v}
	if v.list == nil { // the parts of a list may share packets
		parts = v.Split(runtime.GOMAXPROCS(0))
	}
	errs := make([]error, len(parts))
	parallel.Each(len(parts), to-from > packetsPerTask, func(i int) {
		for batch, err := range parts[i].Batches() {
			if errs[i] = err; err != nil {
				return
			}
			for _, s := range batch.spans {
				chosen[int(s.packet)-from] |= s.mask
			}
		}
	})
	if i := slices.IndexFunc(errs, func(err error) bool { return err != nil }); i >= 0 {
		return chosen, errs[i]
	}
	return chosen, nil
}

// lanes returns v's lanes of any packet, given its chosenLanes.
func (v *View) lanes(chosen []uint32, packet int) uint32 {
	switch from, to := v.bounds(); {
	case packet < from || packet >= to:
		return 0
	case chosen != nil:
		return chosen[packet-from]
	case v.admits(v.capture.packets[packet]):
		return v.capture.packets[packet].mask &^ v.skipped
	}
	return 0
}

// Last returns each thread's latest record among those of v, in v's order. It reads v
// at once. Only a Filter can cause an error.
func (v View) Last() (View, error) {
	last, err := v.chosenLanes()
	if err != nil {
		return View{}, err
	}
	from, to := v.bounds()
	chosen := last
	if last == nil {
		last = make([]uint32, to-from)
	}
	var later uint32
	for i := to - 1; i >= from; i-- {
		lanes := v.lanes(chosen, i)
		last[i-from], later = lanes&^later, later|lanes
		if v.capture.packets[i].key&startsGroup != 0 {
			later = 0
		}
	}
	v.filters = nil
	return v.Where(func(*Table) func(*Batch, []bool) error {
		return func(b *Batch, keep []bool) error {
			for _, s := range b.spans {
				for left := s.mask; left != 0; left, keep = left&(left-1), keep[1:] {
					keep[0] = last[int(s.packet)-from]>>bits.TrailingZeros32(left)&1 != 0
				}
			}
			return nil
		}
	}), nil
}

// During returns the records of v that belong to l.
func (v View) During(l *Launch) View {
	if v.list != nil {
		v.list = slices.DeleteFunc(slices.Clone(v.list), func(r Record) bool { return r.launch != l })
	}
	v.from = max(v.from, l.from)
	v.to = max(v.from, min(v.to, l.to))
	return v
}
