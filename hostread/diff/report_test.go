package diff_test

import (
	"strings"
	"testing"

	"github.com/dbgbuf/dbgbuf/hostread/diff"
)

func TestLoopAgainstKernelAsksForKey(t *testing.T) {
	at, kernel, loop := call{line: 5, names: "i", types: "int32"}, gpu(), serial()
	for i := range 8 {
		kernel.log(at, i%4, i)
		loop.log(at, 0, i)
	}
	report := compare(t, kernel, loop, exact)
	if len(report.Notes) != 1 || !strings.Contains(report.Notes[0], "A has 4 threads and B has 1,") || !strings.Contains(report.Notes[0], "--key") {
		t.Errorf("no advice in\n%v", report)
	}
	if report := expect(t, kernel, loop, diff.Options{Key: []string{"i"}}, diff.Same, diff.Counts{Paired: 8}); len(report.Notes) > 0 {
		t.Errorf("with a key, notes %q", report.Notes)
	}
}
