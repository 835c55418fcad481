package dbgbuf

import "errors"

// Handle is a buffer and one launch of it, laid out as C++'s dbgbuf::Handle. OptiX
// programs, which have no module to bind, find it in their launch parameters. The zero
// Handle logs nothing.
type Handle struct {
	Address uint64
	// Launch becomes the grid id of the records.
	Launch uint64
}

// Addressable is a [Memory] that kernels can reach by an address.
type Addressable interface {
	// ControlAddress returns where kernels find the control area.
	ControlAddress() uint64
}

// Handle returns a handle for the next launch, without waiting. Take a new one for each
// launch, and use none after Close.
func (b *Buffer) Handle() (handle Handle, err error) {
	err = b.locked("making a handle", func() error {
		memory, ok := b.memory.(Addressable)
		if !ok {
			return errors.New("this back end's memory has no address: call Bind")
		}
		b.state.Lock()
		defer b.state.Unlock()
		b.handles++
		handle = Handle{memory.ControlAddress(), b.handles}
		return nil
	})
	return handle, err
}
