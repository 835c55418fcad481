package hostread

import (
	"bytes"
	"math/bits"
	"slices"
	"sort"
	"unsafe"

	"github.com/dbgbuf/dbgbuf/dbgbuf/record"
	"github.com/dbgbuf/dbgbuf/internal/wire"
)

// What code needs that pairs the records of two captures, where columns are no help.

// ThreadOrder returns numbers that sort the threads of a launch into thread order, most
// significant first. Launches of one Shape agree on them. It is cheaper than Thread.
func (r Record) ThreadOrder() (z, y, x uint64) {
	h := r.header()
	return uint64(h.Block[2]), uint64(h.Block[1]), uint64(h.Block[0])<<32 | uint64(h.First()+r.lane)
}

// AppendWords appends the record's fixed part, as [record.Layout] describes it.
func (r Record) AppendWords(dst []uint32) []uint32 {
	c, p := r.launch.capture, r.entry()
	words, payload := c.sites[p.site].layout.Words, c.packetWords(p)
	at, lanes := wire.HeaderWords+bits.OnesCount32(p.mask&(1<<r.lane-1)), bits.OnesCount32(p.mask)
	dst = slices.Grow(dst, words)[:len(dst)+words]
	for i, out := 0, dst[len(dst)-words:]; i < len(out); i, at = i+1, at+lanes {
		out[i] = payload[at]
	}
	return dst
}

// Scalar returns the scalar of a kind at a byte offset of such words; see [record.Kind].
func Scalar(words []uint32, kind record.Kind, offset int) uint64 {
	if kind == record.KindUint32 || kind == record.KindFloat32 {
		return uint64(words[offset/4])
	}
	return row{words, 1}.scalar(kind, offset)
}

// Threads counts the threads that have records, launch by launch.
func (c *Capture) Threads() int {
	threads, lanes := 0, uint32(0)
	for _, p := range c.packets {
		if p.key&startsGroup != 0 {
			lanes = 0
		}
		threads, lanes = threads+bits.OnesCount32(p.mask&^lanes), lanes|p.mask
	}
	return threads
}

// Around returns the records of v from r's block, or from its launch if that has no blocks.
// It returns a List as it is.
func (v View) Around(r Record) View {
	l, from, to := r.launch, r.launch.from, r.launch.to
	if l.kind != wire.KindIndex {
		block, at := r.header().Block, int(r.packet)
		inBlock := func(i int) bool { return l.capture.header(l.capture.packets[i]).Block == block }
		from += sort.Search(at-from, func(i int) bool { return inBlock(l.from + i) })
		to = at + sort.Search(to-at, func(i int) bool { return !inBlock(at + i) })
	}
	v.from = max(v.from, from)
	v.to = max(v.from, min(v.to, to))
	return v
}

// Twins says what may be taken for the same in two captures.
type Twins struct {
	// Launch numbers the launches of both in ascending order. Twins have one number and Shape.
	Launch func(*Launch) uint64
	// Sites reports whether records of two sites are the same if their bits are.
	Sites func(a, b *Site) bool
	// Found is told of records that are left out: so many from each site.
	Found func(a, b *Site, records int)
}

// Remove returns consecutive parts of a and b that leave out warps, or host threads, whose
// packets are all the same in both. That decodes nothing. It finds none in a view with a Filter.
func (t Twins) Remove(a, b View) (restA, restB []View) {
	if a.filters != nil || b.filters != nil || a.list != nil || b.list != nil || a.skipped|b.skipped != 0 {
		return []View{a}, []View{b}
	}
	x, y := twinSide{rest: a, at: a.from}, twinSide{rest: b, at: b.from}
	for x.at < a.to && y.at < b.to {
		placeX, endX := x.group(t)
		placeY, endY := y.group(t)
		if p, q := a.capture.launches[x.launches-1], b.capture.launches[y.launches-1]; x.number == y.number && p.kind != q.kind {
			// Warps against single threads have too few twins to look for.
			x.at, y.at = p.to, q.to
			continue
		}
		order := slices.Compare(placeX[:], placeY[:])
		if order == 0 && t.match(&a, &b, a.capture.packets[x.at:endX], b.capture.packets[y.at:endY]) {
			x.leaveOut(endX)
			y.leaveOut(endY)
		}
		if order <= 0 {
			x.at = endX
		}
		if order >= 0 {
			y.at = endY
		}
	}
	return append(x.parts, x.rest), append(y.parts, y.rest)
}

// twinSide walks the groups of one view.
type twinSide struct {
	parts    []View
	rest     View // from the end of the last group that was left out
	at       int
	launches int // how many have begun
	number   uint64
}

// group returns the next group's place in thread order, and its end.
func (s *twinSide) group(t Twins) (place [5]uint64, end int) {
	c := s.rest.capture
	for ; s.launches < len(c.launches) && c.launches[s.launches].from <= s.at; s.launches++ {
		s.number = t.Launch(c.launches[s.launches])
	}
	h := c.header(c.packets[s.at])
	return [5]uint64{s.number, uint64(h.Block[2]), uint64(h.Block[1]), uint64(h.Block[0]), uint64(h.First())}, c.groupEnd(s.at)
}

func (s *twinSide) leaveOut(end int) {
	if part := s.rest; part.from < s.at {
		part.to = s.at
		s.parts = append(s.parts, part)
	}
	s.rest.from = end
}

// match reports whether two groups are twins, and if so calls Found.
func (t Twins) match(a, b *View, groupA, groupB []packet) bool {
	ca, cb := a.capture, b.capture
	payload := func(c *Capture, p packet) []byte {
		words := c.packetWords(p)[wire.HeaderWords:][:int(c.header(p).Words)*bits.OnesCount32(p.mask)]
		return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), 4*len(words))
	}
	if !slices.EqualFunc(groupA, groupB, func(p, q packet) bool {
		return p.mask == q.mask && a.admits(p) == b.admits(q) && t.Sites(ca.sites[p.site], cb.sites[q.site]) &&
			bytes.Equal(payload(ca, p), payload(cb, q))
	}) {
		return false
	}
	for i, p := range groupA {
		if a.admits(p) {
			t.Found(ca.sites[p.site], cb.sites[groupB[i].site], bits.OnesCount32(p.mask))
		}
	}
	return true
}
