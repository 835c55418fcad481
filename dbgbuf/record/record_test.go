package record_test

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/x448/float16"

	"github.com/dbgbuf/dbgbuf/dbgbuf/record"
	"github.com/dbgbuf/dbgbuf/internal/testkit"
)

func TestHalfWidensLikeAnotherLibrary(t *testing.T) {
	for bits := range 1 << 16 {
		got, want := math.Float32bits(record.Half(bits).Float32()), math.Float32bits(float16.Frombits(uint16(bits)).Float32())
		if float16.Frombits(uint16(bits)).IsNaN() {
			// That library makes NaNs quiet; here the payload must stay as it is.
			want = want&^(1<<22) | uint32(bits&(1<<9))<<13
		}
		if got != want {
			t.Fatalf("half %#x widens to %#x, want %#x", bits, got, want)
		}
	}
}

func TestHalfTextIsAsShortAsNumPys(t *testing.T) {
	script := "import numpy\nfor h in numpy.arange(0x7C00, dtype='u2').view('f2'): print(numpy.format_float_scientific(h))"
	for bits, line := range strings.Fields(testkit.Run(t, testkit.Python(t, "numpy"), "-c", script)) {
		want, err := strconv.ParseFloat(line, 64)
		testkit.Check(t, err)
		if exact := float64(record.Half(bits).Float32()); exact == math.Trunc(exact) {
			want = exact
		}
		if got, _ := strconv.ParseFloat(record.Half(bits).String(), 64); got != want {
			t.Fatalf("half %#x is written %v, want %v", bits, record.Half(bits), want)
		}
	}
}

func TestNarrowFloatTextReadsBack(t *testing.T) {
	for _, kind := range []record.Kind{record.KindHalf, record.KindBFloat16, record.KindFloat8E4M3, record.KindFloat8E5M2} {
		for bits := uint64(1); !math.IsNaN(kind.Float64(bits)) && !math.IsInf(kind.Float64(bits), 0); bits++ {
			read, err := strconv.ParseFloat(string(kind.Append(nil, bits)), 64)
			testkit.Check(t, err)
			for _, other := range []uint64{bits - 1, bits + 1} {
				mine, theirs := math.Abs(read-kind.Float64(bits)), math.Abs(read-kind.Float64(other))
				if theirs < mine || theirs == mine && bits%2 == 1 {
					t.Fatalf("%v %#x is written %v, which rounds to %#x", kind, bits, read, other)
				}
			}
		}
	}
}

func TestText(t *testing.T) {
	f32 := func(v float32) uint64 { return uint64(math.Float32bits(v)) }
	material := []record.Constant{{Name: "Metal", Bits: 1}, {Name: "Alias", Bits: 1}, {Name: "None", Bits: math.MaxUint64}}
	for _, c := range []struct {
		t       record.Type
		scalars []uint64
		want    string
	}{
		{record.Type{Kind: record.KindBool}, []uint64{1}, "true"},
		{record.Type{Kind: record.KindInt64}, []uint64{1 << 63}, "-9223372036854775808"},
		{record.Type{Kind: record.KindUint64}, []uint64{math.MaxUint64}, "18446744073709551615"},
		{record.Type{Kind: record.KindAddress}, []uint64{0x7F00AB}, "0x7f00ab"},
		{record.Type{Kind: record.KindFloat32}, []uint64{f32(0.1)}, "0.1"},
		{record.Type{Kind: record.KindFloat32}, []uint64{f32(2073600)}, "2073600"},
		{record.Type{Kind: record.KindFloat32}, []uint64{1 << 31}, "-0"},
		{record.Type{Kind: record.KindFloat32}, []uint64{1}, "1e-45"},
		{record.Type{Kind: record.KindFloat64}, []uint64{0xFFF << 52}, "-Inf"},
		{record.Type{Kind: record.KindHalf}, []uint64{0x8000}, "-0"},
		{record.Type{Kind: record.KindBFloat16}, []uint64{0xC049}, "-3.14"},
		// The extremes in the OCP 8-bit floating point specification.
		{record.Type{Kind: record.KindFloat8E4M3}, []uint64{0x7E}, "448"},
		{record.Type{Kind: record.KindFloat8E4M3}, []uint64{0xFF}, "NaN"},
		{record.Type{Kind: record.KindFloat8E4M3}, []uint64{0x01}, "0.002"},
		{record.Type{Kind: record.KindFloat8E5M2}, []uint64{0x7B}, "57344"},
		{record.Type{Kind: record.KindFloat8E5M2}, []uint64{0x7C}, "+Inf"},
		{record.Type{Kind: record.KindComplex64}, []uint64{f32(1), f32(-2.5)}, "1-2.5i"},
		{record.Type{Kind: record.KindComplex64}, []uint64{f32(1), f32(2)}, "1+2i"},
		{record.Type{Kind: record.KindInt8, Enum: material}, []uint64{1}, "Metal"},
		{record.Type{Kind: record.KindInt8, Enum: material}, []uint64{math.MaxUint64}, "None"},
		{record.Type{Kind: record.KindInt8, Enum: material}, []uint64{5}, "5"},
	} {
		if got := string(c.t.AppendElement(nil, c.scalars)); got != c.want {
			t.Errorf("%v %#x is written %q, want %q", c.t, c.scalars, got, c.want)
		}
	}
}

func TestLayout(t *testing.T) {
	schema := record.Schema{Name: "r", Fields: "a,b,c,d,e,f,g,h", Types: "uint8 key;float16;[3]bool;float64;int8{A=0,B=-1};[2][2]complex64;string;[?][?]int16"}
	layout, err := schema.Layout()
	testkit.Check(t, err)
	var offsets []int
	for _, field := range layout.Fields {
		offsets = append(offsets, field.Offset)
	}
	if diff := cmp.Diff([]int{0, 2, 4, 8, 16, 20, 52, 56, 68}, append(offsets, 4*layout.Words)); diff != "" {
		t.Errorf("offsets and size (-want +got):\n%s", diff)
	}
	if got := layout.Schema(); got != schema {
		t.Errorf("the schema came back as %v", got)
	}
}

func TestBadTypesAreErrors(t *testing.T) {
	for _, types := range []string{
		"int", "[0]int8", "[-1]int8", "[x]int8", "[3", "[?][2]int8", "[2][?]int8", "[2]string", "float32{A=1}", "int8{A}",
		"uint8{A=-1}", "[65536][65536][65536][65536]int8", strings.Repeat("[1]", 17) + "int8", "int8;int8",
	} {
		if layout, err := (record.Schema{Fields: "a", Types: types}).Layout(); err == nil {
			t.Errorf("%q gave %v", types, fmt.Sprint(layout))
		}
	}
}
