package table

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"facefold/internal/seq"
)

// findTraits reads the trait column or, without one, refuses to average rows that may rate different things.
// records has the row of each record.
func (r *reading) findTraits(records []int) error {
	const mostTraits = 200
	if r.plan.trait >= 0 {
		r.Traits = seq.At(categories(r.cells(r.plan.trait)), records)
		if at := slices.Index(r.Traits, ""); at >= 0 {
			return fmt.Errorf("row %d has a rating but no trait in %q: fill it in, or remove the row", r.Rows[at], r.names[r.plan.trait])
		} else if _, traits := seq.Index(r.Traits); len(traits) > mostTraits {
			return fmt.Errorf("%q has %d different values, and the limit is %d traits: is this the right column?", r.names[r.plan.trait], len(traits), mostTraits)
		}
		r.say("a score for each value of %q", r.names[r.plan.trait])
		return nil
	}
	items, names := seq.Index(r.Names)
	if len(names) == len(records) || r.asked.TraitColumn == NoTraits {
		return nil
	}
	raters := make([]int, len(records))
	if r.Raters != nil {
		raters, _ = seq.Index(r.Raters)
	}
	for _, j := range r.where(func(j int) bool { return !r.plan.uses(j) && !r.is(remarkRole, noteRole, idRole, indexRole)(j) }) {
		levels, values := seq.Index(seq.At(categories(r.cells(j)), records))
		if len(values) < 2 || len(values) > min(mostTraits, len(records)/2) || hasWord(r.names[j], raterRole) {
			continue
		}
		d := division{items, raters, levels, len(values)}
		varies := d.count(items, levels) > len(names)
		if varies && (r.roles[j] == traitRole || d.tellsRepeatsApart() || r.profiles[j].IsText() && d.separates(r.Columns)) {
			return fmt.Errorf("the rows of one item differ in %[1]q (%[2]s), and would be averaged: choose some with RatingOptions.Where %[1]s=%[3]s, "+
				"get a score for each with RatingOptions.TraitColumn %[1]s, pass RatingOptions.RaterColumn if they are raters or RatingOptions.Name if they name different files, "+
				"or average them with RatingOptions.TraitColumn %[4]s", r.names[j], quoted(values), values[len(values)-1], NoTraits)
		}
		if varies && r.profiles[j].IsText() && len(values) <= 4 {
			r.say("rows of every %q were counted (%s; RatingOptions.Where chooses)", r.names[j], strings.Join(values, ", "))
		}
	}
	return nil
}

// division is the records' items and raters, and their levels of one more column.
type division struct {
	items, raters, levels []int
	levelCount            int
}

// count returns the number of different combinations.
func (division) count(keys ...[]int) int {
	combined := make([]uint64, len(keys[0]))
	for _, key := range keys {
		size := uint64(slices.Max(key) + 1)
		for i, value := range key {
			combined[i] = combined[i]*size + uint64(value)
		}
	}
	return len(seq.Distinct(combined))
}

// tellsRepeatsApart tells whether a rater has most items once for each of most levels, as in a crossed design.
func (d division) tellsRepeatsApart() bool {
	pairs, cells := d.count(d.items, d.raters), d.count(d.items, d.levels)
	return 2*d.count(d.items, d.raters, d.levels) >= 3*pairs && 4*cells >= 3*d.count(d.items)*d.levelCount
}

// separates tells whether different raters at each level disagree about the
// items by far more than raters do within a level, as when each rates one trait.
func (d division) separates(columns []Column) bool {
	if len(columns) != 1 || columns[0].Values == nil || slices.Max(d.raters) > 0 && d.count(d.raters, d.levels) < 3*d.levelCount {
		return false
	}
	values := columns[0].Values
	cells, _ := seq.Index(seq.Tabulate(len(values), func(i int) [2]int { return [2]int{d.items[i], d.levels[i]} }))
	total, _ := squaresWithin(values, make([]int, len(values)))
	inItems, items := squaresWithin(values, d.items)
	inCells, cellCount := squaresWithin(values, cells)
	within, between := inCells/(float64(len(values))-cellCount), (inItems-inCells)/(cellCount-items)
	ofLevels, ofItems := (between-within)*cellCount/float64(len(values)), (total-inItems)/float64(len(values))
	return between > 3*within && ofLevels > ofItems/4 && !math.IsInf(within, 0)
}

// squaresWithin returns the sum of squares about each group's mean, and the number of groups.
func squaresWithin(values []float64, groups []int) (squares, count float64) {
	sums, sizes := make([]float64, slices.Max(groups)+1), make([]float64, slices.Max(groups)+1)
	for i, group := range groups {
		sums[group], sizes[group] = sums[group]+values[i], sizes[group]+1
	}
	for i, group := range groups {
		deviation := values[i] - sums[group]/sizes[group]
		squares += deviation * deviation
	}
	return squares, float64(len(sums))
}
