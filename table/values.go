package table

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"facefold/internal/seq"
	"facefold/table/internal/sheet"
)

var errNoRatings = errors.New("it has no column of ratings")

// findValues settles which columns hold the ratings, and what they are together.
func (r *reading) findValues() (err error) {
	p := &r.plan
	if p.values == nil {
		err = r.guessValues()
	} else if len(p.values) > 1 && len(p.classes) == 0 && r.asked.As == "" {
		err = r.guessForm()
	}
	switch {
	case err != nil:
		return err
	case r.asked.As == AsDistribution:
		p.values, p.levels = r.levelsOf(p.values)
	case r.asked.As == AsRaters:
		p.columnPerRater = true
	}
	if p.levels != nil {
		return nil
	}
	p.classes = seq.Filter(p.values, func(j int) bool { return slices.Contains(p.classes, j) || r.holdsClasses(j) })
	if p.columnPerRater && len(p.classes) > 0 {
		p.classes = p.values
	}
	return nil
}

// holdsClasses never lets a typo, or a unit after each number, turn scores into classes.
func (r *reading) holdsClasses(j int) bool {
	p := r.profiles[j]
	if r.roles[j] == classRole {
		return p.Whole == p.Numbers
	} else if !p.IsText() {
		return false
	}
	_, err := r.readColumn(j, false, r.asked.Missing)
	return err != nil && 2*p.Numerals <= p.Filled && (r.roles[j] != ratingRole || p.Numbers == 0)
}

// guessValues picks the columns of ratings when the user named none.
func (r *reading) guessValues() error {
	p := &r.plan
	candidates := r.where(func(j int) bool {
		isRowNumber := j == 0 && r.Header == nil && p.id > 0 && len(r.filled()) > 2 && r.source.counts(j)
		return !p.uses(j) && !r.isIndex(j) && !r.isBlank(j) && !isRowNumber && !r.holdsPhotos(j) &&
			!r.is(photoRole, idRole, remarkRole)(j) && (r.roles[j] != noteRole || r.profiles[j].IsNumeric() || 2*r.profiles[j].Numerals > r.profiles[j].Filled)
	})
	if len(candidates) == 0 {
		return fmt.Errorf("%w, only %s: each row needs a name and a rating", errNoRatings, quoted(r.names))
	}
	if r.findOwnRatings() {
		return nil
	}
	numeric := seq.Filter(candidates, func(j int) bool { return !r.profiles[j].IsText() })
	series, named := r.longestSeries(prefer(numeric, func(j int) bool { return r.asked.As == AsRaters && r.isRatersOwn(j) })), seq.Filter(candidates, r.is(ratingRole))
	switch {
	case r.asked.As != "" && series != nil:
		p.values = series
	case r.asked.As != "":
		p.values = prefer(candidates, func(j int) bool { return slices.Contains(numeric, j) })
	case len(series) > 1 && r.isRatersOwn(series[0]) && p.rater < 0 && len(named) == 0:
		p.values, p.columnPerRater = series, true
	case r.areCounts(series):
		p.values, p.levels = r.levelsOf(series)
	case len(named) > 0:
		p.values = named
	default:
		p.values = prefer(candidates, func(j int) bool { return r.profiles[j].Filled > 0 })
		p.values = prefer(p.values, func(j int) bool { return !r.is(listRole)(j) && (len(r.rows) < 3 || !r.counts(j)) })
		p.values = prefer(p.values, func(j int) bool { return r.roles[j].isTarget() || !r.holdsClasses(j) })
		if j := p.values[0]; len(p.values) == 1 && !r.roles[j].isTarget() && r.looksRanked(j) {
			return fmt.Errorf("%[1]q holds each of 1 to %[2]d once: pass RatingOptions.As ranking if 1 is the best, or RatingOptions.Columns %[1]q if these are scores", r.names[j], len(r.rows))
		}
	}
	if len(p.values) > 1 && r.asked.As == "" && p.levels == nil && !p.columnPerRater {
		return fmt.Errorf("the ratings could be in %s: choose one or several with RatingOptions.Columns NAME[,NAME...], or say what they are together with RatingOptions.As raters or distribution", quoted(r.namesOf(p.values)))
	}
	r.Ignored = r.namesOf(seq.Filter(candidates, func(j int) bool { return !p.uses(j) && r.profiles[j].Filled > 0 && !r.is(listRole)(j) }))
	return nil
}

// looksRanked tells whether a column holds the numbers from 1 up, each once.
func (g *grid) looksRanked(j int) bool {
	const fewest = 12
	return len(g.rows) >= fewest && g.profiles[j].IsWhole() && slices.Equal(seq.Distinct(g.cells(j)), seq.Distinct(numbers(1, len(g.rows)+1)))
}

// guessForm takes the columns that the user named for several scores, unless they show otherwise.
func (r *reading) guessForm() error {
	p := &r.plan
	switch isSeries := len(r.longestSeries(p.values)) == len(p.values); {
	case slices.ContainsFunc(p.values, func(j int) bool { return r.profiles[j].IsText() }):
	case isSeries && r.isRatersOwn(p.values[0]):
		p.columnPerRater = true
	case isSeries && len(p.values) > 2 && r.areCounts(p.values):
		p.values, p.levels = r.levelsOf(p.values)
	case r.agreeLikeRaters(p.values):
		return fmt.Errorf("%s agree as raters do: pass RatingOptions.As raters for one score from all, or RatingOptions.As scores for one from each", quoted(r.namesOf(p.values)))
	}
	return nil
}

// findOwnRatings recognises the output of score, whose other columns are
// estimates. With several quantities, each has its columns behind a prefix.
func (r *reading) findOwnRatings() bool {
	for j, name := range r.names {
		prefix, isRating := strings.CutSuffix(name, "rating")
		has := func(column string) bool { return slices.Contains(r.names, prefix+column) }
		if isRating && has("score") && has("low") && has("high") {
			r.plan.values = append(r.plan.values, j)
			if has("probability") {
				r.plan.classes = append(r.plan.classes, j)
			}
		}
	}
	return r.plan.values != nil
}

var lastNumber = regexp.MustCompile(`(^|[^\pL\d])-\d+(\.\d+)?\D*$|\d+(\.\d+)?\D*$`)

// numberedName splits a name like "count_3" into "count" and "3". The number is empty if there is none.
func numberedName(name string) (word, number string) {
	at := lastNumber.FindStringIndex(name)
	if at == nil {
		return key(name), ""
	}
	number = strings.TrimFunc(name[at[0]:], func(r rune) bool { return (r < '0' || r > '9') && r != '-' })
	return key(strings.Replace(name, number, "", 1)), number
}

// longestSeries returns the most columns whose names differ only in a number, or nil.
func (g *grid) longestSeries(columns []int) []int {
	columns = seq.Filter(columns, func(j int) bool { _, number := numberedName(g.names[j]); return number != "" })
	_, series := seq.Group(seq.Map(columns, func(j int) string { word, _ := numberedName(g.names[j]); return word }))
	longest := slices.MaxFunc(append(series, nil), func(a, b []int) int { return len(a) - len(b) })
	if len(longest) < 2 {
		return nil
	}
	return seq.At(columns, longest)
}

// isRatersOwn recognises a column like "rater 3".
func (g *grid) isRatersOwn(j int) bool {
	word, _ := numberedName(g.names[j])
	return roleOfWord(word) == raterRole || roleOfWord(word) == personRole
}

func isCountWord(word string) bool {
	return slices.Contains([]string{"n", "count", "vote", "votes", "prob", "level"}, word)
}

// levelsOf orders the columns of a distribution. Their names give the levels, unless
// they only number the columns, as a list's places and "score2" to "score11" do.
func (g *grid) levelsOf(columns []int) (ordered []int, levels []float64) {
	level := func(j int) float64 {
		_, number := numberedName(g.names[j])
		value, _ := strconv.ParseFloat(number, 64)
		return value
	}
	word, _ := numberedName(g.names[columns[0]])
	if len(g.longestSeries(columns)) == len(columns) && !g.isUnnamed(columns[0]) && sheet.ListOf(g.names[columns[0]]) == "" {
		columns = slices.SortedStableFunc(slices.Values(columns), func(a, b int) int { return cmp.Compare(level(a), level(b)) })
		levels = seq.Map(columns, level)
		if levels[0] <= 1 || word == "" || isCountWord(word) || levels[len(levels)-1]-levels[0] != float64(len(levels)-1) {
			return columns, levels
		}
	}
	return columns, seq.Tabulate(len(columns), func(k int) float64 { return float64(k + 1) })
}

// areCounts tells a series of counts from one of raters. Counts have the same sum in
// every row, or else zeros and a peak that no rating scale of so few raters would have.
func (g *grid) areCounts(series []int) bool {
	const mostLevels = 101
	if len(series) < 2 || len(series) > mostLevels {
		return false
	}
	lowSum, highSum, zeros, peak, negative := math.Inf(1), 0.0, 0, 0.0, false
	for _, row := range g.numbersOf(series) {
		row = seq.Filter(row, func(value float64) bool { return !math.IsNaN(value) })
		if sum := floats.Sum(row); sum > 0 {
			lowSum, highSum, peak, negative = min(lowSum, sum), max(highSum, sum), max(peak, slices.Max(row)), negative || slices.Min(row) < 0
			zeros += floats.Count(func(value float64) bool { return value == 0 }, row)
		}
	}
	word, _ := numberedName(g.names[series[0]])
	sparse := zeros > 0 && (word == "" && len(series) <= 11 || peak > max(float64(len(series)), 10)) && !g.agreeLikeRaters(series)
	return isCountWord(word) || !negative && (highSum <= 1.05*lowSum && (word == "" || len(g.rows) > 2) || sparse && (word == "" || meanCorrelation(g.numbersOf(series)) < 0.3))
}

// numbersOf returns some of the rows, with NaN for whatever is not a number.
func (g *grid) numbersOf(columns []int) [][]float64 {
	return seq.Map(seq.Spaced(g.rows, mostSampled), func(row sheet.Row) []float64 {
		return seq.Map(columns, func(j int) float64 { value, _ := g.number(row, j); return value })
	})
}

// agreeLikeRaters tells whether three or more columns are on one short scale of whole numbers, and rise together.
func (g *grid) agreeLikeRaters(columns []int) bool {
	rows := g.numbersOf(columns)
	levels := seq.Distinct(seq.Filter(slices.Concat(rows...), func(value float64) bool { return !math.IsNaN(value) }))
	return len(columns) > 2 && len(levels) > 2 && len(levels) <= 11 && !slices.ContainsFunc(levels, func(level float64) bool { return level != math.Trunc(level) }) &&
		meanCorrelation(rows) > 0.3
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
