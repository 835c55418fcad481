package wire

import "golang.org/x/sys/cpu"

var hasWarpSum = cpu.X86.HasAVX2

// warpSum is PayloadSum for 32 lanes, with one key for each of their words. Checksums are
// most of the work of a read.
//
//go:noescape
func warpSum(payload, keys []uint32, start *[32]uint64) uint32
