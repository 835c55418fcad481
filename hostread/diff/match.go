package diff

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/dbgbuf/dbgbuf/dbgbuf/record"
	"github.com/dbgbuf/dbgbuf/hostread"
)

// kind is the tables, of both captures, whose records can pair with each other.
type kind struct {
	tables [2][]*hostread.Table
	// fields are in the order of the first table's.
	fields []fieldRule
	// keys is empty if records pair by thread.
	keys     []keyColumn
	keyWords int // in a keyedBatch
	// gaps says that a capture may lack records of this kind that were attempted.
	gaps    [2]bool
	summary Summary

	index int
	left  [2]int // scratch: the records of a thread that are still to be paired
}

// first returns the table that names the kind and its fields.
func (k *kind) first() *hostread.Table { return slices.Concat(k.tables[:]...)[0] }

// site is a call site of either capture.
type site struct {
	*hostread.Site
	// kind is nil if the site's records are not compared.
	kind *kind
	// fields has the table's index for each of the kind's fields.
	fields []int
	// layout is shared by sites whose records match if their bits do. It is 0 if a record
	// can be cut short.
	layout int
	words  int // of a record's fixed part
	index  int
	// twin is the first site that this one was paired with.
	twin *site
}

func (s *site) sameLayout(other *site) bool { return s.layout != 0 && s.layout == other.layout }

// entry is a record, with its site at hand.
type entry struct {
	hostread.Record
	site *site
}

// siteCache saves looking up the site of every record.
type siteCache struct {
	sites map[*hostread.Site]*site
	last  *site
}

func (s *siteCache) of(r hostread.Record) *site { return s.find(r.Site()) }

func (s *siteCache) find(at *hostread.Site) *site {
	if s.last == nil || s.last.Site != at {
		s.last = s.sites[at]
	}
	return s.last
}

// matchTables sorts the tables into kinds. It looks at all of both captures, so that
// narrowing a view does not change what corresponds to what.
func (c *comparison) matchTables(only string) error {
	var signatures []string
	groups := map[string]*kind{}
	chosen := map[*hostread.Table]bool{}
	c.sites = map[*hostread.Site]*site{}
	for side, view := range c.views {
		for _, table := range c.capture(side).Tables() {
			s := signature(table)
			if groups[s] == nil {
				groups[s], signatures = new(kind), append(signatures, s)
			}
			groups[s].tables[side] = append(groups[s].tables[side], table)
			for _, s := range table.Sites {
				c.sites[s] = &site{Site: s}
			}
		}
		for _, table := range view.Tables() {
			chosen[table] = only == "" || table.Name == only
		}
	}
	isChosen := func(k *kind) bool {
		return slices.ContainsFunc(slices.Concat(k.tables[:]...), func(t *hostread.Table) bool { return chosen[t] })
	}
	layouts := map[string]int{}
	for _, s := range signatures {
		if !isChosen(groups[s]) {
			continue
		}
		byTypes, err := divideByTypes(groups[s])
		if err != nil {
			return err
		}
		for _, group := range byTypes {
			for _, k := range divideByLine(group) {
				if isChosen(k) {
					c.addKind(k, layouts)
				}
			}
		}
	}
	if only != "" && len(c.kinds) == 0 {
		return fmt.Errorf("no record %q: %s", only, c.inventory())
	}
	return nil
}

func (c *comparison) addKind(k *kind, layouts map[string]int) {
	k.index, k.summary.Record = len(c.kinds), k.first().Name
	c.kinds = append(c.kinds, k)
	for _, field := range k.first().Fields {
		k.fields = append(k.fields, fieldRule{Field: field})
	}
	for _, table := range slices.Concat(k.tables[:]...) {
		fields, variable := make([]int, len(k.fields)), false
		places := fieldPlaces(table)
		for i, rule := range k.fields {
			if fields[i] = i; hasSchema(table) {
				fields[i] = places[rule.Name]
			}
			variable = variable || rule.Type.Variable()
		}
		text, words := describeFields(table), record.NewLayout("", slices.Clone(table.Fields)).Words
		if !variable && layouts[text] == 0 {
			layouts[text] = len(layouts) + 1
		}
		for _, s := range table.Sites {
			*c.sites[s] = site{Site: s, kind: k, fields: fields, layout: layouts[text], words: words, index: len(c.siteList)}
			c.siteList = append(c.siteList, c.sites[s])
		}
	}
}

func fieldPlaces(t *hostread.Table) map[string]int {
	places := map[string]int{}
	for i, field := range t.Fields {
		places[field.Name] = i
	}
	return places
}

func hasSchema(t *hostread.Table) bool { return t.Sites[0].Form == hostread.FormRecord }

// squeeze removes the spaces from an expression.
func squeeze(text string) string { return strings.Join(strings.Fields(text), "") }

// signature is a record's name or, without a schema, what its call says.
func signature(t *hostread.Table) string {
	if hasSchema(t) {
		name, _, _ := strings.Cut(t.Name, "#")
		return name
	}
	s := t.Sites[0]
	parts := []string{"", string(s.Form), s.Format}
	if s.Form == hostread.FormCheck {
		parts[2] = squeeze(s.Format)
	}
	for _, field := range t.Fields {
		parts = append(parts, squeeze(field.Name))
	}
	return strings.Join(parts, "\x00")
}

// comparableTypes returns a text that tables share if their fields can be held against each
// other. Floats may differ in width. Without a schema integers may too, since a loop counts
// in size_t where a kernel counts in int.
func comparableTypes(t *hostread.Table) []string {
	var fields []string
	for _, field := range t.Fields {
		class := field.Type
		switch kind := class.Kind; {
		case kind.Float():
			class.Kind = record.KindFloat64
		case kind.Scalar() != kind:
			class.Kind = record.KindComplex128
		case kind.Integer() && kind != record.KindAddress && !hasSchema(t):
			class.Kind = record.KindInt64
		}
		fields = append(fields, fmt.Sprint(squeeze(field.Name), " ", class, class.Enum))
	}
	if hasSchema(t) {
		slices.Sort(fields)
	}
	return fields
}

// divideByTypes tells apart tables of one signature, such as a template's instances. If
// each capture then has some left over, their schemas disagree.
func divideByTypes(group *kind) ([]*kind, error) {
	var kinds []*kind
	byTypes := map[string]*kind{}
	for side, tables := range group.tables {
		for _, table := range tables {
			types := strings.Join(comparableTypes(table), "\x00")
			if byTypes[types] == nil {
				byTypes[types] = new(kind)
				kinds = append(kinds, byTypes[types])
			}
			byTypes[types].tables[side] = append(byTypes[types].tables[side], table)
		}
	}
	a := slices.IndexFunc(kinds, func(k *kind) bool { return k.tables[1] == nil })
	b := slices.IndexFunc(kinds, func(k *kind) bool { return k.tables[0] == nil })
	if a >= 0 && b >= 0 {
		return nil, disagreement(kinds[a].first(), kinds[b].first())
	}
	return kinds, nil
}

func disagreement(a, b *hostread.Table) error {
	var names []string
	types := [2][]string{comparableTypes(a), comparableTypes(b)}
	for side := range types {
		for _, field := range types[side] {
			if name, _, _ := strings.Cut(field, " "); !slices.Contains(types[1-side], field) && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return fmt.Errorf("the schemas disagree on %s: A has %s (%s), and B has %s (%s)",
		strings.Join(names, ", "), a.Name, describeFields(a), b.Name, describeFields(b))
}

func describeFields(t *hostread.Table) string {
	fields := make([]string, len(t.Fields))
	for i, field := range t.Fields {
		fields[i] = field.Name + " " + field.Type.String()
		for _, constant := range field.Type.Enum {
			fields[i] += " " + constant.Name + "=" + string(field.Type.Kind.Append(nil, constant.Bits))
		}
	}
	return strings.Join(fields, ", ")
}

// divideByLine tells apart calls that have the same expressions, such as DBG(x) in both
// branches of an if, where it is clear which is which. Otherwise they stay one kind.
func divideByLine(group *kind) []*kind {
	if hasSchema(group.first()) {
		return []*kind{group}
	}
	type line struct {
		file   string
		number int
	}
	var lines [2][]line
	var tables [2]map[line][]*hostread.Table
	for side := range tables {
		tables[side] = map[line][]*hostread.Table{}
		for _, table := range group.tables[side] {
			at := line{path.Base(table.Sites[0].File), table.Sites[0].Line}
			if tables[side][at] == nil {
				lines[side] = append(lines[side], at)
			}
			tables[side][at] = append(tables[side][at], table)
		}
	}
	more := 0
	if len(lines[1]) > len(lines[0]) {
		more = 1
	}
	sameSource := !slices.ContainsFunc(lines[1-more], func(at line) bool { return tables[more][at] == nil })
	moved := slices.EqualFunc(lines[0], lines[1], func(a, b line) bool {
		return a.file == b.file || tables[0][a][0].Sites[0].Function == tables[1][b][0].Sites[0].Function
	})
	if !sameSource && !moved {
		return []*kind{group}
	}
	var kinds []*kind
	for i, at := range lines[more] {
		k := new(kind)
		if k.tables[more] = tables[more][at]; !sameSource {
			at = lines[1-more][i]
		}
		k.tables[1-more] = tables[1-more][at]
		kinds = append(kinds, k)
	}
	return kinds
}

// inventory says what each capture has, for a message.
func (c *comparison) inventory() string {
	var lists [2]string
	for side := range lists {
		var names []string
		for _, table := range c.capture(side).Tables() {
			names = append(names, fmt.Sprintf("%s (%s)", table.Name, describeFields(table)))
		}
		lists[side] = cmp.Or(shortList(names), "no records")
	}
	return fmt.Sprintf("A has %s; B has %s", lists[0], lists[1])
}

func shortList(names []string) string {
	const most = 20
	if len(names) > most {
		names = append(names[:most:most], "...")
	}
	return strings.Join(names, ", ")
}
