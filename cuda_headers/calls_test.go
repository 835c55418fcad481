package cudaheaders_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/dbgbuf/dbgbuf/internal/test/macrocases"
	"github.com/dbgbuf/dbgbuf/internal/test/testkit"
)

const unrolledKernel = "testdata/calls/unrolled.cu"

func TestUnrolledCallsShareTheWritePath(t *testing.T) {
	t.Parallel()
	ptx, _, _ := macrosBuild(t, testkit.Newest(t), unrolledKernel, "90")
	// Each copy of the write path looks for its lanes in three places.
	if got := strings.Count(ptx, "activemask"); got != 3 {
		t.Errorf("128 calls look for their lanes in %d places", got)
	}
}

func TestWhichTargetsMakeCalls(t *testing.T) {
	forEachToolkit(t, func(t *testing.T, k testkit.Toolkit) {
		const source = "#include \"dbgbuf.cuh\"\n__global__ void k(int n) { DBG(n); }"
		for options, calls := range map[string]bool{
			"-arch=compute_90": true, "-arch=compute_90 -DDBGBUF_INLINE": false,
			"-arch=compute_90a": false, "-arch=compute_90a -DDBGBUF_OUTLINE": true,
		} {
			ptx, log := k.NVRTC(t, source, append(strings.Fields(options), "-std=c++17")...)
			if !strings.Contains(ptx, "activemask") || callOrStack.MatchString(ptx) != calls {
				t.Errorf("%s: want a kernel that logs, and calls to be %v\n%s", options, calls, log)
			}
		}
		if _, log := k.NVRTC(t, source, "-std=c++17", "-arch=compute_90", "-DDBGBUF_INLINE", "-DDBGBUF_OUTLINE"); !strings.Contains(log, "not both") {
			t.Errorf("both flags gave %q", log)
		}
	})
}

func TestCallFitsWherePrintfDoes(t *testing.T) {
	forEachToolkit(t, func(t *testing.T, k testkit.Toolkit) {
		// A thread is given its registers eight at a time.
		registers := func(arch string, flags ...string) int {
			_, report, _ := macrosBuild(t, k, "testdata/calls/registers.cu", arch, flags...)
			used, err := strconv.Atoi(regexp.MustCompile(`Used (\d+) registers`).FindStringSubmatch(report)[1])
			testkit.Check(t, err)
			return (used + 7) / 8 * 8
		}
		for _, arch := range []string{"80", "90"} {
			printing := registers(arch, "-DREAL_PRINTF")
			for _, flags := range []string{"", "-DWITH_STRING", "-DREAL_PRINTF -include dbgbuf/printf.cuh"} {
				if got := registers(arch, strings.Fields(flags)...); got > printing {
					t.Errorf("sm_%s with %q takes %d registers, and %d with printf", arch, flags, got, printing)
				}
			}
		}
	})
}

func TestClang(t *testing.T) {
	t.Parallel()
	build := func(args ...string) string {
		out := filepath.Join(t.TempDir(), "out")
		testkit.Run(t, testkit.Clang(t, append(args, "--offload-arch=sm_80", "-O2", "-o", out)...)...)
		return out
	}
	for _, path := range []string{macrocases.Source(t, "structs.cu"), macrocases.Source(t, "mma.cu"), "../internal/test/everytype/everytype.cu"} {
		typedRead(t, path)
		build("-fsyntax-only", path)
	}

	// The host finds the handle by its plain name, and descriptors must not use up constant memory.
	ptx := typedRead(t, build("--cuda-device-only", "-S", "-Wno-char-subscripts", macrosKernel))
	constants := regexp.MustCompile(`(?m)^(\.visible )?\.const .* (\S+);`).FindAllStringSubmatch(ptx, -1)
	if len(constants) != 1 || constants[0][2] != "dbgbuf_v1_handle" || !strings.Contains(ptx, "activemask") {
		t.Errorf("the kernel must log, and has the constants %q", constants)
	}

	program := build("-include", "dbgbuf/printf.cuh", "-DNO_LIBRARIES", "testdata/macros/program.cu", "-lcudart_static", "-ldl", "-lrt", "-pthread")
	if stdout, stderr := macrosRun(t, program); !strings.HasPrefix(stdout, "both 1\n") || !strings.Contains(stderr, "dbgbuf run") {
		t.Errorf("a redirected program prints %q and %q", stdout, stderr)
	}
}

func TestHIPIsRefused(t *testing.T) {
	t.Parallel()
	source := testkit.WriteFile(t, "a.hip", `#include "dbgbuf.cuh"`)
	log, ok := typedCommand(testkit.Clang(t, "-x", "hip", "-nogpuinc", "-nogpulib", "--offload-arch=gfx90a", "-E", "-o", os.DevNull, source))
	if ok || !strings.Contains(log, "dbgbuf does not support HIP") {
		t.Errorf("it gave:\n%s", log)
	}
}

// cpuTime returns the processor time of a command and its children.
func cpuTime(b *testing.B, line []string) time.Duration {
	command := exec.Command(line[0], line[1:]...)
	testkit.Check(b, command.Run())
	return command.ProcessState.UserTime() + command.ProcessState.SystemTime()
}

// BenchmarkCompileTime compares nvcc's best CPU time for a kernel that logs with that for the same
// kernel without dbgbuf.
func BenchmarkCompileTime(b *testing.B) {
	small := func(header, call string) []string {
		return []string{testkit.WriteFile(b, "k.cu", header+"\n__global__ void k(float* a) { int i = threadIdx.x; a[i] *= 2; "+call+" }")}
	}
	const header = `#include "dbgbuf.cuh"`
	variants := []struct {
		name, baseline string
		args           []string
	}{
		{"plain", "", small("", "")},
		{"header", "plain", small(header, "")},
		{"DBG", "plain", small(header, "DBG(i, a[i]);")},
		{"DBG_PRINTF", "plain", small(header, `DBG_PRINTF("%d %f\n", i, a[i]);`)},
		{"redirect", "plain", small(`#include "dbgbuf/printf.cuh"`, `printf("%d %f\n", i, a[i]);`)},
		{"unrolled-printf", "", []string{"-DREAL_PRINTF", unrolledKernel}},
		{"unrolled", "unrolled-printf", []string{unrolledKernel}},
	}
	for _, k := range testkit.Toolkits(b) {
		b.Run(k.Name(), func(b *testing.B) {
			best := map[string]time.Duration{}
			for b.Loop() {
				for _, v := range variants {
					took := cpuTime(b, k.NVCC(b, append([]string{"-arch=sm_90", "-c", "-o", os.DevNull}, v.args...)...))
					if best[v.name] == 0 || took < best[v.name] {
						best[v.name] = took
					}
				}
			}
			for _, v := range variants {
				if v.baseline == "" {
					b.ReportMetric(best[v.name].Seconds(), "s-"+v.name)
				} else {
					b.ReportMetric(best[v.name].Seconds()/best[v.baseline].Seconds(), "x-"+v.name)
				}
			}
		})
	}
}
