package dbgbuf

import "github.com/dbgbuf/dbgbuf/internal/snapshot"

// Device is a back end: somewhere that kernels run. The subpackages provide them.
type Device interface {
	// Describe returns the device's number and name.
	Describe() (index int, name string)
	// Alloc reserves a buffer's memory. Its contents may be anything.
	Alloc(controlBytes, dataBytes int, placement Placement) (Memory, error)
}

// Span is a range of a Memory: struct{ Offset, Size int }.
type Span = snapshot.Span

// Memory is the back end's half of a Buffer: a control area, followed in the same range
// of offsets by a data area. Its methods may be called from any goroutine, one at a
// time, and but for Mark they have taken effect when they return.
type Memory interface {
	// DataAddress returns where kernels find the data area.
	DataAddress() uint64
	// Mapped returns the data area, zeroed at first, if it is placed on the host.
	Mapped() []byte
	// Wait waits for all kernels, and returns the error of one that failed.
	Wait() error
	// Read copies spans, one after another, into dst.
	Read(dst []byte, spans []Span) error
	Write(offset int, src []byte) error
	Zero(span Span) error
	// Pin makes reads into b faster, if it can, until unpin is called.
	Pin(b []byte) (unpin func())
	// Bind makes a module's calls log here. If isFunction, handle names one of the
	// module's functions.
	Bind(handle uintptr, isFunction bool) error
	// Mark queues a change on a stream: the 32-bit word at offset becomes value, or
	// grows by it if add is set, and the word after it grows by one.
	Mark(stream uintptr, offset int, value uint32, add bool) error
	// Free unbinds the modules that are still bound here, and releases the memory.
	Free() error
}
