//go:build linux

package gputest

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/dbgbuf/dbgbuf/dbgbuf/cuda"
	"github.com/dbgbuf/dbgbuf/hostread"
	"github.com/dbgbuf/dbgbuf/internal/analysis/printf"
	"github.com/dbgbuf/dbgbuf/internal/test/macrocases"
	"github.com/dbgbuf/dbgbuf/internal/test/testkit"
)

// runOneBlock launches a module's kernel run, and returns what it logs.
func runOneBlock(t *testing.T, device *cuda.Device, module *cuda.Module, threads uint32, args ...any) *hostread.Capture {
	buffer := testkit.Buffer(t, device, module.Handle(), 64<<20)
	testkit.Launch(t, module, "run", cuda.Dim{1}, cuda.Dim{threads}, args...)
	c, err := hostread.Read(buffer)
	testkit.Check(t, err)
	return c
}

func TestMacrosCases(t *testing.T) {
	t.Parallel()
	for name, flags := range map[string][]string{"optimised": nil, "debug": {"-G"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			checkCases(t, "cases.cu", flags...)
		})
		t.Run(name+" structs", func(t *testing.T) {
			t.Parallel()
			checkCases(t, "structs.cu", flags...)
		})
	}
}

func TestMacrosLibraryTypes(t *testing.T) {
	t.Parallel()
	checkCases(t, "libraries.cu", append(macrocases.Libraries(t), "--expt-relaxed-constexpr")...)
}

func checkCases(t *testing.T, name string, flags ...string) {
	device := ownContext(t).device
	module := testkit.BuildGPU(t, device, macrocases.Source(t, name), flags...)
	macrocases.Check(t, name, runOneBlock(t, device, module, macrocases.Threads), true)
}

func TestMacrosTextEqualsDevicePrintf(t *testing.T) {
	t.Parallel()
	device := ownContext(t).device
	path := macrocases.Source(t, "formats.cu")
	program := testkit.BuildCUDA(t, "-arch=native", path)
	c := runOneBlock(t, device, testkit.BuildGPU(t, device, path, "-DLOGGED"), 1)
	macrocases.CheckText(t, c, testkit.Run(t, program))
}

func TestMacrosWgmma(t *testing.T) {
	t.Parallel()
	inParallel(t, "default", func(t *testing.T) { checkWgmma(t) })
	inParallel(t, "outline", func(t *testing.T) { checkWgmma(t, "-DDBGBUF_OUTLINE") })
}

func checkWgmma(t *testing.T, flags ...string) {
	const threads, steps, capabilityMajor = 128, 3, 75
	d := ownContext(t)
	if major := d.create("cuDeviceGetAttribute", capabilityMajor, 0); major != 9 {
		t.Skip("this test needs a Hopper GPU")
	}
	cubin := testkit.BuildCUDA(t, append(flags, "-cubin", "-arch=sm_90a", macrocases.Source(t, "wgmma.cu"))...)
	module := testkit.Load(t, d.device, cubin)
	var got, want []string
	var f printf.Formatter
	for r, err := range runOneBlock(t, d.device, module, threads, int32(steps)).All().Records() {
		testkit.Check(t, err)
		got = append(got, macrocases.Describe(&f, r))
	}
	for i := range threads * steps {
		// A step adds two products, each a sum of sixteen twos.
		for _, text := range []string{"d [4]float32 [V V V V]", "d [?][?]float32 [[V V] [V V]]", "(d[0] < 0) d[0] float32 V", `d V\n`, `d V\n`} {
			want = append(want, strings.ReplaceAll(text, "V", fmt.Sprint(64*(1+i%steps))))
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("%d records, want %d; they start with %q", len(got), len(want), got[:min(len(got), 15)])
	}
}

func TestMacrosRedirectedProgram(t *testing.T) {
	t.Parallel()
	testkit.GPU(t)
	program := testkit.BuildCUDA(t, "-include", "dbgbuf/printf.cuh", "-arch=native", testkit.WriteFile(t, "program.cu", `
		__global__ void k() {
			printf("%u.%u:", blockIdx.x, threadIdx.x);
			for (unsigned i = 0; i < threadIdx.x % 3; i++) printf(i ? " %s" : " %.1s", "word");
			printf("\n");
		}
		int main() { k<<<50, 70>>>(); printf("host\n"); return cudaDeviceSynchronize(); }`))
	if out := testkit.Run(t, program); strings.Count(out, "\n") != 2 || !strings.Contains(out, "host\n") || !strings.Contains(out, "dbgbuf run") {
		t.Errorf("with no buffer, it prints %q", out)
	}

	dbgbuf, file := testkit.Program(t, "cmd/dbgbuf"), filepath.Join(t.TempDir(), "run.dbg")
	if out := testkit.Run(t, dbgbuf, "run", "-o", file, "--", program); !strings.Contains(out, "host\n") || strings.Contains(out, "printf.cuh") {
		t.Errorf("with a buffer, it prints %q", out)
	}
	c, err := hostread.Open(file)
	testkit.Check(t, err)
	defer c.Close()
	if got := fmt.Sprint(c.Sites()); got != "[program.cu:3 program.cu:4 program.cu:5]" {
		t.Errorf("the sites are %s", got)
	}
	var want strings.Builder
	for i := range 50 * 70 {
		fmt.Fprintf(&want, "%d.%d:%s\n", i/70, i%70, []string{"", " w", " w word"}[i%70%3])
	}
	got, err := exec.Command(dbgbuf, "export", file, "--format", "text").Output()
	testkit.Check(t, err)
	if string(got) != want.String() {
		t.Errorf("the text is %.300q", got)
	}
}
