package hostread

import (
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/dbgbuf/dbgbuf/internal/wire"
)

// replayGap is the least time, in nanoseconds, that is taken to lie between two replays of a graph.
// On Hopper a lone thread's call takes 2,250, and the replays of a tiny graph come 2,750 apart.
const replayGap = 2500

// mergedReplays returns a notice if some launch may be several replays of a CUDA graph. Their
// packets differ only in time, so without marks or dbgbuf run there is no way to be sure.
func (c *Capture) mergedReplays() []string {
	for _, l := range c.launches {
		if l.kind == wire.KindWarp && l.Mark == 0 && l.Stream == wire.None && c.startsAgain(l) {
			return []string{fmt.Sprintf("%s falls silent and then starts again in every warp, as a slow loop does, or a CUDA graph that is replayed. "+
				"Replays merge into one launch unless the graph sets a mark or dbgbuf run captures them", l.Name())}
		}
	}
	return nil
}

// startsAgain reports whether there is a silence that every warp logged before and after, and
// after which the first warp made its first call again.
func (c *Capture) startsAgain(l *Launch) bool {
	time := func(i int) uint64 { return c.header(c.packets[i]).Time() }
	allBegun, firstDone := uint64(0), uint64(math.MaxUint64)
	for from, to := l.from, 0; from < l.to; from = to {
		to = c.groupEnd(from)
		allBegun, firstDone = max(allBegun, time(from)), min(firstDone, time(to-1))
		if allBegun+replayGap > firstDone {
			return false
		}
	}
	var times []uint64
	for i := l.from; i < l.to; i++ {
		if t := time(i); t >= allBegun && t <= firstDone {
			times = append(times, t)
		}
	}
	slices.Sort(times)
	firstWarp := c.packets[l.from:c.groupEnd(l.from)]
	for i := 1; i < len(times); i++ {
		if times[i]-times[i-1] < replayGap {
			continue
		}
		next := sort.Search(len(firstWarp)-1, func(k int) bool { return time(l.from+k) >= times[i] })
		// A first call finds its code and its site cold. More replays would leave more silences.
		isWarmUp := next == 1 && len(firstWarp) > 2
		if !isWarmUp && firstWarp[next].site == firstWarp[0].site {
			return true
		}
	}
	return false
}
