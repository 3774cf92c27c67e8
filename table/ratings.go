package table

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"facefold/internal/seq"
	"facefold/internal/words"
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
	// If the file was read for some items, all names are their ids.
	Names []string
	// Raters is nil unless the file says who gave each record, and Traits unless it says what each one rates.
	Raters, Traits []string

	Columns      []Column
	Distribution *Distribution
	// Comparisons are ranked lists of names, best first. A winner and a loser are a list of two.
	Comparisons [][]string
	// Ties are the pairs that were judged equal. TieRows and TieRaters are to them as Rows and Raters are to the records.
	Ties      [][2]string
	TieRows   []int
	TieRaters []string

	// Positions, unless zero, says that the file names no items but has one
	// place for each of this many, and that Names count the places from 0.
	Positions int
	// Ignored names the other columns that could have been ratings.
	Ignored []string
	// Unmatched lists the ratings that name no item, each with its row.
	Unmatched []string

	source  *grid
	plan    plan
	origins []int // each record's column in the file, if it is one cell of several in its row
	strays  []stray
	facts   []string // what was decided
	leftOut []string
}

// Column is one thing that was rated, with an entry for each record.
type Column struct {
	Name    string
	Values  []float64 // NaN is a gap; nil for classes
	Classes []string  // "" is a gap; nil for scores
}

// Has tells whether a record is not a gap.
func (c Column) Has(i int) bool {
	return c.Classes != nil && c.Classes[i] != "" || c.Values != nil && !math.IsNaN(c.Values[i])
}

// IsGeneric tells whether the name, such as "rating", says nothing of what was rated.
func (c Column) IsGeneric() bool {
	return roleOf(c.Name).isTarget() || strings.HasPrefix(c.Name, "column ")
}

// Distribution counts how often each record was given each level.
type Distribution struct {
	Levels []float64 // ascending
	Counts matrix.F64
}

// RatingsFile is a table whose meaning is not settled yet, since the items' names decide most of it.
type RatingsFile struct {
	Path    string
	options RatingOptions
	grid    *grid
}

// OpenRatings reads a table, or the vectors of a file of arrays.
func OpenRatings(path string, options RatingOptions) (*RatingsFile, error) {
	if err := options.Check(); err != nil {
		return nil, err
	}
	g, options, err := readLabelGrid(path, options)
	if err != nil {
		return nil, inFile(path, err)
	}
	return &RatingsFile{path, options, g}, nil
}

// Mentioned returns the names of the columns that the options give a role, and which are therefore no features.
// A column without a name is only that of the same table.
func (f *RatingsFile) Mentioned(sameTable bool) (names []string) {
	o := f.options
	for _, name := range slices.Concat(o.Columns, o.Classes, []string{o.RaterColumn, o.TraitColumn}) {
		if j, err := f.grid.column(name); name != "" && err == nil && (sameTable || !f.grid.isUnnamed(j) && !sheet.IsDigits(f.grid.names[j])) {
			names = append(names, f.grid.names[j])
		}
	}
	return names
}

// ReadRatings reads a file without knowing the items, so the columns' names and looks must tell its layout.
func ReadRatings(path string, options RatingOptions) (*Ratings, error) {
	file, err := OpenRatings(path, options)
	if err != nil {
		return nil, err
	}
	return file.Read(nil)
}

// Read returns scores, classes, distributions or comparisons, whichever the file holds, of some items, which may be nil.
func (f *RatingsFile) Read(items *Matcher) (*Ratings, error) {
	r := &reading{asked: f.options, grid: f.grid, items: items, Ratings: &Ratings{Path: f.Path}}
	if err := r.read(); err != nil {
		return nil, inFile(f.Path, err)
	}
	return r.Ratings, nil
}

// Items returns the item of each record among ids, or -1 where there is none,
// as [Matcher.Match] does. A file without names must have one place for each id.
func (r *Ratings) Items(ids []string) ([]int, error) {
	if r.Positions > 0 {
		if err := checkPositions(r.Positions, len(ids)); err != nil {
			return nil, inFile(r.Path, err)
		}
		ids = numbers(0, len(ids))
	}
	items, err := NewMatcher(ids).Match(r.Names)
	return items, inFile(r.Path, err)
}

func checkPositions(values, items int) error {
	if values != items {
		return fmt.Errorf("it names no items and has %d values, but there are %d items: give one value for each (NaN or NA if unrated), or add a column of ids", values, items)
	}
	return nil
}

// NumbersBy returns the numbers in a column that was not read, such as response times, by row of the file.
// True counts as 1. It is empty if no column has that name, in any spelling.
func (r *Ratings) NumbersBy(name string) (map[int]float64, error) {
	numbers, g := map[int]float64{}, r.source
	j := slices.IndexFunc(g.names, func(other string) bool { return key(other) == key(name) })
	if j < 0 {
		return numbers, nil
	}
	answered := seq.Set(slices.Concat(r.Rows, r.TieRows))
	for _, row := range g.rows {
		switch value, err := g.number(row, j); {
		case !answered[row.Line]:
		case strings.EqualFold(row.Cell(j), "true"):
			numbers[row.Line] = 1
		case strings.EqualFold(row.Cell(j), "false"):
			numbers[row.Line] = 0
		case err != nil:
			return nil, inFile(r.Path, err)
		case !math.IsNaN(value):
			numbers[row.Line] = value
		}
	}
	return numbers, nil
}

// Summary says in one line what was read, how, and what was left out.
func (r *Ratings) Summary() string {
	count := func(names []string) int { _, distinct := seq.Index(names); return len(distinct) }
	kind, total, names := "rating", 0, r.Names
	for _, column := range r.Columns {
		total += len(seq.Where(len(r.Rows), column.Has))
	}
	if r.Distribution != nil {
		kind, total = "distribution", len(r.Rows)
	} else if r.Comparisons != nil {
		kind, total, names = "comparison", len(r.Comparisons)+len(r.Ties), slices.Concat(r.Comparisons...)
		for _, tie := range r.Ties {
			names = append(names, tie[:]...)
		}
	}
	line := fmt.Sprintf("Read %s of %s", words.Count(total, kind), words.Count(count(names), "item"))
	if r.Raters != nil {
		line += " by " + words.Count(count(slices.Concat(r.Raters, r.TieRaters)), "rater")
	}
	line += " from " + r.Path + ": " + strings.Join(r.facts, "; ") + "."
	leftOut := slices.Clip(r.leftOut)
	if len(r.Unmatched) > 0 {
		leftOut = append(leftOut, words.Count(len(r.Unmatched), "rating")+" of no item")
	}
	if len(r.Ignored) > 0 {
		leftOut = append(leftOut, "the columns "+quoted(r.Ignored)+" (RatingOptions.Columns chooses)")
	}
	if len(leftOut) > 0 {
		line += " Left out: " + strings.Join(leftOut, "; ") + "."
	}
	return line
}
