// Package cudaheaders embeds the C++ runtime that kernels include: dbgbuf.cuh and its
// parts under dbgbuf/.
package cudaheaders

import (
	"embed"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/dbgbuf/dbgbuf/internal/atomicfile"
)

// FS holds the headers under the names by which they are included.
//
//go:embed dbgbufConfig.cmake dbgbuf.cuh dbgbuf
var FS embed.FS

// Write puts the headers into dir, for a compiler's -I. Those that are already current
// are left alone, so that nothing is rebuilt for them.
func Write(dir string) error {
	return fs.WalkDir(FS, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		path := filepath.Join(dir, name)
		if entry.IsDir() {
			return os.MkdirAll(path, 0o777)
		}
		text, err := FS.ReadFile(name)
		if err != nil {
			return err
		}
		if old, _ := os.ReadFile(path); string(old) == string(text) {
			return nil
		}
		return atomicfile.Write(path, func(w io.Writer) error {
			_, err := w.Write(text)
			return err
		})
	})
}
