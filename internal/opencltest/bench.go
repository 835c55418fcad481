//go:build linux

package opencltest

import (
	"bytes"
	"errors"
	"testing"
	"time"

	"github.com/dbgbuf/dbgbuf/dbgbuf/opencl"
	"github.com/dbgbuf/dbgbuf/internal/testkit"
)

// Benchmark times a 1920×1080 frame of records beside printf and plain arrays, from the
// launch until the queue has finished. Run it with -benchtime=1x.
func Benchmark(b *testing.B, device *opencl.Device) {
	const items = 1920 * 1080
	out, err := opencl.Upload(device, make([]uint32, 6*items))
	testkit.Check(b, err)
	defer out.Close()
	build := func(name string) *opencl.Kernel {
		return Build(b, device, name, Strict, Generate(b, "internal/everytype"), Read(b, "internal/opencltest/kernels/bench.cl"))
	}
	best := func(kernel *opencl.Kernel, runs int, prepare func() error) (ms float64) {
		least := time.Hour
		for seed := range uint32(runs) {
			testkit.Check(b, prepare())
			start := time.Now()
			testkit.Check(b, errors.Join(kernel.Launch(opencl.Range{Global: [3]uint64{items}, Local: [3]uint64{256}}, seed, out), device.Wait()))
			least = min(least, time.Since(start))
		}
		return least.Seconds() * 1e3
	}

	record := build("record")
	buffer := testkit.Buffer(b, device, record.Handle(), 256<<20)
	logged, arrays := best(record, 9, buffer.Reset), best(build("arrays"), 9, device.Wait)
	if n := whole(b, buffer).Len(); n != items {
		b.Fatalf("%d records, want %d", n, items)
	}
	var printed float64
	print := build("print")
	lines := bytes.Count(testkit.Stdout(b, func() { printed = best(print, 2, device.Wait) }), []byte("\n")) / 2

	b.ReportMetric(0, "ns/op")
	b.ReportMetric(logged, "ms")
	b.ReportMetric(items/logged/1e3, "Mrecords/s")
	b.ReportMetric(logged/arrays, "x-arrays")
	// printf drops what its buffer cannot hold, so rates count only the lines that arrive.
	b.ReportMetric(float64(lines)/printed/1e3, "printf-Mlines/s")
	b.ReportMetric(100*float64(lines)/items, "printf-%-delivered")
}
