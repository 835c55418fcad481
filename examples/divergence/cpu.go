package main

// #cgo CXXFLAGS: -std=c++17 -O2 -I${SRCDIR}/../../cuda_headers
// extern unsigned long long dbgbuf_v1_host_handle;
// const char* matmul_on_cpu(const unsigned* grid, const unsigned* block, const unsigned* args);
import "C"

import (
	"embed"
	"errors"
	"unsafe"

	// As in examples/raytrace, what is embedded rebuilds cpu.cpp when it changes.
	_ "github.com/dbgbuf/dbgbuf/cuda_headers"
)

//go:embed matmul.cu records_dbgbuf.cuh
var _ embed.FS

func init() {
	onCPU.Module = uintptr(unsafe.Pointer(&C.dbgbuf_v1_host_handle))
	onCPU.Launch = func(grid, block [3]uint32, args ...uint32) error {
		if failure := C.matmul_on_cpu((*C.uint)(&grid[0]), (*C.uint)(&block[0]), (*C.uint)(&args[0])); failure != nil {
			return errors.New(C.GoString(failure))
		}
		return nil
	}
}
