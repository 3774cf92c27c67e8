package ratings

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"facefold/internal/grid"
	"facefold/internal/seq"
)

// These checks are for ratings whose scale nobody has stated.

// CheckUnrated refuses a column in which 0 or -1 seems to mean unrated, unless the layout says what does.
func (r *Records) CheckUnrated() error {
	for _, c := range r.Columns {
		if err := cmp.Or(c.checkZeros(), c.checkMinusOne()); err != nil && r.Layout.Missing == nil {
			return grid.InFile(r.Path, err)
		}
	}
	return nil
}

// checkZeros refuses mostly 0, and otherwise a short scale from 1. Photo managers write 0 for unrated.
func (c Column) checkZeros() error {
	const longestScale = 10
	values := withoutGaps(c.Values)
	rest := seq.Filter(values, func(value float64) bool { return value != 0 })
	levels := seq.Distinct(rest)
	if 2*len(rest) >= len(values) || len(levels) < 2 || slices.ContainsFunc(levels, isFraction) {
		return nil
	}
	lowest, highest := levels[0], levels[len(levels)-1]
	if lowest < 1 || highest > longestScale {
		return nil
	}
	const format = "%d of the %d values in %q are 0, and the rest run from %v to %v: " +
		"pass Layout.Missing 0 if 0 means unrated, or Layout.Missing NA if it is a rating"
	return fmt.Errorf(format, len(values)-len(rest), len(values), c.Name, lowest, highest)
}

// checkMinusOne refuses -1 among labels that count up from 0. Data sets write it for unlabelled.
func (c Column) checkMinusOne() error {
	if grid.RoleOf(c.Name) != grid.Label {
		return nil
	}
	levels := seq.Distinct(withoutGaps(c.Values))
	if len(levels) < 4 || levels[0] != -1 || slices.ContainsFunc(levels, isFraction) {
		return nil
	}
	const format = "%[1]q holds -1 beside numbered labels: pass Layout.Missing=-1 if it means unlabelled, " +
		"with Layout.Classes %[1]s if the others are classes, or Layout.Missing NA if it is a rating"
	return fmt.Errorf(format, c.Name)
}

// checkScale refuses a scale that is far longer than that of the file's ratings.
func (f *editedFile) checkScale(scale []float64) error {
	const fewestLevels, highestShortTop, shortestLongTop = 3, 10, 50
	if f.kind != ScoreAnswers || len(scale) == 0 || slices.Max(scale) < shortestLongTop {
		return nil
	}
	var values []float64
	for _, a := range f.answers {
		if value, err := strconv.ParseFloat(a.value, 64); err == nil {
			values = append(values, value)
		}
	}
	if len(seq.Distinct(values)) < fewestLevels || slices.Max(values) > highestShortTop {
		return nil
	}
	const format = "its ratings run only from %v to %v: give their scale with Settings.Scale MIN,MAX, %s"
	return fmt.Errorf(format, slices.Min(values), slices.Max(values), useAnotherColumn)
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
