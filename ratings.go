package facefold

import (
	"fmt"
	"slices"
	"strings"

	"facefold/internal/seq"
	"facefold/internal/words"
	"facefold/score"
	"facefold/table"
)

// ratedColumn is one column of ratings, joined to a collection.
type ratedColumn struct {
	score.Ratings       // by row of the views
	records       []int // each record's place in the file's
	// given is by item of the collection, so it also has those without features.
	given []score.Truth
}

// Join replaces the ratings with those of a file, which may be nil. rater, unless empty, asks for that rater's taste.
func (d *Dataset) Join(file *table.Ratings, rater string) (err error) {
	d.file, d.fits = file, nil
	switch {
	case file == nil || len(file.Rows) == 0:
		d.columns = []ratedColumn{{}}
	case file.Comparisons != nil:
		d.columns, err = d.joinComparisons()
	default:
		d.columns, err = d.joinRecords(rater)
	}
	return err
}

func (d *Dataset) joinRecords(rater string) (columns []ratedColumn, err error) {
	file, scale := d.file, d.settings.Scale
	matches, err := file.Items(d.Items.IDs)
	if err != nil {
		return nil, err
	}
	var matched []int
	var unknown []string
	for record, item := range matches {
		if item < 0 {
			unknown = append(unknown, fmt.Sprintf("row %d: %s", file.Rows[record], file.Names[record]))
		} else {
			matched = append(matched, record)
		}
	}
	d.options.notify(unknown, "No item for %s in %s:", words.Count(len(unknown), "rating"), file.Path)
	if len(file.Ignored) > 0 {
		d.options.say("Columns of %s that were not used (RatingOptions.Columns chooses): %s.", file.Path, strings.Join(file.Ignored, ", "))
	}
	// join completes the ratings of some records with their items.
	join := func(records []int, ratings score.Ratings) ratedColumn {
		rows := d.Items.Rows
		ratings.Items = seq.At(matches, records)
		byRow := ratings.Renumbered(func(item int) (int, bool) { return rows[item], rows[item] >= 0 })
		return ratedColumn{byRow, seq.Filter(records, func(record int) bool { return rows[matches[record]] >= 0 }), ratings.Truths()}
	}
	if file.Distribution != nil {
		return []ratedColumn{join(matched, score.Ratings{Levels: file.Distribution.Levels, Counts: file.Distribution.Counts.Gather(matched)})}, nil
	}
	for _, c := range file.Columns {
		if at := slices.IndexFunc(c.Values, func(value float64) bool { return scale != nil && (value < scale.Min || value > scale.Max) }); at >= 0 {
			return nil, fmt.Errorf("%s, row %d: the rating %v lies outside Settings.Scale %v,%v", file.Path, file.Rows[at], c.Values[at], scale.Min, scale.Max)
		}
		records := seq.Filter(matched, c.Has)
		columns = append(columns, join(records, score.Ratings{
			Name: c.Name, Values: seq.IfAny(c.Values, records), Classes: seq.IfAny(c.Classes, records), Raters: seq.IfAny(file.Raters, records), Rater: rater,
		}))
	}
	return columns, nil
}

func (d *Dataset) joinComparisons() ([]ratedColumn, error) {
	rows, err := d.Items.rowsNamed(d.file.Path, slices.Concat(d.file.Comparisons...), d.options)
	if err != nil {
		return nil, err
	}
	var ratings score.Ratings
	for _, names := range d.file.Comparisons {
		ratings.Rankings, rows = append(ratings.Rankings, rows[:len(names)]), rows[len(names):]
	}
	return []ratedColumn{{Ratings: ratings.Renumbered(func(row int) (int, bool) { return row, row >= 0 })}}, nil
}
