package table

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"facefold/internal/filenames"
	"facefold/internal/seq"
	"facefold/table/internal/sheet"
)

// fit is how well the cells of a column name the items.
type fit struct {
	column   int
	distinct int
	named    float64 // how many of the distinct cells do
}

func (f fit) share() float64 { return f.named / float64(f.distinct) }

// mostSampled bounds the cells that are tried, since a column of times or comments may have millions.
const mostSampled = 2000

// fits lists the columns that name some items in one of the ways, the best first.
func (r *reading) fits(ways []way, eligible func(j int) bool) (all []fit) {
	for _, j := range r.where(eligible) {
		_, names := seq.Index(r.cells(j))
		names = seq.Filter(names, func(name string) bool { return strings.TrimSpace(name) != "" })
		sample := seq.Spaced(names, mostSampled)
		if found := r.items.choose(sample, ways); found.fitting > 0 {
			all = append(all, fit{j, len(names), float64(found.fitting*len(names)) / float64(len(sample))})
		}
	}
	slices.SortStableFunc(all, func(a, b fit) int { return cmp.Compare(b.named, a.named) })
	return all
}

// bestFits tries text before numbers, which fit by chance wherever photos are numbered, and the weak ways last.
func (r *reading) bestFits() []fit {
	free := func(j int) bool {
		return j != r.plan.rater && j != r.plan.trait && j != r.plan.fingerprint && (r.profiles[j].IsPhotos() || !r.is(ratingRole, noteRole)(j))
	}
	text := func(j int) bool { return free(j) && r.profiles[j].Numbers < r.profiles[j].Filled && !r.isNumbers(j) }
	whole := func(j int) bool {
		return free(j) && r.isNumbers(j) && (r.profiles[j].Whole == r.profiles[j].Numbers || r.roles[j] == photoRole) && !slices.Contains(r.plan.values, j) &&
			!hasWord(r.names[j], raterRole) && !r.is(remarkRole, classRole, labelRole)(j) && len(r.filled()) > 1
	}
	for _, attempt := range []struct {
		ways     []way
		eligible func(int) bool
	}{{strongWays, text}, {strongWays, whole}, {allWays, text}, {allWays, func(j int) bool { return whole(j) && r.is(idRole, photoRole)(j) && r.first(r.holdsPhotos) < 0 }}} {
		all := r.fits(attempt.ways, attempt.eligible)
		if len(all) > 0 {
			// A column of classes may hold one word that is also a photo's name.
			return seq.Filter(all, func(f fit) bool {
				return 2*f.share() >= all[0].share() && (4*f.named >= all[0].named || r.isNumbers(f.column)) || r.holdsPhotos(f.column)
			})
		}
	}
	return nil
}

// findLateHeader takes the first row for a header if it holds only words, and names none of the items that the next one does.
func (r *reading) findLateHeader() {
	if r.Header != nil || r.items == nil || len(r.rows) < 2 {
		return
	}
	first := r.rows[0]
	isData := func(cell string) bool { return r.isNumber(cell) || filenames.PhotoExtension(cell) != "" }
	if !slices.ContainsFunc(first.Cells, isData) && r.items.choose(first.Cells, strongWays).fitting == 0 && r.items.choose(r.rows[1].Cells, strongWays).fitting > 0 {
		r.grid = r.under(first)
	}
}

// under returns the table below one of its first rows, with that as its header.
func (g *grid) under(header sheet.Row) *grid {
	file := *g.Sheet
	file.Header, file.HeaderLine = seq.Map(header.Cells, strings.TrimSpace), header.Line
	return newGrid(&file, seq.Filter(slices.Concat(g.Titles, g.rows), func(row sheet.Row) bool { return row.Line > header.Line }))
}

// itemColumns returns the columns that name items, in the file's order: none if a row's position does.
func (r *reading) itemColumns() ([]int, error) {
	if r.plan.id >= 0 || r.asked.Name != "" {
		return nil, nil
	}
	var fits []fit
	if r.items != nil {
		fits = r.bestFits()
	}
	if len(fits) == 0 {
		return r.columnsByLooks(), nil
	}
	columns := seq.Map(fits, func(f fit) int { return f.column })
	if !r.isNumbers(columns[0]) && (len(columns) > 1 || r.roles[columns[0]] != winnerRole) {
		return seq.Distinct(r.withoutSynonyms(columns)), nil
	}
	if sides := r.sides(); len(sides) > 1 {
		return sides, nil
	}
	return r.amongNumbers(fits)
}

// withoutSynonyms drops a column that names the same item as a better one in every row, as a file's name does beside its path.
func (r *reading) withoutSynonyms(columns []int) (kept []int) {
	rows, items := seq.Spaced(r.rows, mostSampled), map[int][]int{}
	for _, j := range columns[:len(columns)*min(len(columns)-1, 1)] {
		places, names := seq.Index(seq.Map(rows, func(row sheet.Row) string { return row.Cell(j) }))
		items[j] = seq.At(r.items.choose(names, allWays).items, places)
	}
	matched := func(j int) int { return len(seq.Filter(items[j], func(item int) bool { return item >= 0 })) }
	for _, j := range slices.SortedStableFunc(slices.Values(columns), func(a, b int) int { return matched(b) - matched(a) }) {
		differs := func(other int) bool {
			return len(seq.Where(len(rows), func(i int) bool { return min(items[j][i], items[other][i]) >= 0 && items[j][i] != items[other][i] })) > 0
		}
		if len(seq.Filter(kept, differs)) == len(kept) || r.is(winnerRole, loserRole)(j) {
			kept = append(kept, j)
		}
	}
	return kept
}

// amongNumbers chooses between columns of numbers that all fit numbered photos, as raters, trials and ratings do.
func (r *reading) amongNumbers(fits []fit) ([]int, error) {
	counts := func(f fit) bool { return r.isIndex(f.column) || r.counts(f.column) }
	named := func(f fit) bool { return hasWord(r.names[f.column], photoRole) || r.roles[f.column] == idRole }
	once := func(f fit) bool { return f.distinct == len(r.rows) }
	if r.items.numbered() && len(r.rows) == len(r.items.ids) && !slices.ContainsFunc(fits, once) && !slices.ContainsFunc(fits, named) {
		return nil, nil // a row for each item, and numbers that only happen to be small
	}
	best, last := fits[0], slices.Max(r.filled())
	fits = prefer(fits, func(f fit) bool { return f.column != last || f.distinct > 11 || named(f) || r.plan.values != nil }) // a short scale
	fits = prefer(fits, func(f fit) bool {
		return !r.is(personRole, rankRole, listRole)(f.column) || r.is(personRole)(f.column) && once(f) && !counts(f)
	})
	fits = prefer(fits, func(f fit) bool { return hasWord(r.names[f.column], photoRole) && r.namingColumn() == f.column })
	fits = prefer(fits, func(f fit) bool { return named(f) && !counts(f) })
	if len(r.filled()) > 2 { // otherwise the second column is the rating
		fits = prefer(fits, func(f fit) bool { return !counts(f) && f.named >= best.named })
	}
	fits = prefer(prefer(fits, named), once)
	if len(fits) == 1 || len(r.filled()) == 2 || fits[0].named >= max(2*fits[1].named, float64(len(r.items.ids))/2) {
		if len(r.filled()) == 2 {
			return []int{slices.MinFunc(fits, func(a, b fit) int { return a.column - b.column }).column}, nil
		}
		return []int{fits[0].column}, nil
	}
	names := seq.Map(fits, func(f fit) string { return r.names[f.column] })
	return nil, fmt.Errorf("the columns %s could each name the items: choose with RatingOptions.IDColumn NAME, or if the rows are comparisons pass RatingOptions.As pairs or ranking", quoted(names))
}

// sides returns the columns whose names, or the options, say that they hold the items of a comparison.
func (r *reading) sides() []int {
	candidates := r.where(func(j int) bool {
		return r.profiles[j].Filled > 0 && !r.isIndex(j) && j != r.plan.rater && !r.is(raterRole, personRole, listRole, remarkRole, noteRole, fingerprintRole)(j)
	})
	if places := seq.Filter(candidates, func(j int) bool { return isRankPlace(r.names[j]) }); len(places) > 1 {
		return places
	} else if r.first(r.is(winnerRole)) >= 0 && r.first(r.is(loserRole)) >= 0 {
		return r.where(r.is(winnerRole, loserRole))
	}
	candidates = seq.Filter(candidates, func(j int) bool {
		return !r.is(winnerRole, labelRole, ratingRole)(j) && !slices.Contains(r.plan.values, j)
	})
	if twins := seq.Filter(candidates, func(j int) bool {
		return slices.ContainsFunc(candidates, func(other int) bool { return areSides(r.names[j], r.names[other]) })
	}); len(twins) > 1 {
		return twins
	} else if r.asked.As.compares() || r.first(r.is(winnerRole)) >= 0 && len(candidates) == 2 {
		return candidates
	}
	return nil
}

// columnsByLooks is for a file that is read without items, or that fits none: it gives the message its examples.
func (r *reading) columnsByLooks() []int {
	if photos := r.where(r.holdsPhotos); len(photos) > 1 && r.items == nil {
		return photos
	} else if sides := r.sides(); len(sides) > 1 {
		return sides
	}
	free := func(j int) bool { return !slices.Contains(r.plan.values, j) && r.is(unknownRole, personRole)(j) }
	filled := r.filled()
	if j := r.namingColumn(); j >= 0 && !slices.Contains(r.plan.values, j) {
		return []int{j}
	} else if len(filled) == 0 || len(filled) == 1 && (r.Header != nil || !r.profiles[filled[0]].IsText() || firstRepeat(r.cells(filled[0])) >= 0) {
		return nil
	}
	j := r.first(
		func(j int) bool { return free(j) && r.profiles[j].IsText() && firstRepeat(r.cells(j)) < 0 },
		func(j int) bool { return free(j) && r.profiles[j].IsText() },
		r.isIndex,
		func(j int) bool { return j == filled[0] && free(j) && (r.profiles[j].IsWhole() || len(r.rows) == 0) },
	)
	return seq.Filter([]int{j}, func(j int) bool { return j >= 0 })
}

// findRater goes by the columns' names. names has the item of each row.
func (r *reading) findRater(names []string) {
	if r.plan.rater >= 0 {
		return
	}
	free := func(j int) bool { return !r.plan.uses(j) }
	r.plan.rater = r.first(
		func(j int) bool { return free(j) && r.roles[j] == raterRole },
		func(j int) bool {
			return free(j) && r.roles[j] == personRole && (names == nil || firstRepeat(names) >= 0)
		},
		// Without a header: rater, photo, rating, or photo, rater, rating.
		func(j int) bool {
			return free(j) && r.Header == nil && len(r.names) == 3 && j < 2 && r.plan.id < 2 && r.profiles[2].IsNumeric() && (j == 0 || r.profiles[j].IsText()) && firstRepeat(names) >= 0
		},
	)
}
