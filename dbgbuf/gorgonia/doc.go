// Package gorgonia is the back end for programs that use gorgonia.org/cu.
//
// It needs the build tag cuda, since gorgonia.org/cu needs the CUDA toolkit to build and
// ends the process at start-up if there is no driver.
//
// gorgonia.org/cu does not compile with CUDA 13's own cuda.h. This package's include folder
// mends that, and does no harm with CUDA 12:
//
//	dir=$(go list -m -f '{{.Dir}}' github.com/dbgbuf/dbgbuf)
//	CGO_CFLAGS="-O2 -I$dir/dbgbuf/gorgonia/include" go build -tags cuda
package gorgonia
