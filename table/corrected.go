package table

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"facefold/internal/atomicfile"
	"facefold/internal/seq"
	"facefold/table/internal/array"
	"facefold/table/internal/sheet"
)

// Correction gives a new score or class to one record of [Ratings]. A score of NaN leaves it unrated.
type Correction struct {
	Record int
	Column int // an index of Ratings.Columns
	Value  float64
	Class  string // in place of Value, for a column of classes
}

// cell returns what is written. A class that is a number stays one in a workbook.
func (c Correction) cell() any {
	if number, err := strconv.Atoi(c.Class); err == nil && strconv.Itoa(number) == c.Class {
		return float64(number)
	}
	switch {
	case c.Class != "":
		return c.Class
	case math.IsNaN(c.Value):
		return nil
	}
	return c.Value
}

// WriteCorrected writes a copy of the file that r was read from, with some
// ratings changed. In the original's format, unless that is Parquet or holds
// arrays, nothing else changes; otherwise the copy is a plain table of all its columns.
func (r *Ratings) WriteCorrected(path string, corrections []Correction) error {
	if err := CheckResultPath(path); err != nil {
		return err
	}
	g, plan := r.source, r.plan
	changes := map[int]map[int]any{}
	for _, c := range corrections {
		if c.Record < 0 || c.Record >= len(r.Rows) || c.Column < 0 || c.Column >= min(len(r.Columns), len(plan.values)) ||
			(r.Columns[c.Column].Classes == nil) != (c.Class == "") {
			return inFile(r.Path, errNotOneScore)
		}
		line, j := r.Rows[c.Record], plan.values[c.Column]
		if r.origins != nil {
			j = r.origins[c.Record]
		}
		if changes[line] == nil {
			changes[line] = map[int]any{}
		}
		changes[line][j] = c.cell()
	}
	if r.origins != nil {
		if plan.values = seq.Distinct(r.origins); len(plan.classes) > 0 {
			plan.classes = plan.values
		}
	}
	format := sheet.FormatOf(path)
	canEdit := !g.inMemory && !array.IsFile(r.Path) && format == sheet.FormatOf(r.Path) && format.CanRewrite()
	if !canEdit || plan.id < 0 && plan.nameParts == nil {
		return g.asResult(plan, changes).WriteFile(path)
	}
	var edits []sheet.Edit
	for line, cells := range changes {
		edits = append(edits, sheet.Edit{Line: line, Cells: cells})
	}
	return atomicfile.Write(path, func(w io.Writer) error { return g.rewrite(w, edits, nil) })
}

func (g *grid) rewrite(w io.Writer, edits []sheet.Edit, newColumns []string) error {
	lastLine := 0
	if len(g.rows) > 0 {
		lastLine = g.rows[len(g.rows)-1].Line
	}
	return g.Rewrite(w, edits, newColumns, lastLine)
}

// asResult returns the table with changes, which are by line and column.
func (g *grid) asResult(plan plan, changes map[int]map[int]any) (result Result) {
	if plan.id < 0 && plan.nameParts == nil {
		result.Columns = []ResultColumn{Texts("id", g.rows, func(row sheet.Row) string { return fmt.Sprint(g.position(row)) })}
	}
	for j, name := range g.names {
		if g.isUnnamed(j) {
			name = plan.nameFor(j)
		}
		result.Columns = append(result.Columns, g.changedColumn(plan, j, name, changes))
	}
	return result
}

// changedColumn holds numbers if it is one of scores, and else text.
func (g *grid) changedColumn(plan plan, j int, name string, changes map[int]map[int]any) ResultColumn {
	scores, err := g.readColumn(j, false, nil)
	column := ResultColumn{Name: name, Text: slices.Clone(g.cells(j))}
	if err == nil && slices.Contains(plan.values, j) && !slices.Contains(plan.classes, j) {
		column = ResultColumn{Name: name, Numbers: scores.Values}
	}
	for i, row := range g.rows {
		switch cell, changed := changes[row.Line][j]; {
		case !changed:
		case column.Numbers == nil:
			column.Text[i] = fmt.Sprint(cell)
		case cell == nil:
			column.Numbers[i] = math.NaN()
		default:
			column.Numbers[i], _ = cell.(float64)
		}
	}
	return column
}

// nameFor names a column so that it is read the same way again.
func (p plan) nameFor(j int) string {
	switch {
	case j == p.id:
		return "id"
	case j == p.rater:
		return "rater"
	case slices.Equal(p.values, []int{j}):
		return "rating"
	}
	return fmt.Sprint("column ", j+1)
}
