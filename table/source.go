package table

import (
	"slices"

	"facefold/internal/grid"
	"facefold/internal/sheet"
)

// Source is a table to read: a [File], or one in [Memory].
type Source interface {
	// Content returns the table. It has no columns if its name is a path to read.
	Content() Memory
}

// File is the table at a path.
type File string

// Content implements [Source].
func (f File) Content() Memory { return Memory{Name: string(f)} }

// Memory is a table that needs no file.
type Memory struct {
	// Name stands for it in messages.
	Name string
	Result
	// Lines, unless nil, numbers the rows in messages. Otherwise they count from 2, as under a header.
	Lines []int
}

// Content implements [Source].
func (m Memory) Content() Memory { return m }

// IsFile tells whether the table is yet to be read from the path Name.
func (m Memory) IsFile() bool { return m.Columns == nil }

// Grid spells the cells as a file would, so that both are read alike. It serves this module's readers.
func (m Memory) Grid() *grid.Grid {
	header := &sheet.Sheet{HeaderLine: 1, ExactRows: m.Len()}
	if len(m.Lines) > 0 && m.Lines[0] == 1 { // the header has no line of its own
		header.HeaderLine = 0
	}
	for _, column := range m.Columns {
		header.Header = append(header.Header, column.cellNames()...)
		if column.Kind == ClassNames {
			header.MarkClassLabel(column.Name)
		}
	}
	var rows []sheet.Row
	for i := range m.Len() {
		row := sheet.Row{Line: i + 2, Cells: make([]string, 0, len(header.Header))}
		if m.Lines != nil {
			row.Line = m.Lines[i]
		}
		for _, column := range m.Columns {
			row.Cells = column.appendCells(row.Cells, i)
		}
		if slices.ContainsFunc(row.Cells, func(cell string) bool { return cell != "" }) {
			rows = append(rows, row)
		}
	}
	g := grid.New(header, rows)
	g.InMemory = true
	return g
}

// Len returns the number of rows.
func (r Result) Len() int {
	if len(r.Columns) == 0 {
		return 0
	}
	first := r.Columns[0]
	return max(len(first.Text), len(first.Numbers), first.Lists.Rows)
}

// cellNames has a name for each element of a list.
func (c ResultColumn) cellNames() (names []string) {
	if c.Lists.Cols == 0 {
		return []string{c.Name}
	}
	for j := range c.Lists.Cols {
		names = append(names, sheet.Element(c.Name, j))
	}
	return names
}

func (c ResultColumn) appendCells(cells []string, row int) []string {
	switch {
	case c.Lists.Cols > 0:
		for _, value := range c.Lists.Row(row) {
			cells = append(cells, string(sheet.AppendNumber(nil, float64(value), 32)))
		}
		return cells
	case c.Numbers != nil:
		return append(cells, sheet.FormatNumber(c.Numbers[row]))
	}
	return append(cells, c.Text[row])
}
