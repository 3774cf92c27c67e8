package score

import (
	"context"
	"slices"

	"facefold/internal/seq"
	"facefold/score/internal/gp"
	"facefold/score/internal/likelihood"
)

// OtherRaters stands in [Summary.Related] for the consensus that helped one rater's taste.
const OtherRaters = "the other raters"

// tasks are the columns that may help each other, and for each the other raters' consensus, if there is one.
type tasks struct {
	own, consensus []column
	// grouping is empty if no column can help another.
	grouping gp.Grouping
}

func (it *Items) newTasks(ctx context.Context, own, consensus []column) (tasks, error) {
	t := tasks{own: own, consensus: consensus}
	trained := seq.Filter(slices.Concat(own, consensus), column.isTrained)
	if len(trained) < 2 || !it.settings.uses(Sharing) {
		return t, nil
	}
	items := seq.Distinct(slices.Concat(seq.Map(trained, func(c column) []int { return c.problem.Rated.Items })...))
	given, _, err := it.groupsAmong(ctx, items)
	if err != nil {
		return t, err
	}
	_, sets := seq.Group(given)
	placeOf := seq.Places(items)
	for _, c := range trained {
		_, groups := seq.Group(c.problem.Rated.Groups)
		for _, members := range groups {
			sets = append(sets, seq.Map(members, func(at int) int { return placeOf[c.problem.Rated.Items[at]] }))
		}
	}
	groups, err := joinSets(len(items), sets)
	if err != nil {
		return t, err
	}
	hasLookalikes := slices.ContainsFunc(trained, func(c column) bool { return c.lookalikes > 0 })
	if hasLookalikes && it.settings.Groups == nil && !it.collection.Large {
		t.grouping, err = it.lookalikeFamilies(ctx, items, groups)
		return t, err
	}
	t.grouping = it.givenFamilies(items, groups)
	return t, nil
}

// beside lists what may help one column.
func (t tasks) beside(c int) (others []likelihood.Related) {
	if t.grouping.GroupOf == nil {
		return nil
	}
	for k, other := range t.own {
		if k != c && other.isTrained() {
			others = append(others, likelihood.Related{Name: other.ratings.Name, Trained: other.trained})
		}
	}
	if consensus := t.consensus[c]; consensus.isTrained() {
		others = append(others, likelihood.Related{Name: OtherRaters, Trained: consensus.trained, Alike: true})
	}
	return others
}

// share conditions a column on whatever helps it: its groups, given finer ones, and the related columns that it names.
func (it *Items) share(
	ctx context.Context,
	c column,
	others []likelihood.Related,
	grouping gp.Grouping,
	finer []int,
) (_ likelihood.Training, related []string, err error) {
	alone, p := c.trained.Training, c.problem
	if c.trained.NotGaussian {
		return alone, nil, nil
	} else if finer == nil {
		return p.Together(ctx, alone, others, grouping)
	}
	if alone, err = p.WithFamilies(ctx, alone, it.givenFamilies(p.Rated.Items, p.Rated.Groups), finer); err != nil {
		return alone, nil, err
	}
	joint, related, err := p.Together(ctx, alone, others, grouping)
	if err != nil || related == nil || !alone.IsShared() {
		return joint, related, err
	}
	if harms, err := p.HarmsMembers(ctx, joint, alone, finer); err != nil || harms {
		return alone, nil, err
	}
	return joint, related, nil
}
