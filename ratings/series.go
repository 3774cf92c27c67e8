package ratings

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"facefold/internal/grid"
	"facefold/internal/seq"
	"facefold/internal/sheet"
	"facefold/matrix"
)

// A series is some columns whose names differ only in a number. They may be raters, or count the levels of a scale.

var lastNumber = regexp.MustCompile(`(^|[^\pL\d])-\d+(\.\d+)?\D*$|\d+(\.\d+)?\D*$`)

// numberedName splits a name like "count_3" into "count" and "3". The number is empty if there is none.
func numberedName(name string) (word, number string) {
	at := lastNumber.FindStringIndex(name)
	if at == nil {
		return grid.Key(name), ""
	}
	number = strings.TrimFunc(name[at[0]:], func(r rune) bool { return (r < '0' || r > '9') && r != '-' })
	return grid.Key(strings.Replace(name, number, "", 1)), number
}

func (r *reading) wordOf(j int) string {
	word, _ := numberedName(r.Names[j])
	return word
}

func (r *reading) numberOf(j int) string {
	_, number := numberedName(r.Names[j])
	return number
}

// seriesAmong returns the series, the longest first.
func (r *reading) seriesAmong(columns []int) (all [][]int) {
	columns = seq.Filter(columns, func(j int) bool { return r.numberOf(j) != "" })
	_, groups := seq.Group(seq.Map(columns, r.wordOf))
	for _, group := range groups {
		if len(group) > 1 {
			all = append(all, seq.At(columns, group))
		}
	}
	slices.SortStableFunc(all, func(a, b []int) int { return len(b) - len(a) })
	return all
}

// isRatersOwn recognises a column like "rater 3".
func (r *reading) isRatersOwn(j int) bool {
	role := grid.RoleOfWord(r.wordOf(j))
	return role == grid.Rater || role == grid.Person
}

func isCountWord(word string) bool {
	return slices.Contains([]string{"n", "count", "votes", "prob", "level"}, word)
}

// namesLevels tells whether a column's name is like that of a level of a scale.
func (r *reading) namesLevels(j int) bool {
	word := r.wordOf(j)
	return word == "" || word == "p" || word == "star" || isCountWord(word) || grid.RoleOfWord(word).IsTarget()
}

// areCounts tells a series of counts from one of raters. Counts have the same sum in
// every row, or else zeros and a peak that no rating scale of so few raters would have.
func (r *reading) areCounts(series []int) bool {
	const mostLevels, longestScale = 101, 11
	word := r.wordOf(series[0])
	if len(series) > mostLevels || isCountWord(word) {
		return len(series) <= mostLevels
	}
	rows := r.numbersOf(series)
	var sums, counts []float64
	for _, row := range rows {
		if row = withoutGaps(row); floats.Sum(row) > 0 {
			sums, counts = append(sums, floats.Sum(row)), append(counts, row...)
		}
	}
	if sums == nil || slices.Min(counts) < 0 {
		return sums == nil && word == ""
	}
	if slices.Max(sums) <= 1.05*slices.Min(sums) && (word == "" || len(r.Body) > 2) {
		return true
	}
	isPeaked := word == "" && len(series) <= longestScale || slices.Max(counts) > max(float64(len(series)), 10)
	mayBeCounts := slices.Contains(counts, 0) && isPeaked
	return mayBeCounts && !r.agreeLikeRaters(series) && (word == "" || meanCorrelation(rows) < 0.3)
}

// numbersOf returns some of the rows, with NaN for whatever is not a number.
func (r *reading) numbersOf(columns []int) [][]float64 {
	return seq.Map(seq.Spaced(r.Body, mostSampled), func(row sheet.Row) []float64 { return r.numbersIn(row, columns) })
}

func (r *reading) numbersIn(row sheet.Row, columns []int) []float64 {
	return seq.Map(columns, func(j int) float64 {
		value, _ := r.NumberAt(row, j)
		return value
	})
}

func withoutGaps(values []float64) []float64 {
	return seq.Filter(values, func(value float64) bool { return !math.IsNaN(value) })
}

func isFraction(value float64) bool { return value != math.Trunc(value) }

// agreeLikeRaters tells whether three or more columns are on one short scale of whole numbers, and rise together.
func (r *reading) agreeLikeRaters(columns []int) bool {
	rows := r.numbersOf(columns)
	levels := seq.Distinct(withoutGaps(slices.Concat(rows...)))
	isScale := len(levels) > 2 && len(levels) <= 11 && !slices.ContainsFunc(levels, isFraction)
	return len(columns) > 2 && isScale && meanCorrelation(rows) > 0.3
}

// meanCorrelation is over the pairs of the first columns, each on the rows that have both.
func meanCorrelation(rows [][]float64) float64 {
	const mostColumns = 12
	var all []float64
	for a := 0; len(rows) > 0 && a < min(len(rows[0]), mostColumns); a++ {
		for b := range a {
			both := seq.Filter(rows, func(row []float64) bool { return !math.IsNaN(row[a] + row[b]) })
			of := func(k int) []float64 { return seq.Map(both, func(row []float64) float64 { return row[k] }) }
			if correlation := stat.Correlation(of(a), of(b), nil); len(both) > 4 && !math.IsNaN(correlation) {
				all = append(all, correlation)
			}
		}
	}
	return floats.Sum(all) / float64(max(len(all), 1))
}

// levels orders the columns of a distribution, and returns their levels: nil if they have the names of classes.
// The names give the levels, unless they only number the columns, as a list's places and "score2" to "score11" do.
func (r *reading) levels() (levels []float64) {
	columns := slices.Clone(r.plan.values)
	first := columns[0]
	if slices.ContainsFunc(columns, func(j int) bool { return r.numberOf(j) == "" }) {
		return nil
	}
	level := func(j int) float64 {
		value, _ := strconv.ParseFloat(r.numberOf(j), 64)
		return value
	}
	if !r.IsUnnamed(first) && sheet.ListOf(r.Names[first]) == "" {
		slices.SortStableFunc(columns, func(a, b int) int { return cmp.Compare(level(a), level(b)) })
		r.plan.values, levels = columns, seq.Map(columns, level)
		isRun := levels[len(levels)-1]-levels[0] == float64(len(levels)-1)
		if word := r.wordOf(first); levels[0] <= 1 || word == "" || isCountWord(word) || !isRun {
			return levels
		}
	}
	return seq.Tabulate(len(columns), func(k int) float64 { return float64(k + 1) })
}

// readCounts keeps the rows that count any rating, or any vote for a class.
func (r *reading) readCounts(ids []string) error {
	levels := r.levels()
	if len(seq.Distinct(levels)) < len(levels) {
		const format = "the names %s give a level twice: name each column by its level, as in -1, 0, 1"
		return fmt.Errorf(format, r.quoted(r.plan.values))
	}
	columns, err := r.readColumns()
	if err != nil {
		return err
	}
	var rows []int
	counts := matrix.F64{Cols: len(columns)}
	for i, row := range r.Body {
		own := seq.Map(columns, func(c Column) float64 { return orZero(c.Values[i]) })
		if slices.Min(own) < 0 {
			return fmt.Errorf("row %d has a negative count of ratings", row.Line)
		} else if slices.Max(own) > 0 {
			rows = append(rows, i)
			counts.Rows, counts.Data = len(rows), append(counts.Data, own...)
		}
	}
	if levels == nil {
		return r.takeVotes(ids, rows, counts)
	}
	r.out.Distribution = &Distribution{Levels: levels, Counts: counts}
	r.say("counts of the ratings %g to %g from %s", levels[0], levels[len(levels)-1], r.quoted(r.plan.values))
	return r.takeRows(ids, rows)
}

func orZero(value float64) float64 {
	if math.IsNaN(value) {
		return 0
	}
	return value
}

// takeVotes makes a record of each vote. A row of shares counts as a hundred.
func (r *reading) takeVotes(ids []string, rows []int, counts matrix.F64) error {
	votes := Column{Name: "class", Classes: []string{}}
	var voted []int
	for k, i := range rows {
		own := counts.Row(k)
		if slices.ContainsFunc(own, isFraction) {
			floats.Scale(100/floats.Sum(own), own)
		}
		if float64(len(voted))+floats.Sum(own) > grid.MaxRows {
			return fmt.Errorf("it counts more than %d votes, the limit", grid.MaxRows)
		}
		for c, class := range r.NamesOf(r.plan.values) {
			count := int(math.Round(own[c]))
			voted = append(voted, slices.Repeat([]int{i}, count)...)
			votes.Classes = append(votes.Classes, slices.Repeat([]string{class}, count)...)
		}
	}
	r.out.Columns = []Column{votes}
	r.say("votes for the classes %s", r.quoted(r.plan.values))
	return r.takeRows(ids, voted)
}
