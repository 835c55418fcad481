// Package names turns Go identifiers into the names used outside Go.
package names

import (
	"strings"
	"unicode"
)

// Snake returns the snake_case form of a Go identifier: PrimID becomes prim_id,
// UVCoord uv_coord, and PrimIDs prim_ids.
func Snake(name string) string {
	runes := []rune(name)
	var out strings.Builder
	for i, r := range runes {
		if i > 0 && startsWord(runes, i) {
			out.WriteByte('_')
		}
		out.WriteRune(unicode.ToLower(r))
	}
	return out.String()
}

func startsWord(runes []rune, i int) bool {
	if !unicode.IsUpper(runes[i]) || runes[i-1] == '_' {
		return false
	}
	lower := func(j int) bool { return j < len(runes) && unicode.IsLower(runes[j]) }
	if lower(i - 1) {
		return true
	}
	plural := lower(i+1) && runes[i+1] == 's' && !lower(i+2)
	return lower(i+1) && !plural
}
