package export_test

import (
	"io"
	"math"
	"os"
	"runtime"
	"runtime/metrics"
	"testing"

	"github.com/dbgbuf/dbgbuf/hostread"
	"github.com/dbgbuf/dbgbuf/hostread/export"
	"github.com/dbgbuf/dbgbuf/internal/capturetest"
	"github.com/dbgbuf/dbgbuf/internal/testkit"
	"github.com/dbgbuf/dbgbuf/internal/wire"
)

// BenchmarkExport writes a 1080p frame. Run it with -cpu 1 for the rate of one core.
func BenchmarkExport(b *testing.B) {
	data := capturetest.Frame(1920, 1080).Append(nil)
	c, err := hostread.Parse(data)
	testkit.Check(b, err)
	for _, f := range formats[1:] {
		b.Run(f.name, func(b *testing.B) {
			capturetest.Rate(b, c.Len(), len(data), func() { testkit.Check(b, f.write(io.Discard, c.All(), export.Options{})) })
		})
	}
}

// BenchmarkPrintfText writes a 1080p frame of printf records as their text.
func BenchmarkPrintfText(b *testing.B) {
	frame := new(capturetest.Builder)
	cell := site(frame, wire.FormPrintf, 1, "", "uint32;uint32;float32", "ray %u,%u t=%f\n")
	frame.Rows(cell, 1, 1920*1080, func(pixel int) []uint32 {
		return []uint32{uint32(pixel % 1920), uint32(pixel / 1920), math.Float32bits(float32(capturetest.FrameValue(pixel, 1)) / 777)}
	})
	c := read(b, frame)
	capturetest.Rate(b, c.Len(), len(frame.Append(nil)), func() { testkit.Check(b, export.Text(io.Discard, c.All(), export.Options{})) })
}

// BenchmarkShow draws the first 100 rows of a 1080p frame.
func BenchmarkShow(b *testing.B) {
	c := read(b, capturetest.Frame(1920, 1080))
	for b.Loop() {
		testkit.Check(b, export.Table(io.Discard, c.All(), export.Options{Limit: 100}))
	}
}

// BenchmarkHeap opens a saved capture and exports it, and fails if the heap, garbage
// included, passes 64 MiB and a tenth of the capture.
func BenchmarkHeap(b *testing.B) {
	for _, size := range []struct {
		name   string
		frames int
	}{{"1080p", 1}, {"10x1080p", 10}} {
		b.Run(size.name, func(b *testing.B) {
			path := capturetest.Frame(1920, size.frames*1080).Save(b)
			for _, f := range formats {
				b.Run(f.name, func(b *testing.B) { measureHeap(b, path, f.write) })
			}
		})
	}
}

func measureHeap(b *testing.B, path string, write export.Func) {
	file, err := os.Stat(path)
	testkit.Check(b, err)
	sample, peak := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}, uint64(0)
	options := export.Options{Limit: 20_000, Progress: func(int, int) error {
		metrics.Read(sample)
		peak = max(peak, sample[0].Value.Uint64())
		return nil
	}}
	for b.Loop() {
		runtime.GC()
		runtime.GC() // pools take two
		c, err := hostread.Open(path)
		testkit.Check(b, err)
		testkit.Check(b, write(io.Discard, c.All(), options))
		testkit.Check(b, c.Close())
	}
	bound := 64<<20 + float64(file.Size())/10
	b.ReportMetric(float64(peak)/(1<<20), "heap-MiB")
	if b.ReportMetric(float64(peak)/bound, "x-bound"); float64(peak) > bound {
		b.Errorf("the heap reached %d bytes, and the bound is %.0f", peak, bound)
	}
}
