//go:build !amd64

package wire

const hasWarpSum = false

func warpSum(_, _ []uint32, _ *[32]uint64) uint32 { return 0 }
