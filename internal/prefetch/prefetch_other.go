//go:build !amd64

package prefetch

// Bytes does nothing on this architecture.
func Bytes(*uint32, int) {}
