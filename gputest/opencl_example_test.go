//go:build linux

package gputest

import (
	"cmp"
	"path/filepath"
	"testing"

	"github.com/dbgbuf/dbgbuf/internal/testkit"
)

// The example's own test holds PoCL against the same capture, which -record makes anew.
func TestOpenCLExample(t *testing.T) {
	t.Parallel()
	nvidiaOpenCL(t)
	out := filepath.Join(cmp.Or(*recordTo, t.TempDir()), "nvidia.dbg")
	testkit.Run(t, testkit.Program(t, "examples/opencl"), "-device", "nvidia", "-groups", "2", "-o", out)
	testkit.Run(t, testkit.Program(t, "cmd/dbgbuf"), "diff", out, "../examples/opencl/testdata/nvidia.dbg")
}
