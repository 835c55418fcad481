package main

import (
	"fmt"
	"go/constant"
	"go/token"
	"go/types"
	"strings"

	"github.com/dbgbuf/dbgbuf/internal/names"
)

// openCL declares what a kernel writes, in OpenCL C: numbers as macros, since the
// language has no other constant expressions, and no part of the file format.
func openCL(pkg *types.Package, fset *token.FileSet) []byte {
	text := "// Code generated from internal/wire. DO NOT EDIT.\n// clang-format off\n"
	for _, name := range pkg.Scope().Names() {
		c, ok := pkg.Scope().Lookup(name).(*types.Const)
		if !ok || !c.Exported() || c.Val().Kind() == constant.String {
			continue
		}
		if file := fset.File(c.Pos()).Name(); file == "segment.go" || file == "wire.go" {
			continue
		}
		value, _ := constant.Uint64Val(c.Val())
		suffix := "u"
		if value>>32 != 0 {
			suffix = "ul"
		}
		text += fmt.Sprintf("#define DBGBUF_%s %d%s\n", strings.ToUpper(names.Snake(name)), value, suffix)
	}
	spell := strings.NewReplacer("uint8", "uchar", "uint32", "uint", "uint64", "ulong", "int64", "long")
	for _, name := range []string{"Config", "Cursor", "Selection", "Cell"} {
		text += fmt.Sprintf("\ntypedef struct {\n%s} dbgbuf_%s;\n", declareFields(structNamed(pkg, name), spell), names.Snake(name))
	}
	return []byte(text + "// clang-format on\n")
}
