// Command raytrace renders a frame, logs a record from every pixel, and prints some of them.
// It runs on an NVIDIA GPU if there is one, and otherwise runs the same kernel on the CPU.
package main

import (
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/dbgbuf/dbgbuf/dbgbuf"
	"github.com/dbgbuf/dbgbuf/dbgbuf/cuda"
	"github.com/dbgbuf/dbgbuf/hostread"
	"github.com/dbgbuf/dbgbuf/hostread/export"
)

//go:embed raytrace.ptx
var ptx []byte

const (
	maxSide = 8192
	// pixelBytes leaves room for a packet per record, which is what the CPU writes.
	pixelBytes = 100
	shownRows  = 12
)

// renderer is the kernel, ready to run somewhere.
type renderer struct {
	device dbgbuf.Device
	module uintptr
	launch func(width, height uint32, grid, block [3]uint32) error
}

func onGPU() (*renderer, error) {
	device, err := cuda.Open(0)
	if err != nil {
		return nil, err
	}
	module, err := device.Load(ptx)
	if err != nil {
		return nil, err
	}
	kernel, err := module.Kernel("render")
	if err != nil {
		return nil, err
	}
	return &renderer{device, module.Handle(), func(width, height uint32, grid, block [3]uint32) error {
		return kernel.Launch(0, grid, block, width, height)
	}}, nil
}

// choose returns a renderer, and words for where it runs.
func choose(cpu bool) (r *renderer, where string, err error) {
	where = "the CPU"
	if !cpu {
		if r, err = onGPU(); err == nil {
			_, name := r.device.Describe()
			return r, "the GPU (" + name + ")", nil
		}
		if errors.Is(err, cuda.ErrNoGPU) {
			err = cuda.ErrNoGPU
		}
		where += fmt.Sprintf(" (%v)", err)
	}
	r, err = onCPU()
	return r, where, err
}

func main() {
	width := flag.Uint("width", 1920, "the frame's width in `pixels`")
	height := flag.Uint("height", 1080, "the frame's height in `pixels`")
	out := flag.String("o", "", "also save the capture to this `file`")
	cpu := flag.Bool("cpu", false, "use the CPU even if there is a GPU")
	flag.Parse()
	log.SetFlags(0)
	if flag.NArg() > 0 {
		log.Fatalf("unexpected argument %q: name the capture file with -o", flag.Arg(0))
	}
	if min(*width, *height) < 1 || max(*width, *height) > maxSide {
		log.Fatalf("-width and -height must be from 1 to %d", maxSide)
	}
	if err := run(uint32(*width), uint32(*height), *out, *cpu); err != nil {
		log.Fatal(err)
	}
}

func run(width, height uint32, out string, cpu bool) error {
	r, where, err := choose(cpu)
	if err != nil {
		return err
	}
	buffer, err := dbgbuf.New(r.device, 1<<20+pixelBytes*int(width)*int(height))
	if err != nil {
		return err
	}
	defer buffer.Close()
	if err := buffer.Bind(r.module); err != nil {
		return err
	}

	start := time.Now()
	if err := r.launch(width, height, [3]uint32{(width + 31) / 32, (height + 7) / 8}, [3]uint32{32, 8}); err != nil {
		return err
	}
	capture, err := hostread.Read(buffer) // a lost record would be an error
	if err != nil {
		return err
	}
	fmt.Printf("Rendered %dx%d on %s and read %d records in %v. Some from the middle row:\n\n",
		width, height, where, capture.Len(), time.Since(start).Round(time.Millisecond))

	hits, err := hostread.Records[Hit](capture)
	if err != nil {
		return err
	}
	var shown []hostread.Record
	step := (width + shownRows - 1) / shownRows
	for record, hit := range hits {
		if hit.Y == height/2 && hit.X%step == step/2 {
			shown = append(shown, record)
		}
	}
	columns := []string{"x", "y", "prim_id", "t", "normal", "kind", "color"}
	if err := export.Table(os.Stdout, capture.List(shown), export.Options{Columns: columns}); err != nil || out == "" {
		return err
	}
	if err := buffer.Save(out); err != nil {
		return err
	}
	fmt.Printf("\nSaved. To see the frame: go tool dbgbuf plot %s --field color -o frame.png\n", out)
	return nil
}
