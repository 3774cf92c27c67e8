package ratings

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"facefold/internal/grid"
	"facefold/internal/seq"
	"facefold/internal/sheet"
	"facefold/internal/words"
)

// reading is the work of turning a table into records. Its grid shrinks to the rows that count.
type reading struct {
	*grid.Grid
	asked Layout
	plan  plan
	items *Matcher // may be nil
	// oneEach is set for a table that has one row for each item.
	oneEach bool
	// isStudy is set for the answers of a study, whose rows are all by real raters.
	isStudy bool
	out     *Records

	strays []stray
	// origins, unless nil, gives the column of the file that each row was stacked from.
	origins []int
}

func (f *File) reading(items *Matcher) *reading {
	r := &reading{Grid: f.grid, asked: f.layout, items: items, plan: plan{rater: -1, trait: -1}}
	r.findLateHeader()
	r.out = &Records{Path: f.Path, source: r.Grid}
	return r
}

func (r *reading) say(format string, args ...any) {
	r.out.facts = append(r.out.facts, fmt.Sprintf(format, args...))
}

func (r *reading) leaveOut(count int, noun, why string) {
	if count > 0 {
		r.out.leftOut = append(r.out.leftOut, words.Count(count, noun)+" "+why)
	}
}

func (r *reading) quoted(columns []int) string { return words.Some(r.NamesOf(columns)) }

// read first finds where the items are named, and then what is said of them.
func (r *reading) read() error {
	if header := r.surveyHeader(); header != nil {
		return r.readSurvey(header)
	} else if r.asked.Form == AsSurvey {
		return errors.New("no row at its top names the items, as the header of a survey does")
	}
	if err := r.findItems(); err != nil {
		return err
	}
	if len(r.plan.items) > 1 {
		if err := r.settle(r.proposeForSeveral()); err != nil {
			return err
		} else if r.plan.form != "" {
			return r.readSeveral()
		}
	}
	ids, err := r.keepRowsOfItems()
	if err != nil {
		return err
	}
	if r.plan.form == AsPairs {
		return errors.New("pairs need two columns of items, such as left and right: name each with Layout.Items")
	}
	r.findRater(ids)
	if !r.isStudy {
		ids = r.dropAverages(ids)
	}
	if err := r.settle(r.proposeValues()); err != nil {
		return err
	}
	return r.readValues(ids)
}

// start applies what the user has said.
func (r *reading) start() (err error) {
	if r.plan, err = r.asked.resolve(r.Grid); err != nil {
		return err
	}
	return r.chooseRows()
}

func (r *reading) findItems() error {
	if err := r.start(); err != nil {
		return err
	}
	if err := r.takeStudyLayout(); err != nil {
		return err
	}
	return r.settle(r.proposeItems(), nil)
}

// record keeps the layout, once nothing is left to propose.
func (r *reading) record() {
	r.out.plan, r.out.Layout = r.plan, r.asked.filledIn(r.plan, r.Grid)
}

// readValues reads rows that are each about one item.
func (r *reading) readValues(ids []string) error {
	if r.plan.form == AsScores || r.plan.form == AsRaters {
		r.findClasses()
	}
	r.record()
	r.reportStrays()
	switch r.plan.form {
	case AsRanking:
		return r.readRanks(ids)
	case AsDistribution:
		return r.readCounts(ids)
	case AsRaters:
		r.say("a rater in each of %s", r.quoted(r.plan.values))
		names := r.NamesOf(r.plan.values)
		r.stack(func(row, k int) cellKey { return cellKey{item: ids[row], rater: names[k]} }, true)
		return r.readRecords(r.Cells(0))
	}
	r.say("ratings from %s", r.quoted(r.plan.values))
	return r.readRecords(ids)
}

// readRecords makes a record of each row that has a value.
func (r *reading) readRecords(ids []string) error {
	columns, err := r.readColumns()
	if err != nil {
		return err
	}
	rows := seq.Where(len(r.Body), func(i int) bool {
		return slices.ContainsFunc(columns, func(c Column) bool { return c.Has(i) })
	})
	for _, c := range columns {
		if at := findCode(c.Values); at >= 0 && r.asked.Missing == nil {
			const format = "row %[1]d: %[2]v lies far outside the other ratings' scale: " +
				"pass Layout.Missing=%[2]v if it means unrated, or Layout.Missing NA if it is a rating"
			return fmt.Errorf(format, r.Body[at].Line, c.Values[at])
		}
		r.out.Columns = append(r.out.Columns, c.at(rows))
	}
	return r.takeRows(ids, rows)
}

func (r *reading) readColumns() (columns []Column, err error) {
	for _, j := range r.plan.values {
		column, err := r.readColumn(j, slices.Contains(r.plan.classes, j))
		if err != nil {
			return nil, err
		}
		columns = append(columns, column)
	}
	return columns, nil
}

// takeRows gives the records their items, raters and traits. A row may stand for several.
func (r *reading) takeRows(ids []string, rows []int) error {
	r.out.Names = seq.At(ids, rows)
	r.out.Rows = seq.Map(rows, func(i int) int { return r.Body[i].Line })
	r.out.origins = seq.IfAny(r.origins, rows)
	r.out.Raters = seq.IfAny(r.categoriesOf(r.plan.rater), rows)
	return r.readTraits(rows)
}

// cellKey says what one cell of a row with several ratings is about.
type cellKey struct{ item, rater, trait string }

// stack turns the table into one with a row for each filled cell of its values.
// keyOf takes a row's place, and that of a column among the values.
func (r *reading) stack(keyOf func(row, k int) cellKey, hasRaters bool) {
	trait, traitName := r.stackedTrait()
	var rows []sheet.Row
	for i, row := range r.Body {
		for k, j := range r.plan.values {
			if sheet.IsGap(row.Cell(j)) {
				continue
			}
			key := keyOf(i, k)
			cells := []string{key.item, row.Cell(j), key.rater, key.trait + row.Cell(trait)}
			rows = append(rows, sheet.Row{Line: row.Line, Cells: cells})
			r.origins = append(r.origins, j)
		}
	}
	long := plan{form: AsScores, items: []int{0}, values: []int{1}, rater: -1, trait: -1}
	if hasRaters {
		long.rater = 2
	}
	if r.plan.trait >= 0 {
		long.trait = 3
	}
	if len(r.plan.classes) > 0 {
		long.classes = long.values
	}
	file := *r.Sheet
	file.Header = []string{"id", "rating", "rater", traitName}
	r.Grid, r.plan = grid.New(&file, rows), long
}

// stackedTrait returns the column of traits, or one that may be, for [reading.checkRepeats] to judge.
func (r *reading) stackedTrait() (j int, name string) {
	variesWithinRaters := func(j int) bool {
		if r.plan.rater < 0 || r.plan.form != AsSurvey || r.plan.uses(j) || !r.Profiles[j].IsText() {
			return false
		}
		pairs := seq.Set(seq.Map(r.Body, func(row sheet.Row) [2]string {
			return [2]string{row.Cell(r.plan.rater), row.Cell(j)}
		}))
		return len(pairs) > len(seq.Set(r.Cells(r.plan.rater)))
	}
	j = r.First(func(j int) bool { return j == r.plan.trait }, r.Is(grid.Trait), variesWithinRaters)
	if j < 0 {
		return j, "trait"
	}
	return j, r.Names[j]
}

// readStacked reads a stacked table whose names are yet to be matched.
func (r *reading) readStacked() error {
	ids, err := r.keepRowsOfItems()
	if err != nil {
		return err
	}
	r.findClasses()
	r.reportStrays()
	return r.readRecords(ids)
}

// stray is a row that names no item.
type stray struct {
	sheet.Row
	name, remark string
}

func (s stray) String() string {
	name := fmt.Sprintf("%.80s", s.name)
	if strings.TrimSpace(name) == "" {
		name = "no name"
	}
	return strings.TrimSpace(fmt.Sprintf("row %d: %s %s", s.Line, name, s.remark))
}

// reportStrays lists the rows of no item that hold a rating, and counts the others.
func (r *reading) reportStrays() {
	others := 0
	for _, s := range r.strays {
		isFilled, isRated := false, false
		for _, j := range r.plan.values {
			if value, isNumber := r.Number(s.Cell(j)); !math.IsNaN(value) {
				isFilled = true
				isRated = isRated || isNumber || slices.Contains(r.plan.classes, j)
			}
		}
		if isRated {
			r.out.Unmatched = append(r.out.Unmatched, s.String())
		} else if isFilled {
			others++
		}
	}
	r.leaveOut(others, "row", "with neither an item nor a rating")
}
