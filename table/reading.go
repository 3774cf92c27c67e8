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

// reading is the work of turning a table into ratings. Its grid shrinks to the rows that count.
type reading struct {
	*Ratings
	*grid
	asked RatingOptions
	items *Matcher // may be nil
	// oneEach is set for a table that has one row for each item.
	oneEach bool
}

// plan says what each column of a ratings table is for. A column that is absent is -1.
type plan struct {
	id, rater, trait, fingerprint int
	nameParts                     []int
	values                        []int
	classes                       []int     // those of values that hold classes
	levels                        []float64 // if values count the ratings at each level
	columnPerRater                bool
}

func (p plan) uses(j int) bool {
	return slices.Contains([]int{p.id, p.rater, p.trait, p.fingerprint}, j) || slices.Contains(p.nameParts, j) || slices.Contains(p.values, j)
}

func (r *reading) say(format string, args ...any) {
	r.facts = append(r.facts, fmt.Sprintf(format, args...))
}

// read finds where the items are named, which decides the layout.
func (r *reading) read() error {
	r.findLateHeader()
	r.source = r.grid
	across := r.itemsInHeader()
	if across.fitting > 0 {
		r.grid = across.grid
	}
	if err := r.start(); err != nil {
		return err
	}
	if across.fitting > 0 {
		return r.readRowPerRater(across)
	}
	switch columns, err := r.itemColumns(); {
	case err != nil:
		return err
	case len(columns) > 1:
		return r.readSeveralItemsPerRow(columns)
	case len(columns) == 1:
		r.plan.id = columns[0]
	}
	return r.readItemPerRow()
}

// start applies the options.
func (r *reading) start() (err error) {
	find := func(name string) int {
		j := -1
		if name != "" && err == nil {
			j, err = r.column(name)
		}
		return j
	}
	o := r.asked
	r.plan = plan{id: find(o.IDColumn), rater: find(o.RaterColumn), trait: -1, fingerprint: r.first(r.is(fingerprintRole)), classes: seq.Map(o.Classes, find)}
	if o.TraitColumn != NoTraits {
		r.plan.trait = find(o.TraitColumn)
	}
	if _, asked := seq.Index(slices.Concat(seq.Map(o.Columns, find), r.plan.classes)); len(asked) > 0 {
		r.plan.values = asked
	}
	if err != nil {
		return err
	}
	return r.chooseRows()
}

func (r *reading) readItemPerRow() error {
	names, err := r.keepRowsOfItems()
	if err != nil {
		return err
	}
	r.findRater(names)
	if rank := r.rankColumn(); rank >= 0 {
		return r.readRanks(names, rank)
	}
	if err := r.findValues(); err != nil {
		return err
	}
	return r.readRecords(names)
}

// rowNames returns what each row calls its item: from a column, from several, or by its position.
func (r *reading) rowNames() ([]string, error) {
	if r.asked.Name != "" {
		r.say("names from %s", r.asked.Name)
		return r.builtNames()
	} else if r.plan.id >= 0 {
		return r.cells(r.plan.id), nil
	}
	if rows := r.source.rows; len(rows) > 0 {
		r.Positions = max(r.position(rows[len(rows)-1])+1, r.ExactRows)
	}
	r.say("a row for each item, in their order")
	ids := numbers(0, r.Positions)
	if r.items != nil && len(r.rows) > 0 {
		if err := checkPositions(r.Positions, len(r.items.ids)); err != nil {
			return nil, err
		}
		ids, r.Positions = r.items.ids, 0
	}
	return seq.Map(r.rows, func(row sheet.Row) string { return ids[r.position(row)] }), nil
}

// position counts empty rows too, since in a file without names they are unrated items.
func (g *grid) position(row sheet.Row) int { return row.Line - g.HeaderLine - 1 }

// keepRowsOfItems drops the rows that name no item, whatever they hold, and returns the others' ids.
func (r *reading) keepRowsOfItems() ([]string, error) {
	names, err := r.rowNames()
	if err != nil {
		return nil, err
	}
	ids, remarks, err := r.toIDs(References{names, r.optional(r.plan.fingerprint), r.boxes(), r.oneEach})
	if err != nil {
		return nil, err
	}
	kept := seq.Where(len(ids), func(i int) bool { return ids[i] != "" })
	if len(kept) == len(ids) {
		return ids, nil
	}
	r.strays = seq.Map(seq.Where(len(ids), func(i int) bool { return ids[i] == "" }), func(i int) stray { return stray{r.rows[i], names[i], remarks[i]} })
	r.grid = r.withRows(seq.At(r.rows, kept))
	r.cellColumns = seq.IfAny(r.cellColumns, kept)
	return seq.At(ids, kept), nil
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

// toIDs returns the id of each name, or "". Without items, a name is its own id.
func (r *reading) toIDs(references References) (ids []string, remarks map[int]string, err error) {
	names := references.Names
	filled := seq.Where(len(names), func(i int) bool { return strings.TrimSpace(names[i]) != "" })
	ids, remarks = make([]string, len(names)), map[int]string{}
	if r.items == nil {
		for _, i := range filled {
			ids[i] = names[i]
		}
		return ids, nil, nil
	}
	found, err := r.items.match(r.Path, references.at(filled))
	if err != nil {
		return nil, nil, err
	}
	for k, item := range found.items {
		if item >= 0 {
			ids[filled[k]] = r.items.ids[item]
		} else {
			remarks[filled[k]] = found.remarks[k]
		}
	}
	if r.plan.id >= 0 && !r.stacked {
		r.say("names from %q, matched %s", r.names[r.plan.id], found.words)
	} else if found.way != allWays[0] {
		r.say("names matched %s", found.words)
	}
	return ids, remarks, nil
}

// readRecords reads the values that the plan describes. names has the item of each row.
func (r *reading) readRecords(names []string) error {
	columns := make([]Column, len(r.plan.values))
	for k, j := range r.plan.values {
		var err error
		if columns[k], err = r.readColumn(j, slices.Contains(r.plan.classes, j), r.asked.Missing); err != nil {
			return err
		}
		if at := findCode(columns[k].Values); at >= 0 && r.asked.Missing == nil && r.plan.levels == nil {
			return fmt.Errorf(`row %[1]d: %[2]v lies far outside the other ratings' scale: pass RatingOptions.Missing=%[2]v if it means unrated, or RatingOptions.Missing NA if it is a rating`, r.rows[at].Line, columns[k].Values[at])
		}
	}
	r.reportStrays()
	records := seq.Where(len(r.rows), func(i int) bool { return slices.ContainsFunc(columns, func(c Column) bool { return c.Has(i) }) })
	switch {
	case r.plan.levels != nil:
		var err error
		if records, err = r.takeCounts(columns, records); err != nil {
			return err
		}
	case r.plan.columnPerRater:
		records = r.takeRaters(columns)
	default:
		r.Columns = seq.Map(columns, func(c Column) Column {
			return Column{c.Name, seq.IfAny(c.Values, records), seq.IfAny(c.Classes, records)}
		})
		if !r.stacked {
			r.say("ratings from %s", quoted(r.namesOf(r.plan.values)))
		}
	}
	if r.plan.rater >= 0 && !r.plan.columnPerRater {
		r.Raters = seq.At(categories(r.cells(r.plan.rater)), records)
	}
	r.origins = seq.IfAny(r.cellColumns, records)
	if r.plan.columnPerRater {
		r.origins = seq.Map(r.Raters, func(rater string) int { return slices.Index(r.names, rater) })
	}
	r.Names, r.Rows = seq.At(names, records), seq.Map(records, func(i int) int { return r.rows[i].Line })
	return r.findTraits(records)
}

// reportStrays lists the rows of no item that hold a rating, and counts the others.
func (r *reading) reportStrays() {
	others := 0
	for _, s := range r.strays {
		filled, rated := false, false
		for _, j := range r.plan.values {
			value, isNumber := r.Number(s.Cell(j))
			filled, rated = filled || !math.IsNaN(value), rated || !math.IsNaN(value) && (isNumber || slices.Contains(r.plan.classes, j))
		}
		if rated {
			r.Unmatched = append(r.Unmatched, s.String())
		} else if filled {
			others++
		}
	}
	if others > 0 {
		r.leftOut = append(r.leftOut, words.Count(others, "row")+" with neither an item nor a rating")
	}
}

// takeRaters makes a record of each filled cell, and returns their rows.
func (r *reading) takeRaters(raters []Column) (records []int) {
	all := Column{Name: "rating"}
	for i := range r.rows {
		for _, rater := range raters {
			if !rater.Has(i) {
				continue
			}
			records, r.Raters = append(records, i), append(r.Raters, rater.Name)
			if rater.Classes != nil {
				all.Classes = append(all.Classes, rater.Classes[i])
			} else {
				all.Values = append(all.Values, rater.Values[i])
			}
		}
	}
	if all.Classes != nil {
		all.Classes = categories(all.Classes)
	}
	r.Columns = []Column{all}
	r.say("a rater in each of %s", quoted(r.namesOf(r.plan.values)))
	return records
}

// takeCounts keeps the rows that count any rating.
func (r *reading) takeCounts(columns []Column, filled []int) (records []int, err error) {
	levels := r.plan.levels
	if len(seq.Distinct(levels)) < len(levels) {
		return nil, fmt.Errorf("the names %s give a level twice: name each column by its level, as in -1, 0, 1", quoted(r.namesOf(r.plan.values)))
	}
	r.Distribution = &Distribution{Levels: levels, Counts: matrix.F64{Cols: len(levels)}}
	for _, i := range filled {
		counts := seq.Map(columns, func(c Column) float64 {
			if !c.Has(i) {
				return 0
			}
			return c.Values[i]
		})
		if slices.Min(counts) < 0 {
			return nil, fmt.Errorf("row %d has a negative count of ratings", r.rows[i].Line)
		} else if slices.Max(counts) > 0 {
			records, r.Distribution.Counts.Data = append(records, i), append(r.Distribution.Counts.Data, counts...)
		}
	}
	r.Distribution.Counts.Rows = len(records)
	r.say("counts of the ratings %g to %g from %s", levels[0], levels[len(levels)-1], quoted(r.namesOf(r.plan.values)))
	return records, nil
}
