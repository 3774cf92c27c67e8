package table

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"facefold/internal/seq"
	"facefold/internal/words"
	"facefold/table/internal/sheet"
)

// verdict is what one row says: each list is ranked, best first, unless it is a tie.
type verdict struct {
	row   int
	lists [][]string
	tie   bool
}

// A judge reads the names that a row compares.
type judge func(row sheet.Row, names []string) (verdict, error)

// readSeveralItemsPerRow reads comparisons or, if each item has a rating beside it, those.
func (r *reading) readSeveralItemsPerRow(columns []int) error {
	r.findRater(nil)
	shown, picks := r.splitPicks(columns)
	decide, err := r.findJudge(shown, picks)
	if decide != nil {
		return r.readVerdicts(shown, decide)
	}
	if named, values := r.slots(columns); values != nil && !r.asked.As.compares() {
		r.say("names from %s, and their ratings from %s", quoted(r.namesOf(named)), quoted(r.namesOf(values)))
		return r.readStacked(values, false, func(row sheet.Row, k int) string { return row.Cell(named[k]) })
	}
	// A reference photo, which many rows share, is not the one that they rate.
	if once := seq.Filter(columns, func(j int) bool { return firstRepeat(r.cells(j)) < 0 }); len(once) == 1 && err == nil && !r.asked.As.compares() {
		r.plan.id = once[0]
		return r.readItemPerRow()
	}
	return cmp.Or(err, fmt.Errorf("the columns %s all name items, and nothing says which won: pass RatingOptions.As ranking if the best comes first, "+
		"name the winners' column with RatingOptions.Columns, or that of the rated items with RatingOptions.IDColumn", quoted(r.namesOf(columns))))
}

// splitPicks sets apart the columns that repeat one of the row's other items, as a winner does.
func (r *reading) splitPicks(columns []int) (shown, picks []int) {
	rows := seq.Spaced(r.rows, mostSampled)
	repeats := func(j int) (count int) {
		for _, row := range rows {
			if cell := row.Cell(j); cell != "" && slices.ContainsFunc(columns, func(other int) bool { return other != j && !slices.Contains(picks, other) && row.Cell(other) == cell }) {
				count++
			}
		}
		return count
	}
	for len(columns)-len(picks) > 2 {
		rest := seq.Filter(columns, func(j int) bool { return !slices.Contains(picks, j) })
		slices.Reverse(rest) // of equals, the later is the pick
		likeliest := slices.MaxFunc(prefer(rest, func(j int) bool { return hasWord(r.names[j], winnerRole) || hasWord(r.names[j], loserRole) }), func(a, b int) int { return repeats(a) - repeats(b) })
		if 2*repeats(likeliest) <= len(rows) {
			break
		}
		picks = append(picks, likeliest)
	}
	slices.Sort(picks)
	return seq.Filter(columns, func(j int) bool { return !slices.Contains(picks, j) }), picks
}

// findJudge returns nil if the rows do not say which item won.
func (r *reading) findJudge(shown, picks []int) (judge, error) {
	others := r.plan.values
	if others == nil {
		others = r.where(func(j int) bool {
			return !slices.Contains(shown, j) && !r.plan.uses(j) && r.profiles[j].Filled > 0 && !r.isIndex(j) && !r.is(remarkRole, noteRole, listRole, idRole)(j)
		})
	}
	if picks == nil {
		if named := seq.Filter(others, func(j int) bool { return hasWord(r.names[j], winnerRole) || hasWord(r.names[j], loserRole) }); len(named) <= 2 {
			picks = named
		}
	}
	if len(picks) > 0 {
		return r.byPicks(shown, picks)
	}
	answered := len(shown) == 2 && r.asked.As != AsRanking && slices.ContainsFunc(others, func(j int) bool { return isAnswer(r.names[j]) || r.plan.values != nil })
	if order, ok := r.statedOrder(shown); ok && (!answered || hasWord(r.names[shown[order[0]]], winnerRole)) {
		r.say("rankings, best first, from %s", quoted(r.namesOf(seq.At(shown, order))))
		return func(_ sheet.Row, names []string) (verdict, error) {
			return verdict{lists: [][]string{seq.At(names, order)}}, nil
		}, nil
	}
	if _, shares := r.slots(shown); len(shares) == 2 && len(shown) == 2 && !slices.ContainsFunc(r.numbersOf(shares), func(row []float64) bool { return math.Abs(row[0]+row[1]-1) > 1e-6 }) {
		r.say("pairs from %s, won by the greater of %s", quoted(r.namesOf(shown)), quoted(r.namesOf(shares)))
		return func(row sheet.Row, names []string) (verdict, error) {
			first, err := r.number(row, shares[0])
			return pairVerdict(names, first-0.5), err
		}, nil
	}
	outcomes := seq.Filter(others, func(j int) bool { return r.namesSides(shown, j) })
	if outcomes = prefer(outcomes, func(j int) bool { return isAnswer(r.names[j]) }); len(outcomes) > 1 {
		return nil, fmt.Errorf("the winners could be in %s: choose with RatingOptions.Columns NAME", quoted(r.namesOf(outcomes)))
	} else if len(outcomes) == 1 {
		return r.byPicks(shown, outcomes)
	}
	return nil, nil
}

// statedOrder returns the places of the columns, if their names or the options say that they are ranked.
func (r *reading) statedOrder(shown []int) (order []int, ok bool) {
	place := func(k int) int {
		name := r.names[shown[k]]
		return map[bool]int{true: 1}[hasWord(name, loserRole)] - map[bool]int{true: 1}[hasWord(name, winnerRole)]
	}
	order = seq.Order(len(shown), func(a, b int) int { return place(a) - place(b) })
	onlyNames := len(shown) == len(seq.Filter(r.filled(), func(j int) bool { return !r.isIndex(j) && j != r.plan.rater }))
	return order, place(order[0]) < place(order[len(order)-1]) || isRankPlace(r.names[shown[0]]) || r.asked.As == AsRanking ||
		onlyNames && (r.Header == nil || r.asked.As == AsPairs)
}

func pairVerdict(names []string, lead float64) verdict {
	if math.IsNaN(lead) {
		return verdict{}
	} else if lead < 0 {
		names = []string{names[1], names[0]}
	}
	return verdict{lists: [][]string{names}, tie: lead == 0}
}

const tie, unknownSide = -1, -2

// sideReader returns what each value of column j says: the place of one of the shown columns, or a tie.
func (r *reading) sideReader(shown []int, j int) func(cell string) int {
	sides := map[string]int{}
	for _, word := range []string{"tie", "tied", "equal", "draw", "same", "both", "neither", "none", "=", "0.5", "0,5"} {
		sides[word] = tie
	}
	_, values := seq.Index(categories(r.cells(j)))
	hasZero := slices.Contains(values, "0")
	for k := range shown {
		sides[string(rune('a'+k))] = k
		if len(shown) > 2 && hasZero && !slices.Contains(values, fmt.Sprint(len(shown))) {
			sides[fmt.Sprint(k)] = k
		} else if !hasZero || slices.Contains(values, "2") {
			sides[fmt.Sprint(k+1)], sides["0"] = k, tie
		}
	}
	if len(shown) == 2 {
		sides["left"], sides["l"], sides["first"], sides["right"], sides["r"], sides["second"] = 0, 0, 0, 1, 1, 1
		if _, numbered := sides["2"]; numbered && slices.Contains(wordsOf(r.names[shown[1]]), "left") { // 1 is left, wherever its column stands
			sides["1"], sides["2"], sides["l"], sides["r"] = 1, 0, 1, 0
		}
	}
	for k, column := range shown {
		sides[strings.ToLower(r.names[column])] = k
		for _, word := range ownWords(r.names[column], r.names[shown[(k+1)%len(shown)]]) {
			if !r.isUnnamed(column) && (word != "1" || !hasZero || sides["0"] == 0 && k == 1) && (len(shown) == 2 || !sheet.IsDigits(word) || !hasZero) {
				sides[word] = k
			}
			if len(shown) == 2 && !r.isUnnamed(column) && slices.Contains(wordsOf(r.names[j]), word) && !sheet.IsDigits(word) { // as in "left_wins"
				sides["1"], sides["true"], sides["yes"], sides["0"], sides["false"], sides["no"] = k, k, k, 1-k, 1-k, 1-k
				return lookUpSide(sides)
			}
		}
	}
	return lookUpSide(sides)
}

func lookUpSide(sides map[string]int) func(cell string) int {
	return func(cell string) int {
		if side, known := sides[strings.TrimSuffix(strings.ToLower(strings.TrimSpace(cell)), ".0")]; known {
			return side
		}
		return unknownSide
	}
}

// namesSides tells whether every value of a column is a side or a tie, and both sides win.
func (r *reading) namesSides(shown []int, j int) bool {
	_, values := seq.Index(r.cells(j))
	sides := seq.Distinct(seq.Map(seq.Filter(values, func(cell string) bool { return !sheet.IsGap(cell) }), r.sideReader(shown, j)))
	return !slices.Contains(sides, unknownSide) && slices.Contains(sides, 0) && slices.Contains(sides, 1)
}

// byPicks reads rows that give the best of their items, the worst, or both, by name or by side.
func (r *reading) byPicks(shown, picks []int) (judge, error) {
	for _, j := range picks {
		if !isAnswer(r.names[j]) && !hasWord(r.names[j], loserRole) && !r.isUnnamed(j) && !slices.Contains(r.plan.values, j) {
			return nil, fmt.Errorf(`%[1]q picks one of the items, and its name does not say which: pass RatingOptions.Columns %[1]q if it is the winner, or call it "winner" or "loser"`, r.names[j])
		}
	}
	r.say("items from %s, and the choice from %s", quoted(r.namesOf(shown)), quoted(r.namesOf(picks)))
	readers := seq.Map(picks, func(j int) func(string) int { return r.sideReader(shown, j) })
	return func(row sheet.Row, names []string) (v verdict, err error) {
		best, worst := -1, -1
		for k, j := range picks {
			cell := row.Cell(j)
			side := slices.Index(names, cell)
			if sheet.IsGap(cell) {
				continue
			} else if side < 0 {
				side = readers[k](cell)
			}
			switch {
			case side == unknownSide:
				return v, fmt.Errorf("row %d: %q in %q is none of the items in %s: give the item's name or its column's, or \"tie\"", row.Line, cell, r.names[j], quoted(r.namesOf(shown)))
			case side == tie && len(names) == 2:
				return pairVerdict(names, 0), nil
			case hasWord(r.names[j], loserRole) || k == 1 && !hasWord(r.names[j], winnerRole):
				worst = side
			default:
				best = side
			}
		}
		for k, name := range names {
			if best >= 0 && k != best && name != "" {
				v.lists = append(v.lists, []string{names[best], name})
			}
			if worst >= 0 && k != worst && k != best && name != "" {
				v.lists = append(v.lists, []string{name, names[worst]})
			}
		}
		return v, nil
	}, nil
}

func (r *reading) readVerdicts(shown []int, decide judge) error {
	verdicts := make([]verdict, len(r.rows))
	for i, row := range r.rows {
		var err error
		if verdicts[i], err = decide(row, seq.Map(shown, row.Cell)); err != nil {
			return err
		}
		verdicts[i].row = i
	}
	return r.takeVerdicts(verdicts, true)
}

// takeVerdicts keeps the items of each list, and matches their names unless they are ids already.
func (r *reading) takeVerdicts(verdicts []verdict, match bool) (err error) {
	var names []string
	for _, v := range verdicts {
		names = append(names, slices.Concat(v.lists...)...)
	}
	ids, remarks, at := names, map[int]string{}, 0
	if match {
		if ids, remarks, err = r.toIDs(References{Names: names}); err != nil {
			return err
		}
	}
	var decided, tied []int // the rows of the comparisons, and of the ties
	r.Comparisons = [][]string{}
	selves := 0
	for _, v := range verdicts {
		for _, list := range v.lists {
			var kept []string
			for _, name := range list {
				if at++; ids[at-1] != "" {
					kept = append(kept, ids[at-1])
				} else if strings.TrimSpace(name) != "" {
					r.Unmatched = append(r.Unmatched, stray{r.rows[v.row], name, remarks[at-1]}.String())
				}
			}
			switch {
			case firstRepeat(kept) >= 0:
				selves++
			case len(kept) > 1 && v.tie:
				r.Ties, tied = append(r.Ties, [2]string(kept)), append(tied, v.row)
			case len(kept) > 1:
				r.Comparisons, decided = append(r.Comparisons, kept), append(decided, v.row)
			}
		}
	}
	if selves > 0 {
		r.leftOut = append(r.leftOut, words.Count(selves, "comparison")+" of an item with itself")
	}
	line := func(i int) int { return r.rows[i].Line }
	raters := categoriesIfAny(r.optional(r.plan.rater))
	r.Rows, r.Raters = seq.Map(decided, line), seq.IfAny(raters, decided)
	r.TieRows, r.TieRaters = seq.Map(tied, line), seq.IfAny(raters, tied)
	return r.checkOneQuestion(slices.Sorted(slices.Values(slices.Concat(decided, tied))))
}

// checkOneQuestion refuses comparisons on several traits, which would be taken for one.
func (r *reading) checkOneQuestion(rows []int) error {
	for _, j := range r.where(func(j int) bool {
		return j == r.plan.trait || r.is(traitRole, classRole)(j) && r.asked.TraitColumn != NoTraits
	}) {
		if _, traits := seq.Index(seq.At(categories(r.cells(j)), rows)); len(traits) > 1 {
			return fmt.Errorf("the comparisons differ in %[1]q (%[2]s): choose one with RatingOptions.Where %[1]s=%[3]s, or take all as one with RatingOptions.TraitColumn %[4]s",
				r.names[j], quoted(traits), traits[0], NoTraits)
		}
	}
	return nil
}

func categoriesIfAny(cells []string) []string {
	if cells == nil {
		return nil
	}
	return categories(cells)
}

// rankColumn returns the column of a table that has a row for each item with its rank, or -1.
func (r *reading) rankColumn() int {
	if r.asked.As == AsRanking && len(r.plan.values) == 1 {
		return r.plan.values[0]
	} else if r.plan.values != nil || r.first(r.is(ratingRole, labelRole, classRole)) >= 0 {
		return -1
	}
	return r.first(func(j int) bool {
		return !r.plan.uses(j) && (r.roles[j] == rankRole || r.asked.As == AsRanking && !r.is(listRole)(j)) && r.profiles[j].IsNumeric()
	})
}

// readRanks reads ranks, 1 for the best, within each list and rater. ids has the item of each row.
func (r *reading) readRanks(ids []string, rank int) error {
	ranks, err := r.readColumn(rank, false, r.asked.Missing)
	if err != nil {
		return err
	}
	r.plan.values = []int{rank}
	r.reportStrays()
	r.say("ranks, 1 for the best, from %q", r.names[rank])
	ranked, list := seq.Where(len(ids), ranks.Has), r.first(r.is(listRole))
	_, lists := seq.Group(seq.Map(ranked, func(i int) [2]string { return [2]string{r.rows[i].Cell(list), r.rows[i].Cell(r.plan.rater)} }))
	var verdicts []verdict
	for _, members := range lists {
		members = seq.At(ranked, members)
		first := members[0]
		slices.SortStableFunc(members, func(a, b int) int { return cmp.Compare(ranks.Values[a], ranks.Values[b]) })
		for k := 1; k < len(members); k++ {
			if a, b := members[k-1], members[k]; ranks.Values[a] == ranks.Values[b] {
				return fmt.Errorf(`rows %d and %d have the same rank: add a column "list" that tells the lists apart, or take ranks as scores with RatingOptions.Columns %q`,
					r.rows[a].Line, r.rows[b].Line, r.names[rank])
			}
		}
		verdicts = append(verdicts, verdict{row: first, lists: [][]string{seq.At(ids, members)}})
	}
	return r.takeVerdicts(verdicts, false)
}
