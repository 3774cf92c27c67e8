package table

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"facefold/internal/filenames"
	"facefold/internal/seq"
	"facefold/internal/words"
	"facefold/table/internal/sheet"
)

// A table with several ratings in a row is stacked into one with a row for each, and read as that.

// itemHeader is a table under a header whose cells name items.
type itemHeader struct {
	matching
	grid *grid
}

// itemsInHeader finds a row at the top that names more items than any column does.
func (r *reading) itemsInHeader() (best itemHeader) {
	const fewest = 3
	if r.items == nil || r.asked.IDColumn != "" || r.asked.Name != "" || r.asked.As != "" || len(r.rows) == 0 {
		return best
	}
	candidates := slices.Concat(r.Titles, r.rows[:1])
	if r.Titles == nil && r.Header != nil { // the format itself names the columns
		candidates = []sheet.Row{{Cells: r.Header}}
	}
	var header sheet.Row
	for _, row := range candidates {
		found := r.items.choose(row.Cells, allWays[:5])
		named := seq.At(row.Cells, seq.Where(len(row.Cells), func(j int) bool { return found.items[j] >= 0 }))
		// The first row of data may be the header too, but its ratings are no names.
		isHeader := row.Line < r.rows[0].Line || firstRepeat(named) < 0 && (len(named) > 11 || !slices.ContainsFunc(named, r.isNumber))
		if found.fitting >= max(fewest, best.fitting+1) && isHeader {
			best.matching, header = found, row
		}
	}
	if best.fitting == 0 {
		return best
	}
	// In a list of rankings every row names items; here the others hold their ratings.
	last := r.rows[len(r.rows)-1]
	below := r.items.choose(seq.Filter(last.Cells, func(cell string) bool { return !r.isNumber(cell) }), strongWays)
	r.plan = plan{rater: -1, trait: -1, fingerprint: -1}
	fits := seq.Filter(r.bestFits(), func(f fit) bool {
		return !r.is(personRole)(f.column) && (f.column >= len(best.items) || best.items[f.column] < 0 || !r.isNumbers(f.column))
	})
	if below.fitting > 1 || len(fits) > 0 && (fits[0].named > float64(best.fitting) || best.isWeak() && !r.isNumbers(fits[0].column)) {
		return itemHeader{}
	}
	best.grid = r.under(header)
	return best
}

// readRowPerRater reads a survey's export, with a column for each item.
func (r *reading) readRowPerRater(header itemHeader) error {
	columns := r.plan.values
	if columns == nil {
		// The column of a photo that is gone holds ratings too, and is reported as such.
		columns = seq.Where(len(header.items), func(j int) bool { return header.items[j] >= 0 || filenames.PhotoExtension(r.names[j]) != "" })
		if header.err != nil {
			return fmt.Errorf("%w (RatingOptions.Columns chooses the columns)", header.err)
		}
	}
	r.plan.values = columns
	r.dropExtraHeaders(columns)
	r.dropStatistics(columns)
	r.findRater(nil)
	if r.plan.rater < 0 {
		r.plan.rater = r.first(func(j int) bool { return !r.plan.uses(j) && hasWord(r.names[j], idRole) && firstRepeat(r.cells(j)) < 0 })
	}
	r.Ignored = r.namesOf(r.where(func(j int) bool { return !r.plan.uses(j) && r.profiles[j].IsNumeric() }))
	r.say("a row for each rater, and a column for each of %s", words.Count(len(columns), "item"))
	return r.readStacked(columns, true, func(_ sheet.Row, k int) string { return r.names[columns[k]] })
}

// dropExtraHeaders removes the first rows if they hold words, such as the questions, where the rest hold ratings.
func (r *reading) dropExtraHeaders(columns []int) {
	const most = 3
	below := map[string]bool{}
	for _, row := range r.rows[min(most, len(r.rows)-1):] {
		for _, j := range columns {
			below[row.Cell(j)] = true
		}
	}
	isRating := func(cell string) bool {
		value, isNumber := r.Number(cell)
		return !math.IsNaN(value) && (isNumber || below[cell])
	}
	extra := slices.IndexFunc(r.rows, func(row sheet.Row) bool { return slices.ContainsFunc(seq.Map(columns, row.Cell), isRating) })
	if extra > 0 {
		r.leftOut = append(r.leftOut, words.Count(extra, "row")+" under the header")
		r.grid = r.withRows(r.rows[extra:])
	}
}

// dropStatistics removes the last rows if one of them is the mean of all before them.
func (r *reading) dropStatistics(columns []int) {
	const most, rounding = 8, 0.051
	if len(r.rows) > mostSampled {
		return // among so many raters, they weigh nothing
	}
	rows := r.numbersOf(columns)
	for end := len(rows) - 1; end >= max(len(rows)-most, 2); end-- {
		given := seq.Tabulate(len(columns), func(k int) []float64 {
			return seq.Filter(seq.Map(rows[:end], func(row []float64) float64 { return row[k] }), func(value float64) bool { return !math.IsNaN(value) })
		})
		if slices.ContainsFunc(rows[end:], func(row []float64) bool {
			isMean := func(k int) bool { return len(given[k]) == 0 || math.Abs(row[k]-stat.Mean(given[k], nil)) < rounding }
			return len(seq.Where(len(row), isMean)) == len(row) && slices.ContainsFunc(row, func(value float64) bool { return value > math.Floor(value) })
		}) {
			r.leftOut = append(r.leftOut, words.Count(len(rows)-end, "row")+" of statistics at the end")
			r.grid = r.withRows(r.rows[:end])
			return
		}
	}
}

// slots pairs each column of items with a column of ratings that has its number, as in image2 and rating2.
func (r *reading) slots(items []int) (named, values []int) {
	number := func(j int) string { _, digits := numberedName(r.names[j]); return digits }
	candidates := r.plan.values
	if candidates == nil {
		candidates = r.where(func(j int) bool { return !slices.Contains(items, j) && r.profiles[j].Filled > 0 })
		candidates = prefer(candidates, func(j int) bool { return number(j) != "" && hasWord(r.names[j], ratingRole) })
	}
	for _, j := range candidates {
		if at := slices.IndexFunc(items, func(item int) bool { return number(item) == number(j) }); at >= 0 && number(j) != "" {
			named, values = append(named, items[at]), append(values, j)
		}
	}
	if len(seq.Distinct(named)) < len(named) || r.plan.values == nil && len(named) < len(items) {
		return nil, nil
	}
	return named, values
}

func (r *reading) variesWithinRaters(j int) bool {
	_, pairs := seq.Index(seq.Map(r.rows, func(row sheet.Row) [2]string { return [2]string{row.Cell(r.plan.rater), row.Cell(j)} }))
	return len(pairs) > len(seq.Distinct(r.cells(r.plan.rater)))
}

// readStacked reads the cells of some columns as one. Without a column of raters, each row may be one.
func (r *reading) readStacked(columns []int, rowIsRater bool, name func(row sheet.Row, k int) string) error {
	var rows []sheet.Row
	var origins []int
	trait, traitName := r.plan.trait, "trait"
	if trait < 0 { // one that may be, for findTraits to judge
		trait = r.first(r.is(traitRole), func(j int) bool {
			return r.plan.rater >= 0 && !r.plan.uses(j) && !slices.Contains(columns, j) && r.profiles[j].IsText() && r.variesWithinRaters(j) && rowIsRater
		})
	}
	if trait >= 0 {
		traitName = r.names[trait]
	}
	for _, row := range r.rows {
		rater := row.Cell(r.plan.rater)
		if r.plan.rater < 0 {
			rater = fmt.Sprint("row ", row.Line)
		}
		for k, j := range columns {
			if !sheet.IsGap(row.Cell(j)) {
				rows, origins = append(rows, sheet.Row{Line: row.Line, Cells: []string{name(row, k), row.Cell(j), rater, row.Cell(trait)}}), append(origins, j)
			}
		}
	}
	file, wide, before := *r.Sheet, r.grid, r.plan
	file.Header = []string{"id", "rating", "rater", traitName}
	r.grid = newGrid(&file, rows)
	r.stacked, r.stackedNames, r.cellColumns = true, wide.names, origins
	r.plan = plan{id: 0, values: []int{1}, rater: 2, trait: 3, fingerprint: -1}
	if before.rater < 0 && !rowIsRater {
		r.plan.rater = -1
	}
	if before.trait < 0 {
		r.plan.trait = -1
	}
	names, err := r.keepRowsOfItems()
	if err != nil {
		return err
	}
	if len(before.classes) > 0 || r.holdsClasses(1) {
		r.plan.classes = []int{1}
	}
	return r.readRecords(names)
}
