//go:build !amd64

package hostread

func widen(to *[32]uint64, from *[32]uint32, signed, _ bool) {
	for i, word := range from {
		if to[i] = uint64(word); signed {
			to[i] = uint64(int32(word))
		}
	}
}
