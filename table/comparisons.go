package table

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"facefold/internal/seq"
	"facefold/table/internal/sheet"
)

// comparisons reads a table that ranks items against each other. It returns nil for any other.
func (g *grid) comparisons(options RatingOptions) (*Ratings, error) {
	winner, loser, rank := g.first(g.is(winnerRole)), g.first(g.is(loserRole)), g.first(g.is(rankRole))
	places := g.where(func(j int) bool { return isRankPlace(g.names[j]) })
	switch rated := g.first(g.is(ratingRole, labelRole, classRole)) >= 0; {
	case winner >= 0 && loser >= 0:
		return g.listPerRow(func(row sheet.Row) ([]string, error) { return []string{row.Cell(winner), row.Cell(loser)}, nil })
	case rated:
		return nil, nil
	case winner >= 0 && len(g.contestants(winner)) == 2:
		return g.choices(winner, g.contestants(winner))
	case len(places) < 2 && g.Header == nil && g.holdsOnlyNames():
		places = g.where(func(j int) bool { return !g.isBlank(j) })
	case len(places) < 2 && rank >= 0 && g.profiles[rank].IsNumeric():
		return g.rankColumn(rank, options)
	case len(places) < 2:
		return nil, nil
	}
	return g.listPerRow(func(row sheet.Row) ([]string, error) { return seq.Map(places, row.Cell), nil })
}

// holdsOnlyNames tells whether every column holds photos, or names that the first column has too.
func (g *grid) holdsOnlyNames() bool {
	columns := g.where(func(j int) bool { return !g.isBlank(j) })
	if len(columns) < 2 {
		return false
	}
	known := seq.Set(g.cells(columns[0]))
	return !slices.ContainsFunc(columns, func(j int) bool {
		p := g.profiles[j]
		return !p.IsPhotos() && (!p.IsText() || 4*len(seq.Filter(g.cells(j), func(name string) bool { return known[name] })) < p.Filled)
	})
}

// contestants returns the columns of the two items that a winner was chosen from.
func (g *grid) contestants(winner int) []int {
	others := g.where(func(j int) bool { return j != winner && g.roles[j] == unknownRole && !g.isIndex(j) })
	return prefer(others, func(j int) bool { return g.profiles[j].IsPhotos() })
}

// choices reads rows of two items and the winner, given by its name or by that of its column.
func (g *grid) choices(winner int, pair []int) (*Ratings, error) {
	return g.listPerRow(func(row sheet.Row) ([]string, error) {
		choice := row.Cell(winner)
		if sheet.IsGap(choice) {
			return nil, nil
		}
		side := slices.Index([]string{row.Cell(pair[0]), row.Cell(pair[1])}, choice)
		if side < 0 {
			side = indexOfName(g.namesOf(pair), choice)
		}
		if side < 0 {
			return nil, fmt.Errorf("row %d: the winner %.80q is neither of the items in %s: name one, or leave it empty for a tie", row.Line, choice, quoted(g.namesOf(pair)))
		}
		return []string{row.Cell(pair[side]), row.Cell(pair[1-side])}, nil
	})
}

func (g *grid) listPerRow(read func(sheet.Row) ([]string, error)) (*Ratings, error) {
	r, raters := g.newComparisons()
	for i, row := range g.rows {
		list, err := read(row)
		if err == nil {
			err = r.addList(seq.Filter(list, func(name string) bool { return strings.TrimSpace(name) != "" }), row.Line, raters, i)
		}
		if err != nil {
			return nil, err
		}
	}
	return r, nil
}

// newComparisons also returns each row's rater, or nil.
func (g *grid) newComparisons() (r *Ratings, raters []string) {
	if j := g.first(g.is(raterRole), g.is(personRole)); j >= 0 {
		raters = categories(g.cells(j))
	}
	return &Ratings{Comparisons: [][]string{}}, raters
}

func (r *Ratings) addList(list []string, line int, raters []string, i int) error {
	switch {
	case len(list) == 0:
		return nil
	case len(list) == 1:
		return fmt.Errorf("row %d compares %q with nothing: add the other item, or remove the row", line, list[0])
	case firstRepeat(list) >= 0:
		return fmt.Errorf("row %d compares an item with itself (%s): correct it, or remove the row", line, quoted(list))
	}
	if r.Rows, r.Comparisons = append(r.Rows, line), append(r.Comparisons, list); raters != nil {
		r.Raters = append(r.Raters, raters[i])
	}
	return nil
}

// rankColumn reads a row for each item with its rank, 1 for the best, within its list and rater.
func (g *grid) rankColumn(rank int, options RatingOptions) (*Ratings, error) {
	id, err := g.idColumn(options.IDColumn, []int{rank})
	if err != nil {
		return nil, err
	}
	ranks, err := g.readColumn(rank, false)
	if err != nil {
		return nil, err
	}
	r, raters := g.newComparisons()
	names, list, rater := g.itemNames(id), g.first(g.is(listRole)), g.first(g.is(raterRole), g.is(personRole))
	var groups [][]int
	groupOf := map[[2]string]int{}
	for i, row := range g.rows {
		if math.IsNaN(ranks.Values[i]) {
			continue
		}
		name := [2]string{row.Cell(list), row.Cell(rater)}
		if _, seen := groupOf[name]; !seen {
			groupOf[name], groups = len(groups), append(groups, nil)
		}
		groups[groupOf[name]] = append(groups[groupOf[name]], i)
	}
	for _, members := range groups {
		first := members[0]
		slices.SortStableFunc(members, func(a, b int) int { return cmp.Compare(ranks.Values[a], ranks.Values[b]) })
		for k := 1; k < len(members); k++ {
			if a, b := members[k-1], members[k]; ranks.Values[a] == ranks.Values[b] {
				return nil, fmt.Errorf(`rows %d and %d have the same rank: add a column "list" that tells the lists apart, or take ranks as scores with RatingOptions.Columns %q`,
					g.rows[a].Line, g.rows[b].Line, g.names[rank])
			}
		}
		if err := r.addList(seq.IfAny(names, members), g.rows[first].Line, raters, first); err != nil {
			return nil, err
		}
	}
	return r, nil
}
