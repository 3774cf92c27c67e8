package ratings

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"facefold/internal/array"
	"facefold/internal/atomicfile"
	"facefold/internal/grid"
	"facefold/internal/sheet"
	"facefold/table"
)

// Correction gives a new score or class to one record of [Records]. A score of NaN leaves it unrated.
type Correction struct {
	Record int
	Column int // an index of Records.Columns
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

var errNotOneScore = errors.New("scores can be changed only in a table with a column of names and one of scores: " +
	"choose it with Layout.Values NAME, or use another file")

// WriteCorrected writes a copy of the file that r was read from, with some
// ratings changed. In the original's format, unless that is Parquet or holds
// arrays, nothing else changes; otherwise the copy is a plain table of all its columns.
func (r *Records) WriteCorrected(path string, corrections []Correction) error {
	if err := table.CheckResultPath(path); err != nil {
		return err
	}
	changes := map[int]map[int]any{}
	for _, c := range corrections {
		if !r.canCorrect(c) {
			return grid.InFile(r.Path, errNotOneScore)
		}
		line, j := r.Rows[c.Record], r.plan.values[c.Column]
		if r.origins != nil {
			j = r.origins[c.Record]
		}
		if changes[line] == nil {
			changes[line] = map[int]any{}
		}
		changes[line][j] = c.cell()
	}
	format := sheet.FormatOf(path)
	canEdit := !r.source.InMemory && !array.IsFile(r.Path) && format == sheet.FormatOf(r.Path) && format.CanRewrite()
	if !canEdit || r.plan.isByPosition() {
		return r.asResult(changes).WriteFile(path)
	}
	var edits []sheet.Edit
	for line, cells := range changes {
		edits = append(edits, sheet.Edit{Line: line, Cells: cells})
	}
	return atomicfile.Write(path, func(w io.Writer) error {
		_, err := r.source.Rewrite(w, edits, 0, nil)
		return err
	})
}

func (r *Records) canCorrect(c Correction) bool {
	exists := 0 <= c.Record && c.Record < len(r.Rows) && 0 <= c.Column && c.Column < len(r.Columns)
	return exists && r.plan.form != AsDistribution && (r.Columns[c.Column].Classes == nil) == (c.Class == "")
}

func (p plan) isByPosition() bool { return p.items == nil && p.nameParts == nil && p.form != AsSurvey }

// asResult returns the table with changes, which are by line and column.
func (r *Records) asResult(changes map[int]map[int]any) (result table.Result) {
	g, plan := r.source, r.plan
	if plan.isByPosition() {
		ids := table.Texts("id", g.Body, func(row sheet.Row) string { return fmt.Sprint(position(g, row)) })
		result.Columns = append(result.Columns, ids)
	}
	for j, name := range g.Names {
		if g.IsUnnamed(j) {
			name = plan.nameFor(j)
		}
		result.Columns = append(result.Columns, r.changedColumn(j, name, changes))
	}
	return result
}

// changedColumn holds numbers if it is one of scores, and else text.
func (r *Records) changedColumn(j int, name string, changes map[int]map[int]any) table.ResultColumn {
	g, plan := r.source, r.plan
	scores, err := (&reading{Grid: g}).readColumn(j, false)
	column := table.ResultColumn{Name: name, Text: slices.Clone(g.Cells(j))}
	if err == nil && slices.Contains(plan.values, j) && !slices.Contains(plan.classes, j) {
		column = table.ResultColumn{Name: name, Numbers: scores.Values}
	}
	for i, row := range g.Body {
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
	case slices.Equal(p.items, []int{j}):
		return "id"
	case j == p.rater:
		return "rater"
	case slices.Equal(p.values, []int{j}):
		return "rating"
	}
	return fmt.Sprint("column ", j+1)
}
