package score

import (
	"context"
	"slices"

	"facefold/internal/seq"
	"facefold/score/internal/likelihood"
)

// OtherRaters stands in [Summary.Related] for the consensus that helped one rater's taste.
const OtherRaters = "the other raters"

// tasks are the columns that may help each other, and for each the other raters' consensus, if there is one.
type tasks struct {
	own, consensus []column
	// groupOf numbers the items that are held out together in any column. It is nil if no column can help another.
	groupOf map[int]int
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
	t.groupOf = map[int]int{}
	for place, group := range groups {
		t.groupOf[items[place]] = group
	}
	return t, err
}

// beside lists what may help one column.
func (t tasks) beside(c int) (others []likelihood.Related) {
	if t.groupOf == nil {
		return nil
	}
	for k, other := range t.own {
		if k != c && other.isTrained() {
			others = append(others, likelihood.Related{Name: other.ratings.Name, Training: other.trained.Training})
		}
	}
	if consensus := t.consensus[c]; consensus.isTrained() {
		others = append(others, likelihood.Related{Name: OtherRaters, Training: consensus.trained.Training, Alike: true})
	}
	return others
}
