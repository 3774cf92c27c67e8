package score

import (
	"context"
	"math"
	"slices"

	"facefold/internal/seq"
	"facefold/neighbors"
	"facefold/score/internal/gp"
	"facefold/score/internal/stats"
)

// The photos of one person share much of what the features miss, so their ratings tell of the unrated ones.
// This file finds such families, for a fit to several tasks.

func byItem(items, numbers []int) map[int]int {
	numberOf := make(map[int]int, len(items))
	for place, item := range items {
		numberOf[item] = numbers[place]
	}
	return numberOf
}

// givenFamilies takes each group of rated items for a family, with any others that the settings put in it.
func (it *Items) givenFamilies(rated, groups []int) gp.Grouping {
	g := gp.Grouping{GroupOf: byItem(rated, groups), FamilyOf: byItem(rated, groups)}
	named := map[string]int{}
	for place, name := range seq.IfAny(it.settings.Groups, rated) {
		named[name] = groups[place]
	}
	for item, name := range it.settings.Groups {
		if family, found := named[name]; found && name != "" {
			g.FamilyOf[item] = family
		}
	}
	return g
}

// lookalikeFamilies makes families of the items that are as near to each other as a group's members usually are.
func (it *Items) lookalikeFamilies(ctx context.Context, rated, groups []int) (g gp.Grouping, err error) {
	const nearest = 24
	x := it.collection.PCAScores.Gather(rated)
	lists, err := neighbors.All(ctx, x, min(nearest, x.Rows-1), neighbors.Options{Seed: it.settings.Seed})
	if err != nil {
		return g, err
	}
	reach := familyReach(lists, groups)
	pairs := familyPairs(lists, groups, reach)
	families, err := joinSets(len(rated), pairs)
	if err != nil {
		return g, err
	}
	_, sets := seq.Group(groups)
	if groups, err = joinSets(len(rated), append(sets, pairs...)); err != nil {
		return g, err
	}
	g = gp.Grouping{GroupOf: byItem(rated, groups), FamilyOf: byItem(rated, families)}

	closest, err := neighbors.Query(ctx, x, it.collection.PCAScores, 1)
	if err != nil {
		return g, err
	}
	for item, place := range closest.Index {
		if _, isRated := g.GroupOf[item]; !isRated && closest.SquaredDistance[item] <= reach {
			g.FamilyOf[item] = families[place]
		}
	}
	return g, nil
}

// familyPairs lists the pairs within reach. One that crosses groups must be an item and its nearest,
// so that it takes in the lookalikes that no one column has rated, and does not chain all the groups into one.
func familyPairs(lists neighbors.Lists, groups []int, reach float32) (pairs [][]int) {
	for i, group := range groups {
		index, distances := lists.Row(i)
		for rank, other := range index {
			if distances[rank] <= reach && (rank == 0 || groups[other] == group) {
				pairs = append(pairs, []int{i, int(other)})
			}
		}
	}
	return pairs
}

// familyReach is the squared distance that best tells members from strangers: the geometric mean of
// the usual one to an item's nearest in its group, and to its nearest outside.
func familyReach(lists neighbors.Lists, groups []int) float32 {
	var inside, outside []float64
	for i, group := range groups {
		index, distances := lists.Row(i)
		member := slices.IndexFunc(index, func(other int32) bool { return groups[other] == group })
		if member < 0 {
			continue
		}
		stranger := slices.IndexFunc(index, func(other int32) bool { return groups[other] != group })
		if stranger < 0 { // it is at least as far as the last
			stranger = lists.K - 1
		}
		inside = append(inside, float64(distances[member]))
		outside = append(outside, float64(distances[stranger]))
	}
	if len(inside) == 0 {
		return 0
	}
	return float32(math.Sqrt(stats.Quantile(0.5, inside) * stats.Quantile(0.5, outside)))
}
