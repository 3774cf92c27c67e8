package ratings

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"facefold/internal/condition"
	"facefold/internal/grid"
	"facefold/internal/seq"
	"facefold/internal/sheet"
	"facefold/internal/words"
)

// verdict is some of a row's items, by their places: ranked from the best, unless it is a tie.
type verdict struct {
	places []int
	isTie  bool
}

// fingerprintOf names the column that has the fingerprints for a column of items.
func fingerprintOf(column string) string { return column + "_" + grid.FingerprintColumn }

// referencesIn lists the cells of some columns of items, one column after another.
// fingerprints has a column, or -1, for each of them.
func referencesIn(g *grid.Grid, items, fingerprints []int) (rows References) {
	for k, j := range items {
		rows.Names = append(rows.Names, g.Cells(j)...)
		rows.Fingerprints = append(rows.Fingerprints, g.Cells(fingerprints[k])...)
	}
	return rows
}

func (r *reading) readComparisons() error {
	judge := r.judge()
	fingerprints := seq.Map(r.plan.items, func(j int) int { return grid.IndexOfName(r.Names, fingerprintOf(r.Names[j])) })
	rows := referencesIn(r.Grid, r.plan.items, fingerprints)
	ids, remarks, err := r.toIDs(rows)
	if err != nil {
		return err
	}
	list := &comparisons{reading: r}
	for i, row := range r.Body {
		verdicts, err := judge(row)
		if err != nil {
			return err
		}
		if len(verdicts) == 0 {
			list.unanswered++
		}
		for _, v := range verdicts {
			var known []string
			for _, place := range v.places {
				if at := place*len(r.Body) + i; ids[at] != "" {
					known = append(known, ids[at])
				} else if strings.TrimSpace(rows.Names[at]) != "" {
					r.out.Unmatched = append(r.out.Unmatched, stray{row, rows.Names[at], remarks[at]}.String())
				}
			}
			list.add(i, known, v.isTie)
		}
	}
	return list.finish()
}

// judge returns what reads one row.
func (r *reading) judge() func(sheet.Row) ([]verdict, error) {
	shown, values := r.plan.items, r.plan.values
	switch {
	case r.plan.form == AsRanking:
		r.say("rankings, best first, from %s", r.quoted(shown))
		return func(sheet.Row) ([]verdict, error) { return []verdict{{places: seq.UpTo(len(shown))}}, nil }
	case r.areShares(shown, values):
		r.say("pairs from %s, won by the greater of %s", r.quoted(shown), r.quoted(values))
		return func(row sheet.Row) ([]verdict, error) {
			first, err := r.NumberAt(row, values[0])
			if math.IsNaN(first) {
				return nil, err
			} else if first < 0.5 {
				return []verdict{{places: []int{1, 0}}}, nil
			}
			return []verdict{{places: []int{0, 1}, isTie: first == 0.5}}, nil
		}
	}
	r.say("items from %s, and the choice from %s", r.quoted(shown), r.quoted(values))
	sides := seq.Map(values, func(j int) sideWords { return r.sideWordsOf(shown, j) })
	bySide := seq.Map(values, r.picksBySide)
	return func(row sheet.Row) ([]verdict, error) { return r.judgePicks(row, sides, bySide) }
}

// picksBySide tells whether a column has only sides, and some that cannot be names.
// A 1 then means the first side even in the row of an item that is called 1.
func (r *reading) picksBySide(j int) bool {
	sides, isNoName := r.sideWordsOf(r.plan.items, j), false
	for _, row := range r.Body {
		cell := row.Cell(j)
		if sheet.IsGap(cell) {
			continue
		}
		side := sides.of(cell)
		if side == unknownSide {
			return false
		}
		isNoName = isNoName || side != tie && !slices.Contains(seq.Map(r.plan.items, row.Cell), cell)
	}
	return isNoName
}

// judgePicks reads a row that gives the best of its items, the worst, or both, by name or by side.
func (r *reading) judgePicks(row sheet.Row, sides []sideWords, bySide []bool) ([]verdict, error) {
	names := seq.Map(r.plan.items, row.Cell)
	best, worst := -1, -1
	for k, j := range r.plan.values {
		cell := row.Cell(j)
		side := slices.Index(names, cell)
		if side < 0 || bySide[k] {
			side = sides[k].of(cell)
		}
		switch {
		case sheet.IsGap(cell):
		case side == unknownSide:
			const format = `row %d: %q in %q is none of the items in %s: give the item's name or its column's, or "tie"`
			return nil, fmt.Errorf(format, row.Line, cell, r.Names[j], r.quoted(r.plan.items))
		case side == tie && len(names) == 2:
			return []verdict{{places: []int{0, 1}, isTie: true}}, nil
		case r.isLoser(j) || k == 1 && !r.isWinner(j):
			worst = side
		default:
			best = side
		}
	}
	return bestAndWorst(names, best, worst), nil
}

// bestAndWorst pairs the best with all the others, and those with the worst. Either may be negative.
func bestAndWorst(names []string, best, worst int) (verdicts []verdict) {
	for k, name := range names {
		if best >= 0 && k != best && name != "" {
			verdicts = append(verdicts, verdict{places: []int{best, k}})
		}
		if worst >= 0 && k != worst && k != best && name != "" {
			verdicts = append(verdicts, verdict{places: []int{k, worst}})
		}
	}
	return verdicts
}

// comparisons gathers the lists and the ties, and the row of each.
type comparisons struct {
	*reading
	decided, tied      []int
	selves, unanswered int
}

func (c *comparisons) add(row int, ids []string, isTie bool) {
	switch {
	case seq.FirstRepeat(ids) >= 0:
		c.selves++
	case len(ids) < 2:
	case isTie:
		c.out.Ties, c.tied = append(c.out.Ties, [2]string(ids)), append(c.tied, row)
	default:
		c.out.Comparisons, c.decided = append(c.out.Comparisons, ids), append(c.decided, row)
	}
}

// finish refuses comparisons on several traits, which would be taken for one.
func (c *comparisons) finish() error {
	if c.out.Comparisons == nil {
		c.out.Comparisons = [][]string{}
	}
	c.leaveOut(c.selves, "comparison", "of an item with itself")
	c.leaveOut(c.unanswered, "row", "without an answer")
	line := func(i int) int { return c.Body[i].Line }
	raters := c.categoriesOf(c.plan.rater)
	c.out.Rows, c.out.Raters = seq.Map(c.decided, line), seq.IfAny(raters, c.decided)
	c.out.TieRows, c.out.TieRaters = seq.Map(c.tied, line), seq.IfAny(raters, c.tied)

	rows := seq.Distinct(slices.Concat(c.decided, c.tied))
	isTrait := func(j int) bool {
		return j == c.plan.trait || c.Is(grid.Trait, grid.Class)(j) && c.asked.Trait != NoTraits
	}
	for _, j := range c.Where(isTrait) {
		if _, traits := seq.Index(seq.At(c.categoriesOf(j), rows)); len(traits) > 1 {
			const format = "the comparisons differ in %[1]q (%[2]s): " +
				"choose one with Layout.Where %[3]s, or take all as one with Layout.Trait %[4]s"
			return fmt.Errorf(format, c.Names[j], words.Some(traits), condition.Typed(c.Names[j], traits[0]), NoTraits)
		}
	}
	return nil
}

// readRanks reads ranks, 1 for the best, within each list and rater. ids has the item of each row.
func (r *reading) readRanks(ids []string) error {
	rank := r.plan.values[0]
	ranks, err := r.readColumn(rank, false)
	if err != nil {
		return err
	}
	r.say("ranks, 1 for the best, from %q", r.Names[rank])
	ranked, list := seq.Where(len(ids), ranks.Has), r.First(r.Is(grid.List))
	_, lists := seq.Group(seq.Map(ranked, func(i int) [2]string {
		return [2]string{r.Body[i].Cell(list), r.Body[i].Cell(r.plan.rater)}
	}))
	all := &comparisons{reading: r}
	for _, members := range lists {
		rows := seq.At(ranked, members)
		first := rows[0]
		slices.SortStableFunc(rows, func(a, b int) int { return cmp.Compare(ranks.Values[a], ranks.Values[b]) })
		if at := seq.FirstRepeat(seq.At(ranks.Values, rows)); at >= 0 {
			const format = `rows %d and %d have the same rank: add a column "list" that tells the lists apart, ` +
				`or take ranks as scores with Layout.Values %q`
			return fmt.Errorf(format, r.Body[rows[at-1]].Line, r.Body[rows[at]].Line, r.Names[rank])
		}
		all.add(first, seq.At(ids, rows), false)
	}
	return all.finish()
}
