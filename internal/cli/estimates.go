package cli

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"facefold"
	"facefold/score"
	"facefold/table"
)

// scoresTable is the table of the score command.
func (j *job) scoresTable(ctx context.Context, fits []*score.Fit) (table.Result, error) {
	estimates, given := make([][]score.Estimate, len(fits)), make([][]score.Truth, len(fits))
	for c, fit := range fits {
		var err error
		if estimates[c], err = fit.Estimates(ctx); err != nil {
			return table.Result{}, err
		}
		given[c] = j.columns[c].given
	}
	return estimatesTable(j.collection, score.NewModel(fits...).Columns(), estimates, given), nil
}

// estimatesTable has a row for each item. With several columns, each one's
// name leads its headers. Estimates are by row of the views, and given, which may be nil, by item.
func estimatesTable(items *facefold.Collection, columns []score.Column, estimates [][]score.Estimate, given [][]score.Truth) table.Result {
	result := table.Result{Columns: []table.ResultColumn{{Name: "id", Text: items.IDs}}}
	for c, column := range columns {
		var truths []score.Truth
		if given != nil {
			truths = given[c]
		}
		for _, cells := range estimateColumns(items, column, estimates[c], truths) {
			if len(columns) > 1 {
				cells.Name = column.Summary.Name + "_" + cells.Name
			}
			result.Columns = append(result.Columns, cells)
		}
	}
	result.Columns = append(result.Columns, boxColumns(items)...)
	return result
}

func estimateColumns(items *facefold.Collection, column score.Column, estimates []score.Estimate, given []score.Truth) []table.ResultColumn {
	n := len(items.IDs)
	numbers := func(name string, of func(score.Estimate) float64) table.ResultColumn {
		values := slices.Repeat([]float64{math.NaN()}, n)
		for item, row := range items.Rows {
			if row >= 0 {
				values[item] = of(estimates[row])
			}
		}
		return table.ResultColumn{Name: name, Numbers: values}
	}
	scores := numbers("score", func(e score.Estimate) float64 { return e.Score })
	rating := numbers("rating", func(score.Estimate) float64 { return math.NaN() })
	notes, classes, labels := slices.Clone(items.Notes), make([]string, n), make([]string, n)
	for _, truth := range given {
		rating.Numbers[truth.Item], labels[truth.Item] = truth.Value, truth.Class
	}
	for item, row := range items.Rows {
		if row >= 0 {
			classes[item], notes[item] = estimates[row].Class, strings.Trim(notes[item]+"; "+estimates[row].Note, "; ")
		}
	}
	all := []table.ResultColumn{
		scores, numbers("low", func(e score.Estimate) float64 { return e.Low }), numbers("high", func(e score.Estimate) float64 { return e.High }),
		rating, {Name: "note", Text: notes},
	}
	outcomes := column.Classes
	if outcomes != nil {
		all[0], all[3] = table.ResultColumn{Name: "score", Text: classes}, table.ResultColumn{Name: "rating", Text: labels}
		all = append(all, table.ResultColumn{Name: "probability", Numbers: scores.Numbers})
	}
	for _, level := range column.Levels {
		outcomes = append(outcomes, fmt.Sprint(level))
	}
	for at, outcome := range outcomes {
		all = append(all, numbers("p_"+outcome, func(e score.Estimate) float64 { return e.Probabilities[at] }))
	}
	return all
}

// sayDoubtful counts the items whose estimates carry a note.
func (a *app) sayDoubtful(result table.Result) {
	for _, note := range []string{score.NoteUnlike, score.NoteCutOff} {
		count := 0
		for _, column := range result.Columns[1:] {
			count = max(count, len(column.Text)-len(slices.DeleteFunc(slices.Clone(column.Text), func(text string) bool { return strings.HasSuffix(text, note) })))
		}
		if count > 0 {
			a.say("Little can be said of %s, with the note %q.", plural(count, "item"), note)
		}
	}
}
