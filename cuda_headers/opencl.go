package cudaheaders

import (
	"embed"
	"strings"
)

//go:embed opencl
var openCLParts embed.FS

// OpenCL returns the runtime in OpenCL C 1.2, as one source that includes nothing.
func OpenCL() string {
	var parts []string
	for _, name := range []string{"wire", "memory", "site", "select", "reserve", "packet", "fields"} {
		text, _ := openCLParts.ReadFile("opencl/" + name + ".cl")
		parts = append(parts, string(text))
	}
	return strings.Join(parts, "\n")
}
