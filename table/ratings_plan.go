package table

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"facefold/internal/seq"
)

// ratingColumns says what each column of a ratings table is for. A column that is absent is -1.
type ratingColumns struct {
	id, rater      int
	values         []int
	classes        []int     // those of values that hold classes
	levels         []float64 // if values count the ratings at each level
	columnPerRater bool
	ignored        []int
}

var errNoRatings = errors.New("it has no column of ratings")

func (g *grid) planRatings(options RatingOptions) (plan ratingColumns, err error) {
	for k, name := range slices.Concat(options.Columns, options.Classes) {
		j, err := g.column(name)
		if err != nil {
			return plan, err
		}
		if !slices.Contains(plan.values, j) {
			plan.values = append(plan.values, j)
		}
		if k >= len(options.Columns) {
			plan.classes = append(plan.classes, j)
		}
	}
	if plan.id, err = g.idColumn(options.IDColumn, plan.values); err != nil {
		return plan, err
	}
	plan.rater = g.raterColumn(plan)
	if plan.values == nil {
		if err := g.findValues(&plan); err != nil {
			return plan, err
		}
	}
	for _, j := range plan.values {
		if plan.levels == nil && !plan.columnPerRater && g.holdsClasses(j) {
			plan.classes = append(plan.classes, j)
		}
	}
	return plan, nil
}

// idColumn finds the column that names the items, which is none of values.
func (g *grid) idColumn(asked string, values []int) (int, error) {
	if asked != "" {
		return g.column(asked)
	}
	if j := g.namingColumn(); j >= 0 && !slices.Contains(values, j) {
		return j, nil
	}
	filled := g.where(func(j int) bool { return !g.isBlank(j) })
	if len(filled) < 2 && (g.Header != nil || len(filled) == 0 || !g.profiles[filled[0]].IsText() || firstRepeat(g.cells(filled[0])) >= 0) {
		return -1, nil
	}
	free := func(j int) bool { return !slices.Contains(values, j) && g.is(unknownRole, personRole)(j) }
	distinctText := func(j int) bool { return free(j) && g.profiles[j].IsText() && firstRepeat(g.cells(j)) < 0 }
	return g.first(
		func(j int) bool { return len(filled) == 2 && distinctText(j) && g.profiles[filled[0]].IsText() },
		func(j int) bool { return j == filled[0] && free(j) && g.profiles[j].IsText() },
		func(j int) bool { return len(filled) > 2 && distinctText(j) },
		g.isIndex,
		func(j int) bool { return j == filled[0] && free(j) && (g.profiles[j].IsWhole() || len(g.rows) == 0) },
		func(j int) bool { return free(j) && g.profiles[j].IsText() },
	), nil
}

func (g *grid) raterColumn(plan ratingColumns) int {
	free := func(j int) bool { return j != plan.id && !slices.Contains(plan.values, j) }
	repeats := func() bool { return plan.id >= 0 && firstRepeat(g.cells(plan.id)) >= 0 }
	return g.first(
		func(j int) bool { return free(j) && g.roles[j] == raterRole },
		func(j int) bool { return free(j) && g.roles[j] == personRole && repeats() },
		// Without a header: rater, photo, rating, or photo, rater, rating.
		func(j int) bool {
			return free(j) && g.Header == nil && len(g.names) == 3 && j < 2 && plan.id < 2 && g.profiles[2].IsNumeric() && (j == 0 || g.profiles[j].IsText()) && repeats()
		},
	)
}

// holdsClasses never lets a typo, or a unit after each number, turn scores into classes.
func (g *grid) holdsClasses(j int) bool {
	p := g.profiles[j]
	if g.roles[j] == classRole {
		return p.Whole == p.Numbers && (p.Numbers == p.Filled || p.IsText())
	}
	return p.IsText() && 2*p.Numerals <= p.Filled && (g.roles[j] != ratingRole || p.Numbers == 0)
}

// findValues picks the columns of ratings when the user named none.
func (g *grid) findValues(plan *ratingColumns) error {
	candidates := g.where(func(j int) bool {
		isRowNumber := j == 0 && g.Header == nil && plan.id > 0 && g.counts(j)
		return j != plan.id && j != plan.rater && !g.isIndex(j) && !g.isBlank(j) && !isRowNumber &&
			!g.is(photoRole, idRole, remarkRole)(j) && (g.roles[j] != noteRole || g.profiles[j].IsNumeric())
	})
	if len(candidates) == 0 {
		return fmt.Errorf("%w, only %s: each row needs a name and a rating", errNoRatings, quoted(g.names))
	}
	if g.findOwnRatings(plan) {
		return nil
	}
	named := seq.Filter(candidates, g.is(ratingRole))
	if plan.values, plan.levels = g.levelColumns(candidates); plan.levels != nil {
		return nil
	}
	if raters := seq.Filter(candidates, g.isRatersOwn); len(raters) > 1 && plan.rater < 0 && len(named) == 0 {
		plan.values, plan.columnPerRater = raters, true
		return nil
	}
	plan.values = prefer(candidates, g.is(ratingRole))
	if len(named) == 0 {
		plan.values = prefer(plan.values, func(j int) bool { return g.profiles[j].Filled > 0 })
		plan.values = prefer(plan.values, func(j int) bool { return g.roles[j].isTarget() || !g.holdsClasses(j) })
	}
	if len(plan.values) > 1 {
		return fmt.Errorf("the ratings could be in %s: choose one or several with RatingOptions.Columns NAME[,NAME...]", quoted(g.namesOf(plan.values)))
	}
	plan.ignored = seq.Filter(candidates, func(j int) bool { return j != plan.values[0] && g.profiles[j].Filled > 0 })
	return nil
}

// findOwnRatings recognises the output of score, whose other columns are
// estimates. With several quantities, each has its columns behind a prefix.
func (g *grid) findOwnRatings(plan *ratingColumns) bool {
	for j, name := range g.names {
		prefix, isRating := strings.CutSuffix(name, "rating")
		has := func(column string) bool { return slices.Contains(g.names, prefix+column) }
		if isRating && has("score") && has("low") && has("high") {
			if plan.values = append(plan.values, j); has("probability") {
				plan.classes = append(plan.classes, j)
			}
		}
	}
	return plan.values != nil
}

// numberedName splits a name like "count_3" into "count" and 3.
func numberedName(name string) (word string, number float64, ok bool) {
	digits := strings.TrimLeftFunc(name, func(r rune) bool { return unicode.IsLetter(r) || r == '_' || r == ' ' })
	number, err := strconv.ParseFloat(digits, 64)
	return key(strings.TrimSuffix(name, digits)), number, err == nil
}

// isRatersOwn recognises a column like "rater 3".
func (g *grid) isRatersOwn(j int) bool {
	word, _, ok := numberedName(g.names[j])
	return ok && (roleOfWord(word) == raterRole || roleOfWord(word) == personRole) && !g.profiles[j].IsText()
}

// levelColumns finds the columns of a distribution, in the order of their levels.
func (g *grid) levelColumns(candidates []int) (columns []int, levels []float64) {
	const maxLevels = 101
	level := func(j int) float64 { _, number, _ := numberedName(g.names[j]); return number }
	worded := false
	for _, j := range candidates {
		word, _, ok := numberedName(g.names[j])
		if ok && !g.profiles[j].IsText() && slices.Contains([]string{"", "n", "count", "votes", "prob", "level"}, word) {
			columns, worded = append(columns, j), worded || word != ""
		}
	}
	if len(columns) < 2 || len(columns) > maxLevels || !worded && !g.looksLikeCounts(columns) {
		return nil, nil
	}
	slices.SortStableFunc(columns, func(a, b int) int { return cmp.Compare(level(a), level(b)) })
	for _, j := range columns {
		levels = append(levels, level(j))
	}
	return columns, levels
}

// looksLikeCounts tells columns 1 to 5 of counts from those of five raters: counts
// have the same sum in every row, or else zeros and a peak beyond the number of levels.
func (g *grid) looksLikeCounts(columns []int) bool {
	lowSum, highSum, zeros, peak := math.Inf(1), 0.0, 0, 0.0
	for _, row := range g.rows {
		sum := 0.0
		for _, j := range columns {
			if value, _ := g.Number(row.Cell(j)); value > 0 {
				sum, peak = sum+value, max(peak, value)
			} else if value == 0 {
				zeros++
			}
		}
		if sum > 0 {
			lowSum, highSum = min(lowSum, sum), max(highSum, sum)
		}
	}
	return highSum <= 1.05*lowSum || zeros > 0 && (len(columns) <= 11 || peak > float64(len(columns)))
}
