package ratings

import (
	"cmp"
	"slices"
	"strings"

	"facefold/internal/filenames"
	"facefold/internal/grid"
	"facefold/internal/seq"
	"facefold/internal/sheet"
)

// mostSampled bounds the cells that are tried, since a column of times or comments may have millions.
const mostSampled = 2000

// findLateHeader takes the first row for a header if it holds only words, and names no item where the next one does.
func (r *reading) findLateHeader() {
	if r.Header != nil || r.items == nil || len(r.Body) < 2 {
		return
	}
	isData := func(cell string) bool { return r.IsNumber(cell) || filenames.PhotoExtension(cell) != "" }
	namesItem := func(row sheet.Row) bool { return r.items.choose(row.Cells, strongWays).fitting > 0 }
	if first := r.Body[0]; !slices.ContainsFunc(first.Cells, isData) && !namesItem(first) && namesItem(r.Body[1]) {
		r.Grid = r.Under(first)
	}
}

// proposeItems lists the choices of columns that may name the items. One without any goes by a row's position.
func (r *reading) proposeItems() []plan {
	if r.plan.items != nil || r.plan.nameParts != nil {
		return []plan{r.plan}
	}
	fits := r.bestFits()
	if len(fits) == 0 {
		return []plan{r.plan.withItems(r.itemsByLooks()...)}
	}
	columns := seq.Map(fits, func(f fit) int { return f.column })
	// Every photo on one side may have been renamed.
	if sides := seq.Filter(r.sides(), r.HoldsPhotos); len(sides) > len(columns) && slices.Contains(sides, columns[0]) {
		return []plan{r.plan.withItems(sides...)}
	}
	if !r.IsNumbers(columns[0]) && (len(columns) > 1 || r.Roles[columns[0]] != grid.Winner) {
		return []plan{r.plan.withItems(r.withoutSynonyms(columns)...)}
	}
	if sides := r.sides(); len(sides) > 1 {
		return []plan{r.plan.withItems(sides...)}
	}
	fits = r.likeliestNumbers(fits)
	if len(fits) == 0 {
		return []plan{r.plan}
	}
	plans := seq.Map(fits, func(f fit) plan { return r.plan.withItems(f.column) })
	if len(fits) > 1 { // or they are compared
		together := seq.Distinct(seq.Map(fits, func(f fit) int { return f.column }))
		plans = append(plans, r.plan.withItems(together...).withValues(AsRanking, r.plan.values...))
	}
	return plans
}

// fit is how well the cells of a column name the items.
type fit struct {
	column   int
	distinct int
	named    float64 // how many of the distinct cells do
}

func (f fit) share() float64 { return f.named / float64(f.distinct) }

// fits lists the columns that name some items in one of the ways, the best first.
func (r *reading) fits(ways []way, isEligible func(j int) bool) (all []fit) {
	for _, j := range r.Where(isEligible) {
		_, names := seq.Index(r.Cells(j))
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
	if r.items == nil {
		return nil
	}
	isID := func(j int) bool {
		return r.mayNameByNumber(j) && r.Is(grid.ID, grid.Photo)(j) && r.First(r.HoldsPhotos) < 0
	}
	attempts := []struct {
		ways       []way
		isEligible func(int) bool
	}{{strongWays, r.mayNameByText}, {strongWays, r.mayNameByNumber}, {allWays, r.mayNameByText}, {allWays, isID}}
	for _, attempt := range attempts {
		if all := r.fits(attempt.ways, attempt.isEligible); len(all) > 0 {
			// A column of classes may hold one word that is also a photo's name.
			return seq.Filter(all, func(f fit) bool {
				isComparable := 4*f.named >= all[0].named || r.IsNumbers(f.column)
				return 2*f.share() >= all[0].share() && isComparable || r.HoldsPhotos(f.column)
			})
		}
	}
	return nil
}

func (r *reading) mayName(j int) bool {
	isOther := r.Is(grid.Rating, grid.Note, grid.Fingerprint)(j) && !r.HoldsPhotos(j)
	return j != r.plan.rater && j != r.plan.trait && !isOther
}

func (r *reading) mayNameByText(j int) bool {
	return r.mayName(j) && r.Profiles[j].Numbers < r.Profiles[j].Filled && !r.IsNumbers(j)
}

func (r *reading) mayNameByNumber(j int) bool {
	isWhole := r.IsNumbers(j) && (r.Profiles[j].Whole == r.Profiles[j].Numbers || r.Roles[j] == grid.Photo)
	isOther := grid.HasWord(r.Names[j], grid.Rater) || r.Is(grid.Remark, grid.Class, grid.Label)(j)
	return r.mayName(j) && isWhole && !isOther && !slices.Contains(r.plan.values, j) && len(r.Filled()) > 1
}

// withoutSynonyms drops a column that names the same item as a better one in every row,
// as a file's name does beside its path. The result is in the file's order.
func (r *reading) withoutSynonyms(columns []int) (kept []int) {
	if len(columns) == 1 {
		return columns
	}
	rows, items := seq.Spaced(r.Body, mostSampled), map[int][]int{}
	for _, j := range columns {
		places, names := seq.Index(seq.Map(rows, func(row sheet.Row) string { return row.Cell(j) }))
		items[j] = seq.At(r.items.choose(names, allWays).items, places)
	}
	matched := func(j int) int { return len(seq.Filter(items[j], func(item int) bool { return item >= 0 })) }
	slices.SortStableFunc(columns, func(a, b int) int { return matched(b) - matched(a) })
	for _, j := range columns {
		isSynonym := func(other int) bool {
			return slices.EqualFunc(items[j], items[other], func(a, b int) bool { return a == b || min(a, b) < 0 })
		}
		if !slices.ContainsFunc(kept, isSynonym) || r.Is(grid.Winner, grid.Loser)(j) {
			kept = append(kept, j)
		}
	}
	return seq.Distinct(kept)
}

// likeliestNumbers narrows down the columns of numbers that fit numbered photos, as raters, trials and ratings all do.
// It returns none if the numbers only happen to be small.
func (r *reading) likeliestNumbers(fits []fit) []fit {
	const longestScale = 11
	countsRows := func(f fit) bool { return r.IsIndex(f.column) || r.Counts(f.column) }
	isPhoto := func(f fit) bool { return grid.HasWord(r.Names[f.column], grid.Photo) }
	isNamed := func(f fit) bool { return isPhoto(f) || r.Roles[f.column] == grid.ID }
	isOnce := func(f fit) bool { return f.distinct == len(r.Body) }
	if r.items.numbered() && len(r.Body) == len(r.items.ids) &&
		!slices.ContainsFunc(fits, isOnce) && !slices.ContainsFunc(fits, isNamed) {
		return nil
	}
	best, filled := fits[0], r.Filled()
	preferences := []func(fit) bool{
		func(f fit) bool { return isPhoto(f) && r.NamingColumn() == f.column },
		func(f fit) bool { return isNamed(f) && !countsRows(f) },
		func(f fit) bool { // a last column of few values is the rating
			return f.column != slices.Max(filled) || f.distinct > longestScale || isNamed(f) || r.plan.values != nil
		},
		func(f fit) bool {
			isPersonShown := r.Roles[f.column] == grid.Person && isOnce(f) && !countsRows(f)
			return isPersonShown || !r.Is(grid.Person, grid.Rank, grid.List)(f.column)
		},
		func(f fit) bool { return len(filled) > 2 || f.column == filled[0] },
		func(f fit) bool { return isNamed(f) || !countsRows(f) && f.named >= best.named },
		isOnce,
	}
	for _, isPreferred := range preferences {
		fits = seq.Prefer(fits, isPreferred)
	}
	if len(fits) > 1 && fits[0].named >= max(2*fits[1].named, float64(len(r.items.ids))/2) {
		return fits[:1]
	}
	return fits
}

// itemsByLooks is for a table that is read without items, or that fits none: it gives the message its examples.
func (r *reading) itemsByLooks() []int {
	if photos := r.Where(r.HoldsPhotos); len(photos) > 1 && r.items == nil {
		return photos
	} else if sides := r.sides(); len(sides) > 1 {
		return sides
	} else if j := r.NamingColumn(); j >= 0 && !slices.Contains(r.plan.values, j) {
		return []int{j}
	}
	filled := r.Filled()
	isFree := func(j int) bool { return !slices.Contains(r.plan.values, j) && r.Is(grid.Unknown, grid.Person)(j) }
	isText := func(j int) bool { return isFree(j) && r.Profiles[j].IsText() }
	isNames := func(j int) bool { return isText(j) && seq.FirstRepeat(r.Cells(j)) < 0 }
	if len(filled) == 0 || len(filled) == 1 && (r.Header != nil || !isNames(filled[0])) {
		return nil
	}
	isFirst := func(j int) bool { return j == filled[0] && isFree(j) && (r.Profiles[j].IsWhole() || len(r.Body) == 0) }
	if j := r.First(isNames, isText, r.IsIndex, isFirst); j >= 0 {
		return []int{j}
	}
	return nil
}

// findRater goes by the headings. ids has the item of each row, or is nil if a row has several.
func (r *reading) findRater(ids []string) {
	if r.plan.rater >= 0 {
		return
	}
	repeats := ids == nil || seq.FirstRepeat(ids) >= 0
	isBareTriple := r.Header == nil && len(r.Names) == 3 && !slices.Contains(r.plan.items, 2) && r.Profiles[2].IsNumeric()
	r.plan.rater = r.First(
		func(j int) bool { return !r.plan.uses(j) && r.Roles[j] == grid.Rater },
		func(j int) bool { return !r.plan.uses(j) && r.Roles[j] == grid.Person && repeats },
		// Without a header: rater, photo, rating, or photo, rater, rating.
		func(j int) bool {
			return !r.plan.uses(j) && isBareTriple && ids != nil && repeats && (j == 0 || j == 1 && r.Profiles[j].IsText())
		},
	)
}
