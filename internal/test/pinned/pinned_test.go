package pinned_test

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dbgbuf/dbgbuf/hostread"
	"github.com/dbgbuf/dbgbuf/hostread/export"
	"github.com/dbgbuf/dbgbuf/internal/analysis/tile"
	"github.com/dbgbuf/dbgbuf/internal/test/everytype"
	"github.com/dbgbuf/dbgbuf/internal/test/pinned"
	"github.com/dbgbuf/dbgbuf/internal/test/testkit"
)

// A lister writes what a capture holds beside its rows, without any of the reader's own wording.
type lister func(*testing.T, io.Writer, *hostread.Capture)

// versions has each folder's hash, and what its .txt files list.
var versions = map[string]struct {
	hash    string
	listers []lister
}{
	"v1": {"4e77767f5fa215c7f4c6982fae7701cddcd315ab8d80d4b0e7d4aca13c59fc07", []lister{listFacts}},
	"v2": {"acfcec9395962418055dd8adbee4f2e075a9cc47c47544ede5b05c76546809cf", []lister{listFacts, listKernels, listTiles}},
}

// If this fails, restore the folder. Users have captures like these, and cannot regenerate theirs.
func TestPinnedFilesAreUntouched(t *testing.T) {
	for folder, version := range versions {
		files, err := os.ReadDir(filepath.Join("testdata", folder))
		testkit.Check(t, err)
		sum := sha256.New()
		for _, file := range files {
			fmt.Fprintf(sum, "%s\x00%s", file.Name(), read(t, filepath.Join("testdata", folder, file.Name())))
		}
		testkit.Same(t, fmt.Sprintf("%x", sum.Sum(nil)), version.hash)
	}
}

func TestCapturesReadAsTheyDid(t *testing.T) {
	for folder, version := range versions {
		paths, err := filepath.Glob(filepath.Join("testdata", folder, "*.dbg"))
		if err != nil || len(paths) == 0 {
			t.Fatalf("found no captures in %s (%v)", folder, err)
		}
		for _, path := range paths {
			t.Run(folder+"/"+filepath.Base(path), func(t *testing.T) {
				c, stem := open(t, path), strings.TrimSuffix(path, ".dbg")
				var rows, facts strings.Builder
				testkit.Check(t, export.JSONL(&rows, c.All(), export.Options{Time: true}))
				for _, list := range version.listers {
					list(t, &facts, c)
				}
				for extension, got := range map[string]string{".jsonl": rows.String(), ".txt": facts.String()} {
					testkit.Same(t, strings.Split(got, "\n"), strings.Split(read(t, stem+extension), "\n"))
				}
			})
		}
	}
}

func TestVersion1DecodesToStructs(t *testing.T) {
	for _, name := range []string{"cuda-types", "go-types"} {
		everytype.Check(t, open(t, pinned.V1(t, name)))
	}
}

func read(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	testkit.Check(t, err)
	return string(data)
}

func open(t *testing.T, path string) *hostread.Capture {
	c, err := hostread.Open(path)
	if loss, ok := errors.AsType[*hostread.Loss](err); ok {
		err = loss.Damage
	}
	testkit.Check(t, err)
	t.Cleanup(func() { testkit.Check(t, c.Close()) })
	return c
}

func listFacts(t *testing.T, w io.Writer, c *hostread.Capture) {
	o := c.Origin()
	fmt.Fprintf(w, "origin %q %q %q %q %q\n", o.Host, o.PID, o.Rank, o.Devices, o.Ending)
	if l := c.Loss(); l != nil {
		fmt.Fprintf(w, "lost %d overwritten %d unlisted %d torn %d at-least %t\n", l.Records, l.Overwritten, l.Unlisted, l.TornPackets, l.AtLeast)
	}
	for _, l := range c.Launches() {
		fmt.Fprintf(w, "launch %d device %d grid-id %d mark %d block %v records %d %q\n", l.Index, l.Device, l.GridID, l.Mark, l.BlockDim, l.Records, l.Selection)
	}
	for _, s := range c.Sites() {
		fmt.Fprintf(w, "site %q %s:%d %q %q records %d lost %d\n", s.Table.Name, s.File, s.Line, s.Function, s.Format, s.Records, s.Lost)
		for _, f := range s.Table.Fields {
			fmt.Fprintf(w, "  %q %s key %t\n", f.Name, f.Type, f.Key)
		}
	}
	for r, err := range c.All().Records() {
		testkit.Check(t, err)
		if printed, ok := export.PrintfText(r); ok {
			fmt.Fprintf(w, "printed %q\n", printed)
		}
	}
}

func listKernels(_ *testing.T, w io.Writer, c *hostread.Capture) {
	for _, l := range c.Launches() {
		fmt.Fprintf(w, "launch %d kernel %q call %d replay %d stream %d grid %v\n", l.Index, l.Kernel, l.Call, l.Replay, l.Stream, l.GridDim)
	}
}

// listTiles gives each element's bits and thread. An array's are in its row.
func listTiles(t *testing.T, w io.Writer, c *hostread.Capture) {
	for _, table := range tile.Tables(c.All(), "") {
		for ref, err := range tile.All(c.All(), table) {
			testkit.Check(t, err)
			found, err := ref.Read()
			testkit.Check(t, err)
			fmt.Fprintf(w, "tile %q launch %d block %v pass %d origin %v shape %v missing %d\n",
				tile.Name(table), ref.Launch.Index, ref.Block, ref.Pass, found.Origin, found.Shape, found.Missing)
			for n := 0; tile.Assembled(table) && n < found.Len(); n++ {
				if found.Has(n) {
					fmt.Fprintf(w, "  %v %x thread %v\n", found.Index(n), found.Element(n), found.Holder(n).Thread().Thread)
				}
			}
		}
	}
}
