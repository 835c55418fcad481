// Package latest says where each thread of a launch last logged, which is the first
// question to ask of a kernel that hangs.
package latest

import (
	"cmp"
	"slices"

	"github.com/dbgbuf/dbgbuf/hostread"
	"github.com/dbgbuf/dbgbuf/hostread/threads"
)

// Launch is where the threads of one launch last logged.
type Launch struct {
	Launch *hostread.Launch
	// Groups have the threads by the site of their latest record, the largest group first.
	Groups []Group
	// Silent has the threads of the same blocks that have no record at all, in the view
	// or out of it.
	Silent threads.Set
	// Doubts are reasons why any thread may have gone past its latest record, or a silent
	// one may have logged. A capture does not say whose records are missing.
	Doubts []string
	// Overwritten says that silent threads may have lost all their records to later ones.
	// That never costs a thread its latest record while it keeps an earlier one.
	Overwritten bool
}

// Group is the threads whose latest records come from one site.
type Group struct {
	Site    *hostread.Site
	Threads threads.Set
	// View has those records.
	View hostread.View

	block threads.Collector
}

// Launches returns the launches that v has records of. Only a Filter can cause an error.
func Launches(v hostread.View) ([]*hostread.Launch, error) {
	blocks, err := v.Blocks()
	if err != nil {
		return nil, err
	}
	var launches []*hostread.Launch
	for block := range blocks {
		if n := len(launches); n == 0 || launches[n-1] != block.Launch {
			launches = append(launches, block.Launch)
		}
	}
	return launches, nil
}

// Find returns each thread's latest record among those that v has of launch l. Only a
// Filter can cause an error.
func Find(v hostread.View, l *hostread.Launch) (*Launch, error) {
	last, err := v.During(l).Last()
	if err != nil {
		return nil, err
	}
	blocks, err := last.Blocks()
	if err != nil {
		return nil, err
	}
	result := &Launch{Launch: l}
	result.doubt(v.Capture().Loss())
	groups := map[*hostread.Site]*Group{}
	var logged threads.Collector
	var present []*Group // in the block
	for block := range blocks {
		present = present[:0]
		for call := range block.Calls() {
			if logged.Add(call.First, call.Logged); call.Chosen == 0 {
				continue
			}
			g := groups[call.Site]
			if g == nil {
				g = &Group{Site: call.Site, View: last.Only(call.Site.Table).Where(from(call.Site))}
				groups[call.Site] = g
			}
			g.block.Add(call.First, call.Chosen)
			present = append(present, g)
		}
		for _, g := range present {
			g.Threads.Add(block, g.block.Take())
		}
		result.Silent.Add(block, logged.Take().Others(threads.PerBlock(l)))
	}
	for _, site := range v.Capture().Sites() {
		if g := groups[site]; g != nil {
			result.Groups = append(result.Groups, *g)
		}
	}
	slices.SortStableFunc(result.Groups, func(a, b Group) int { return cmp.Compare(b.Threads.Count, a.Threads.Count) })
	return result, nil
}

// from chooses the records of one site.
func from(site *hostread.Site) hostread.Filter {
	return func(*hostread.Table) func(*hostread.Batch, []bool) error {
		return func(batch *hostread.Batch, keep []bool) error {
			for r := range batch.Records() {
				keep[0], keep = r.Site() == site, keep[1:]
			}
			return nil
		}
	}
}

func (l *Launch) doubt(loss *hostread.Loss) {
	add := func(applies bool, text string) {
		if applies {
			l.Doubts = append(l.Doubts, text)
		}
	}
	add(l.Launch.Selection != "", "only selected calls were logged")
	if loss != nil {
		add(loss.Records > loss.Overwritten+loss.Unlisted, "later records may have been lost to a full buffer (--keep last keeps them)")
		add(loss.Unlisted > 0, "later records may have been lost to a full site table")
		add(loss.Torn > 0, "later records may have been torn")
		add(loss.Damage != nil, "later records may be in the damaged part of the capture")
		l.Overwritten = loss.Overwritten > 0
	}
}
