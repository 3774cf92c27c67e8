package score

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"facefold/internal/pick"
	"facefold/matrix"
)

// Ratings are what is known about one quantity. They take one of four forms:
// Items with Values, Items with Classes, Items with Levels and Counts, or Rankings.
type Ratings struct {
	Name string
	// Items gives the row of each record's item. An item may have several records.
	Items  []int
	Values []float64
	// Raters, unless nil, names who gave each record. Their biases in Values are then allowed for.
	Raters []string
	// Rater, unless empty, asks for that one rater's taste, with the others' ratings as help.
	Rater   string
	Classes []string
	// Counts has a row for each record, of how many raters gave each of the Levels, or what share of them.
	Levels []float64
	Counts matrix.F64
	// Rankings lists items from best to worst; a comparison is a ranking of two.
	Rankings [][]int
}

// ErrTooFewRatings is wrapped by the error for ratings that are too few, or too alike, to learn from.
var ErrTooFewRatings = errors.New("too little to learn from")

const fewestRatings = 3

// Renumbered returns the ratings with the numbers that place gives their
// items, and without the items that it does not keep.
func (r Ratings) Renumbered(place func(item int) (number int, keep bool)) Ratings {
	renumber := func(items []int) []int {
		kept := []int{}
		for _, item := range items {
			if number, keep := place(item); keep {
				kept = append(kept, number)
			}
		}
		return kept
	}
	if r.Rankings != nil {
		rankings := tabulate(len(r.Rankings), func(i int) []int { return renumber(r.Rankings[i]) })
		r.Rankings = slices.DeleteFunc(rankings, func(ranking []int) bool { return len(ranking) < 2 })
		return r
	}
	kept := r.records(func(record int) bool { _, keep := place(r.Items[record]); return keep })
	kept.Items = renumber(r.Items)
	return kept
}

func (r Ratings) records(keep func(record int) bool) Ratings {
	at := slices.DeleteFunc(upTo(len(r.Items)), func(record int) bool { return !keep(record) })
	r.Items, r.Values, r.Raters, r.Classes = pick.At(r.Items, at), pick.IfAny(r.Values, at), pick.IfAny(r.Raters, at), pick.IfAny(r.Classes, at)
	if r.Levels != nil {
		r.Counts = r.Counts.Gather(at)
	}
	return r
}

// Check reports ratings that are malformed, or outside this many items or the scale, which may be nil.
func (r Ratings) Check(items int, scale *Range) error {
	const largest = 1e100 // its square, summed, stays finite
	forms := indicator(r.Values != nil) + indicator(r.Classes != nil) + indicator(r.Levels != nil) + indicator(r.Rankings != nil)
	switch records := max(len(r.Values), len(r.Classes), r.Counts.Rows); {
	case forms > 1:
		return errors.New("ratings are values, classes, counts or rankings, and only one of those")
	case records != len(r.Items) || r.Raters != nil && len(r.Raters) != len(r.Items) || r.Counts.Cols != len(r.Levels):
		return fmt.Errorf("the ratings' lists differ in length: there are %d items", len(r.Items))
	case r.Rater != "" && !slices.Contains(r.Raters, r.Rater):
		names := slices.Compact(slices.Sorted(slices.Values(r.Raters)))
		return fmt.Errorf("%w: there are no ratings by %q; the raters are %q", ErrTooFewRatings, r.Rater, names[:min(len(names), 10)])
	}
	for _, item := range slices.Concat(r.Items, slices.Concat(r.Rankings...)) {
		if item < 0 || item >= items {
			return fmt.Errorf("item %d is rated, and there are %d items", item, items)
		}
	}
	for _, value := range slices.Concat(r.Values, r.Levels) {
		if !(math.Abs(value) < largest) {
			return fmt.Errorf("%v cannot be a rating", value)
		} else if scale != nil && scale.clamp(value) != value {
			return fmt.Errorf("the rating %v lies outside the scale %v to %v", value, scale.Min, scale.Max)
		}
	}
	for record := range r.Counts.Rows {
		if counts := r.Counts.Row(record); !(slices.Min(counts) >= 0 && sum(counts) > 0 && sum(counts) < largest) {
			return fmt.Errorf("the counts %v are no distribution", counts)
		}
	}
	return nil
}

// Truth is what the records say about one item.
type Truth struct {
	Item int
	// Value is the mean rating. From rankings it is a strength on a logit scale.
	Value float64
	// Spread is the standard deviation of the item's ratings, or 0 if it has one.
	Spread float64
	// Class is the one given most often.
	Class string

	records []int
}

// Truths sums up the records by item, in the items' order. With Rater set, only that rater's count.
func (r Ratings) Truths() []Truth {
	if r.Rankings != nil {
		c := newComparisons(r.Rankings)
		strengths, _ := c.strengths(make([]float64, len(c.items)), slices.Repeat([]float64{strengthVariance}, len(c.items)))
		return tabulate(len(c.items), func(i int) Truth { return Truth{Item: c.items[i], Value: strengths[i]} })
	}
	if r.Rater != "" {
		r, _ = r.splitByRater()
	}
	_, byItem := number(r.Items)
	truths := tabulate(len(byItem), func(i int) Truth { return r.truth(byItem[i]) })
	slices.SortFunc(truths, func(a, b Truth) int { return a.Item - b.Item })
	return truths
}

func (r Ratings) truth(records []int) Truth {
	t := Truth{Item: r.Items[records[0]], records: records}
	if r.Classes != nil {
		_, byClass := number(pick.At(r.Classes, records))
		t.Class = r.Classes[records[slices.MaxFunc(byClass, func(a, b []int) int { return len(a) - len(b) })[0]]]
		return t
	}
	values, weights := r.Levels, []float64(nil)
	if values == nil {
		values = pick.At(r.Values, records)
	} else {
		weights = columnMeans(r.Counts.Gather(records))
	}
	t.Value, t.Spread = meanAndSpread(values, weights)
	return t
}
