//go:build linux

package gputest

import (
	"os"
	"runtime"
	"testing"
	"unsafe"

	"github.com/dbgbuf/dbgbuf/dbgbuf/cuda"
	"github.com/dbgbuf/dbgbuf/internal/buffer/native"
	"github.com/dbgbuf/dbgbuf/internal/test/testkit"
)

// driver plays a user's own CUDA binding, for the calls that package cuda does not have.
type driver struct {
	t       testing.TB
	device  *cuda.Device
	library *native.Library
}

func newDriver(t testing.TB, device *cuda.Device) driver {
	library, err := native.Open("libcuda.so.1")
	testkit.Check(t, err)
	return driver{t, device, library}
}

// ownContext returns a driver with a context of its own, which no other test waits on.
func ownContext(t testing.TB) driver {
	d := newDriver(t, testkit.GPU(t))
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var context uintptr
	d.raw("cuCtxCreate_v2", uintptr(unsafe.Pointer(&context)), 0, 0)
	var err error
	d.device, err = cuda.Join(0)
	testkit.Check(t, err)
	d.raw("cuCtxPopCurrent_v2", 0)
	t.Cleanup(func() { d.raw("cuCtxDestroy_v2", context) })
	return d
}

//go:uintptrescapes
func (d driver) raw(name string, args ...uintptr) {
	code, err := d.library.Call(name, args...)
	if err != nil || int32(code) != 0 {
		d.t.Fatalf("%s: CUresult %d, %v", name, int32(code), err)
	}
}

//go:uintptrescapes
func (d driver) call(name string, args ...uintptr) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	d.raw("cuCtxPushCurrent_v2", d.device.Context())
	d.raw(name, args...)
	d.raw("cuCtxPopCurrent_v2", 0)
}

// create calls a function whose first argument receives a handle.
func (d driver) create(name string, args ...uintptr) uintptr {
	handle := new(uintptr)
	var pinner runtime.Pinner
	pinner.Pin(handle)
	defer pinner.Unpin()
	d.call(name, append([]uintptr{uintptr(unsafe.Pointer(handle))}, args...)...)
	return *handle
}

// inChild reports whether this process was started to run one test's dangerous half.
func inChild() (argument string, ok bool) { return os.LookupEnv("DBGBUF_TEST_CHILD") }

// childCommand returns the command line that runs the named test as a child.
func childCommand(test, argument string, wrapper ...string) []string {
	return append(append([]string{"env", "DBGBUF_TEST_CHILD=" + argument}, wrapper...), os.Args[0], "-test.v", "-test.timeout=2m", "-test.run="+test)
}

func inParallel(t *testing.T, name string, test func(t *testing.T)) {
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		test(t)
	})
}
