package table

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/table/internal/sheet"
)

// ErrEmpty is the cause of the error for a table with nothing in it, not even a header.
var ErrEmpty = sheet.ErrEmpty

// Ratings are the records of a ratings file that say something: rows left
// unrated are not among them. Exactly one of Columns, Distribution and
// Comparisons is set.
type Ratings struct {
	Path string
	// Rows holds each record's row in the file, from 1.
	Rows []int
	// Names holds the item of each record, and may repeat. It is nil for comparisons.
	Names []string
	// Raters is nil unless the file says who gave each record.
	Raters []string

	Columns      []Column
	Distribution *Distribution
	// Comparisons are ranked lists of names, best first. A winner and a loser are a list of two.
	Comparisons [][]string

	// Positions, unless zero, says that the file names no items but has one
	// place for each of this many, and that Names count the places from 0.
	Positions int
	// Ignored names the other columns that could have been ratings.
	Ignored []string

	options RatingOptions
}

// Column is one thing that was rated, with an entry for each record.
type Column struct {
	Name    string
	Values  []float64 // NaN is a gap; nil for classes
	Classes []string  // "" is a gap; nil for scores
}

// Distribution counts how often each record was given each level.
type Distribution struct {
	Levels []float64 // ascending
	Counts matrix.F64
}

// RatingOptions settle what a ratings file leaves open. A column is given by
// its name, or by its number counted from 1.
type RatingOptions struct {
	// IDColumn names the items.
	IDColumn string
	// Columns hold the ratings: scores if they are numbers, else classes.
	Columns []string
	// Classes are further columns, taken as classes even if they are numbers.
	Classes []string
	// Var names the array to read from a .npz or .mat file, or a worksheet. Names of anything else are left to the features.
	Var string
}

func (o RatingOptions) names() []string {
	return slices.Concat([]string{o.IDColumn}, o.Columns, o.Classes)
}

// ReadRatings reads scores, classes, distributions or comparisons, whichever the file holds.
func ReadRatings(path string, options RatingOptions) (*Ratings, error) {
	ratings, err := readRatings(path, options)
	if err != nil {
		return nil, inFile(path, err)
	}
	ratings.Path, ratings.options = path, options
	return ratings, nil
}

func readRatings(path string, options RatingOptions) (*Ratings, error) {
	g, options, err := readLabelGrid(path, options)
	if err != nil {
		return nil, err
	}
	if len(options.Columns)+len(options.Classes) == 0 {
		if ratings, err := g.comparisons(options); ratings != nil || err != nil {
			return ratings, err
		}
	}
	plan, err := g.planRatings(options)
	if err != nil {
		return nil, err
	}
	return g.ratings(plan)
}

// Items returns the item of each record among ids, or -1 where there is none,
// as [Matcher.Match] does. A file without names must have one place for each id.
func (r *Ratings) Items(ids []string) ([]int, error) {
	if r.Positions == 0 {
		items, err := NewMatcher(ids).Match(r.Names)
		return items, inFile(r.Path, err)
	}
	if r.Positions != len(ids) {
		return nil, fmt.Errorf("%s: it names no items and has %d values, but there are %d items: give one value for each (NaN or NA if unrated), or add a column of ids", r.Path, r.Positions, len(ids))
	}
	return NewMatcher(numbers(0, len(ids))).Match(r.Names)
}

// ratings reads the records that a plan describes.
func (g *grid) ratings(plan ratingColumns) (*Ratings, error) {
	r := &Ratings{Ignored: g.namesOf(plan.ignored)}
	columns := make([]Column, len(plan.values))
	for k, j := range plan.values {
		var err error
		if columns[k], err = g.readColumn(j, slices.Contains(plan.classes, j)); err != nil {
			return nil, err
		}
	}
	names := g.itemNames(plan.id)
	if plan.id < 0 && len(g.rows) > 0 {
		r.Positions = g.position(len(g.rows)-1) + 1
	}
	var records []int
	switch {
	case plan.levels != nil:
		var err error
		if r.Distribution, records, err = g.distribution(columns, plan.levels); err != nil {
			return nil, err
		}
	case plan.columnPerRater:
		records = r.stack(columns)
	default:
		records = r.keepRated(columns, len(g.rows))
	}
	if plan.rater >= 0 {
		r.Raters = seq.IfAny(categories(g.cells(plan.rater)), records)
	}
	r.Names = seq.IfAny(names, records)
	for _, i := range records {
		if r.Rows = append(r.Rows, g.rows[i].Line); strings.TrimSpace(names[i]) == "" {
			return nil, fmt.Errorf("row %d has a rating but no name in %q: fill it in, or remove the row", g.rows[i].Line, g.names[plan.id])
		}
	}
	return r, nil
}

// position counts empty rows too, since in a file without names they are unrated items.
func (g *grid) position(i int) int { return g.rows[i].Line - g.HeaderLine - 1 }

// itemNames returns a column's cells or, for -1, the rows' positions.
func (g *grid) itemNames(j int) []string {
	names := g.cells(j)
	for i := 0; j < 0 && i < len(names); i++ {
		names[i] = fmt.Sprint(g.position(i))
	}
	return names
}

func (g *grid) readColumn(j int, asClasses bool) (column Column, err error) {
	if column.Name = g.names[j]; asClasses {
		column.Classes = categories(g.cells(j))
		return column, nil
	}
	column.Values = make([]float64, len(g.rows))
	for i, row := range g.rows {
		if column.Values[i], err = g.number(row, j); err != nil {
			return column, fmt.Errorf("%w (or, if the column holds classes, pass RatingOptions.Classes %q)", err, column.Name)
		}
	}
	return column, nil
}

// categories gives each class or rater one spelling, its first, and a gap none.
func categories(cells []string) []string {
	spellings := map[string]string{}
	for i, cell := range cells {
		cell = norm.NFC.String(strings.TrimSpace(cell))
		if whole := strings.TrimSuffix(cell, ".0"); sheet.IsDigits(whole) {
			cell = whole
		} else if sheet.IsGap(cell) {
			cell = ""
		}
		same := cell
		if len(cell) > 1 { // the letters A and a may be two classes
			same = strings.ToLower(cell)
		}
		if _, seen := spellings[same]; !seen {
			spellings[same] = cell
		}
		cells[i] = spellings[same]
	}
	return cells
}

// Has tells whether a record is not a gap.
func (c Column) Has(i int) bool {
	return c.Classes != nil && c.Classes[i] != "" || c.Values != nil && !math.IsNaN(c.Values[i])
}

// keepRated stores the rows that have any value, and returns them.
func (r *Ratings) keepRated(columns []Column, rows int) (records []int) {
	for i := range rows {
		if slices.ContainsFunc(columns, func(c Column) bool { return c.Has(i) }) {
			records = append(records, i)
		}
	}
	for _, c := range columns {
		r.Columns = append(r.Columns, Column{Name: c.Name, Values: seq.IfAny(c.Values, records), Classes: seq.IfAny(c.Classes, records)})
	}
	return records
}

// stack stores a record for each filled cell of the raters' columns, and returns their rows.
func (r *Ratings) stack(raters []Column) (records []int) {
	stacked := Column{Name: "rating", Values: []float64{}}
	for i := range raters[0].Values {
		for _, rater := range raters {
			if rater.Has(i) {
				records, r.Raters, stacked.Values = append(records, i), append(r.Raters, rater.Name), append(stacked.Values, rater.Values[i])
			}
		}
	}
	r.Columns = []Column{stacked}
	return records
}

// distribution returns the counts of the rows that have any, and those rows.
func (g *grid) distribution(columns []Column, levels []float64) (*Distribution, []int, error) {
	d := &Distribution{Levels: levels, Counts: matrix.F64{Cols: len(levels)}}
	var records []int
	for i, row := range g.rows {
		counts := make([]float64, len(levels))
		for k, column := range columns {
			if column.Has(i) {
				counts[k] = column.Values[i]
			}
		}
		if slices.Min(counts) < 0 {
			return nil, nil, fmt.Errorf("row %d has a negative count of ratings", row.Line)
		}
		if slices.Max(counts) > 0 {
			records, d.Counts.Data = append(records, i), append(d.Counts.Data, counts...)
		}
	}
	d.Counts.Rows = len(records)
	return d, records, nil
}
