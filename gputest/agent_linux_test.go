package gputest

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/dbgbuf/dbgbuf/hostread"
	"github.com/dbgbuf/dbgbuf/internal/test/runtest"
	"github.com/dbgbuf/dbgbuf/internal/test/testkit"
)

// underRun runs a command under dbgbuf run, in a new folder, and returns the path of its capture.
func underRun(t *testing.T, args ...string) (runtest.Result, string) {
	t.Helper()
	dir := t.TempDir()
	command := slices.Concat([]string{testkit.Program(t, "cmd/dbgbuf"), "run", "-o", "out.dbg", "--size=4M"}, args)
	return runtest.Run(t, dir, nil, command...), filepath.Join(dir, "out.dbg")
}

// namedLaunches runs launches.cu, and checks that each record is in the launch that it says it is from.
// It returns the launches, each as its kernel's number and any replay.
func namedLaunches(t *testing.T, args ...string) (string, runtest.Capture, runtest.Result) {
	t.Helper()
	result, path := underRun(t, args...)
	result.Expect(t, 0, "saved")
	c := runtest.Open(t, path)
	return describeLaunches(t, c), c, result
}

func describeLaunches(t *testing.T, c runtest.Capture) string {
	t.Helper()
	for r, err := range c.All().Records() {
		testkit.Check(t, err)
		l := r.Launch()
		if l.Kernel == "lasting" {
			continue
		}
		kernel, grid := "templ<"+r.Value(0).String()+">", [3]uint32{2, 3, 4}
		if kernel == "templ<200>" {
			kernel, grid = "trailing", [3]uint32{1, 1, 1}
		}
		if l.Kernel != kernel || fmt.Sprint(l.Call) != r.Value(1).String() || l.GridDim != grid || l.Records != 1 {
			t.Errorf("call %v of %s is in %s, call %d, with %d records and grid %v; %s", r.Value(1), kernel, l.Kernel, l.Call, l.Records, l.GridDim, c.Said)
			break
		}
	}
	var launches []string
	for _, l := range c.Launches() {
		text := strings.TrimSuffix(strings.TrimPrefix(l.Kernel, "templ<"), ">")
		if l.Replay >= 0 {
			text += fmt.Sprint("r", l.Replay)
		}
		launches = append(launches, text)
	}
	return strings.Join(launches, " ")
}

func gridIDs(launches []*hostread.Launch) (ids []string) {
	for _, l := range launches {
		ids = append(ids, fmt.Sprint(l.GridID))
	}
	return ids
}

func TestAgentLaunches(t *testing.T) {
	t.Parallel()
	testkit.GPU(t)
	program := runBuild(t, "kernels/agent/launches.cu", "kernels/agent/quiet.cu")

	for command, want := range map[string]string{
		"built":                           "1r0 2r0 3r0 4r0 1r0 1r1 2r1 3r1 4r1 1r1",
		"updated":                         "1r0 2r0 3r1 4r1 3r2 5r2 5r3",
		"special":                         "trailing trailing 1 trailingr0",
		"visible":                         "1",
		"own":                             "1 1 1",
		"many":                            "1 1 1 1",
		"beside":                          "3 lasting 1r0 2r0 3 1r1 2r1 3 1r2 2r2 3 1r3 2r3 3",
		"--call=0 beside":                 "3 lasting 1r0 2r0",
		"--call=2 beside":                 "3 1r2 2r2",
		"--kernel=templ --call=1-2 plain": "64 128 64 128",
		"--kernel=*<1> --call=3 captured": "1r1",
		"--placement=device reset":        "1 2",
	} {
		inParallel(t, command, func(t *testing.T) {
			args := strings.Fields(command)
			got, c, result := namedLaunches(t, slices.Insert(args, len(args)-1, program)...)
			testkit.Same(t, got, want)
			if strings.HasSuffix(command, "beside") {
				result.Expect(t, 0, "side by side")
			}
			for _, l := range c.Launches() {
				if l.Kernel == "lasting" && l.Records != 100 {
					t.Errorf("the long kernel has %d records", l.Records)
				}
			}
		})
	}
	inParallel(t, "branches", func(t *testing.T) {
		_, c, _ := namedLaunches(t, program, "branches")
		testkit.Same(t, c.Len(), 6*50)
		for i, l := range c.Launches() {
			testkit.Same(t, l.Replay, i/6)
		}
	})
	inParallel(t, "threads", func(t *testing.T) { checkThreads(t, program, "threads") })

	// These print the grid ids that their kernels had.
	for how, want := range map[string]string{
		"captured": "1r0 2r0 1r0 2 1r1 2r1 1r1 2 1r2 2r2 1r2 2",
		"contexts": "1 1 1 2 2 2",
		"reset":    "1 2",
	} {
		inParallel(t, how, func(t *testing.T) {
			got, c, _ := namedLaunches(t, program, how)
			testkit.Same(t, got, want)
			testkit.Same(t, gridIDs(c.Launches()), strings.Fields(testkit.Run(t, program, how)))
		})
	}
	inParallel(t, "a grid id", func(t *testing.T) {
		// Alone, the launches have the ids from 1 on, and every third cannot log.
		got, c, _ := namedLaunches(t, "--grid-id=4-6", program, "plain")
		testkit.Same(t, got, "64 128")
		testkit.Same(t, gridIDs(c.Launches()), []string{"4", "6"})
	})
	inParallel(t, "no labels", func(t *testing.T) {
		result, path := underRun(t, "--no-labels", program, "captured")
		result.Expect(t, 0, "replays are merged", "saved 12 records")
		testkit.Same(t, runtest.Open(t, path).Launches()[0].Kernel, "")
	})
	inParallel(t, "conditional", func(t *testing.T) {
		result, path := underRun(t, program, "conditional")
		result.Expect(t, 0, "saved 4 records", "could not be told apart")
		for i, l := range runtest.Open(t, path).Launches() {
			testkit.Same(t, fmt.Sprint(l.Kernel, l.Replay), fmt.Sprint(i/2))
		}
	})
	inParallel(t, "swapped", func(t *testing.T) {
		result, _ := underRun(t, program, "swapped")
		result.Expect(t, 0, "saved 3 records", "could not be told apart")
	})
	inParallel(t, "forked", func(t *testing.T) {
		got, _, result := namedLaunches(t, program, "forked")
		testkit.Same(t, got, "2 2")
		result.Expect(t, 0, "saved 1 record")
	})
	inParallel(t, "without LD_PRELOAD", func(t *testing.T) {
		got, _, _ := namedLaunches(t, "env", "LD_PRELOAD=libm.so.6", "CUDA_MODULE_LOADING=EAGER", program, "plain")
		testkit.Same(t, got, "64 128 64 128 64 128")
	})

	const last = "the last launches, oldest first, were: "
	for command, said := range map[string][]string{
		"hidden":      {"nothing was logged: CUDA could not start: no CUDA-capable device"},
		"refused":     {"nothing was logged: a launch of greedy failed", "too many resources", "registers"},
		"fails-later": {"saved 1 record", "assert", last + "templ<1>; quiet (2 times); failing."},
	} {
		inParallel(t, "says/"+command, func(t *testing.T) {
			args := strings.Fields(command)
			result, _ := underRun(t, slices.Insert(args, len(args)-1, program)...)
			result.Expect(t, 0, said...)
		})
	}
	for name, tool := range map[string][]string{
		"compute-sanitizer": {"--error-exitcode=9"},
		"ncu":               {"--clock-control=none", "--metrics=launch__grid_size", "--kernel-name=templ"},
	} {
		inParallel(t, name, func(t *testing.T) {
			command := slices.Concat([]string{testkit.Tool(t, name)}, tool, []string{program, "plain"})
			skipUnlessItWorksAlone(t, command)
			got, _, _ := namedLaunches(t, command...)
			testkit.Same(t, got, "64 128 64 128 64 128")
		})
	}
}

// Some machines allow no profiler or sanitizer.
func skipUnlessItWorksAlone(t *testing.T, command []string) {
	if alone := runtest.Run(t, "", nil, command...); alone.Status != 0 {
		t.Skipf("it does not work here even alone: %s", alone.Stdout)
	}
}

func checkThreads(t *testing.T, program, how string) {
	_, c, _ := namedLaunches(t, program, how)
	testkit.Same(t, c.Len(), 8*500)
	pairs, streams := map[string]bool{}, map[int]bool{}
	for _, l := range c.Launches() {
		pairs[fmt.Sprint(l.Kernel, l.Stream)], streams[l.Stream] = true, true
	}
	if len(pairs) != 8 || len(streams) != 8 || !streams[0] || !streams[7] {
		t.Errorf("the kernels and their streams are %v", pairs)
	}
}

// One build has both, since nvcc takes long.
func TestAgentWithPerThreadStreamsAndAddressSanitizer(t *testing.T) {
	t.Parallel()
	testkit.GPU(t)
	program := runBuild(t, "--default-stream=per-thread", "-Xcompiler=-fsanitize=address", "kernels/agent/launches.cu", "kernels/agent/quiet.cu")
	script := testkit.WriteFile(t, "sanitized.sh", `ASAN_OPTIONS=protect_shadow_gap=0:detect_leaks=0 exec `+program+` default-streams`)
	checkThreads(t, "sh", script)
}
