package ratings

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"facefold/internal/grid"
	"facefold/internal/seq"
	"facefold/internal/words"
	"facefold/table"
)

// Labels, scores and attributes come in tables with one row for each item.

// OpenLabels is [Open] for a column of labels, which may be "" if only one can be meant.
// Of the layout it takes what names the items and chooses the rows.
func OpenLabels(source table.Source, column string, l Layout) (*File, error) {
	layout := Layout{Items: l.Items, Name: l.Name, Where: l.Where, Var: l.Var, Trait: NoTraits}
	if column != "" {
		layout.Classes = []string{column}
	}
	return Open(source, layout)
}

// readEach gives read the rows that name an item, and their ids.
func (f *File) readEach(items *Matcher, read func(r *reading, ids []string) error) (*Records, error) {
	r := f.reading(items)
	r.oneEach = true
	if err := r.findItems(); err != nil {
		return nil, grid.InFile(f.Path, err)
	}
	r.plan.items = r.plan.items[:min(len(r.plan.items), 1)]
	ids, err := r.keepRowsOfItems()
	if err == nil {
		err = read(r, ids)
	}
	return r.out, grid.InFile(f.Path, err)
}

// others lists the filled columns that have no role yet.
func (r *reading) others() []int {
	return r.Where(func(j int) bool {
		return !r.plan.uses(j) && !r.IsIndex(j) && r.Profiles[j].Filled > 0 && r.Roles[j] != grid.Fingerprint
	})
}

// Labels returns one column of classes, whatever they look like. items may be nil.
func (f *File) Labels(items *Matcher) (*Records, error) {
	return f.readEach(items, (*reading).readLabels)
}

// IDsNoted returns the items of the rows whose note has some words.
func (f *File) IDsNoted(items *Matcher, phrase string) (noted []string, err error) {
	_, err = f.readEach(items, func(r *reading, ids []string) error {
		note := grid.IndexOfName(r.Names, "note")
		for i, id := range ids {
			if note >= 0 && strings.Contains(r.Body[i].Cell(note), phrase) {
				noted = append(noted, id)
			}
		}
		return nil
	})
	return noted, err
}

func (r *reading) readLabels(ids []string) error {
	person := grid.IndexOfName(r.Names, "person")
	switch {
	case r.plan.values != nil:
	case person >= 0 && grid.IndexOfName(r.Names, "confidence") >= 0: // a table from people or identify
		r.plan.values = []int{person}
	default:
		r.plan.values = seq.Prefer(r.others(), func(j int) bool { return !r.Is(grid.Rating, grid.Note, grid.Remark)(j) })
	}
	if len(r.plan.values) != 1 {
		const format = "it needs one column of labels beside the names, and has %s: name the column, or remove the others"
		return fmt.Errorf(format, words.Some(r.Names))
	}
	r.plan.classes = r.plan.values
	r.reportStrays()
	return r.readRecords(ids)
}

// Scores reads a table of results, opened by [OpenLabels]. The first column has the scores. If the
// table gives classes or people, those are a second column, and the first has their probabilities.
func (f *File) Scores(items *Matcher) (*Records, error) {
	named := f.namingByID()
	if asked := f.layout.Classes; len(asked) == 1 && grid.IndexOfName(f.grid.Names, asked[0]+"_score") >= 0 {
		named.layout.Classes = []string{asked[0] + "_score"}
	}
	return named.readEach(items, (*reading).readScores)
}

func (r *reading) readScores(ids []string) error {
	key := func(j int) string { return grid.Key(r.Names[j]) }
	candidates := r.plan.values
	if candidates == nil {
		candidates = seq.Prefer(r.others(), func(j int) bool {
			return key(j) == "person" || strings.HasSuffix(key(j), "score")
		})
		candidates = seq.Prefer(candidates, func(j int) bool { return key(j) == "score" })
		candidates = seq.Prefer(candidates, func(j int) bool { return r.Roles[j].IsTarget() })
	}
	if len(candidates) != 1 {
		return fmt.Errorf("it needs one column of scores, and has %s: choose with Layout.Values", r.quoted(candidates))
	}
	r.plan.values, r.plan.classes = candidates, candidates
	r.reportStrays()
	columns, err := r.scoreColumns(candidates[0])
	if err != nil {
		return err
	}
	rows := seq.Where(len(ids), columns[len(columns)-1].Has)
	r.out.Columns = seq.Map(columns, func(c Column) Column { return c.at(rows) })
	if j := grid.IndexOfName(r.Names, strings.TrimSuffix(r.Names[candidates[0]], "score")+"note"); j >= 0 {
		r.out.Notes = seq.At(r.Cells(j), rows)
	}
	if len(columns) == 1 {
		r.out.Rated = seq.IfAny(r.ratingsBeside(candidates[0]), rows)
	}
	return r.takeRows(ids, rows)
}

// ratingsBeside returns the ratings that go with a column of scores, which may be that column. It is nil for none.
func (r *reading) ratingsBeside(scores int) []float64 {
	j := grid.IndexOfName(r.Names, strings.TrimSuffix(r.Names[scores], "score")+"rating")
	if grid.Key(r.Names[scores]) == "rating" {
		j = scores
	}
	if j < 0 || !r.Profiles[j].IsNumeric() {
		return nil
	}
	return seq.Map(r.Cells(j), func(cell string) float64 {
		if rating, isNumber := r.Number(cell); isNumber {
			return rating
		}
		return math.NaN()
	})
}

func (r *reading) scoreColumns(j int) ([]Column, error) {
	chance := grid.IndexOfName(r.Names, strings.TrimSuffix(r.Names[j], "score")+"probability")
	if grid.Key(r.Names[j]) == "person" {
		chance = grid.IndexOfName(r.Names, "confidence")
	}
	if chance < 0 && r.Profiles[j].IsNumeric() {
		scores, err := r.readColumn(j, false)
		return []Column{scores}, err
	}
	chances := Column{Values: slices.Repeat([]float64{math.NaN()}, len(r.Body))}
	classes, err := r.readColumn(j, true)
	if err == nil && chance >= 0 {
		chances, err = r.readColumn(chance, false)
	}
	return []Column{chances, classes}, err
}

// Attributes returns the columns that the layout names, or else all that hold numbers or a few classes,
// each with an entry for each of the items. It also lists the rows that name no item.
func (f *File) Attributes(items *Matcher) (columns []Column, unmatched []string, err error) {
	const mostClasses = 20
	_, err = f.readEach(items, func(r *reading, ids []string) error {
		chosen := r.plan.values
		if chosen == nil {
			chosen = seq.Filter(r.others(), func(j int) bool {
				return r.Profiles[j].IsNumeric() || len(seq.Set(r.categoriesOf(j))) <= mostClasses
			})
		}
		for _, j := range chosen {
			column, err := r.readAttribute(j, ids)
			if err != nil {
				return err
			}
			columns = append(columns, column)
		}
		unmatched = seq.Map(r.strays, stray.String)
		return nil
	})
	return columns, unmatched, err
}

// readAttribute returns a column by item.
func (r *reading) readAttribute(j int, ids []string) (c Column, err error) {
	var byRow Column
	if r.Profiles[j].IsNumeric() {
		byRow, err = r.readMeasure(j)
	} else {
		byRow, err = r.readColumn(j, true)
	}
	if err != nil {
		return c, err
	}
	c = Column{Name: byRow.Name, Classes: make([]string, len(r.items.ids))}
	if byRow.Classes == nil {
		c.Classes, c.Values = nil, slices.Repeat([]float64{math.NaN()}, len(r.items.ids))
	}
	for _, i := range seq.Where(len(ids), byRow.Has) {
		switch item := r.items.exact()[ids[i]]; {
		case c.Has(item) && c.Text(item) != byRow.Text(i):
			const format = "row %d: %s has both %s and %s in %q: keep one row for each item"
			return c, fmt.Errorf(format, r.Body[i].Line, ids[i], c.Text(item), byRow.Text(i), c.Name)
		case c.Classes != nil:
			c.Classes[item] = byRow.Classes[i]
		default:
			c.Values[item] = byRow.Values[i]
		}
	}
	return c, nil
}
