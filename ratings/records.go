package ratings

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"facefold/internal/grid"
	"facefold/internal/seq"
	"facefold/internal/words"
	"facefold/matrix"
	"facefold/table"
)

// Records are the rows of a ratings file that say something: rows left
// unrated are not among them. Exactly one of Columns, Distribution and
// Comparisons is set.
type Records struct {
	Path string
	// Layout is how the file was read, with nothing left open.
	Layout Layout
	// Rows holds each record's row in the file, from 1.
	Rows []int
	// Names holds the item of each record, and may repeat. It is nil for comparisons.
	// If the file was read for some items, all names are their ids.
	Names []string
	// Raters is nil unless the file says who gave each record, and Traits unless it says what each one rates.
	Raters, Traits []string
	// Notes is nil unless the file is a table of scores that has a note beside each.
	Notes []string
	// Rated is nil unless it is one that repeats ratings which are numbers. An unrated row has NaN.
	Rated []float64

	Columns      []Column
	Distribution *Distribution
	// Comparisons are ranked lists of names, best first. A winner and a loser are a list of two.
	Comparisons [][]string
	// Ties are the pairs that were judged equal. TieRows and TieRaters are their Rows and Raters.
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
	// Checks has the attention checks of a study's raters, which hold no rating: 1 if failed, and else 0.
	Checks map[string][]float64

	source  *grid.Grid
	plan    plan
	origins []int    // each record's column in the file, if it is one cell of several in its row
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

func (c Column) at(records []int) Column {
	return Column{c.Name, seq.IfAny(c.Values, records), seq.IfAny(c.Classes, records)}
}

// Text spells one entry.
func (c Column) Text(i int) string {
	if c.Classes != nil {
		return c.Classes[i]
	}
	return table.SpellScore(c.Values[i])
}

// Numeric returns the column if it holds numbers, and else a column of 0 and 1 for each class, called NAME=CLASS.
func (c Column) Numeric() (columns []Column) {
	if c.Classes == nil {
		return []Column{c}
	}
	for _, class := range seq.Filter(seq.Distinct(c.Classes), isFilled) {
		values := map[string]float64{"": math.NaN(), class: 1}
		indicator := seq.Map(c.Classes, func(own string) float64 { return values[own] })
		columns = append(columns, Column{Name: c.Name + "=" + class, Values: indicator})
	}
	return columns
}

// IsGeneric tells whether the name, such as "rating", says nothing of what was rated.
func (c Column) IsGeneric() bool {
	return grid.RoleOf(c.Name).IsTarget() || strings.HasPrefix(c.Name, "column ")
}

// Distribution counts how often each record was given each level.
type Distribution struct {
	Levels []float64 // ascending
	Counts matrix.F64
}

// GivenBy names the rater of all the records, unless the file names its raters.
func (r *Records) GivenBy(rater string) {
	if r.Raters == nil {
		r.Raters = slices.Repeat([]string{rater}, len(r.Rows))
		r.TieRaters = slices.Repeat([]string{rater}, len(r.Ties))
	}
}

// Items returns the item of each record among ids, or -1 where there is none,
// as [Matcher.Match] does. A file without names must have one place for each id.
func (r *Records) Items(ids []string) ([]int, error) {
	if r.Positions > 0 {
		if err := checkPositions(r.Positions, len(ids)); err != nil {
			return nil, grid.InFile(r.Path, err)
		}
		ids = seq.Tabulate(len(ids), strconv.Itoa)
	}
	items, err := NewMatcher(ids).Match(r.Names)
	return items, grid.InFile(r.Path, err)
}

// NumbersBy returns the numbers in a column that was not read, such as response times, by row of the file.
// True counts as 1. It is empty if no column has that name, in any spelling.
func (r *Records) NumbersBy(name string) (map[int]float64, error) {
	numbers, g := map[int]float64{}, r.source
	j := slices.IndexFunc(g.Names, func(other string) bool { return grid.Key(other) == grid.Key(name) })
	if j < 0 {
		return numbers, nil
	}
	answered := seq.Set(slices.Concat(r.Rows, r.TieRows))
	for _, row := range g.Body {
		switch value, err := g.NumberAt(row, j); {
		case !answered[row.Line]:
		case strings.EqualFold(row.Cell(j), "true"):
			numbers[row.Line] = 1
		case strings.EqualFold(row.Cell(j), "false"):
			numbers[row.Line] = 0
		case err != nil:
			return nil, grid.InFile(r.Path, err)
		case !math.IsNaN(value):
			numbers[row.Line] = value
		}
	}
	return numbers, nil
}

// Summary says in one line what was read, how, and what was left out.
func (r *Records) Summary() string {
	count := func(names []string) int { return len(seq.Set(names)) }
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
		leftOut = append(leftOut, "the columns "+words.Some(r.Ignored)+" (Layout.Values chooses)")
	}
	if len(leftOut) > 0 {
		line += " Left out: " + strings.Join(leftOut, "; ") + "."
	}
	return line
}
