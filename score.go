package facefold

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"facefold/internal/seq"
	"facefold/library"
	"facefold/score"
	"facefold/table"
)

// Scores are the estimates for a collection, in one or more columns.
type Scores struct {
	Items   *library.Collection
	Columns []ScoreColumn

	options library.Options
	unrated bool // they are a saved model's
}

// ScoreColumn is one quantity.
type ScoreColumn struct {
	score.Column
	// Estimates has an entry for each item, with any note of the collection's. An item without features has NaN.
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
	scores := &Scores{Items: d.Items, options: d.Library.Options()}
	for c, column := range score.NewModel(fits...).Columns() {
		estimates, err := fits[c].Estimates(ctx)
		if err != nil {
			return nil, err
		}
		column.Summary = fits[c].Summary() // the model's may be for new groups
		scored := newScoreColumn(d.Items, column, estimates)
		scored.Given, scored.fit = d.columns[c].given(column.Summary.LeftOut...), fits[c]
		scores.Columns = append(scores.Columns, scored)
	}
	d.scores = scores
	return scores, nil
}

// newScoreColumn takes over an estimate for each row of the views.
func newScoreColumn(items *library.Collection, column score.Column, estimates []score.Estimate) ScoreColumn {
	column.Summary = column.Summary.WithEstimates(estimates)
	estimates = byItem(items, estimates, score.Estimate{Score: math.NaN(), Low: math.NaN(), High: math.NaN()})
	for item, note := range items.Notes {
		if note != "" {
			estimates[item].Note = strings.TrimSuffix(note+"; "+estimates[item].Note, "; ")
		}
	}
	return ScoreColumn{Column: column, Estimates: estimates}
}

// Content implements [table.Source], so that other jobs take scores without a file.
func (s *Scores) Content() table.Memory { return table.Memory{Name: "the scores", Result: s.Table()} }

// Table has a row for each item. With several columns, each one's name leads its headers.
func (s *Scores) Table() table.Result {
	all := []table.ResultColumn{table.IDs("id", s.Items.IDs)}
	for c, column := range s.Columns {
		for _, cells := range s.cells(c) {
			if len(s.Columns) > 1 {
				cells.Name = column.Summary.Name + "_" + cells.Name
			}
			all = append(all, cells)
		}
	}
	return table.Result{Columns: append(all, s.Items.PhotoColumns()...)}
}

func (s *Scores) cells(c int) []table.ResultColumn {
	column := s.Columns[c]
	estimates := column.Estimates
	ratings, counts, spreads := column.givenCells()
	all := []table.ResultColumn{
		table.Numbers("score", estimates, func(e score.Estimate) float64 { return e.Score }),
		table.Numbers("low", estimates, func(e score.Estimate) float64 { return e.Low }),
		table.Numbers("high", estimates, func(e score.Estimate) float64 { return e.High }),
		ratings,
		table.Texts("note", estimates, func(e score.Estimate) string { return e.Note }),
	}
	outcomes := seq.Map(column.Levels, func(level float64) string { return fmt.Sprint(level) })
	if column.Classes != nil {
		outcomes = column.Classes
		all = append(all, table.ResultColumn{Name: "probability", Numbers: all[0].Numbers})
		all[0] = table.ClassNames.Of(table.Texts("score", estimates, func(e score.Estimate) string { return e.Class }))
	}
	for at, outcome := range outcomes {
		all = append(all, table.Numbers("p_"+outcome, estimates, func(e score.Estimate) float64 {
			if e.Probabilities == nil {
				return math.NaN()
			}
			return e.Probabilities[at]
		}))
	}
	if s.unrated {
		return all
	}
	return append(all, counts, spreads)
}

// givenCells returns the columns that repeat the ratings.
func (c ScoreColumn) givenCells() (ratings, counts, spreads table.ResultColumn) {
	blank := func(name string) table.ResultColumn {
		return table.ResultColumn{Name: name, Numbers: slices.Repeat([]float64{math.NaN()}, len(c.Estimates))}
	}
	ratings, counts, spreads = blank("rating"), table.WholeNumbers.Of(blank("count")), blank("spread")
	if c.Classes != nil {
		ratings = table.ResultColumn{Name: "rating", Text: make([]string, len(c.Estimates)), Kind: table.ClassNames}
	}
	for _, truth := range c.Given {
		if truth.Count > 0 {
			counts.Numbers[truth.Item] = float64(truth.Count)
		}
		if c.Classes != nil {
			ratings.Text[truth.Item] = truth.Class
			continue
		}
		ratings.Numbers[truth.Item] = truth.Value
		if truth.Count != 1 {
			spreads.Numbers[truth.Item] = truth.Spread
		}
	}
	return ratings, counts, spreads
}

// byItem turns results for the rows of the views into one for each item, blank for those that have no row.
func byItem[Result any](items *library.Collection, results []Result, blank Result) []Result {
	if len(results) == len(items.Rows) {
		return results
	}
	return seq.Map(items.Rows, func(row int) Result {
		if row < 0 {
			return blank
		}
		return results[row]
	})
}
