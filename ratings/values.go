package ratings

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"facefold/internal/grid"
	"facefold/internal/seq"
	"facefold/internal/words"
)

// proposeValues lists the ways to read rows that are each about one item. The headings rank them: a name such as
// "rating" comes first, and then a series such as rater1, rater2. The cells never choose between two headings.
func (r *reading) proposeValues() ([]plan, error) {
	if r.plan.values != nil {
		return r.proposeForms(r.plan.values), nil
	}
	candidates := r.Where(r.mayHoldValues)
	if len(candidates) == 0 {
		const format = "it has no column of ratings, only %s: each row needs a name and a rating"
		return nil, fmt.Errorf(format, words.Some(r.Names))
	}
	plans := r.proposeAmong(candidates)
	if len(plans) == 1 {
		r.out.Ignored = r.NamesOf(seq.Filter(candidates, func(j int) bool {
			return !plans[0].uses(j) && r.Profiles[j].Filled > 0 && r.Roles[j] != grid.List && !r.isEstimate(j)
		}))
	}
	return plans, nil
}

func (r *reading) mayHoldValues(j int) bool {
	profile := r.Profiles[j]
	isRowNumber := j == 0 && r.Header == nil && len(r.Filled()) > 2 && r.out.source.Counts(j)
	isComment := r.Roles[j] == grid.Note && !profile.IsNumeric() && 2*profile.Numerals <= profile.Filled
	isOther := r.Is(grid.Photo, grid.ID, grid.Remark, grid.Fingerprint)(j) || r.HoldsPhotos(j) || r.IsIndex(j)
	isKeyPressed := grid.Key(r.Names[j]) == "key" && seq.FirstRepeat(r.Cells(j)) >= 0
	return !r.plan.uses(j) && !r.IsBlank(j) && !isRowNumber && !isComment && (!isOther || isKeyPressed)
}

func (r *reading) proposeAmong(candidates []int) []plan {
	if own := r.ownRatings(); own.values != nil {
		return []plan{own}
	}
	numeric := seq.Filter(candidates, func(j int) bool { return !r.Profiles[j].IsText() && !r.isSummaryName(j) })
	if r.plan.form != "" {
		return []plan{r.plan.withValues(r.plan.form, r.columnsFor(r.plan.form, candidates, numeric)...)}
	}
	if named := seq.Filter(candidates, r.Is(grid.Rating)); len(named) > 0 {
		return r.proposeEach(named)
	}
	var telling []plan
	for _, series := range r.seriesAmong(numeric) {
		if r.isRatersOwn(series[0]) && r.plan.rater < 0 {
			telling = append(telling, r.plan.withValues(AsRaters, series...))
		} else if r.areCounts(series) && (r.namesLevels(series[0]) || len(series) == len(r.plausible(candidates))) {
			telling = append(telling, r.plan.withValues(AsDistribution, series...))
		}
	}
	if telling != nil {
		return telling
	}
	return r.proposeEach(r.plausible(candidates))
}

// plausible narrows the candidates to those that could be learned: they vary, and are no free text, dates or counters.
func (r *reading) plausible(candidates []int) []int {
	candidates = seq.Prefer(candidates, func(j int) bool { return r.Profiles[j].Filled > 0 })
	candidates = seq.Prefer(candidates, func(j int) bool {
		last := slices.Concat([]string{""}, grid.WordsOf(r.Names[j]))
		isIdentifier := slices.Contains([]string{"id", "ids", "uid"}, last[len(last)-1])
		isStray := r.Header != nil && r.IsUnnamed(j)
		return !isIdentifier && !isStray && !r.Is(grid.List, grid.Trait, grid.Person)(j) && !r.HoldsDates(j)
	})
	return seq.Prefer(candidates, func(j int) bool {
		distinct, profile := len(seq.Set(seq.Filter(r.categoriesOf(j), isFilled))), r.Profiles[j]
		if profile.IsText() {
			return r.Roles[j].IsTarget() || 1 < distinct && distinct < profile.Filled
		}
		return r.Roles[j].IsTarget() || len(r.Body) < 3 || distinct > 1 && (r.Roles[j] == grid.Rank || !r.Counts(j))
	})
}

func isFilled(cell string) bool { return cell != "" }

// proposeEach has a plan for each of the columns, and for what they could be together.
func (r *reading) proposeEach(columns []int) (plans []plan) {
	for _, j := range columns {
		isRank := r.Roles[j] == grid.Rank && r.Profiles[j].IsNumeric()
		if isRank || len(columns) == 1 && r.looksRanked(j) {
			plans = append(plans, r.plan.withValues(AsRanking, j))
		}
		if !isRank {
			plans = append(plans, r.plan.withValues(AsScores, j))
		}
	}
	if len(columns) > 1 {
		plans = append(plans, r.plan.withValues(AsScores, columns...))
	}
	numeric := seq.Filter(columns, func(j int) bool { return r.Profiles[j].IsNumeric() })
	if len(numeric) > 1 {
		plans = append(plans, r.plan.withValues(AsRaters, numeric...), r.plan.withValues(AsDistribution, numeric...))
	}
	return plans
}

// columnsFor returns the columns that are meant if the user gives only the form.
func (r *reading) columnsFor(form Form, candidates, numeric []int) []int {
	if form == AsRanking {
		ranks := seq.Prefer(seq.Prefer(candidates, func(j int) bool { return r.Roles[j] != grid.List }), r.Is(grid.Rank))
		return seq.Prefer(ranks, func(j int) bool { return slices.Contains(numeric, j) })[:1]
	}
	numeric = seq.Prefer(numeric, func(j int) bool { return form == AsRaters && r.isRatersOwn(j) })
	if series := r.seriesAmong(numeric); series != nil {
		return series[0]
	}
	return seq.Prefer(candidates, func(j int) bool { return slices.Contains(numeric, j) })
}

// proposeForms takes the columns that the user named for several scores, unless they show otherwise.
func (r *reading) proposeForms(values []int) []plan {
	scores := r.plan.withValues(cmp.Or(r.plan.form, AsScores), values...)
	isText := func(j int) bool { return r.Profiles[j].IsText() }
	if r.plan.form != "" || len(values) == 1 || len(r.plan.classes) > 0 || slices.ContainsFunc(values, isText) {
		return []plan{scores}
	}
	series := r.seriesAmong(values)
	isSeries := series != nil && len(series[0]) == len(values)
	switch {
	case isSeries && r.isRatersOwn(values[0]):
		return []plan{scores.withValues(AsRaters, values...)}
	case isSeries && len(values) > 2 && r.areCounts(values):
		return []plan{scores.withValues(AsDistribution, values...)}
	case r.agreeLikeRaters(values):
		return []plan{scores.withValues(AsRaters, values...), scores}
	}
	return []plan{scores}
}

// ownRatings recognises the output of score. With several quantities, each has its columns behind a prefix.
func (r *reading) ownRatings() plan {
	own := r.plan.withValues(AsScores)
	for j, name := range r.Names {
		prefix, isRating := strings.CutSuffix(name, "rating")
		has := func(column string) bool { return slices.Contains(r.Names, prefix+column) }
		if isRating && has("score") && has("low") && has("high") {
			own.values = append(own.values, j)
			if has("probability") {
				own.classes = append(own.classes, j)
			}
		}
	}
	return own
}

// isEstimate tells whether a column is one of those that score writes beside the ratings.
func (r *reading) isEstimate(j int) bool {
	own := r.ownRatings()
	return own.values != nil && !own.uses(j)
}

// looksRanked tells whether a column without a telling name holds the numbers from 1 up, each once.
func (r *reading) looksRanked(j int) bool {
	const fewest = 12
	if len(r.Body) < fewest || r.Roles[j].IsTarget() || !r.Profiles[j].IsWhole() {
		return false
	}
	ranks := seq.Tabulate(len(r.Body), func(i int) string { return strconv.Itoa(i + 1) })
	return slices.Equal(seq.Distinct(r.Cells(j)), seq.Distinct(ranks))
}

// findClasses adds the values that hold classes to those that the user named. Raters share one kind.
func (r *reading) findClasses() {
	p := &r.plan
	p.classes = seq.Filter(p.values, func(j int) bool { return slices.Contains(p.classes, j) || r.holdsClasses(j) })
	if p.form == AsRaters && len(p.classes) > 0 {
		p.classes = p.values
	}
}

// holdsClasses never lets a typo, or a unit after each number, turn scores into classes.
func (r *reading) holdsClasses(j int) bool {
	p := r.Profiles[j]
	switch {
	case r.IsClassLabel(r.Names[j]):
		return true
	case r.Roles[j] == grid.Class:
		return p.Whole == p.Numbers
	case !p.IsText():
		return false
	}
	_, err := r.readColumn(j, false)
	return err != nil && 2*p.Numerals <= p.Filled && (r.Roles[j] != grid.Rating || p.Numbers == 0)
}
