package hostread_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/dbgbuf/dbgbuf/hostread"
	"github.com/dbgbuf/dbgbuf/internal/test/capturetest"
	"github.com/dbgbuf/dbgbuf/internal/test/testkit"
	"github.com/dbgbuf/dbgbuf/internal/wire"
)

// timeline makes a capture in which each call logs its own time.
type timeline struct {
	capturetest.Builder
	cell uint32
}

func newTimeline(field string) *timeline {
	b := new(timeline)
	b.cell = b.Record("tick", field, "uint32", 1)
	return b
}

// log makes a call from lane 0 of a warp. A negative grid id is the device's.
func (b *timeline) log(gridID, warp int, time uint32) {
	w := capturetest.Warp{GridID: uint32(max(gridID, -gridID)), FromDevice: gridID < 0, Shape: [3]uint32{64}, Index: warp, Mask: 1, Time: time}
	b.Call(b.cell, w, func(int) []uint32 { return []uint32{time} })
}

// launches returns each launch's name, with the seq and time of each of its records.
func (b *timeline) launches(t *testing.T) (*hostread.Capture, []string) {
	capture, err := hostread.Read(b)
	testkit.Check(t, err)
	var lines []string
	for _, l := range capture.Launches() {
		line := l.Name()
		for r, err := range l.All().Records() {
			testkit.Check(t, err)
			line += fmt.Sprintf(" %d:%v", r.Seq(), r.Value(0))
		}
		lines = append(lines, line)
	}
	return capture, lines
}

func TestLaunchesFromTheDeviceStandWhereTheyRan(t *testing.T) {
	b := newTimeline("t")
	for i, gridID := range []int{1, -5, -6, 2, -7, 3} {
		b.log(gridID, 0, uint32(10*i))
	}
	b.log(-8, 0, 40)
	capture, launches := b.launches(t)
	testkit.Same(t, launches, []string{"launch 0 0:0", "launch 1 0:10", "launch 2 0:20", "launch 3 0:30", "launch 4 0:40", "launch 5 0:40", "launch 6 0:50"})
	testkit.Same(t, int64(capture.Launches()[4].GridID), -7)
	if notices := capture.Notices(); len(notices) != 1 || !strings.Contains(notices[0], "the device launched 4 kernels") {
		t.Errorf("the notices are %q", notices)
	}
}

func TestReplaysAreSeparateLaunchesInOrder(t *testing.T) {
	b := newTimeline("t")
	b.Launched(
		wire.Launch{Kernel: "a", Call: 0, Replay: 0, GridID: 7, Start: 100},
		wire.Launch{Kernel: "b", Call: 0, Replay: 0, GridID: 5, Start: 100},
		wire.Launch{Kernel: "c", Call: 0, Replay: wire.None, GridID: 8, LaterIDs: 2, ShownGridID: 4, Start: 110},
		wire.Launch{Kernel: "a", Call: 1, Replay: 1, GridID: 7, Start: 200},
		wire.Launch{Kernel: "b", Call: 1, Replay: 1, GridID: 5, Start: 200},
	)
	b.log(7, 0, 50) // before anything that was noted
	for _, start := range []uint32{100, 200} {
		b.log(7, 1, start)
		b.log(7, 0, start+1)
		b.log(7, 0, start+2)
		b.log(5, 0, start+3)
	}
	b.log(9, 0, 150)
	b.log(9, 0, 250) // still running beside the second replay
	b.log(20, 0, 160)
	capture, launches := b.launches(t)
	testkit.Same(t, launches, []string{
		"launch 0 0:50",
		"launch 1 (a, call 0) 0:101 1:102 0:100",
		"launch 2 (b, call 0) 0:103",
		"launch 3 (c, call 0) 0:150 1:250",
		"launch 4 0:160",
		"launch 5 (a, call 1) 0:201 1:202 0:200",
		"launch 6 (b, call 1) 0:203",
	})
	testkit.Same(t, capture.Launches()[3].GridID, 5)
	testkit.Same(t, capture.Notices(), nil)
}

func TestUnselectedLaunchesAreLeftOutAndAreNoLoss(t *testing.T) {
	b := newTimeline("t")
	b.Launched(wire.Launch{Kernel: "a", Replay: wire.None, GridID: 1, Unselected: true}, wire.Launch{Kernel: "b", Replay: wire.None, GridID: 2})
	b.log(1, 0, 1)
	b.log(2, 0, 2)
	capture, launches := b.launches(t)
	testkit.Same(t, launches, []string{"launch 0 (b, call 0) 0:2"})
	testkit.Same(t, capture.Sites()[0].Records, 1)
	testkit.Same(t, len(readAll(capture.All())), 1)
}

func TestLaunchColumns(t *testing.T) {
	columns := func(field string) (got []string) {
		b := newTimeline(field)
		b.Launched(wire.Launch{Kernel: "k<1, 2>", Call: 37, Replay: wire.None, Stream: 2, GridDim: [3]uint32{4, 5, 6}, GridID: 9, ShownGridID: 3})
		b.log(9, 0, 0)
		capture, _ := b.launches(t)
		for batch := range capture.All().Batches() {
			for _, column := range capture.Tables()[0].LaunchColumns() {
				got = append(got, column.Name+"="+string(column.Type.AppendElement(nil, batch.Column(&column, nil))))
			}
		}
		return got
	}
	all := []string{"kernel=k<1, 2>", "call=37", "replay=-1", "stream=2", "grid_id=3", "gridDim.x=4", "gridDim.y=5", "gridDim.z=6"}
	testkit.Same(t, columns("t"), all)
	// A field keeps its name, however that was typed.
	testkit.Same(t, columns("Kernel"), all[1:])
	testkit.Same(t, columns("kernel.size"), all[1:])
	testkit.Same(t, columns("gridDim"), all[:5])
	testkit.Same(t, columns("gridDim.z"), all[:7])
}

func TestReplaysThatMayHaveMergedGetANotice(t *testing.T) {
	for name, c := range map[string]struct {
		times  [2][]uint32 // of each warp
		notice bool
	}{
		"two replays":                       {[2][]uint32{{0, 4000}, {100, 4100}}, true},
		"two replays of a loop":             {[2][]uint32{{0, 600, 9000, 9600}, {100, 700, 9100}}, true},
		"a quick loop":                      {[2][]uint32{{0, 600, 1200, 1800, 2400, 3000}, {0, 600, 1200, 1800, 2400, 3000}}, false},
		"one warp logs through the silence": {[2][]uint32{{0, 4000}, {0, 1500, 3000, 4000}}, false},
		"three quick replays":               {[2][]uint32{{0, 3040, 5792}}, true},
		"a lone thread's loop":              {[2][]uint32{{0, 2688, 4928, 7168}}, false},
		"a loop whose first call is slow":   {[2][]uint32{{0, 9000, 11200, 13400}}, false},
		"one warp after the other":          {[2][]uint32{{0, 4000}, {5000, 9000}}, false},
	} {
		b := newTimeline("t")
		for warp, times := range c.times {
			for _, time := range times {
				b.log(1, warp, time)
			}
		}
		capture, _ := b.launches(t)
		if got := strings.Contains(fmt.Sprint(capture.Notices()), "CUDA graph"); got != c.notice {
			t.Errorf("%s: the notices are %q", name, capture.Notices())
		}
	}
}

func TestAMalformedListOfLaunchesCostsNoRecord(t *testing.T) {
	b := newTimeline("t")
	b.Segment.Notes = []wire.Note{{Key: wire.NoteLaunches, Value: "5 0 0 0 0 0 0 0 0 0 0 0\n"}}
	b.log(1, 0, 0)
	if capture, err := hostread.Read(b); !errors.Is(err, hostread.ErrCorrupted) || capture.Len() != 1 {
		t.Errorf("got %v", err)
	}
}
