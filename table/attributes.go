package table

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"facefold/internal/filenames"
	"facefold/internal/seq"
	"facefold/table/internal/sheet"
)

// rowsOfItems starts a reading whose rows each name an item, and returns their ids.
func (f *RatingsFile) rowsOfItems(items *Matcher) (*reading, []string, error) {
	r := &reading{asked: f.options, grid: f.grid, items: items, Ratings: &Ratings{Path: f.Path, source: f.grid}}
	r.oneEach = true
	r.findLateHeader()
	if err := r.start(); err != nil {
		return r, nil, err
	}
	columns, err := r.itemColumns()
	if err != nil {
		return r, nil, err
	} else if len(columns) > 0 {
		r.plan.id = columns[0]
	}
	names, err := r.keepRowsOfItems()
	return r, names, err
}

// others lists the filled columns that have no role yet.
func (r *reading) others() []int {
	return r.where(func(j int) bool { return !r.plan.uses(j) && !r.isIndex(j) && r.profiles[j].Filled > 0 })
}

// Faces lists the different cells that name a numbered face in a photo.
func (f *RatingsFile) Faces() (names []string) {
	for _, row := range f.grid.rows {
		names = append(names, seq.Filter(row.Cells, func(cell string) bool { return strings.Contains(cell, "#") && filenames.PhotoOf(cell) != cell })...)
	}
	return seq.Distinct(names)
}

// Scores reads a table of results, opened by [OpenLabels]. The first column has the scores. If the
// table gives classes or people, those are a second column, and the first has their probabilities.
func (f *RatingsFile) Scores(items *Matcher) (*Ratings, error) {
	if asked := f.options.Classes; len(asked) == 1 && indexOfName(f.grid.names, asked[0]+"_score") >= 0 {
		f.options.Classes = []string{asked[0] + "_score"}
	}
	r, names, err := f.rowsOfItems(items)
	if err == nil {
		err = r.readScores(names)
	}
	return r.Ratings, inFile(f.Path, err)
}

func (r *reading) readScores(names []string) (err error) {
	candidates := r.plan.values
	if candidates == nil {
		candidates = prefer(r.others(), func(j int) bool { return key(r.names[j]) == "person" || strings.HasSuffix(key(r.names[j]), "score") })
		candidates = prefer(prefer(candidates, func(j int) bool { return key(r.names[j]) == "score" }), func(j int) bool { return r.roles[j].isTarget() })
	}
	if len(candidates) != 1 {
		return fmt.Errorf("it needs one column of scores, and has %s: choose with RatingOptions.Columns", quoted(r.namesOf(candidates)))
	}
	j := candidates[0]
	chance := indexOfName(r.names, strings.TrimSuffix(r.names[j], "score")+"probability")
	if key(r.names[j]) == "person" {
		chance = indexOfName(r.names, "confidence")
	}
	columns := []Column{{Values: slices.Repeat([]float64{math.NaN()}, len(names))}, {}}
	if chance < 0 && r.profiles[j].IsNumeric() {
		columns = columns[:1]
		columns[0], err = r.readColumn(j, false, nil)
	} else if columns[1], err = r.readColumn(j, true, nil); err == nil && chance >= 0 {
		columns[0], err = r.readColumn(chance, false, nil)
	}
	r.plan.values, r.plan.classes = candidates, candidates
	r.reportStrays()
	if err != nil {
		return err
	}
	records := seq.Where(len(names), columns[len(columns)-1].Has)
	r.Columns = seq.Map(columns, func(c Column) Column {
		return Column{c.Name, seq.IfAny(c.Values, records), seq.IfAny(c.Classes, records)}
	})
	r.Names, r.Rows = seq.At(names, records), seq.Map(records, func(i int) int { return r.rows[i].Line })
	return nil
}

// Attributes returns the columns that the options name, or else all that hold numbers or a few classes,
// each with an entry for each of the items. It also lists the rows that name no item.
func (f *RatingsFile) Attributes(items *Matcher) (columns []Column, unmatched []string, err error) {
	const mostClasses = 20
	r, names, err := f.rowsOfItems(items)
	if err != nil {
		return nil, nil, inFile(f.Path, err)
	}
	chosen := r.plan.values
	if chosen == nil {
		chosen = seq.Filter(r.others(), func(j int) bool {
			return r.profiles[j].IsNumeric() || len(seq.Distinct(categories(r.cells(j)))) <= mostClasses
		})
	}
	for _, j := range chosen {
		byRow, err := r.readColumn(j, !r.profiles[j].IsNumeric(), r.asked.Missing)
		if cause := errors.Unwrap(err); cause != nil {
			err = fmt.Errorf("%w (or, if it means unknown, pass RatingOptions.Missing)", cause)
		}
		if err == nil {
			err = r.checkNoCode(byRow)
		}
		if err != nil {
			return nil, nil, inFile(f.Path, err)
		}
		c := Column{Name: byRow.Name, Classes: make([]string, len(items.ids))}
		if byRow.Classes == nil {
			c.Classes, c.Values = nil, slices.Repeat([]float64{math.NaN()}, len(items.ids))
		}
		for _, i := range seq.Where(len(names), byRow.Has) {
			switch item := items.exact()[names[i]]; {
			case c.Has(item) && c.Text(item) != byRow.Text(i):
				return nil, nil, fmt.Errorf("%s, row %d: %s has both %s and %s in %q: keep one row for each item", f.Path, r.rows[i].Line, names[i], c.Text(item), byRow.Text(i), c.Name)
			case c.Classes != nil:
				c.Classes[item] = byRow.Classes[i]
			default:
				c.Values[item] = byRow.Values[i]
			}
		}
		columns = append(columns, c)
	}
	return columns, seq.Map(r.strays, stray.String), nil
}

// checkNoCode refuses an attribute that seems to hold a code for unknown. The missing values may be
// meant for the ratings, so only NA among them says that there is no such code.
func (r *reading) checkNoCode(c Column) error {
	at := findCode(c.Values)
	if at < 0 || slices.ContainsFunc(r.asked.Missing, sheet.IsGap) {
		return nil
	}
	return fmt.Errorf("row %[1]d, %[2]q: %[3]v lies far outside the other values: "+
		"pass RatingOptions.Missing=%[3]v if it means unknown, or RatingOptions.Missing NA if it is a value",
		r.rows[at].Line, c.Name, c.Values[at])
}

// Text spells one entry.
func (c Column) Text(i int) string {
	if c.Classes != nil {
		return c.Classes[i]
	}
	return SpellScore(c.Values[i])
}

// Numeric returns the column if it holds numbers, and else a column of 0 and 1 for each class, called NAME=CLASS.
func (c Column) Numeric() (columns []Column) {
	if c.Classes == nil {
		return []Column{c}
	}
	for _, class := range slices.DeleteFunc(seq.Distinct(c.Classes), func(class string) bool { return class == "" }) {
		columns = append(columns, Column{Name: c.Name + "=" + class, Values: seq.Map(c.Classes, func(own string) float64 {
			return map[string]float64{"": math.NaN(), class: 1}[own]
		})})
	}
	return columns
}

// NamesItems tells whether the table says which item each row is about, and needs no ids from outside.
// Whole numbers count only under a name that says so, since ratings fit numbered items too. items may be nil.
func (f *RatingsFile) NamesItems(items *Matcher) bool {
	r := &reading{asked: f.options, grid: f.grid, items: items, Ratings: &Ratings{Path: f.Path}}
	if r.namingColumn() >= 0 {
		return true
	}
	r.plan = plan{id: -1, rater: -1, trait: -1, fingerprint: -1}
	if len(r.sides()) > 1 {
		return true
	}
	if items == nil {
		return len(r.columnsByLooks()) > 0
	}
	isText := func(j int) bool { return r.profiles[j].IsText() }
	return len(r.fits(strongWays, isText)) > 0 || !items.numbered() && r.itemsInHeader().fitting > 0
}
