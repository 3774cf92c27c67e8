package ratings

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"facefold/internal/condition"
	"facefold/internal/grid"
	"facefold/internal/seq"
	"facefold/internal/words"
)

const mostTraits = 200

// readTraits reads the column of traits, if there is one. rows has the row of each record.
func (r *reading) readTraits(rows []int) error {
	if r.plan.trait < 0 {
		return r.checkRepeats(rows)
	}
	name := r.Names[r.plan.trait]
	r.out.Traits = seq.At(r.categoriesOf(r.plan.trait), rows)
	if at := slices.Index(r.out.Traits, ""); at >= 0 {
		return fmt.Errorf("row %d has a rating but no trait in %q: fill it in, or remove the row", r.out.Rows[at], name)
	} else if count := len(seq.Set(r.out.Traits)); count > mostTraits {
		const format = "%q has %d different values, and the limit is %d traits: is this the right column?"
		return fmt.Errorf(format, name, count, mostTraits)
	}
	r.say("a score for each value of %q", name)
	if r.plan.rater >= 0 {
		return nil
	}
	return r.checkRepeats(rows) // another column may be the raters'
}

// checkRepeats refuses to average an item's rows if another column shows that they rate different things.
func (r *reading) checkRepeats(rows []int) error {
	if r.asked.Trait == NoTraits || r.out.plan.form == AsDistribution && r.out.Distribution == nil {
		return nil
	}
	items, distinct := seq.Index(seq.Tabulate(len(rows), func(k int) [2]string {
		return [2]string{r.out.Names[k], r.Body[rows[k]].Cell(r.plan.trait)}
	}))
	if len(distinct) == len(rows) {
		return nil
	}
	raters := make([]int, len(rows))
	if r.out.Raters != nil {
		raters, _ = seq.Index(r.out.Raters)
	}
	mayDivide := func(j int) bool {
		isOther := r.Is(grid.Remark, grid.Note, grid.ID, grid.Index, grid.Fingerprint)(j)
		return !r.plan.uses(j) && !isOther && !grid.HasWord(r.Names[j], grid.Rater)
	}
	for _, j := range r.Where(mayDivide) {
		levels, values := seq.Index(seq.At(r.categoriesOf(j), rows))
		d := division{items, raters, levels, len(values)}
		if len(values) < 2 || len(values) > min(mostTraits, len(rows)/2) || d.count(items, levels) == len(distinct) {
			continue
		}
		if err := r.checkDivision(j, d, values); err != nil {
			return err
		}
	}
	return nil
}

// checkDivision judges a column that varies within items, and has these values.
func (r *reading) checkDivision(j int, d division, values []string) error {
	const fewValues = 4
	isText := r.Profiles[j].IsText()
	example := condition.Typed(r.Names[j], values[len(values)-1])
	switch {
	case r.plan.trait >= 0 && isText && d.tellsRepeatsApart():
		const format = "the rows of one item and trait differ in %[1]q (%[2]s), and would be averaged: " +
			"pass Layout.Rater %[1]s if they are raters, or choose some with Layout.Where %[3]s"
		return fmt.Errorf(format, r.Names[j], words.Some(values), example)
	case r.plan.trait < 0 && (r.Roles[j] == grid.Trait || d.tellsRepeatsApart() || isText && d.separates(r.out.Columns)):
		const format = "the rows of one item differ in %[1]q (%[2]s), and would be averaged: " +
			"choose some with Layout.Where %[3]s, get a score for each with Layout.Trait %[1]s, " +
			"pass Layout.Rater if they are raters or Layout.Name if they name different files, " +
			"or average them with Layout.Trait %[4]s"
		return fmt.Errorf(format, r.Names[j], words.Some(values), example, NoTraits)
	case isText && len(values) <= fewValues:
		r.say("rows of every %q were counted (%s; Layout.Where chooses)", r.Names[j], strings.Join(values, ", "))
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
	hasFewRaters := slices.Max(d.raters) > 0 && d.count(d.raters, d.levels) < 3*d.levelCount
	if len(columns) != 1 || columns[0].Values == nil || hasFewRaters {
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
