package diff_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/dbgbuf/dbgbuf/hostread/diff"
	"github.com/dbgbuf/dbgbuf/hostread/query"
	"github.com/dbgbuf/dbgbuf/internal/test/testkit"
	"github.com/dbgbuf/dbgbuf/internal/wire"
)

var (
	meanOnHost = call{10, "as mean", "b*T+t, m", "int64;float64"}
	meanOnGPU  = call{30, "as mean", "idx, mean[idx]", "int32;float32"}
)

// reference starts a program whose host code logs the given number of means.
func reference(rows int) *run {
	r := new(run)
	for i := range rows {
		r.host(meanOnHost, i, float64(i))
	}
	return r
}

// means adds a launch that logs some rows. Those that are bad have a wrong value.
func (r *run) means(shape uint32, from, to int, bad ...int) *run {
	r.kernel("norm.cu", shape)
	for i := from; i < to; i++ {
		r.log(meanOnGPU, i-from, i, float64(i+wrong(len(bad) > 0 && i >= bad[0])))
	}
	return r
}

func verdicts(report *diff.Report) (list []diff.Verdict) {
	for _, l := range report.Launches {
		list = append(list, l.Verdict)
	}
	return list
}

func TestOneReferenceAgainstEachLaunch(t *testing.T) {
	r := reference(100).means(32, 0, 100).means(64, 0, 100).means(128, 0, 100, 97).means(256, 0, 100)
	for _, key := range [][]string{nil, {"idx"}, {"b * T + t"}} {
		report := within(t, r, diff.Options{Key: key})
		expectReport(t, report, diff.Different, diff.Counts{Paired: 400, Differing: 3},
			"First difference: mean, key idx=97, field mean[idx]", "in blocks of (128,1,1): 3 differing", "3 of 4: ")
		testkit.Same(t, verdicts(report), []diff.Verdict{diff.Same, diff.Same, diff.Different, diff.Same})
	}
	for _, field := range []string{"m", "mean[idx]", "mean.m"} {
		expectReport(t, within(t, r, diff.Options{Fields: map[string]diff.Tolerance{field: {ATol: 1}}}), diff.Same, diff.Counts{Paired: 400})
	}
}

func TestTwoCapturesTakeEachLaunchOnlyOnRequest(t *testing.T) {
	kernels := new(run).means(32, 0, 8).means(64, 0, 8)
	expectReport(t, compare(t, kernels, reference(8), exact), diff.Different, diff.Counts{Paired: 8, OnlyInA: 8}, "--each-launch")
	expectReport(t, compare(t, kernels, reference(8), diff.Options{EachLaunch: true}), diff.Same, diff.Counts{Paired: 16})
}

func TestLaunchesMayDivideTheWork(t *testing.T) {
	expectReport(t, within(t, reference(8).means(32, 0, 4).means(32, 4, 8).means(32, 0, 8), exact), diff.Same, diff.Counts{Paired: 16})

	report := within(t, reference(8).means(32, 0, 8).means(32, 0, 7).means(32, 0, 8), exact)
	expectReport(t, report, diff.Different, diff.Counts{Paired: 23, OnlyInB: 1}, "key idx=7, control flow: only in B")
	testkit.Same(t, verdicts(report), []diff.Verdict{diff.Same, diff.Different, diff.Same})
}

// Each launch drops and spoils rows at random, and must be charged with just its own.
func TestEachLaunchHasItsOwnCounts(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 100 {
		r, want := reference(20), []string{}
		for range 1 + random.IntN(4) {
			r.kernel("norm.cu", 32).log(meanOnGPU, 0, 0, 0.0)
			differing, missing, extra := 0, 0, random.IntN(2)
			for i := 1; i < 20+extra; i++ {
				fate := random.IntN(30)
				if fate == 0 && i < 20 {
					missing++
					continue
				}
				differing += wrong(fate == 1 && i < 20)
				r.log(meanOnGPU, i, i, float64(i+wrong(fate == 1)))
			}
			want = append(want, fmt.Sprint(differing, extra, missing))
		}
		report, got := within(t, r, exact), []string{}
		for _, l := range report.Launches {
			got = append(got, fmt.Sprint(l.Differing, l.OnlyInA, l.OnlyInB))
		}
		if len(want) == 1 {
			got = []string{fmt.Sprint(report.Differing, report.OnlyInA, report.OnlyInB)}
		}
		testkit.Same(t, got, want)
	}
}

func TestALossBlamesNoLaunch(t *testing.T) {
	report := within(t, reference(8).means(32, 0, 8).means(32, 0, 5).lose(meanOnGPU), exact)
	expectReport(t, report, diff.CannotTell, diff.Counts{Paired: 13, Unsure: 3}, "the capture is incomplete")
	testkit.Same(t, verdicts(report), []diff.Verdict{diff.Same, diff.CannotTell})
}

func TestAProgramThatAbortsOnItsOwnCheck(t *testing.T) {
	for launches, r := range map[int]*run{1: reference(8), 2: reference(8).means(32, 0, 8)} {
		r.means(64, 1, 9, 7).note(wire.NoteEnding, "the program was killed by SIGABRT")
		counts := diff.Counts{Paired: 8*launches - 1, Differing: 1, Unsure: 2}
		expectReport(t, within(t, r, exact), diff.Different, counts, "key idx=7", "SIGABRT")
	}
}

func TestALaunchThatLogsNothingDoesNotAgree(t *testing.T) {
	launch := func(kernel string, call, id int) wire.Launch {
		return wire.Launch{Kernel: kernel, Call: int64(call), Replay: wire.None, GridID: uint64(id), ShownGridID: uint64(id)}
	}
	for want, noted := range map[string][]wire.Launch{
		"call 2 of norm<32>":   {launch("norm<32>", 0, 1), launch("norm<32>", 1, 2), launch("norm<32>", 2, 3)},
		"call 0 of norm<1024>": {launch("norm<32>", 0, 1), launch("norm<64>", 0, 2), launch("norm<1024>", 0, 3)},
		"call 6 of norm":       {launch("norm", 5, 1), launch("norm", 9, 2)},
		"":                     {launch("norm", 5, 1), launch("norm", 6, 2), launch("other", 0, 3)},
	} {
		r, verdict := reference(8).means(32, 0, 8).means(32, 0, 8), diff.CannotTell
		r.Launched(noted...)
		if want == "" {
			verdict = diff.Same
		}
		expectReport(t, within(t, r, exact), verdict, diff.Counts{Paired: 16}, want)
		array := diff.Options{Record: "mean", Key: []string{"idx"}}
		r.main = nil
		expectReport(t, against(t, r, "", "mean", saved(t, firstIndex, 8), array), verdict, diff.Counts{Paired: 16}, want)
		expectReport(t, against(t, r, "launch == 0", "mean", saved(t, firstIndex, 8), array), diff.Same, diff.Counts{Paired: 8}, want)
	}
}

func TestWithoutKernelsNamesASilentLaunchIsNotRuledOut(t *testing.T) {
	const notice = "a launch that logged nothing would go unseen, since the capture does not name the kernel of A's launch 0"
	r := reference(8).means(32, 0, 8)
	expectReport(t, within(t, r, exact), diff.Same, diff.Counts{Paired: 8}, notice)

	r.Launched(wire.Launch{Kernel: "norm", Replay: wire.None, GridID: 1, ShownGridID: 1})
	report := within(t, r, exact)
	if strings.Contains(report.String(), notice) {
		t.Errorf("the kernel is named, yet:\n%v", report)
	}
}

func TestChosenSides(t *testing.T) {
	r := new(run)
	for launch := range 3 {
		r.kernel("norm.cu", 32)
		for thread := range 40 {
			r.log(sum, thread, wrong(launch == 2 && thread == 35))
		}
	}
	expectReport(t, within(t, r, diff.Options{A: "launch == 0", B: "launch == 1"}), diff.Same, diff.Counts{Paired: 40})
	report := within(t, r, diff.Options{B: "launch == 0"})
	expectReport(t, report, diff.Different, diff.Counts{Paired: 80, Differing: 1}, "launch 2 block (1,0,0) thread (3,0,0)")
	testkit.Same(t, verdicts(report), []diff.Verdict{diff.Same, diff.Different})
	expectReport(t, compare(t, r, r, diff.Options{A: "launch == 2", B: "launch == 1"}), diff.Different, diff.Counts{Paired: 40, Differing: 1})

	all := view(t, r)
	for want, options := range map[string]diff.Options{
		"no records from host code":         {},
		"side A: launch == 7 is true of no": {A: "launch == 7", B: "launch == 0"},
		"40 records would be on both":       {A: "launch < 2", B: "launch > 0"},
		"side B leaves no launch":           {B: "launch < 3"},
	} {
		options.Within = true
		if _, err := diff.Compare(all, all, options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestARecordOfAKernelThatWasNotChosenIsNoDoubt(t *testing.T) {
	other := call{50, "as other", "i, v", "int32;int32"}
	r := reference(4).host(other, 0, 0).means(32, 0, 4).kernel("other.cu", 32).log(other, 0, 0, 1)
	report := within(t, r, diff.Options{A: `site == "norm.cu:30"`})
	expectReport(t, report, diff.Same, diff.Counts{Paired: 4}, "not compared, since only B has them: other")
}

func TestAdviceWhenNothingPairs(t *testing.T) {
	for want, onGPU := range map[string]call{
		`B's mean (b*T+t int64, m float64): name both "means"`: {30, "as means", "idx, m", "int32;float32"},
		`log both with DBGBUF_AS("mean", ...)`:                 {30, "", "idx, m", "int32;float32"},
		"since column 2 is int32 in A and float64 in B":        {30, "", "idx, m", "int32;int32"},
	} {
		r := reference(1).host(call{11, "as text", "s", "bool"}, true).kernel("norm.cu", 32).log(onGPU, 0, 0, 0)
		expectReport(t, within(t, r, exact), diff.CannotTell, diff.Counts{}, want)
	}
	expectReport(t, within(t, reference(2).means(32, 2, 4), exact), diff.CannotTell, diff.Counts{OnlyInA: 2, OnlyInB: 2}, "A has idx=2, for one, and B has idx=0")
	expectError(t, gpu().log(call{30, "as mean", "b, t, m", "int32;int32;float32"}, 0, 0, 0, 0), reference(1), exact, "A has 3 columns and B has 2")

	narrowed, err := query.Where(view(t, reference(2).means(32, 0, 2)), "idx == 1")
	testkit.Check(t, err)
	report, err := diff.Compare(narrowed, narrowed, diff.Options{Within: true})
	testkit.Check(t, err)
	expectReport(t, report, diff.CannotTell, diff.Counts{}, "the filters leave B no record")
}

func TestAKernelOfOneThreadPairsWithALoopInOrder(t *testing.T) {
	report := compare(t, gpu().log(meanOnGPU, 0, 1, 0.0), reference(1), exact)
	expectReport(t, report, diff.Different, diff.Counts{Paired: 1, Differing: 1}, "by thread and order")
}

func TestUnlikeNamesStillPairByTheirExpressions(t *testing.T) {
	a, b := gpu().log(call{1, "as on_gpu", "v", "int32"}, 0, 1), serial().log(call{2, "as on_cpu", "v", "int32"}, 0, 1)
	expectReport(t, compare(t, a, b, exact), diff.Same, diff.Counts{Paired: 1}, "by their order: on_gpu with on_cpu")
}

func TestOppositeBranchesOfOneBuild(t *testing.T) {
	branch := func(line int, build string) *run {
		return serial().log(call{line, "", "i", "int32"}, 0, 7).note(wire.NoteBuild, build)
	}
	expect(t, branch(6, "one"), branch(8, "one"), exact, diff.Different, diff.Counts{OnlyInA: 1, OnlyInB: 1})
	for _, builds := range [][2]string{{"one", "another"}, {"", ""}} {
		report := compare(t, branch(6, builds[0]), branch(8, builds[1]), exact)
		expectReport(t, report, diff.Same, diff.Counts{Paired: 1}, "paired by their order: reference.cpp:6 with reference.cpp:8")
	}
}

func TestAKernelMeetsItsReferenceInOneBuild(t *testing.T) {
	value := func(line int) call { return call{line, "", "i", "int32"} }
	ofOneBuild := func(r *run, line int) *run { return r.log(value(line), 0, 7).note(wire.NoteBuild, "one") }
	report := compare(t, ofOneBuild(gpu(), 6), ofOneBuild(serial(), 20), exact)
	expectReport(t, report, diff.Same, diff.Counts{Paired: 1}, "paired by their order: kernel.cu:6 with reference.cpp:20")

	// These are branches still: in a function that both run, and between two kernels.
	apart := diff.Counts{OnlyInA: 1, OnlyInB: 1}
	expect(t, ofOneBuild(gpu(), 6), ofOneBuild(&run{file: "kernel.cu"}, 8), exact, diff.Different, apart)
	expect(t, ofOneBuild(gpu(), 6), ofOneBuild(&run{file: "other.cu", shape: 64}, 8), exact, diff.Different, apart)
}
