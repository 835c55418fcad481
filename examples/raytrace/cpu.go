package main

// #cgo CXXFLAGS: -std=c++17 -O2 -I${SRCDIR}/../../cuda_headers
// extern unsigned long long dbgbuf_v1_host_handle;
// const char* render_on_cpu(unsigned width, unsigned height, const unsigned* grid, const unsigned* block);
import "C"

import (
	"embed"
	"errors"
	"unsafe"

	// Go's build cache does not follow #include. It does notice embedded files, so this import
	// and the variable below rebuild cpu.cpp when a header or the kernel changes.
	_ "github.com/dbgbuf/dbgbuf/cuda_headers"
)

//go:embed raytrace.cu records_dbgbuf.cuh
var _ embed.FS

func init() {
	onCPU.Module = uintptr(unsafe.Pointer(&C.dbgbuf_v1_host_handle))
	onCPU.Launch = func(grid, block [3]uint32, args ...uint32) error {
		if failure := C.render_on_cpu(C.uint(args[0]), C.uint(args[1]), (*C.uint)(&grid[0]), (*C.uint)(&block[0])); failure != nil {
			return errors.New(C.GoString(failure))
		}
		return nil
	}
}
