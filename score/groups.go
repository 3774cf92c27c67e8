package score

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"facefold/graph"
	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/neighbors"
	"facefold/score/internal/preprocess"
	"facefold/score/internal/stats"
)

// Duplicates names each item's set of exact and near copies by its first item.
func (it *Items) Duplicates(ctx context.Context) ([]int, error) {
	return it.collection.Duplicates(ctx, it.collection.Items)
}

// Groups numbers the sets of items that must stay on one side of a split:
// those that the settings group, joined wherever two hold duplicates.
func (it *Items) Groups(ctx context.Context) ([]int, error) {
	groups, _, err := it.groupsAmong(ctx, it.collection.Items)
	return groups, err
}

// groupsAmong also names each item's set of copies.
func (it *Items) groupsAmong(ctx context.Context, items []int) (groups, copies []int, err error) {
	if copies, err = it.collection.Duplicates(ctx, items); err != nil {
		return nil, nil, err
	}
	names := seq.IfAny(it.settings.Groups, items)
	_, sets := seq.Group(copies)
	_, named := seq.Group(names)
	named = seq.Filter(named, func(set []int) bool { return names[set[0]] != "" })
	groups, err = joinSets(len(items), append(sets, named...))
	return groups, copies, err
}

// groupsGoOn tells whether many of the unrated items are in the given groups of rated ones.
func (it *Items) groupsGoOn(rated []int) bool {
	const oneIn = 4
	isRated, isMember := seq.Set(rated), it.inGroupsOf(rated)
	members := seq.Where(len(it.settings.Groups), func(item int) bool { return isMember(item) && !isRated[item] })
	return oneIn*len(members) > it.Len()-len(rated)
}

// inGroupsOf returns a test for being in the given group of one of some items. It needs groups in the settings.
func (it *Items) inGroupsOf(items []int) func(item int) bool {
	names := seq.Set(seq.IfAny(it.settings.Groups, items))
	delete(names, "")
	return func(item int) bool { return names[it.settings.Groups[item]] }
}

// joinSets numbers n things so that the members of each set have one number.
func joinSets(n int, sets [][]int) ([]int, error) {
	var edges []graph.Edge
	for _, set := range sets {
		for _, member := range set[1:] {
			edges = append(edges, graph.Edge{From: set[0], To: member, Weight: 1})
		}
	}
	joined, err := graph.FromEdges(n, edges)
	if err != nil {
		return nil, err
	}
	groups, _ := seq.Group(joined.Components())
	return groups, nil
}

// ratedPair is two places among the rated items.
type ratedPair struct {
	a, b     int
	distance float32
	// Two that are each other's nearest are joined whatever the count, or tuning would narrow the kernel to them.
	mutual bool
}

// joinLookalikes joins the lookalikes among the rated items that were given no group.
func (it *Items) joinLookalikes(ctx context.Context, rated, groups []int) ([]int, error) {
	names := it.settings.Groups
	if names == nil {
		return it.matchDistances(ctx, rated, groups, it.sampleOthers(rated))
	}
	unnamed := seq.Where(len(rated), func(at int) bool { return names[rated[at]] == "" })
	items := seq.At(rated, unnamed)
	joined, err := it.matchDistances(ctx, items, seq.At(groups, unnamed), it.sampleOthers(items))
	if err != nil {
		return nil, err
	}
	_, sets := seq.Group(groups)
	_, lookalikes := seq.Group(joined)
	for _, members := range lookalikes {
		sets = append(sets, seq.At(unnamed, members))
	}
	return joinSets(len(rated), sets)
}

// sampleOthers returns enough of the other items to show how far those lie from the rated ones.
func (it *Items) sampleOthers(rated []int) []int {
	const sampled = 1000
	return it.collection.SampleExcept(rated, sampled)
}

// matchDistances joins groups of rated items, until one that is held out lies as far from the others as
// unrated items do (Milà et al. 2022). It finds repeated people and bursts, and leaves a random sample alone.
func (it *Items) matchDistances(ctx context.Context, rated, groups, others []int) ([]int, error) {
	const fewest, nearest = 20, 24
	c := &it.collection
	if min(len(others), len(rated)) < fewest || c.Discrete {
		return groups, nil
	}
	if near := it.amongTheSame(rated, others); len(near) >= fewest {
		others = near
	}
	x := c.PCAScores.Gather(rated)
	outside, err := neighbors.Query(ctx, x, c.PCAScores.Gather(others), 1)
	if err != nil {
		return nil, err
	}
	usual := slices.Sorted(slices.Values(matrix.Convert[float64](matrix.Column(outside.SquaredDistance)).Data))
	shareWithin := func(distance float32) float64 { return seq.MidRank(usual, float64(distance)) }
	closePairs := func(k int) (pairs []ratedPair, err error) {
		lists, err := neighbors.All(ctx, x, min(k, len(rated)-1), neighbors.Options{Seed: c.Seed})
		for at, distance := range lists.SquaredDistance {
			if a, b := at/lists.K, int(lists.Index[at]); shareWithin(distance) < 0.5 && groups[a] != groups[b] {
				pairs = append(pairs, ratedPair{a, b, distance, at%lists.K == 0 && int(lists.Index[b*lists.K]) == a})
			}
		}
		slices.SortStableFunc(pairs, func(p, q ratedPair) int { return cmp.Compare(p.distance, q.distance) })
		return pairs, err
	}
	pairs, err := closePairs(3)
	if err != nil || !areCloser(pairs, shareWithin, len(rated), len(usual)) {
		return groups, err
	}
	if pairs, err = closePairs(nearest); err != nil {
		return nil, err
	}
	return joinPairs(pairs, groups, usual), nil
}

// joinPairs takes the pairs closest first, and the sorted squared distances of unrated items from the rated.
func joinPairs(pairs []ratedPair, groups []int, usual []float64) []int {
	rated := len(groups)
	groups, members := seq.Group(groups)
	near := map[int]bool{} // the items with a neighbour this close, outside their group
	for _, p := range pairs {
		into, from := groups[p.a], groups[p.b]
		// Only a pair much closer than any unrated item comes may make a large group.
		largest := rated / 10
		if 2*float64(p.distance) < usual[len(usual)/100] {
			largest = rated / 3
		}
		tooManyAreNear := float64(len(near)+1) > seq.MidRank(usual, float64(p.distance))*float64(rated)
		switch {
		case into == from || near[p.a] && near[p.b]:
		case (p.mutual || tooManyAreNear) && len(members[into])+len(members[from]) <= largest:
			for _, member := range members[from] {
				groups[member] = into
			}
			members[into] = append(members[into], members[from]...)
		default:
			near[p.a], near[p.b] = true, true
		}
	}
	groups, _ = seq.Group(groups)
	return groups
}

// amongTheSame keeps the others that lie within the rated items' spread along the main directions.
// Beside a whole group that was not rated, any rated items would seem to be unusually close to each other.
func (it *Items) amongTheSame(rated, others []int) []int {
	x := it.collection.PCAScores
	both := slices.Concat(rated, others)
	distances := make([]float64, len(both))
	for j := range min(x.Cols, preprocess.LeadingColumns) {
		places := seq.Map(both, func(item int) float64 { return float64(x.At(item, j)) })
		mean, variance := stat.MeanVariance(places[:len(rated)], nil)
		for at, place := range places {
			distances[at] += stats.Square(place-mean) / (variance + math.SmallestNonzeroFloat32)
		}
	}
	furthest := 1.5 * stats.Quantile(0.95, distances[:len(rated)])
	return seq.At(others, seq.Where(len(others), func(i int) bool { return distances[len(rated)+i] <= furthest }))
}

// areCloser tells whether, at some distance, clearly more rated than unrated items have a rated neighbour.
func areCloser(pairs []ratedPair, shareWithin func(float32) float64, rated, others int) bool {
	const leastZ, leastExcess = 3.5, 0.1
	near := map[int]bool{}
	return slices.ContainsFunc(pairs, func(p ratedPair) bool {
		near[p.a], near[p.b] = true, true
		n, share := float64(rated), shareWithin(p.distance)
		// Close items come in twos, which doubles the variance.
		sd := math.Sqrt(max(share*(1-share), 2/n) * (2/n + 1/float64(others)))
		return float64(len(near))/n-share > max(leastZ*sd, leastExcess)
	})
}
