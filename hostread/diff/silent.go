package diff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dbgbuf/dbgbuf/hostread"
	"github.com/dbgbuf/dbgbuf/internal/analysis/lowlevel"
	"github.com/dbgbuf/dbgbuf/internal/text/names"
)

// A launch whose threads all return early logs nothing, and must not pass for one that agrees.

type kernelCall struct {
	kernel string
	call   int
}

// reportSilentCalls names the calls of A's kernels that have no records. Whether a filter would have
// chosen them is unknown, so then they are no doubt.
func (c *comparison) reportSilentCalls() {
	in := &c.inputs[0]
	if in.capture.Loss() != nil || strings.Join(selectionsOf(in.launches), "") != "" {
		return // the report already says why records are missing
	}
	unnamed := slices.IndexFunc(in.launches, isUnnamed)
	if unnamed >= 0 {
		c.note("a launch that logged nothing would go unseen, since the capture does not name the kernel of A's %s", in.launches[unnamed].Name())
	}
	// A template's instances count as one kernel, since a block size is often an argument.
	family := func(kernel string) string { return kernel[:strings.IndexByte(kernel+"<", '<')] }
	families := map[string]bool{}
	for _, l := range in.launches {
		isCompared := func(s *hostread.Site) bool { return in.sites[s].kind != nil }
		if l.Kernel != "" && !families[family(l.Kernel)] && slices.ContainsFunc(lowlevel.LoggedSites(l), isCompared) {
			families[family(l.Kernel)] = true
		}
	}
	var list []string
	for _, silent := range silentCalls(in.capture) {
		if families[family(silent.kernel)] {
			list = append(list, fmt.Sprintf("call %d of %s", silent.call, silent.kernel))
		}
	}
	switch {
	case list == nil:
	case in.filtered:
		c.note("logged nothing, and so not compared: %s", names.List(list))
	default:
		c.doubt("logged nothing, and so not compared: %s; --call chooses among a kernel's calls", names.List(list))
	}
}

// isUnnamed reports whether a launch is of an unknown kernel. Grid id 0 is plain host code.
func isUnnamed(l *hostread.Launch) bool { return l.Kernel == "" && l.GridID != 0 }

// silentCalls returns those that the capture notes without records. A long run notes only each kernel's
// first, and then the first of each gap between a kernel's calls stands for that gap.
func silentCalls(capture *hostread.Capture) (silent []kernelCall) {
	known, last, allNamed := map[kernelCall]bool{}, map[string]int{}, true
	for _, l := range capture.Launches() {
		known[kernelCall{l.Kernel, l.Call}], last[l.Kernel] = true, max(last[l.Kernel], l.Call)
		allNamed = allNamed && !isUnnamed(l)
	}
	add := func(call kernelCall, applies bool) {
		if applies && !known[call] {
			silent = append(silent, call)
		}
		known[call] = true
	}
	for _, l := range lowlevel.NotedLaunches(capture) {
		add(kernelCall{l.Kernel, int(l.Call)}, l.Call >= 0 && !l.Unselected)
	}
	for _, l := range capture.Launches() {
		add(kernelCall{l.Kernel, l.Call + 1}, allNamed && l.Call >= 0 && l.Call < last[l.Kernel])
	}
	return silent
}
