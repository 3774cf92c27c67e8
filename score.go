package facefold

import (
	"context"
	"fmt"
	"image"
	"math"
	"slices"
	"strings"

	"facefold/internal/seq"
	"facefold/score"
	"facefold/table"
)

// Scores are the estimates for a collection, in one or more columns.
type Scores struct {
	Items   *Collection
	Columns []ScoreColumn
	unrated bool // they are a saved model's
}

// ScoreColumn is one quantity.
type ScoreColumn struct {
	score.Column
	// Estimates has an entry for each row of the views.
	Estimates []score.Estimate
	// Given sums up a file's ratings, by place in the collection. It lacks those of the raters who were left out.
	Given []score.Truth
	fit   *score.Fit // nil for a saved model
}

// Score estimates every item, the first time that it is called.
func (d *Dataset) Score(ctx context.Context) (*Scores, error) {
	fits, err := d.Fits(ctx)
	if err != nil || d.scores != nil {
		return d.scores, err
	}
	scores := &Scores{Items: d.Items}
	for c, column := range score.NewModel(fits...).Columns() {
		estimates, err := fits[c].Estimates(ctx)
		if err != nil {
			return nil, err
		}
		column.Summary = column.Summary.WithEstimates(estimates)
		given := d.columns[c].given(column.Summary.LeftOut...)
		scores.Columns = append(scores.Columns, ScoreColumn{column, estimates, given, fits[c]})
	}
	d.scores = scores
	return scores, nil
}

// Of returns an item's estimate, with any note of the collection's. An item without features has NaN.
func (s *Scores) Of(column, item int) score.Estimate {
	row, note := s.Items.Rows[item], s.Items.Notes[item]
	if row < 0 {
		return score.Estimate{Score: math.NaN(), Low: math.NaN(), High: math.NaN(), Note: note}
	}
	e := s.Columns[column].Estimates[row]
	if note != "" {
		e.Note = strings.TrimSuffix(note+"; "+e.Note, "; ")
	}
	return e
}

// Table has a row for each item. With several columns, each one's name leads its headers.
func (s *Scores) Table() table.Result {
	all := []table.ResultColumn{{Name: "id", Text: s.Items.IDs}}
	for c, column := range s.Columns {
		for _, cells := range s.cells(c) {
			if len(s.Columns) > 1 {
				cells.Name = column.Summary.Name + "_" + cells.Name
			}
			all = append(all, cells)
		}
	}
	return table.Result{Columns: append(all, s.Items.boxColumns()...)}
}

func (s *Scores) cells(c int) []table.ResultColumn {
	column, items := s.Columns[c], seq.UpTo(len(s.Items.IDs))
	numbers := func(name string, of func(score.Estimate) float64) table.ResultColumn {
		return table.ResultColumn{Name: name, Numbers: byItem(s.Items, column.Estimates, math.NaN(), of)}
	}
	scores := numbers("score", func(e score.Estimate) float64 { return e.Score })
	ratings, labels := slices.Repeat([]float64{math.NaN()}, len(items)), make([]string, len(items))
	counts, spreads := slices.Clone(ratings), slices.Clone(ratings)
	for _, truth := range column.Given {
		if ratings[truth.Item], labels[truth.Item] = truth.Value, truth.Class; truth.Count > 0 {
			counts[truth.Item] = float64(truth.Count)
		}
		if truth.Count != 1 && column.Classes == nil {
			spreads[truth.Item] = truth.Spread
		}
	}
	all := []table.ResultColumn{
		scores, numbers("low", func(e score.Estimate) float64 { return e.Low }), numbers("high", func(e score.Estimate) float64 { return e.High }),
		{Name: "rating", Numbers: ratings}, table.Texts("note", items, func(item int) string { return s.Of(c, item).Note }),
	}
	outcomes := seq.Map(column.Levels, func(level float64) string { return fmt.Sprint(level) })
	if column.Classes != nil {
		all[0], all[3] = table.Texts("score", items, func(item int) string { return s.Of(c, item).Class }), table.ResultColumn{Name: "rating", Text: labels}
		all, outcomes = append(all, table.ResultColumn{Name: "probability", Numbers: scores.Numbers}), column.Classes
	}
	for at, outcome := range outcomes {
		all = append(all, numbers("p_"+outcome, func(e score.Estimate) float64 { return e.Probabilities[at] }))
	}
	if s.unrated {
		return all
	}
	return append(all, table.ResultColumn{Name: "count", Numbers: counts}, table.ResultColumn{Name: "spread", Numbers: spreads})
}

// byItem turns results for the rows of the views into a value for each item, blank for those that have no row.
func byItem[Result, Value any](items *Collection, results []Result, blank Value, of func(Result) Value) []Value {
	return seq.Map(items.Rows, func(row int) Value {
		if row < 0 {
			return blank
		}
		return of(results[row])
	})
}

// boxColumns says where each face is in its photo. Whole photos and feature files have no such columns.
func (c *Collection) boxColumns() (columns []table.ResultColumn) {
	if c.Boxes == nil || !c.areFaces() {
		return nil
	}
	for i, name := range []string{"x", "y", "width", "height"} {
		columns = append(columns, table.Numbers(name, c.Boxes, func(box image.Rectangle) float64 {
			if box.Empty() {
				return math.NaN()
			}
			return float64([]int{box.Min.X, box.Min.Y, box.Dx(), box.Dy()}[i])
		}))
	}
	return columns
}
