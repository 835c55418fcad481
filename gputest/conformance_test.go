//go:build linux

package gputest

import (
	"bytes"
	"errors"
	"strings"
	"testing"
	"unsafe"

	"github.com/dbgbuf/dbgbuf/dbgbuf"
	"github.com/dbgbuf/dbgbuf/dbgbuf/cuda"
	"github.com/dbgbuf/dbgbuf/hostread"
	"github.com/dbgbuf/dbgbuf/hostread/export"
	"github.com/dbgbuf/dbgbuf/internal/test/conformance"
	"github.com/dbgbuf/dbgbuf/internal/test/testkit"
)

func launchScenario(t testing.TB, module *cuda.Module, stream uintptr, l conformance.Launch) {
	kernel, err := module.Kernel("run")
	testkit.Check(t, err)
	testkit.Check(t, kernel.Launch(stream, l.Grid, l.Block, l.Mode, l.N))
}

// buildScenario builds the conformance kernel with the given nvcc flags, and returns the file.
func buildScenario(t testing.TB, flags ...string) string {
	return testkit.BuildCUDA(t, append(flags, conformance.Source(t))...)
}

// This is not parallel: contexts take turns on the GPU, which slows its many short waits a lot.
func TestCUDAConformance(t *testing.T) {
	device := ownContext(t).device
	conformance.Run(t, conformance.Backend{Device: device, Load: func(t testing.TB) conformance.Module {
		module := testkit.BuildGPU(t, device, conformance.Source(t))
		return conformance.Module{Handle: module.Handle(), Launch: func(t testing.TB, l conformance.Launch) { launchScenario(t, module, 0, l) }}
	}})
}

// Many warps that all take the long way, through a selection, make packets meet inside a call.
func TestCUDAPacketsThatMeet(t *testing.T) {
	t.Parallel()
	device, l := ownContext(t).device, conformance.Linear(500, 200, conformance.Divergent, 3)
	module := testkit.BuildGPU(t, device, conformance.Source(t))
	buffer := testkit.Buffer(t, device, module.Handle(), 256<<20)
	testkit.Check(t, buffer.Select(dbgbuf.Selection{Quota: 1 << 30}))
	launchScenario(t, module, 0, l)
	c, err := hostread.Read(buffer)
	testkit.Check(t, err)
	conformance.Equal(t, c, conformance.Expect(l))
}

func TestCUDAOtherBuilds(t *testing.T) {
	t.Parallel()
	for name, flags := range map[string][]string{
		// The oldest architecture that every toolkit has takes the paths without redux.
		"sm_75":  {"-ptx", "-arch=compute_75"},
		"debug":  {"-cubin", "-arch=native", "-G"},
		"inline": {"-cubin", "-arch=native", "-DDBGBUF_INLINE"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			device := ownContext(t).device
			module := testkit.Load(t, device, buildScenario(t, flags...))
			buffer := testkit.Buffer(t, device, module.Handle(), 1<<20)
			for _, l := range conformance.Recorded {
				launchScenario(t, module, 0, l)
			}
			c, err := hostread.Read(buffer)
			testkit.Check(t, err)
			conformance.Equal(t, c, conformance.Expect(conformance.Recorded...))
		})
	}
}

func TestCUDAStreamsGiveIdenticalExports(t *testing.T) {
	t.Parallel()
	const nonBlocking = 1
	d := ownContext(t)
	module := testkit.BuildGPU(t, d.device, conformance.Source(t))
	streams := []uintptr{d.create("cuStreamCreate", nonBlocking), d.create("cuStreamCreate", nonBlocking)}
	// The long first launch ends after the short ones on the other stream.
	launches := []conformance.Launch{
		conformance.Linear(4, 70, conformance.Divergent, 60), conformance.Linear(200, 100, conformance.Divergent, 1),
		conformance.Linear(3, 32, conformance.Uniform, 2), conformance.Recorded[0],
	}
	var first []byte
	for run := range 10 {
		buffer := testkit.Buffer(t, d.device, module.Handle(), 32<<20)
		for i, l := range launches {
			launchScenario(t, module, streams[i%2], l)
		}
		c, err := hostread.Read(buffer)
		testkit.Check(t, err)
		var out bytes.Buffer
		testkit.Check(t, export.Msgpack(&out, c.All(), export.Options{}))
		if run == 0 {
			conformance.Equal(t, c, conformance.Expect(launches...))
			first = out.Bytes()
		} else if !bytes.Equal(out.Bytes(), first) {
			t.Fatalf("run %d exported other bytes than the first", run)
		}
	}
}

func TestCUDAGraphReplaysAreLaunches(t *testing.T) {
	t.Parallel()
	const nonBlocking, relaxedCapture = 1, 2
	d := ownContext(t)
	module := testkit.BuildGPU(t, d.device, conformance.Source(t))
	buffer, l := testkit.Buffer(t, d.device, module.Handle(), 1<<20), conformance.Linear(2, 50, conformance.Divergent, 1)
	stream := d.create("cuStreamCreate", nonBlocking)
	var graph uintptr
	d.call("cuStreamBeginCapture_v2", stream, relaxedCapture)
	testkit.Check(t, buffer.Advance(stream))
	// Only their grid ids tell these two apart.
	launchScenario(t, module, stream, l)
	launchScenario(t, module, stream, l)
	d.call("cuStreamEndCapture", stream, uintptr(unsafe.Pointer(&graph)))
	replay := d.create("cuGraphInstantiateWithFlags", graph, 0)
	for range 3 {
		d.call("cuGraphLaunch", replay, stream)
	}
	c, err := hostread.Read(buffer)
	testkit.Check(t, err)
	conformance.Equal(t, c, conformance.Expect(l, l, l, l, l, l))
	if mark := c.Launches()[5].Mark; mark != 3 {
		t.Errorf("the third replay has mark %d", mark)
	}

	d.call("cuStreamBeginCapture_v2", stream, relaxedCapture)
	if _, err := hostread.Read(buffer); err == nil || !strings.Contains(err.Error(), "graph is being captured") {
		t.Errorf("reading during a capture gave %v", err)
	}
	// That has spoilt the capture, so ending it fails.
	_, _ = d.library.Call("cuStreamEndCapture", stream, uintptr(unsafe.Pointer(&graph)))
}

func TestCUDABindingAndItsErrors(t *testing.T) {
	t.Parallel()
	device := ownContext(t).device
	wantError := func(err error, advice string) {
		t.Helper()
		if err == nil || !strings.Contains(err.Error(), advice) {
			t.Errorf("got %v, want an error with %q", err, advice)
		}
	}
	_, err := cuda.Open(999)
	wantError(err, "nvidia-smi")
	_, err = device.Load([]byte(".version 6.0\n.target sm_70\nnonsense"))
	wantError(err, "nonsense")
	buffer, err := dbgbuf.New(device, 1<<20)
	testkit.Check(t, err)
	wantError(buffer.Bind(testkit.BuildGPU(t, device, conformance.Source(t), "-DDBGBUF_DISABLE").Handle()), "dbgbuf.cuh")
	_, err = hostread.Read(buffer.Peek())
	wantError(err, "OnHost")

	module := testkit.BuildGPU(t, device, conformance.Source(t))
	kernel, err := module.Kernel("run")
	testkit.Check(t, errors.Join(err, buffer.BindFunction(kernel.Handle())))
	launchScenario(t, module, 0, conformance.Recorded[0])
	c, err := hostread.Read(buffer)
	testkit.Check(t, err)
	conformance.Equal(t, c, conformance.Expect(conformance.Recorded[0]))
	// A module may go before its buffer.
	testkit.Check(t, errors.Join(module.Close(), buffer.Close()))
}

func TestCUDAOutOfMemory(t *testing.T) {
	d := ownContext(t)
	var free, total uintptr
	d.call("cuMemGetInfo_v2", uintptr(unsafe.Pointer(&free)), uintptr(unsafe.Pointer(&total)))
	const largest = 120 << 30
	if free > largest/2 {
		d.create("cuMemAlloc_v2", free-largest/2)
	}
	if _, err := dbgbuf.New(d.device, largest); err == nil || !strings.Contains(err.Error(), "smaller buffer") {
		t.Errorf("a buffer larger than the free memory gave %v", err)
	}
}

func TestCUDAMemcheck(t *testing.T) {
	t.Parallel()
	device := testkit.GPU(t)
	cubin, ok := inChild()
	if !ok {
		// Built here, since nvcc hangs under the sanitizer.
		sanitizer, cubin := testkit.Tool(t, "compute-sanitizer"), buildScenario(t, "-cubin", "-arch=native")
		for _, tool := range []string{"memcheck", "synccheck"} {
			out := testkit.Run(t, childCommand("^TestCUDAMemcheck$", cubin, sanitizer, "--tool="+tool, "--error-exitcode=9", "--target-processes=application-only")...)
			if !strings.Contains(out, "ERROR SUMMARY: 0 errors") || !strings.Contains(out, "--- PASS") {
				t.Errorf("%s:\n%s", tool, out)
			}
		}
		return
	}
	module, l := testkit.Load(t, device, cubin), conformance.Linear(40, 100, conformance.Divergent, 2)
	for _, size := range []int{1 << 10, 2 << 20, 8 << 20} {
		for _, option := range []dbgbuf.Option{dbgbuf.KeepFirst, dbgbuf.KeepLast, dbgbuf.OnHost, dbgbuf.Sites(4)} {
			buffer := testkit.Buffer(t, device, module.Handle(), size, dbgbuf.Sites(16), option)
			testkit.Check(t, errors.Join(buffer.Advance(0), buffer.Select(dbgbuf.Selection{Quota: 1 << 20})))
			launchScenario(t, module, 0, l)
			c, err := hostread.Read(buffer)
			loss := &hostread.Loss{}
			if err != nil && !errors.As(err, &loss) || c.Len()+loss.Records != len(conformance.Expect(l)) {
				t.Fatalf("%d bytes with %T(%[2]v): %v", size, option, err)
			}
		}
	}
}
