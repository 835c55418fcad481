// Package host is the back end for code built by a host compiler and run in this
// process, through cgo or a shared library.
//
// The module to bind is the address of that code's dbgbuf_v1_host_handle. Nothing here
// can wait for host threads, so they must have finished when the buffer is read, unless
// that is by Peek.
package host

import (
	"errors"
	"fmt"
	"sync/atomic"
	"unsafe"

	"github.com/edsrzf/mmap-go"

	"github.com/dbgbuf/dbgbuf/dbgbuf"
	"github.com/dbgbuf/dbgbuf/internal/native"
	"github.com/dbgbuf/dbgbuf/internal/snapshot"
	"github.com/dbgbuf/dbgbuf/internal/wire"
)

// Device is the host's own memory.
type Device struct{}

// Describe implements [dbgbuf.Device].
func (Device) Describe() (int, string) { return 0, "CPU" }

// Alloc implements [dbgbuf.Device]. The memory is mapped, not Go's, since C code keeps
// pointers to it.
func (Device) Alloc(controlBytes, dataBytes int, placement dbgbuf.Placement) (dbgbuf.Memory, error) {
	all, err := mmap.MapRegion(nil, controlBytes+dataBytes, mmap.COPY, mmap.ANON, 0)
	if err != nil {
		return nil, fmt.Errorf("%w; choose a smaller buffer", err)
	}
	return &memory{Flat: snapshot.Flat(all), data: all[controlBytes:], placement: placement, handles: map[*uint64]bool{}}, nil
}

type memory struct {
	snapshot.Flat
	data      []byte
	placement dbgbuf.Placement
	handles   map[*uint64]bool
}

func address(b []byte) uint64 { return uint64(uintptr(unsafe.Pointer(&b[0]))) }

func (m *memory) ControlAddress() uint64 { return address(m.Flat) }
func (m *memory) DataAddress() uint64    { return address(m.data) }
func (m *memory) Wait() error            { return nil }

func (m *memory) Mapped() []byte {
	if m.placement == dbgbuf.OnHost {
		return m.data
	}
	return nil
}

func (m *memory) Bind(module uintptr, isFunction bool) error {
	if isFunction {
		return errors.New("host code has no function handles: call Bind with the address of dbgbuf_v1_host_handle")
	}
	handle := (*uint64)(native.Pointer(module))
	atomic.StoreUint64(handle, address(m.Flat))
	m.handles[handle] = true
	return nil
}

func (m *memory) Mark(_ uintptr, offset int, value uint32, add bool) error {
	words := wire.Slice[uint32](m.Flat[offset:])
	if add {
		value += words[0]
	}
	words[0], words[1] = value, words[1]+1
	return nil
}

func (m *memory) Free() error {
	for handle := range m.handles {
		atomic.CompareAndSwapUint64(handle, address(m.Flat), 0)
	}
	all := mmap.MMap(m.Flat)
	return all.Unmap()
}
