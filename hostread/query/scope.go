package query

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dbgbuf/dbgbuf/hostread"
	"github.com/dbgbuf/dbgbuf/internal/names"
)

// scope is the column names of all the tables that an expression may meet. Spelling is
// settled here, once, so that n never means N in one table while another has n.
type scope struct {
	all     []string            // as shown: fields, then built-in columns
	exact   map[string]bool     // without spaces
	folded  map[string][]string // the exact names, by their lower case
	capture *hostread.Capture
}

var cudaNames = map[string]string{
	"threadidx.x": "thread_x", "threadidx.y": "thread_y", "threadidx.z": "thread_z",
	"blockidx.x": "block_x", "blockidx.y": "block_y", "blockidx.z": "block_z",
}

func newScope(v hostread.View) *scope {
	s := &scope{exact: map[string]bool{}, folded: map[string][]string{}, capture: v.Capture()}
	add := func(name string) {
		if key := squeeze(name); !s.exact[key] {
			s.all, s.exact[key] = append(s.all, name), true
			s.folded[strings.ToLower(key)] = append(s.folded[strings.ToLower(key)], key)
		}
	}
	tables := v.Tables()
	for _, t := range tables {
		for _, field := range t.Fields {
			add(field.Name)
		}
	}
	if len(tables) > 0 {
		for _, column := range tables[0].Columns() {
			add(column.Name)
		}
	}
	return s
}

// spellings returns the names that key may stand for.
func (s *scope) spellings(key string) []string {
	lower := strings.ToLower(key)
	switch {
	case cudaNames[lower] != "":
		return []string{cudaNames[lower]}
	case s.exact[key]:
		return []string{key}
	case s.folded[lower] != nil || lower == key:
		return s.folded[lower]
	}
	// Go's name for a field, such as Ray.PrimID.
	parts := strings.Split(key, ".")
	for i, part := range parts {
		parts[i] = names.Snake(part)
	}
	return s.folded[strings.Join(parts, ".")]
}

// suggest ends a message about an unknown name with the nearest known one or, if none is
// near, with a list.
func suggest(name string, known []string, label string) string {
	best, least := "", len(name)/3+2
	for _, candidate := range known {
		if d := distance(strings.ToLower(name), strings.ToLower(squeeze(candidate)), least); d < least && d < len(name) {
			best, least = candidate, d
		}
	}
	if best != "" {
		return "; did you mean " + best + "?"
	}
	const listed = 24
	if len(known) > listed {
		known = append(known[:listed:listed], "...")
	}
	return "; " + label + " " + cmp.Or(strings.Join(known, ", "), "none")
}

// distance counts the insertions, deletions, changes and swaps that turn a into b, or
// returns limit if their lengths alone differ by that much. A beginning of b, as prim is
// of prim_id, counts as one change away.
func distance(a, b string, limit int) int {
	if len(a) >= 3 && strings.HasPrefix(b, a) {
		return 1
	}
	if max(len(a)-len(b), len(b)-len(a)) >= limit {
		return limit
	}
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	above, twoAbove := slices.Clone(row), slices.Clone(row)
	for i := range len(a) {
		twoAbove, above, row = above, row, twoAbove
		row[0] = i + 1
		for j := range len(b) {
			row[j+1] = min(row[j]+1, above[j+1]+1, above[j]+int(bit(a[i] != b[j])))
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], twoAbove[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
