package hostread

import (
	"math/bits"
	"slices"
	"unsafe"

	"github.com/dbgbuf/dbgbuf/internal/hugepage"
	"github.com/dbgbuf/dbgbuf/internal/parallel"
	"github.com/dbgbuf/dbgbuf/internal/wire"
)

// Ordering. Packets are sorted, not records: by launch, block, first thread and lap.
// The sort is stable and starts from each shard's own order, so packets that tie stay
// in the order in which their thread reserved them. That is program order; nothing
// here looks at a clock. Within a group, iteration then takes one lane at a time.
//
// It is a radix sort, so the cost per packet does not grow with their number. Only the
// bits that differ between packets are packed into keys: about 16 for a 1080p frame.

// headerField is some bits of one word of a header.
type headerField struct {
	word int
	mask uint32
}

const (
	allBits    = ^uint32(0)
	wordTag    = int(unsafe.Offsetof(wire.Header{}.Tag) / 4)
	wordLap    = int(unsafe.Offsetof(wire.Header{}.Lap) / 4)
	wordBlock  = int(unsafe.Offsetof(wire.Header{}.Block) / 4)
	wordShape  = int(unsafe.Offsetof(wire.Header{}.ShapeXY) / 4)
	wordFirstZ = int(unsafe.Offsetof(wire.Header{}.FirstZ) / 4)
	wordEpoch  = int(unsafe.Offsetof(wire.Header{}.Epoch) / 4)
	wordGrid   = int(unsafe.Offsetof(wire.Header{}.GridLow) / 4)
)

// groupFields identify a group, most significant first. The first launchFields of them
// identify its launch.
var groupFields = [...]headerField{
	{wordEpoch, allBits}, {wordGrid + 1, allBits}, {wordGrid, allBits},
	{wordTag, 0xFF << wire.KindShift}, {wordFirstZ, 0xFFFF0000}, {wordShape, allBits},
	{wordBlock + 2, allBits}, {wordBlock + 1, allBits}, {wordBlock, allBits}, {wordFirstZ, 0xFFFF},
}

const launchFields = 6

// varying collects the bits that are set, and those that are clear, in any header.
type varying struct{ set, clear [wire.HeaderWords / 2]uint64 }

func (v *varying) add(header *[wire.HeaderWords]uint32) {
	for i := range v.set {
		pair := uint64(header[2*i]) | uint64(header[2*i+1])<<32
		v.set[i] |= pair
		v.clear[i] |= ^pair
	}
}

func (v *varying) merge(other *varying) {
	for i := range v.set {
		v.set[i] |= other.set[i]
		v.clear[i] |= other.clear[i]
	}
}

// launchFields adds OpenCL's global offset in z and y, where those words hold no time. Tiles
// then stay apart even if the host has not numbered their launches.
func (v *varying) launchFields() []headerField {
	const kindShift = 32*wordTag + wire.KindShift
	if v.set[0]>>kindShift != wire.KindWorkItem || ^v.clear[0]>>kindShift != wire.KindWorkItem {
		return groupFields[:launchFields]
	}
	return slices.Concat(groupFields[:launchFields], []headerField{{wordGrid + 3, allBits}, {wordGrid + 2, allBits}})
}

// narrow cuts fields down to the range of bits that vary, and drops those with none.
func (v *varying) narrow(fields []headerField) []headerField {
	var narrowed []headerField
	for _, f := range fields {
		differ := uint32((v.set[f.word/2]&v.clear[f.word/2])>>(f.word%2*32)) & f.mask
		if differ != 0 {
			narrowed = append(narrowed, headerField{f.word, allBits >> bits.LeadingZeros32(differ) & (allBits << bits.TrailingZeros32(differ))})
		}
	}
	return narrowed
}

const (
	// packetsPerTask is how many packets make a piece of parallel work.
	packetsPerTask = 4096
	headersAhead   = 16
)

// sortPackets appends the shards' packets to c.packets, in order, and marks where
// groups and launches start.
func (c *Capture) sortPackets(shards []shardScan, v varying) {
	first, total := len(c.packets), 0
	for i := range shards {
		total += len(shards[i].packets)
	}
	if first == 0 {
		c.packets = hugepage.Reuse(c.packets, total)[:0]
	}
	for i := range shards {
		c.packets = append(c.packets, shards[i].packets...)
	}
	packets := c.packets[first:]
	c.scratch.sorting = hugepage.Reuse(c.scratch.sorting, total)

	launch, group := v.narrow(v.launchFields()), v.narrow(groupFields[launchFields:])
	// Each round sorts by as many of the least significant fields as fit one key.
	for fields := slices.Concat(launch, group, v.narrow([]headerField{{wordLap, allBits}})); len(fields) > 0; {
		n, width := len(fields), 0
		for ; n > 0 && width+bits.OnesCount32(fields[n-1].mask) <= 32; n-- {
			width += bits.OnesCount32(fields[n-1].mask)
		}
		c.setKeys(packets, fields[n:])
		radixSort(packets, c.scratch.sorting, width)
		fields = fields[:n]
	}
	c.markStarts(packets, launch, group)
}

func (c *Capture) setKeys(packets []packet, fields []headerField) {
	parallel.Ranges(len(packets), packetsPerTask, func(from, to int) {
		for i := from; i < to; i++ {
			c.prefetch(packets, i+headersAhead, wire.HeaderBytes)
			header, key := c.headerWords(packets[i]), uint32(0)
			for _, f := range fields {
				key = key<<bits.OnesCount32(f.mask) | header[f.word]&f.mask>>bits.TrailingZeros32(f.mask)
			}
			packets[i].key = key
		}
	})
}

// radixSort sorts packets stably by the low width bits of their keys.
func radixSort(packets, spare []packet, width int) {
	const maxDigit = 11
	passes := (width + maxDigit - 1) / maxDigit
	digit := (width + passes - 1) / passes
	mask := uint32(1)<<digit - 1
	from, to := packets, spare
	for shift := 0; shift < width; shift += digit {
		var counts [1 << maxDigit]int
		for _, p := range from {
			counts[p.key>>shift&mask]++
		}
		sum := 0
		for i, n := range counts[:mask+1] {
			counts[i], sum = sum, sum+n
		}
		for _, p := range from {
			next := &counts[p.key>>shift&mask]
			to[*next] = p
			*next++
		}
		from, to = to, from
	}
	if passes%2 == 1 {
		copy(packets, from)
	}
}

func (c *Capture) markStarts(packets []packet, launch, group []headerField) {
	differ := func(fields []headerField, i int) bool {
		a, b := c.headerWords(packet{at: packets[i-1].at}), c.headerWords(packet{at: packets[i].at})
		return slices.ContainsFunc(fields, func(f headerField) bool { return (a[f.word]^b[f.word])&f.mask != 0 })
	}
	parallel.Ranges(len(packets), packetsPerTask, func(from, to int) {
		for i := from; i < to; i++ {
			c.prefetch(packets, i+headersAhead, wire.HeaderBytes)
			switch {
			case i == 0 || differ(launch, i):
				packets[i].key = startsLaunch | startsGroup
			case differ(group, i):
				packets[i].key = startsGroup
			default:
				packets[i].key = 0
			}
		}
	})
}
