package ratings

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"facefold/internal/filenames"
	"facefold/internal/grid"
	"facefold/internal/seq"
	"facefold/internal/sheet"
	"facefold/internal/words"
)

// survey is a table under a header whose cells name items.
type survey struct {
	matching
	grid *grid.Grid
}

// surveyHeader finds a row at the top that names more items than any column does, or returns nil.
func (r *reading) surveyHeader() *survey {
	isAsked := r.asked.Form == AsSurvey
	if r.items == nil || r.asked.Items != nil || r.asked.Name != "" || r.asked.Form != "" && !isAsked || len(r.Body) == 0 {
		return nil
	}
	header, found := r.fullestTitle()
	if found.fitting == 0 || found.fitting < 3 && !isAsked {
		return nil
	}
	// In a list of rankings every row names items; here the others hold their ratings.
	last := seq.Filter(r.Body[len(r.Body)-1].Cells, func(cell string) bool { return !r.IsNumber(cell) })
	// Numbers, such as ages, fit numbered photos by chance. A file's name does not.
	namesFiles := slices.ContainsFunc(header.Cells, func(cell string) bool { return filenames.PhotoExtension(cell) != "" })
	rivals := seq.Filter(r.bestFits(), func(f fit) bool {
		isRatings := f.column < len(found.items) && found.items[f.column] >= 0
		return r.Roles[f.column] != grid.Person && (!r.IsNumbers(f.column) || !isRatings && !namesFiles)
	})
	isOutdone := len(rivals) > 0 &&
		(rivals[0].named > float64(found.fitting) || found.isWeak() && !r.IsNumbers(rivals[0].column))
	if !isAsked && (isOutdone || r.items.choose(last, strongWays).fitting > 1) {
		return nil
	}
	return &survey{found, r.Under(header)}
}

// fullestTitle returns the row at the top that names most items.
func (r *reading) fullestTitle() (header sheet.Row, best matching) {
	const longestScale = 11
	candidates := slices.Concat(r.Titles, r.Body[:1])
	if r.Titles == nil && r.Header != nil { // the format itself names the columns
		candidates = []sheet.Row{{Cells: r.Header}}
	}
	for _, row := range candidates {
		found := r.items.choose(row.Cells, headerWays)
		named := seq.At(row.Cells, seq.Where(len(row.Cells), func(j int) bool { return found.items[j] >= 0 }))
		// The first row of data may be the header too, but its ratings are no names.
		areNames := seq.FirstRepeat(named) < 0 && (len(named) > longestScale || !slices.ContainsFunc(named, r.IsNumber))
		if found.fitting > best.fitting && (row.Line < r.Body[0].Line || areNames) {
			header, best = row, found
		}
	}
	return header, best
}

// readSurvey reads a table with a column for each item, and a row for each rater.
func (r *reading) readSurvey(s *survey) error {
	r.Grid, r.out.source = s.grid, s.grid
	if err := r.start(); err != nil {
		return err
	}
	if r.plan.form = AsSurvey; r.plan.values == nil {
		// The column of a photo that is gone holds ratings too, and is reported as such.
		r.plan.values = seq.Where(len(s.items), func(j int) bool {
			return s.items[j] >= 0 || filenames.PhotoExtension(r.Names[j]) != ""
		})
	}
	names, traits := r.splitHeadings(s)
	if s.err != nil && traits == nil && len(r.asked.Values)+len(r.asked.Classes) == 0 {
		return fmt.Errorf("%w (Layout.Values chooses the columns)", s.err)
	}
	r.findRater(nil)
	r.dropExtraHeaders()
	r.dropSummaries()
	if r.plan.rater < 0 {
		r.plan.rater = r.First(func(j int) bool {
			return !r.plan.uses(j) && grid.HasWord(r.Names[j], grid.ID) && seq.FirstRepeat(r.Cells(j)) < 0
		})
	}
	r.record()
	r.out.Ignored = r.NamesOf(r.Where(func(j int) bool { return !r.plan.uses(j) && r.Profiles[j].IsNumeric() }))
	r.say("a row for each rater, and a column for each of %s", words.Count(len(seq.Set(names)), "item"))

	rows, rater := r.Body, r.plan.rater
	r.stack(func(i, k int) cellKey {
		key := cellKey{item: names[k], rater: rows[i].Cell(rater), trait: strings.Join(seq.IfAny(traits, []int{k}), "")}
		if rater < 0 {
			key.rater = fmt.Sprint("row ", rows[i].Line)
		}
		return key
	}, true)
	if traits != nil && r.asked.Trait != NoTraits {
		r.plan.trait = 3
	}
	return r.readStacked()
}

// splitHeadings returns the item that each column of values names. Where an item has several columns, as in
// valence_1 and arousal_1, it also returns the rest of each heading, which is the trait.
func (r *reading) splitHeadings(s *survey) (names, traits []string) {
	headings := r.NamesOf(r.plan.values)
	var both [][2]string
	for k, j := range r.plan.values {
		if j >= len(s.items) || s.items[j] < 0 {
			return headings, nil
		}
		id := r.items.ids[s.items[j]]
		own := parts(spell(id).stem)
		rest := seq.Filter(parts(spell(headings[k]).stem), func(part string) bool { return !slices.Contains(own, part) })
		names, traits = append(names, id), append(traits, strings.Join(rest, "_"))
		both = append(both, [2]string{id, traits[k]})
	}
	isCrossed := seq.FirstRepeat(names) >= 0 && seq.FirstRepeat(both) < 0 && 2*len(seq.Set(traits)) <= len(traits)
	if !isCrossed || slices.Contains(traits, "") {
		return headings, nil
	}
	return names, traits
}

// dropExtraHeaders removes the first rows if they hold words, such as the questions, where the rest hold ratings.
func (r *reading) dropExtraHeaders() {
	const most = 3
	below := map[string]bool{}
	for _, row := range r.Body[max(min(most, len(r.Body)-1), 0):] {
		for _, j := range r.plan.values {
			below[row.Cell(j)] = true
		}
	}
	isRating := func(cell string) bool {
		value, isNumber := r.Number(cell)
		return !math.IsNaN(value) && (isNumber || below[cell])
	}
	hasRating := func(row sheet.Row) bool { return slices.ContainsFunc(seq.Map(r.plan.values, row.Cell), isRating) }
	if extra := slices.IndexFunc(r.Body, hasRating); extra > 0 {
		r.leaveOut(extra, "row", "under the header")
		r.Grid = r.WithRows(r.Body[extra:])
	}
}

// summaryWords name a row or a column that sums up the others.
// Min and Max are people too, so they count only beside those.
var summaryWords = []string{
	"total", "totals", "grandtotal", "sum", "mean", "means", "average", "avg", "median", "mode",
	"sd", "std", "stdev", "stddev", "variance", "count", "n",
}

var averageName = regexp.MustCompile(`(?i)^\s*(total|mean|average|avg|median)[ _]?((rating|score)s?)?\s*$`)

// namesAverage recognises what no rater is called, such as "Average rating".
func namesAverage(cell string) bool { return averageName.MatchString(cell) }

// dropAverages removes the rows whose rater is an average. ids has the item of each row, and shrinks with them.
func (r *reading) dropAverages(ids []string) []string {
	places, raters := seq.Index(r.Cells(r.plan.rater))
	isAverage := seq.Map(raters, namesAverage)
	if !slices.Contains(isAverage, true) || !slices.Contains(isAverage, false) {
		return ids
	}
	kept := seq.Where(len(ids), func(i int) bool { return !isAverage[places[i]] })
	r.keepAnswers(seq.At(r.Body, kept))
	return seq.At(ids, kept)
}

// keepAnswers shrinks the grid to some rows, and reports the others as summaries.
func (r *reading) keepAnswers(rows []sheet.Row) {
	r.leaveOut(len(r.Body)-len(rows), "row", "of totals or statistics")
	r.Grid = r.WithRows(rows)
}

func (r *reading) isSummaryName(j int) bool {
	return slices.Contains(summaryWords, grid.Key(r.Names[j]))
}

// dropSummaries removes the rows that are called a total or the like, and the last rows from one that is such.
func (r *reading) dropSummaries() {
	labels := r.Where(func(j int) bool { return j == r.plan.rater || j == 0 && !r.plan.uses(j) })
	isCalled := func(row sheet.Row, names ...string) bool {
		return slices.ContainsFunc(labels, func(j int) bool { return slices.Contains(names, grid.Key(row.Cell(j))) })
	}
	isSummary := func(row sheet.Row) bool {
		isAverage := slices.ContainsFunc(seq.Map(labels, row.Cell), namesAverage)
		// A lone N may be a rater's initial, or an answer about them.
		return isAverage || isCalled(row, summaryWords...) && (!isCalled(row, "n") || r.isConstant(row))
	}
	kept := slices.DeleteFunc(slices.Clone(r.Body), isSummary)
	for len(kept) > 0 && len(kept) < len(r.Body) && isCalled(kept[len(kept)-1], "min", "max", "minimum", "maximum") {
		kept = kept[:len(kept)-1]
	}
	r.keepAnswers(kept[:r.endOfRaters(kept)])
}

func (r *reading) isConstant(row sheet.Row) bool {
	return len(seq.Distinct(withoutGaps(r.numbersIn(row, r.plan.values)))) == 1
}

// endOfRaters returns the number of rows before the statistics, one of which is the sum or the mean of them all.
func (r *reading) endOfRaters(rows []sheet.Row) int {
	const mostStatistics = 8
	sums, counts := make([]float64, len(r.plan.values)), make([]float64, len(r.plan.values))
	for end, row := range rows {
		isStatistic := func(later sheet.Row) bool { return sumsUp(r.numbersIn(later, r.plan.values), sums, counts) }
		if end >= max(2, len(rows)-mostStatistics) && slices.ContainsFunc(rows[end:], isStatistic) {
			return end
		}
		for k, value := range r.numbersIn(row, r.plan.values) {
			if !math.IsNaN(value) {
				sums[k] += value
				counts[k]++
			}
		}
	}
	return len(rows)
}

// sumsUp tells whether a row holds the columns' sums, or their means where those are no whole ratings.
func sumsUp(row, sums, counts []float64) bool {
	const rounding = 0.051
	holds := func(of func(k int) float64) bool {
		isOff := func(k int) bool { return counts[k] > 0 && !(math.Abs(row[k]-of(k)) < rounding) }
		return len(seq.Where(len(row), isOff)) == 0
	}
	isSum := floats.Max(counts) > 1 && floats.Max(sums) > 0 && holds(func(k int) float64 { return sums[k] })
	isMean := holds(func(k int) float64 { return sums[k] / cmp.Or(counts[k], 1) })
	return isSum || isMean && slices.ContainsFunc(withoutGaps(row), isFraction)
}
