// Package hugepage allocates large slices in huge pages where it can. Faulting in small
// pages, and missing them in the TLB, can cost more than the work on their contents.
package hugepage

import "unsafe"

const pageBytes = 2 << 20

// Reuse returns a slice of n elements: s, if it has room, and else a new one. Nothing is copied.
func Reuse[T any](s []T, n int) []T {
	if n <= cap(s) {
		return s[:n]
	}
	s = make([]T, n)
	all := unsafe.Slice((*byte)(unsafe.Pointer(&s[0])), uintptr(n)*unsafe.Sizeof(s[0]))
	if len(all) >= 2*pageBytes {
		advise(all[-uintptr(unsafe.Pointer(&s[0]))%pageBytes:])
	}
	return s
}
