package hostread

import "github.com/dbgbuf/dbgbuf/dbgbuf/record"

// AppendScalars appends the bits of each field of the record, as [Value] has them, or 0
// for a field that is not a single scalar. It is several times as fast as loading each.
func (r Record) AppendScalars(dst []uint64) []uint64 {
	words, layout := r.row()
	for i := range layout.Fields {
		var bits uint64
		if f := &layout.Fields[i]; len(f.Type.Dims) == 0 && f.Type.Kind < record.KindComplex64 {
			bits = words.scalar(f.Type.Kind, f.Offset)
		}
		dst = append(dst, bits)
	}
	return dst
}
