package plot

import (
	"cmp"
	"fmt"
	"image/color"
	"maps"
	"slices"

	"github.com/dbgbuf/dbgbuf/dbgbuf/record"
	"github.com/dbgbuf/dbgbuf/hostread"
)

func isClass(t *record.Type) bool { return t.Kind == record.KindBool || len(t.Enum) > 0 }

// paintClasses colours an enum or a bool. A named value has the same colour in every
// picture. Values without a name get colours of their own as long as they are few.
func (p *Picture) paintClasses(t *record.Type) {
	const mostUnnamed, mostListed, unnamedShade = 8, 24, plain | 0x202020
	g := p.grid
	constants := t.Enum
	if t.Kind == record.KindBool {
		constants = []record.Constant{{Name: "false"}, {Name: "true", Bits: 1}}
	}
	shades := map[uint64]shade{}
	for _, c := range constants {
		if shades[c.Bits] == 0 {
			shades[c.Bits] = classShade(len(shades))
		}
	}
	cells, unnamed := map[uint64]int{}, map[uint64]int{}
	for i, count := range g.counts {
		if bits := g.values[i]; count > 0 && shades[bits] != 0 {
			cells[bits]++
		} else if count > 0 && len(unnamed) <= mostUnnamed {
			unnamed[bits]++
		}
	}
	byValue := func(a, b uint64) int { return cmp.Compare(toKey(t.Kind, a), toKey(t.Kind, b)) }
	if len(unnamed) <= mostUnnamed {
		for _, bits := range slices.SortedFunc(maps.Keys(unnamed), byValue) {
			shades[bits], cells[bits] = classShade(len(shades)), unnamed[bits]
		}
	}
	p.paint(func(value []uint64) shade { return cmp.Or(shades[value[0]], unnamedShade) })

	present := slices.SortedFunc(maps.Keys(cells), byValue)
	if len(present) > mostListed {
		p.note("the legend has the commonest %d of %d values", mostListed, len(present))
		slices.SortStableFunc(present, func(a, b uint64) int { return cells[b] - cells[a] })
		present = present[:mostListed]
	}
	for _, bits := range present {
		p.Legend = append(p.Legend, Swatch{string(t.AppendElement(nil, []uint64{bits})), shades[bits].color(), cells[bits]})
	}
	p.explain(unnamedShade, "other values, without a name")
}

// Layer is records to draw in one colour.
type Layer struct {
	Label string
	Color color.RGBA
	// View holds records of Table, which may belong to any capture.
	View  hostread.View
	Table *hostread.Table
}

// Overlay maps where the records of each layer lie, later layers over earlier ones. The
// first is the background; the others show however far the picture is scaled down. x and
// y are as in [Options].
func Overlay(title string, layers []Layer, x, y string) (*Picture, error) {
	if len(layers) == 0 {
		return nil, ErrEmpty
	}
	var sources []*source
	var views []hostread.View
	var shades []shade
	for i, layer := range layers {
		s, err := newSource(layer.View, layer.Table, x, y)
		if err != nil {
			return nil, err
		}
		s.value = constant(uint64(i))
		sources, views = append(sources, s), append(views, layer.View)
		shades = append(shades, shadeOf(layer.Color)+shade(min(i, 200))<<24)
		if first := sources[0]; !sameKeys(s.x, first.x) || !sameKeys(s.y, first.y) {
			return nil, fmt.Errorf("the coordinates of %q and %q have different types", layers[0].Label, layer.Label)
		}
	}
	g, err := gather(sources, Options{Reduce: Last})
	if err != nil {
		return nil, err
	}
	p := newPicture(g, title, views...)
	p.paint(func(value []uint64) shade { return shades[value[0]] })
	p.text = func(value []uint64) string { return layers[value[0]].Label }
	for i, layer := range layers {
		p.explain(shades[i], layer.Label)
	}
	p.finish()
	return p, nil
}

// sameKeys reports whether equal numbers of two operands have equal keys.
func sameKeys(a, b *operand) bool {
	return a.element.Kind.Float() == b.element.Kind.Float() && a.element.Kind.Signed() == b.element.Kind.Signed()
}
