package export

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dbgbuf/dbgbuf/hostread"
	"github.com/dbgbuf/dbgbuf/internal/plural"
)

// Sheet is what an export holds of one record type.
type Sheet struct {
	hostread.Share
	Columns []hostread.Column
}

// Sheets returns the records and columns that the options choose from each of the view's
// tables, empty ones too. It is where a format of one's own starts.
func Sheets(view hostread.View, o Options) ([]Sheet, error) {
	columns, err := chooseColumns(view.Tables(), o)
	if err != nil {
		return nil, err
	}
	shares, err := view.ByTable()
	if err != nil {
		return nil, err
	}
	var sheets []Sheet
	for i, share := range shares {
		if len(columns[i]) > 0 {
			sheets = append(sheets, Sheet{share, columns[i]})
		} else if share.Count > 0 {
			o.notice("left out %s of %s, which has none of these columns", plural.Of(share.Count, "record"), share.Table.Name)
		}
	}
	return sheets, nil
}

// OneSheet is Sheets for a format of one table. Unless one type alone has records, or
// the view has only one, the error wraps [ErrSeveralTables] or [hostread.ErrNoRecords].
func OneSheet(view hostread.View, o Options) (Sheet, error) {
	sheets, err := Sheets(view, o)
	if err != nil {
		return Sheet{}, err
	}
	if len(sheets) == 0 {
		return Sheet{}, fmt.Errorf("%w, so there are no columns to write", hostread.ErrNoRecords)
	}
	if filled := withRecords(sheets); len(filled) > 0 {
		sheets = filled
	}
	if len(sheets) > 1 {
		names := make([]string, len(sheets))
		for i, sheet := range sheets {
			names[i] = sheet.Table.Name
		}
		return Sheet{}, fmt.Errorf("%w, and there are %d: %s", ErrSeveralTables, len(names), someOf(names))
	}
	return sheets[0], nil
}

func withRecords(sheets []Sheet) []Sheet {
	return slices.DeleteFunc(slices.Clone(sheets), func(s Sheet) bool { return s.Count == 0 })
}

func countRecords(sheets []Sheet) (n int) {
	for _, sheet := range sheets {
		n += sheet.Count
	}
	return n
}

func someOf(names []string) string {
	const most = 40
	if len(names) > most {
		return strings.Join(names[:most], ", ") + ", ..."
	}
	return strings.Join(names, ", ")
}

// chooseColumns returns the columns of each table. A name that no table has is an error.
func chooseColumns(tables []*hostread.Table, o Options) ([][]hostread.Column, error) {
	chosen := make([][]hostread.Column, len(tables))
	found := map[string]bool{}
	for i, table := range tables {
		all := table.Columns()
		if len(o.Columns) == 0 {
			chosen[i] = slices.DeleteFunc(all, func(c hostread.Column) bool { return c.Name == "time_ns" && !o.Time })
			continue
		}
		taken := map[string]bool{}
		take := func(name string) {
			for _, column := range columnsNamed(all, name) {
				if found[name] = true; !taken[column.Name] {
					chosen[i], taken[column.Name] = append(chosen[i], column), true
				}
			}
		}
		for _, name := range o.Columns {
			take(name)
		}
		if o.Time && len(chosen[i]) > 0 {
			take("time_ns")
		}
	}
	for _, name := range o.Columns {
		if !found[name] && len(tables) > 0 {
			return nil, fmt.Errorf("%w %q: there are %s", ErrNoColumn, name, someOf(columnNames(tables)))
		}
	}
	return chosen, nil
}

// columnsNamed returns the columns that a name stands for: the one of just that name,
// or else those that differ in case or spaces, or else the members of a struct.
func columnsNamed(all []hostread.Column, name string) []hostread.Column {
	loose := func(s string) string { return strings.ToLower(strings.Join(strings.Fields(s), "")) }
	want := strings.NewReplacer("threadidx.", "thread_", "blockidx.", "block_").Replace(loose(name))
	for _, matches := range []func(string) bool{
		func(s string) bool { return s == strings.TrimSpace(name) },
		func(s string) bool { return loose(s) == loose(name) },
		func(s string) bool { return s == want || strings.HasPrefix(loose(s), want+".") },
	} {
		if some := slices.DeleteFunc(slices.Clone(all), func(c hostread.Column) bool { return !matches(c.Name) }); len(some) > 0 {
			return some
		}
	}
	return nil
}

// columnNames returns the tables' fields, and then the built-in columns.
func columnNames(tables []*hostread.Table) []string {
	var names []string
	seen := map[string]bool{}
	for _, builtIn := range []bool{false, true} {
		for _, table := range tables {
			for _, c := range table.Columns() {
				if c.Field < 0 == builtIn && !seen[c.Name] {
					names, seen[c.Name] = append(names, c.Name), true
				}
			}
		}
	}
	return names
}

// idleColumns returns the names of the built-in columns that the sheets' capture does not
// use. Each has one value throughout.
func idleColumns(sheets []Sheet) map[string]bool {
	idle := map[string]bool{}
	if len(sheets) > 0 {
		for _, c := range sheets[0].Table.Columns() {
			if c.Idle() {
				idle[c.Name] = true
			}
		}
	}
	return idle
}

// severalSites reports whether the table's site column has more than one value.
func severalSites(t *hostread.Table) bool {
	return t.Sites[0].String() != t.Sites[len(t.Sites)-1].String()
}
