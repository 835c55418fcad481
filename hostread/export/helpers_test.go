package export_test

import (
	"bytes"
	"testing"

	"github.com/dbgbuf/dbgbuf/hostread"
	"github.com/dbgbuf/dbgbuf/hostread/export"
	"github.com/dbgbuf/dbgbuf/hostread/export/parquet"
	"github.com/dbgbuf/dbgbuf/internal/capturetest"
	"github.com/dbgbuf/dbgbuf/internal/testkit"
)

var formats = []struct {
	name  string
	write export.Func
}{
	{"table", export.Table}, {"text", export.Text}, {"markdown", export.Markdown}, {"csv", export.CSV},
	{"jsonl", export.JSONL}, {"msgpack", export.Msgpack}, {"npz", export.NPZ}, {"parquet", parquet.Write},
}

// read returns a capture, which may have losses.
func read(t testing.TB, b *capturetest.Builder) *hostread.Capture {
	t.Helper()
	c, err := hostread.Read(b)
	if c == nil {
		t.Fatal(err)
	}
	return c
}

func written(t testing.TB, write export.Func, view hostread.View, o export.Options) string {
	t.Helper()
	var out bytes.Buffer
	testkit.Check(t, write(&out, view, o))
	return out.String()
}
