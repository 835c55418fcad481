// Package prefetch asks the CPU for memory ahead of its use. Packets are read in thread
// order, which jumps between shards, so the CPU cannot guess where the next one lies.
package prefetch

// Bytes starts loading n bytes at p into the cache. They need not all exist.
//
//go:noescape
func Bytes(p *uint32, n int)
