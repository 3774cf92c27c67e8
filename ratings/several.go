package ratings

import (
	"fmt"
	"math"
	"slices"

	"facefold/internal/grid"
	"facefold/internal/seq"
	"facefold/internal/sheet"
)

// proposeForSeveral lists the ways to read rows that name several items: as comparisons, or with a rating for each.
// A plan without a form has found that only one of the items is rated.
func (r *reading) proposeForSeveral() ([]plan, error) {
	r.findRater(nil)
	columns := r.plan.items
	shown, picks := r.splitPicks(columns)
	named, values := r.slots(columns)
	rated := r.plan.withItems(named...).withValues(AsScores, values...)
	mayBeRated := values != nil && !r.plan.form.compares()
	if mayBeRated && (r.plan.form == AsScores || grid.HasWord(r.Names[values[0]], grid.Rating)) {
		return []plan{rated}, nil
	}
	plans, err := r.proposeComparisons(shown, picks)
	switch {
	case plans != nil:
		return plans, nil
	case mayBeRated:
		return []plan{rated}, nil
	case err != nil:
		return nil, err
	}
	// A reference photo, which many rows share, is not the one that they rate.
	once := seq.Filter(columns, func(j int) bool { return seq.FirstRepeat(r.Cells(j)) < 0 })
	if len(once) == 1 && r.plan.form == "" {
		return []plan{r.plan.withItems(once...)}, nil
	}
	const format = "the columns %s all name items, and nothing says which won: pass Layout.Form ranking if the best " +
		"comes first, name the winners' column with Layout.Values, or that of the rated items with Layout.Items"
	return nil, fmt.Errorf(format, r.quoted(columns))
}

// splitPicks sets apart the columns that repeat one of the row's other items, as a winner does.
func (r *reading) splitPicks(columns []int) (shown, picks []int) {
	rows := seq.Spaced(r.Body, mostSampled)
	shown = slices.Clone(columns)
	repeats := func(j int) int {
		return len(seq.Filter(rows, func(row sheet.Row) bool {
			isSame := func(other int) bool { return other != j && row.Cell(other) == row.Cell(j) }
			return row.Cell(j) != "" && slices.ContainsFunc(shown, isSame)
		}))
	}
	for len(shown) > 2 {
		candidates := slices.Clone(seq.Prefer(shown, func(j int) bool { return r.isWinner(j) || r.isLoser(j) }))
		slices.Reverse(candidates) // of equals, the later is the pick
		pick := slices.MaxFunc(candidates, func(a, b int) int { return repeats(a) - repeats(b) })
		if 2*repeats(pick) <= len(rows) {
			break
		}
		picks = append(picks, pick)
		shown = slices.DeleteFunc(shown, func(j int) bool { return j == pick })
	}
	slices.Sort(picks)
	return shown, picks
}

// slots pairs each column of items with a column of values that has its number, as in image2 and rating2.
func (r *reading) slots(items []int) (named, values []int) {
	candidates := r.plan.values
	if candidates == nil {
		candidates = r.Where(func(j int) bool { return !slices.Contains(items, j) && r.Profiles[j].Filled > 0 })
		candidates = seq.Prefer(candidates, func(j int) bool {
			return r.numberOf(j) != "" && grid.HasWord(r.Names[j], grid.Rating)
		})
	}
	for _, j := range seq.Filter(candidates, func(j int) bool { return r.numberOf(j) != "" }) {
		if at := slices.IndexFunc(items, func(item int) bool { return r.numberOf(item) == r.numberOf(j) }); at >= 0 {
			named, values = append(named, items[at]), append(values, j)
		}
	}
	if seq.FirstRepeat(named) >= 0 || r.plan.values == nil && len(named) < len(items) {
		return nil, nil
	}
	return named, values
}

// proposeComparisons returns nil if the rows do not say which item won.
func (r *reading) proposeComparisons(shown, picks []int) ([]plan, error) {
	pairs := func(values ...int) plan { return r.plan.withItems(shown...).withValues(AsPairs, values...) }
	if r.plan.form == AsPairs && r.plan.values != nil {
		return []plan{pairs(r.plan.values...)}, nil
	}
	others := r.plan.values
	if others == nil {
		others = r.Where(func(j int) bool {
			isOther := r.Is(grid.Remark, grid.Note, grid.List, grid.ID, grid.Fingerprint)(j) || r.IsIndex(j)
			// A column of winners says what the rows are before any is answered.
			return !r.plan.uses(j) && (r.Profiles[j].Filled > 0 || r.isWinner(j)) && !isOther
		})
	}
	named := seq.Filter(others, func(j int) bool { return r.isWinner(j) || r.isLoser(j) })
	if picks == nil && len(named) <= 2 {
		picks = named
	}
	if len(picks) > 0 && r.plan.form != AsRanking {
		return r.checkPicks(picks, pairs(picks...))
	}
	hasAnswer := r.plan.values != nil || slices.ContainsFunc(others, r.isAnswer)
	isAnswered := len(shown) == 2 && r.plan.form != AsRanking && hasAnswer
	if ranked, isStated := r.statedOrder(shown); isStated && (!isAnswered || r.isWinner(ranked[0])) {
		return []plan{r.plan.withItems(ranked...).withValues(AsRanking)}, nil
	}
	if named, shares := r.slots(shown); r.areShares(shown, shares) {
		return []plan{pairs(shares...).withItems(named...)}, nil
	}
	outcomes := seq.Prefer(seq.Filter(others, func(j int) bool { return r.namesSides(shown, j) }), r.isAnswer)
	if len(outcomes) == 0 {
		return nil, nil
	}
	return r.checkPicks(outcomes[:1], seq.Map(outcomes, func(j int) plan { return pairs(j) })...)
}

// checkPicks refuses a lone plan whose column picks an item under a name that does not say whether it won.
func (r *reading) checkPicks(picks []int, plans ...plan) ([]plan, error) {
	for _, j := range picks {
		if len(plans) == 1 && !r.isAnswer(j) && !r.isLoser(j) && !r.IsUnnamed(j) && !slices.Contains(r.plan.values, j) {
			const format = `%[1]q picks one of the items, and its name does not say which: ` +
				`pass Layout.Values %[1]q if it is the winner, or call it "winner" or "loser"`
			return nil, fmt.Errorf(format, r.Names[j])
		}
	}
	return plans, nil
}

// statedOrder returns the columns from the best, and whether their names or the layout say that they are ranked.
func (r *reading) statedOrder(shown []int) (ranked []int, isStated bool) {
	place := func(j int) int {
		if r.isWinner(j) == r.isLoser(j) {
			return 0
		} else if r.isWinner(j) {
			return -1
		}
		return 1
	}
	ranked = slices.SortedStableFunc(slices.Values(shown), func(a, b int) int { return place(a) - place(b) })
	columns := seq.Filter(r.Filled(), func(j int) bool { return !r.IsIndex(j) && j != r.plan.rater })
	isBare := len(columns) == len(shown) && (r.Header == nil || r.plan.form == AsPairs)
	isNamed := place(ranked[0]) < place(ranked[len(ranked)-1]) || grid.IsRankPlace(r.Names[shown[0]])
	return ranked, isNamed || isBare || r.plan.form == AsRanking
}

// areShares tells whether two columns divide each row's win between its two items.
func (r *reading) areShares(shown, columns []int) bool {
	isNumeric := func(j int) bool { return r.Profiles[j].IsNumeric() }
	isOff := func(row []float64) bool { return math.Abs(row[0]+row[1]-1) > 1e-6 }
	return len(shown) == 2 && len(seq.Filter(columns, isNumeric)) == 2 && !slices.ContainsFunc(r.numbersOf(columns), isOff)
}

func (r *reading) readSeveral() error {
	r.record()
	if r.plan.form.compares() {
		return r.readComparisons()
	}
	r.say("names from %s, and their ratings from %s", r.quoted(r.plan.items), r.quoted(r.plan.values))
	rows, p := r.Body, r.plan
	r.stack(func(i, k int) cellKey {
		return cellKey{item: rows[i].Cell(p.items[k]), rater: rows[i].Cell(p.rater)}
	}, p.rater >= 0)
	return r.readStacked()
}
