package export

import (
	"fmt"
	"unicode/utf8"

	"github.com/dbgbuf/dbgbuf/hostread"
)

// gridWidth is the elements on each line of an array that has no rows of its own.
const gridWidth = 16

// grid is the style of DBG_ARRAY in a table: a line for each row, the columns aligned,
// and an empty line between planes.
type grid struct{ plain }

func (g grid) value(c *hostread.Column) valueFunc {
	whole, scalar := g.plain.value(c), g.scalar(c)
	each := c.Type.Kind.Size() / c.Type.Kind.Scalar().Size()
	return func(dst []byte, v *hostread.Value) []byte {
		if len(v.Bits) == 0 {
			return whole(dst, v)
		}
		texts, widest := make([]string, len(v.Bits)/each), 0
		for i := range texts {
			if each == 1 {
				texts[i] = string(scalar(nil, v.Bits[i]))
			} else {
				texts[i] = string(whole(nil, &hostread.Value{Type: v.Type, Bits: v.Bits[each*i:][:each]}))
			}
			widest = max(widest, utf8.RuneCountInString(texts[i]))
		}
		width, height := gridWidth, len(texts)
		if rank := len(v.Dims); rank > 1 {
			width, height = max(v.Dims[rank-1], 1), max(v.Dims[rank-2], 1)
		}
		for i, text := range texts {
			switch {
			case i%width != 0:
				dst = append(dst, ' ')
			case i > 0 && i/width%height == 0:
				dst = append(dst, "\n\n"...)
			case i > 0:
				dst = append(dst, '\n')
			}
			dst = fmt.Appendf(dst, "%*s", widest, text)
		}
		if v.Cut {
			dst = fmt.Appendf(dst, "\n... the first %d elements of %v", len(texts), v.Dims)
		}
		return dst
	}
}
