package library

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"facefold/internal/grid"
	"facefold/internal/seq"
)

// Frame is what a query looks at: the library's columns, with those of some tables beside them.
//
// It has a row for each item, in their order, and after those one for each face that it was given. A photo has
// the values of all its faces. A face has its own where a table gives them, and else those of its photo.
// A frame is read-only, and goroutines may share it.
type Frame struct {
	Items *Collection

	library *Library
	faces   []Face
	// added are columns that hide any others of their names.
	added  []Column
	tables []joinedTable
}

// Face is a face in the photo of an item.
type Face struct {
	ID   string
	Item int
}

// joinedTable is some columns from outside the library.
type joinedTable struct {
	// name stands before a dot to tell its columns from those of another table.
	name    string
	columns []string
	read    func(column string) (Column, error)
}

// Frame returns the library's own columns. The items are those of [Library.List] or, for whole photos, of
// [Library.Features].
func (l *Library) Frame(items *Collection, faces ...Face) *Frame {
	return &Frame{Items: items, library: l, faces: faces}
}

// Len returns the number of rows.
func (f *Frame) Len() int { return len(f.Items.IDs) + len(f.faces) }

// With returns the frame with one more column, which has an entry for each row or for each item.
// It hides any other of that name.
func (f *Frame) With(name string, column Column) *Frame {
	column.Name = name
	more := *f
	more.added = append([]Column{f.toRows(column)}, f.added...)
	return &more
}

// WithPeople returns the frame with more names in the column person. There is a list for each item.
func (f *Frame) WithPeople(source string, names [][]string) *Frame {
	column := f.toRows(TextColumn(names).inOneSpelling())
	column.Name = personColumn
	read := func(string) (Column, error) { return column, nil }
	return f.withTable(joinedTable{name: tableName(source), columns: []string{personColumn}, read: read})
}

func (f *Frame) withTable(table joinedTable) *Frame {
	more := *f
	more.tables = append(slices.Clip(f.tables), table)
	return &more
}

// toRows gives each face the values of its photo.
func (f *Frame) toRows(column Column) Column {
	if column.Len() == f.Len() {
		return column
	}
	return column.gather(f.Len(), func(row int) []int {
		if face := row - len(f.Items.IDs); face >= 0 {
			return []int{f.faces[face].Item}
		}
		return []int{row}
	})
}

// Names lists the columns.
func (f *Frame) Names() []string {
	names := ColumnNames()
	for _, column := range f.added {
		names = append(names, column.Name)
	}
	for _, table := range f.tables {
		names = append(names, table.columns...)
	}
	return seq.Distinct(names)
}

// Has tells whether there is a column of that name, and computes nothing.
func (f *Frame) Has(name string) bool {
	tables, _ := f.tablesWith(name)
	return len(tables) > 0 || grid.IndexOfName(f.Names(), name) >= 0
}

// Check returns an error, which lists the columns, if one of the names is not among them.
func (f *Frame) Check(names ...string) error {
	for _, name := range names {
		if !f.Has(name) {
			return unknownColumn(name, f.Names())
		}
	}
	return nil
}

// Column returns a column with an entry for each row. A table's column hides the library's of the same name,
// but person has the names from all sources. TABLE.COLUMN names the column of one table.
func (f *Frame) Column(ctx context.Context, name string) (Column, error) {
	for _, column := range f.added {
		if grid.Key(column.Name) == grid.Key(name) {
			return column, nil
		}
	}
	tables, ownName := f.tablesWith(name)
	if len(tables) == 0 {
		if err := f.Check(name); err != nil {
			return Column{}, err
		}
		return f.libraryColumn(ctx, name)
	}
	column, err := uniteTables(tables, ownName)
	if err != nil {
		return Column{}, err
	}
	if ownName != name {
		column.Name = name
	} else if isPerson(name) && len(f.library.projects) > 0 {
		return f.withNamedPeople(ctx, column)
	}
	return column, nil
}

func (f *Frame) libraryColumn(ctx context.Context, name string) (Column, error) {
	column, err := f.library.column(ctx, name, func(context.Context) (*Collection, error) { return f.Items, nil })
	if err != nil {
		return Column{}, err
	}
	return f.toRows(column), nil
}

// withNamedPeople adds the project's names to those of the photos. A face keeps the name that a table gives it.
func (f *Frame) withNamedPeople(ctx context.Context, fromTables Column) (Column, error) {
	named, err := f.libraryColumn(ctx, personColumn)
	if err != nil {
		return Column{}, err
	}
	named = named.gather(f.Len(), func(row int) []int {
		if row >= len(f.Items.IDs) {
			return nil
		}
		return []int{row}
	})
	return named.unite(fromTables), nil
}

// tablesWith returns the tables that have a column, and its name in them.
func (f *Frame) tablesWith(name string) (tables []joinedTable, ownName string) {
	has := func(table joinedTable, column string) bool { return grid.IndexOfName(table.columns, column) >= 0 }
	tables = seq.Filter(f.tables, func(table joinedTable) bool { return has(table, name) })
	if len(tables) > 0 {
		return tables, name
	}
	for _, table := range f.tables {
		if column, isQualified := strings.CutPrefix(name, table.name+"."); isQualified && has(table, column) {
			tables, ownName = append(tables, table), column
		}
	}
	return tables, ownName
}

// uniteTables reads one column from several tables. They may be about different items, but must not disagree.
func uniteTables(tables []joinedTable, name string) (Column, error) {
	united, err := tables[0].read(name)
	if err != nil {
		return Column{}, err
	}
	for _, table := range tables[1:] {
		column, err := table.read(name)
		if err != nil {
			return Column{}, err
		}
		if !isPerson(name) && disagree(united, column) {
			names := seq.Map(tables, func(table joinedTable) string { return table.name + "." + name })
			const format = "several tables have a column %q, with different values: write %s"
			return Column{}, fmt.Errorf(format, name, strings.Join(names, " or "))
		}
		united = united.unite(column)
	}
	return united, nil
}

func disagree(a, b Column) bool {
	for row := range a.Len() {
		if a.Has(row) && b.Has(row) && !slices.EqualFunc(a.Texts(row), b.Texts(row), strings.EqualFold) {
			return true
		}
	}
	return false
}

const personColumn = "person"

func isPerson(name string) bool { return grid.Key(name) == personColumn }
