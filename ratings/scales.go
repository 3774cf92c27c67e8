package ratings

import (
	"cmp"
	"fmt"
	"slices"

	"facefold/internal/seq"
)

// These checks are for ratings whose scale nobody has stated.

// CheckZeros refuses a column that holds mostly 0, and otherwise a short scale from 1.
// Photo managers write 0 for unrated.
func (r *Records) CheckZeros() error {
	const longestScale = 10
	for _, c := range r.Columns {
		values := withoutGaps(c.Values)
		rest := seq.Filter(values, func(value float64) bool { return value != 0 })
		levels := seq.Distinct(rest)
		if r.Layout.Missing != nil || 2*len(rest) >= len(values) || len(levels) < 2 {
			continue
		}
		if levels[0] >= 1 && levels[len(levels)-1] <= longestScale && !slices.ContainsFunc(levels, isFraction) {
			const format = "%s: %d of the %d values in %q are 0, and the rest run from %v to %v: " +
				"pass Layout.Missing 0 if 0 means unrated, or Layout.Missing NA if it is a rating"
			return fmt.Errorf(format, r.Path, len(values)-len(rest), len(values), c.Name, levels[0], levels[len(levels)-1])
		}
	}
	return nil
}

// span is the values of one rater, or of one file.
type span struct {
	name   string
	values []float64
	top    float64
}

// CheckOneScale refuses values whose givers fall into two camps: some who never pass the top of a short scale,
// and the others who often do, and by far. names says who gave each value.
func CheckOneScale(values []float64, names []string) error {
	const fewestValues, fewestLevels, highestShortTop, gap, often = 5, 3, 10, 1.7, 0.25
	var spans []span
	_, groups := seq.Group(names)
	for _, group := range groups {
		own := seq.At(values, group)
		if len(own) >= fewestValues && len(seq.Distinct(own)) >= fewestLevels {
			spans = append(spans, span{names[group[0]], own, slices.Max(own)})
		}
	}
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Compare(a.top, b.top) })
	for k := 1; k < len(spans); k++ {
		low, high := spans[k-1], spans[k]
		isShortTop := low.top > 0 && low.top <= 1 || low.top >= 4 && low.top <= highestShortTop
		above := seq.Filter(high.values, func(value float64) bool { return value > low.top })
		if isShortTop && high.top >= gap*low.top && float64(len(above)) >= often*float64(len(high.values)) {
			const format = "the ratings of %s run from %v to %v, and those of %s from %v to %v: " +
				"put them on one scale, or if they are on one, give it with Settings.Scale MIN,MAX"
			return fmt.Errorf(format, low.name, slices.Min(low.values), low.top, high.name, slices.Min(high.values), high.top)
		}
	}
	return nil
}
