package stats

import (
	"fmt"
	"slices"

	"github.com/dbgbuf/dbgbuf/hostread"
	"github.com/dbgbuf/dbgbuf/hostread/threads"
	"github.com/dbgbuf/dbgbuf/internal/plural"
)

// reach follows which threads reach a site.
type reach struct {
	Site
	lost     int
	selected bool
	launch   *hostread.Launch // the latest in which it logged
	block    threads.Collector
}

// coverage returns a reach for each site of v's tables. Sites of one table and line, such
// as a template's instances, share theirs.
func coverage(v hostread.View) (map[*hostread.Site]*reach, error) {
	sites := map[*hostread.Site]*reach{}
	for _, t := range v.Tables() {
		var r *reach
		for _, site := range t.Sites {
			if site.Form == hostread.FormCheck {
				continue
			}
			if r == nil || r.Site.Site != site.String() {
				r = &reach{Site: Site{Site: site.String()}}
			}
			sites[site], r.lost = r, r.lost+site.Lost
		}
	}
	blocks, err := v.Blocks()
	if err != nil {
		return nil, err
	}
	var launch *hostread.Launch
	var logged []*reach // in that launch
	var size int
	var site *hostread.Site
	var current *reach
	for block := range blocks {
		if block.Launch != launch {
			launch, logged, size = block.Launch, logged[:0], threads.PerBlock(block.Launch)
			for _, site := range launch.Sites() {
				if r := sites[site]; r != nil && r.launch != launch {
					r.launch, r.selected, logged = launch, r.selected || launch.Selection != "", append(logged, r)
				}
			}
		}
		for call := range block.Calls() {
			if call.Site != site {
				site, current = call.Site, sites[call.Site]
			}
			if current != nil {
				current.block.Add(call.First, call.Logged)
			}
		}
		for _, r := range logged {
			r.Threads += size
			r.Missed.Add(block, r.block.Take().Others(size))
		}
	}
	return sites, nil
}

func (r *reach) result(loss *hostread.Loss) Site {
	if r.Missed.Count == 0 {
		return r.Site
	}
	site := r.Site
	doubt := func(applies bool, text string) {
		if applies {
			site.Doubts = append(slices.Clip(site.Doubts), text)
		}
	}
	doubt(r.selected, "only selected calls were logged")
	if loss != nil {
		doubt(r.lost > 0, fmt.Sprintf("the site lost %s", plural.Of(r.lost, "record")))
		doubt(r.lost == 0 && (loss.AtLeast || loss.Unlisted > 0), "some losses were not counted by site")
		doubt(loss.Torn > 0, "torn packets were left out")
		doubt(loss.Damage != nil, "the capture is damaged")
	}
	return site
}
