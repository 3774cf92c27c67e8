package cli

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"facefold"
	"facefold/internal/pick"
	"facefold/score"
	"facefold/table"
)

// column is one column of a ratings file, matched to a collection.
type column struct {
	score.Ratings       // by row of the views
	records       []int // each record's place in the file's
	// given is by item of the collection, so it also has those without features.
	given []score.Truth
}

func (f *scoringFlags) readRatings() (*table.Ratings, error) {
	if f.ratings == "" {
		return nil, nil
	}
	f.reading.Var = f.in.Features.Var
	file, err := table.ReadRatings(f.ratings, f.reading)
	if err == nil && f.rater != "" && file.Raters == nil {
		return nil, fmt.Errorf("--rater: %s has no column that names the raters", f.ratings)
	}
	return file, err
}

// ratedColumns reports the ratings that match no item. With no file, there is one empty column.
func (a *app) ratedColumns(items *facefold.Collection, file *table.Ratings, rater string, scale *score.Range) ([]column, error) {
	switch {
	case file == nil || len(file.Rows) == 0:
		return []column{{}}, nil
	case file.Comparisons != nil:
		return a.comparedColumn(items, file)
	}
	matches, err := file.Items(items.IDs)
	if err != nil {
		return nil, err
	}
	var unknown []string
	for record, item := range matches {
		if item < 0 {
			unknown = append(unknown, fmt.Sprintf("row %d: %s", file.Rows[record], file.Names[record]))
		}
	}
	a.sayList(fmt.Sprintf("No item for %s in %s:", plural(len(unknown), "rating"), file.Path), unknown)
	if len(file.Ignored) > 0 {
		a.say("Columns of %s that were not used (--column chooses): %s.", file.Path, strings.Join(file.Ignored, ", "))
	}
	if d := file.Distribution; d != nil {
		return []column{matchColumn(items, matches, func(int) bool { return true }, func(records []int) score.Ratings {
			return score.Ratings{Levels: d.Levels, Counts: d.Counts.Gather(records)}
		})}, nil
	}
	var columns []column
	for _, c := range file.Columns {
		for record, value := range c.Values {
			if scale != nil && (value < scale.Min || value > scale.Max) {
				return nil, fmt.Errorf("%s, row %d: the rating %v lies outside --scale %v,%v", file.Path, file.Rows[record], value, scale.Min, scale.Max)
			}
		}
		rated := func(record int) bool {
			return c.Classes != nil && c.Classes[record] != "" || c.Values != nil && !math.IsNaN(c.Values[record])
		}
		columns = append(columns, matchColumn(items, matches, rated, func(records []int) score.Ratings {
			ratings := score.Ratings{Name: c.Name, Values: pick.IfAny(c.Values, records), Classes: pick.IfAny(c.Classes, records)}
			ratings.Raters, ratings.Rater = pick.IfAny(file.Raters, records), rater
			return ratings
		}))
	}
	return columns, nil
}

// matchColumn keeps the rated records that match an item. of returns some records' ratings, but for their items.
func matchColumn(items *facefold.Collection, matches []int, rated func(record int) bool, of func(records []int) score.Ratings) column {
	records := []int{}
	for record, item := range matches {
		if item >= 0 && rated(record) {
			records = append(records, record)
		}
	}
	byItem := of(records)
	byItem.Items = pick.IfAny(matches, records)
	return column{
		Ratings: byItem.Renumbered(func(item int) (int, bool) { return items.Rows[item], items.Rows[item] >= 0 }),
		records: slices.DeleteFunc(records, func(record int) bool { return items.Rows[matches[record]] < 0 }),
		given:   byItem.Truths(),
	}
}

func (a *app) comparedColumn(items *facefold.Collection, file *table.Ratings) ([]column, error) {
	rows, err := a.rowsNamed(items, file.Path, slices.Concat(file.Comparisons...))
	if err != nil {
		return nil, err
	}
	var ratings score.Ratings
	for _, names := range file.Comparisons {
		ratings.Rankings, rows = append(ratings.Rankings, rows[:len(names)]), rows[len(names):]
	}
	return []column{{Ratings: ratings.Renumbered(func(row int) (int, bool) { return row, row >= 0 })}}, nil
}
