package hostread

// widen extends a full warp's column of words to 64 bits. With fetchNext, it starts loading
// the column after it.
//
//go:noescape
func widen(to *[32]uint64, from *[32]uint32, signed, fetchNext bool)
