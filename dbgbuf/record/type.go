package record

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Dynamic stands for an extent that each record gives for itself.
const Dynamic = -1

// maxScalars and maxDims bound a parsed type, far above what a record can hold.
const (
	maxScalars = 1 << 16
	maxDims    = 16
)

// Type is the type of a field: an element kind, in an array of any rank.
type Type struct {
	Kind Kind
	// Dims are the array's extents, outermost first: all positive, or all Dynamic.
	Dims []int
	// Enum names values of an integer kind, in ascending order of their bits.
	Enum []Constant
}

// Constant is a named value of an enum.
type Constant struct {
	Name string
	Bits uint64
}

// Variable reports whether t is a string or an array with run-time extents.
func (t *Type) Variable() bool {
	return t.Kind == KindString || len(t.Dims) > 0 && t.Dims[0] == Dynamic
}

// Scalars returns the number of scalars in a value of a type that is not Variable.
func (t *Type) Scalars() int {
	n := t.Kind.Size() / t.Kind.Scalar().Size()
	for _, extent := range t.Dims {
		n *= extent
	}
	return n
}

// Label returns the name of an enum's value. Of several names, it gives the first.
func (t *Type) Label(bits uint64) (string, bool) {
	i, ok := slices.BinarySearchFunc(t.Enum, bits, func(c Constant, bits uint64) int { return cmp.Compare(c.Bits, bits) })
	if !ok {
		return "", false
	}
	return t.Enum[i].Name, true
}

// String returns t without its enum, as in "[3]float32" or "[?][?]int8".
func (t Type) String() string {
	var text strings.Builder
	for _, extent := range t.Dims {
		if extent == Dynamic {
			text.WriteString("[?]")
		} else {
			fmt.Fprintf(&text, "[%d]", extent)
		}
	}
	return text.String() + t.Kind.String()
}

// encode returns String, followed by any enum as "{Diffuse=0,Metal=1}".
func (t *Type) encode() string {
	if len(t.Enum) == 0 {
		return t.String()
	}
	constants := make([]string, len(t.Enum))
	for i, c := range t.Enum {
		constants[i] = c.Name + "=" + string(t.Kind.Append(nil, c.Bits))
	}
	return t.String() + "{" + strings.Join(constants, ",") + "}"
}

func parseType(text string) (Type, error) {
	var t Type
	rest, enum, hasEnum := strings.Cut(text, "{")
	for scalars := 1; strings.HasPrefix(rest, "["); {
		var extent string
		extent, rest, _ = strings.Cut(rest[1:], "]")
		n, err := strconv.Atoi(extent)
		switch {
		case extent == "?":
			n = Dynamic
		case err != nil || n < 1 || n > maxScalars/scalars:
			return t, fmt.Errorf("type %.80q has a bad extent", text)
		default:
			scalars *= n
		}
		if t.Dims = append(t.Dims, n); len(t.Dims) > maxDims || (n == Dynamic) != t.Variable() {
			return t, fmt.Errorf("type %.80q has bad extents", text)
		}
	}
	for kind := KindBool; kind <= KindString; kind++ {
		if kind.String() == rest {
			t.Kind = kind
		}
	}
	if t.Kind == 0 || t.Kind == KindString && t.Dims != nil || hasEnum && !t.Kind.Integer() {
		return t, fmt.Errorf("unknown type %.80q", text)
	}
	if hasEnum {
		return t, t.parseEnum(strings.TrimSuffix(enum, "}"))
	}
	return t, nil
}

func (t *Type) parseEnum(text string) error {
	for constant := range strings.SplitSeq(text, ",") {
		name, value, _ := strings.Cut(constant, "=")
		bits, err := strconv.ParseUint(value, 10, 64)
		if t.Kind.Signed() {
			var n int64
			n, err = strconv.ParseInt(value, 10, 64)
			bits = uint64(n)
		}
		if err != nil {
			return fmt.Errorf("enum constant %.80q: %w", name, err)
		}
		t.Enum = append(t.Enum, Constant{name, bits})
	}
	slices.SortStableFunc(t.Enum, func(a, b Constant) int { return cmp.Compare(a.Bits, b.Bits) })
	return nil
}
