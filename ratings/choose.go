package ratings

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"facefold/internal/condition"
	"facefold/internal/grid"
	"facefold/internal/seq"
	"facefold/internal/sheet"
	"facefold/internal/words"
)

// chooseRows applies Where.
func (r *reading) chooseRows() error {
	for _, c := range r.asked.conditions() {
		j, err := r.Column(c.Column)
		if err != nil {
			return err
		}
		passes, err := r.cellTest(c, j)
		if err != nil {
			return fmt.Errorf("Layout.Where %s: %w", c, err)
		}
		if c.Operator != condition.NotEqual && !slices.ContainsFunc(r.Cells(j), passes) {
			_, values := seq.Index(r.Cells(j))
			return fmt.Errorf("Layout.Where %s: no row has that, only %s", c, words.Some(values))
		}
		kept := seq.Filter(r.Body, func(row sheet.Row) bool { return c.Holds(passes(row.Cell(j))) })
		r.leaveOut(len(r.Body)-len(kept), "row", "by Layout.Where "+c.String())
		r.Grid = r.WithRows(kept)
	}
	return nil
}

// cellTest returns a condition's test for the cells of a column, which may hold times, numbers or text.
func (r *reading) cellTest(c condition.Condition, j int) (func(cell string) bool, error) {
	if condition.Times(categories(r.Cells(j))) != nil {
		passes, err := c.TimeTest()
		return func(cell string) bool {
			time, err := condition.Time(cell)
			return err == nil && passes(time) || err != nil && c.ListsGap()
		}, err
	}
	if !c.Orders() {
		return r.isAmong(append(c.Values(), c.Value)), nil
	}
	passes, err := c.NumberTest()
	if err != nil {
		return nil, err
	}
	isMissing := r.isAmong(r.asked.Missing)
	for _, row := range r.Body {
		if _, err := r.NumberAt(row, j); err != nil && !isMissing(row.Cell(j)) {
			return nil, err
		}
	}
	return func(cell string) bool {
		number, _ := r.Number(cell)
		return !math.IsNaN(number) && !isMissing(cell) && passes(number)
	}, nil
}

// isAmong returns the test for a cell that spells one of the values, in any letter case, or is the same number.
func (r *reading) isAmong(values []string) func(cell string) bool {
	known := map[string]bool{}
	return func(cell string) bool {
		if _, seen := known[cell]; !seen {
			number, isNumber := r.Number(cell)
			known[cell] = slices.ContainsFunc(values, func(value string) bool {
				value = strings.TrimSpace(value)
				other, err := strconv.ParseFloat(value, 64)
				return condition.Key(cell) == condition.Key(value) || isNumber && err == nil && number == other
			})
		}
		return known[cell]
	}
}

// keepRowsOfItems drops the rows that name no item, whatever they hold, and returns the others' ids.
func (r *reading) keepRowsOfItems() ([]string, error) {
	names, err := r.rowNames()
	if err != nil {
		return nil, err
	}
	rows := References{Names: names, Boxes: boxesIn(r.Grid), Orientations: orientationsIn(r.Grid), OneEach: r.oneEach}
	rows.Fingerprints = r.Optional(grid.IndexOfName(r.Names, grid.FingerprintColumn))
	ids, remarks, err := r.toIDs(rows)
	if err != nil {
		return nil, err
	}
	kept := seq.Where(len(ids), func(i int) bool { return ids[i] != "" })
	if len(kept) == len(ids) {
		return ids, nil
	}
	for i, id := range ids {
		if id == "" {
			r.strays = append(r.strays, stray{r.Body[i], names[i], remarks[i]})
		}
	}
	r.Grid, r.origins = r.WithRows(seq.At(r.Body, kept)), seq.IfAny(r.origins, kept)
	return seq.At(ids, kept), nil
}

// rowNames returns what each row calls its item: in a column, in several, or by its position.
func (r *reading) rowNames() ([]string, error) {
	if r.plan.items != nil {
		return r.Cells(r.plan.items[0]), nil
	} else if r.asked.Name == "" {
		return r.namesByPosition()
	}
	r.say("names from %s", r.asked.Name)
	between := placeholder.Split(r.asked.Name, -1)
	return seq.Map(r.Body, func(row sheet.Row) string {
		name := between[0]
		for k, j := range r.plan.nameParts {
			name += strings.TrimSpace(row.Cell(j)) + between[k+1]
		}
		return name
	}), nil
}

func (r *reading) namesByPosition() ([]string, error) {
	if rows := r.out.source.Body; len(rows) > 0 {
		r.out.Positions = max(position(r.Grid, rows[len(rows)-1])+1, r.ExactRows)
	}
	r.say("a row for each item, in their order")
	ids := seq.Tabulate(r.out.Positions, strconv.Itoa)
	if r.items != nil && len(r.Body) > 0 {
		if err := cmp.Or(checkPositions(r.out.Positions, len(r.items.ids)), r.items.checkOrder()); err != nil {
			return nil, err
		}
		ids, r.out.Positions = r.items.ids, 0
	}
	return seq.Map(r.Body, func(row sheet.Row) string { return ids[position(r.Grid, row)] }), nil
}

// position counts empty rows too, since in a file without names they are unrated items.
func position(g *grid.Grid, row sheet.Row) int { return row.Line - g.HeaderLine - 1 }

func checkPositions(values, items int) error {
	if values != items {
		const format = "it names no items and has %d values, but there are %d items: " +
			"give one value for each (NaN or NA if unrated), or add a column of ids"
		return fmt.Errorf(format, values, items)
	}
	return nil
}

// checkOrder refuses to count photos whose order as text is not that of their numbers, or of their letters in any case.
// Programs sort those in different ways, and nothing says which the rows follow.
func (m *Matcher) checkOrder() error {
	for item := 1; m.disk.hasPaths() && item < len(m.ids); item++ {
		if naturalKey(m.ids[item-1]) > naturalKey(m.ids[item]) {
			return errors.New("it names no items, and the photos have no one order, since " +
				m.ids[item-1] + " may come before or after " + m.ids[item] + ": add a column of their names")
		}
	}
	return nil
}

// toIDs returns the id of each name, or "". Without items, a name is its own id.
func (r *reading) toIDs(rows References) (ids []string, remarks map[int]string, err error) {
	filled := seq.Where(len(rows.Names), func(i int) bool { return strings.TrimSpace(rows.Names[i]) != "" })
	ids, remarks = make([]string, len(rows.Names)), map[int]string{}
	if r.items == nil {
		for _, i := range filled {
			ids[i] = rows.Names[i]
		}
		return ids, nil, nil
	}
	found, err := r.items.match(r.out.Path, rows.at(filled))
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
	if len(r.plan.items) == 1 && r.origins == nil {
		r.say("names from %q, matched %s", r.Names[r.plan.items[0]], found.words)
	} else if found.way != allWays[0] {
		r.say("names matched %s", found.words)
	}
	return ids, remarks, nil
}
