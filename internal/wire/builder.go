package wire

import "math/bits"

// builderShardBytes bounds a Builder's shards, which a reader scans in parallel.
const builderShardBytes = 4 << 20

// Builder makes a segment in Go. It grows as needed, so it loses nothing.
type Builder struct {
	// Segment may be given notes, a device, flags and loss counts.
	Segment Segment
	shards  [][]uint32
}

// Site registers a call site and returns its cell.
func (b *Builder) Site(d Descriptor) uint32 {
	text := d.Encode()
	cell := Cell{ID: Hash(text), Length: uint32(len(text))}
	first := uint32(len(b.Segment.Cells) + 1)
	for ; text != ""; cell.Part++ {
		cell.Index = uint64(first + cell.Part)
		cell.Text = [CellTextBytes]uint8{}
		text = text[copy(cell.Text[:], text):]
		b.Segment.Cells = append(b.Segment.Cells, cell)
	}
	return first
}

// Packet adds a packet whose payload is already column by column. It fills in the
// header's Words, Lap and Checksum.
func (b *Builder) Packet(h Header, payload []uint32) {
	lanes := bits.OnesCount32(h.Mask)
	h.Words = uint32(len(payload) / lanes)
	size := PacketBytes(int(h.Words), lanes)
	if n := len(b.shards); n == 0 || 4*len(b.shards[n-1])+size > builderShardBytes {
		b.shards = append(b.shards, nil)
	}
	index := len(b.shards) - 1
	shard := b.shards[index]
	h.Lap = uint32(index)
	header := Slice[uint32](Bytes(&h))
	h.Checksum = Checksum(header, PayloadSum(payload, lanes), b.Segment.Salt, index, 4*len(shard))
	shard = append(append(shard, header...), payload...)
	b.shards[index] = append(shard, make([]uint32, size/4-HeaderWords-len(payload))...)
}

// Append appends the segment to dst.
func (b *Builder) Append(dst []byte) []byte {
	b.Segment.Shards = b.Segment.Shards[:0]
	for i, shard := range b.shards {
		n := uint32(4 * len(shard))
		b.Segment.Shards = append(b.Segment.Shards, ShardEntry{Index: uint32(i), Bytes: n, Cursor: uint64(n)})
	}
	dst = b.Segment.AppendHead(dst)
	for _, shard := range b.shards {
		start := len(dst)
		dst = append(dst, make([]byte, 4*len(shard))...)
		copy(Slice[uint32](dst[start:]), shard)
	}
	return dst
}
