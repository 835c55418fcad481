package record

import (
	"fmt"
	"strings"
)

// Field is one column of a record. A nested struct is flattened into fields named
// "ray.origin"; an array of structs gives each of those fields its extents.
type Field struct {
	Name string
	Type Type
	// Key says that the field identifies the record, as a pixel's x and y do.
	Key bool
	// Offset is the field's place in the record, in bytes.
	Offset int
}

// Layout is the fields of a record type and where they lie.
//
// Fields follow each other, each aligned to its scalar size or to 4 bytes, whichever is
// less. A string stands there as one word, its length. An array with run-time extents
// stands there as one word per extent and one for the elements kept. The contents of
// both follow the fixed words, in field order, each padded to a whole word.
type Layout struct {
	Name   string
	Fields []Field
	// Words is the size of the fixed part, in 32-bit words.
	Words int
}

// NewLayout places fields, setting their offsets.
func NewLayout(name string, fields []Field) *Layout {
	end := 0
	for i := range fields {
		t := &fields[i].Type
		align, size := 4, 4*(len(t.Dims)+1)
		if !t.Variable() {
			align, size = min(t.Kind.Size(), 4), t.Scalars()*t.Kind.Scalar().Size()
		}
		fields[i].Offset = (end + align - 1) / align * align
		end = fields[i].Offset + size
	}
	return &Layout{Name: name, Fields: fields, Words: (end + 3) / 4}
}

const keySuffix = " key"

// Schema returns the layout as call sites and generated code state it.
func (l *Layout) Schema() Schema {
	names, types := make([]string, len(l.Fields)), make([]string, len(l.Fields))
	for i, field := range l.Fields {
		names[i], types[i] = field.Name, field.Type.encode()
		if field.Key {
			types[i] += keySuffix
		}
	}
	return Schema{l.Name, strings.Join(names, ","), strings.Join(types, ";")}
}

// Schema is a Layout as text.
type Schema struct {
	Name string
	// Fields are the fields' names, separated by commas. Empty leaves them unnamed.
	Fields string
	// Types are the fields' types, separated by semicolons, as in
	// "uint32 key;[3]float32;int8{Diffuse=0,Metal=1}".
	Types string
}

// Layout parses s.
func (s Schema) Layout() (*Layout, error) {
	var fields []Field
	for text := range strings.FieldsFuncSeq(s.Types, func(r rune) bool { return r == ';' }) {
		text, key := strings.CutSuffix(text, keySuffix)
		t, err := parseType(text)
		if err != nil {
			return nil, err
		}
		fields = append(fields, Field{Type: t, Key: key})
	}
	if s.Fields != "" {
		names := strings.Split(s.Fields, ",")
		if len(names) != len(fields) {
			return nil, fmt.Errorf("record %.80q has %d names for %d fields", s.Name, len(names), len(fields))
		}
		for i, name := range names {
			fields[i].Name = name
		}
	}
	return NewLayout(s.Name, fields), nil
}

// Struct is implemented by every struct T that dbgbuf gen has seen. Programs need not
// call its methods.
type Struct[T any] interface {
	// DbgbufSchema describes T.
	DbgbufSchema() Schema
	// DbgbufDecode fills dst. Word w of record i is words[w*stride+i].
	DbgbufDecode(dst []T, words []uint32, stride int)
	// DbgbufEncode writes the receiver into words, which are zero.
	DbgbufEncode(words []uint32)
}
