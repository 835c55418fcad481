package dbgbuf_test

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"

	"github.com/dbgbuf/dbgbuf/dbgbuf"
	"github.com/dbgbuf/dbgbuf/dbgbuf/host"
	"github.com/dbgbuf/dbgbuf/hostread"
	"github.com/dbgbuf/dbgbuf/internal/conformance"
	"github.com/dbgbuf/dbgbuf/internal/testkit"
)

// onFullDisk runs write while no file may grow past 100 kB, which must make it fail.
func onFullDisk(t *testing.T, write func() error) {
	t.Helper()
	var old syscall.Rlimit
	testkit.Check(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &old))
	testkit.Check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 100_000, Max: old.Max}))
	err := write()
	testkit.Check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &old))
	if !errors.Is(err, syscall.EFBIG) {
		t.Fatalf("writing to a full disk gave %v", err)
	}
}

func TestAFullDiskLosesNothing(t *testing.T) {
	module, dir := conformance.LoadHost(t), t.TempDir()
	buffer, path := testkit.Buffer(t, host.Device{}, module.Handle, 1<<20), filepath.Join(dir, "run.dbg")
	holds := func(wantErr error, launches ...conformance.Launch) {
		t.Helper()
		c, err := hostread.Open(path)
		if !errors.Is(err, wantErr) {
			t.Fatalf("opening gave %v, want %v", err, wantErr)
		}
		conformance.Equal(t, c, conformance.Expect(launches...))
		testkit.Check(t, c.Close())
	}
	small, large := conformance.Linear(1, 5, conformance.Uniform, 1), conformance.Linear(10, 100, conformance.Uniform, 3)
	module.Launch(t, small)
	testkit.Check(t, buffer.Save(path))
	module.Launch(t, large)
	onFullDisk(t, func() error { return buffer.Save(path) })
	file, err := dbgbuf.Create(path)
	testkit.Check(t, err)
	onFullDisk(t, func() error { return file.Drain(buffer) })
	holds(nil, small)

	testkit.Check(t, file.Drain(buffer))
	module.Launch(t, large)
	onFullDisk(t, func() error { return file.Drain(buffer) })
	holds(hostread.ErrTruncated, small, large)
	testkit.Check(t, errors.Join(file.Drain(buffer), file.Close()))
	holds(nil, small, large, large)
	if entries, _ := os.ReadDir(dir); len(entries) != 1 {
		t.Errorf("left behind: %v", entries)
	}
}

// BenchmarkDrain drains after each launch, and reports how far the live heap grew.
func BenchmarkDrain(b *testing.B) {
	module := conformance.LoadHost(b)
	buffer := testkit.Buffer(b, host.Device{}, module.Handle, 1<<20)
	file, err := dbgbuf.Create(filepath.Join(b.TempDir(), "run.dbg"))
	testkit.Check(b, err)
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	before := heap()
	for b.Loop() {
		module.Launch(b, conformance.Linear(1, 4, conformance.Uniform, 1))
		testkit.Check(b, file.Drain(buffer))
	}
	b.ReportMetric(heap()/before, "x-heap")
	testkit.Check(b, file.Close())
}
