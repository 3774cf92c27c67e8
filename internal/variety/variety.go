// Package variety chooses a few of many items so that they cover the rest, and gives up little score for it.
//
// It first takes the best item of each group, such as an event or a person. It then adds greedily whichever item
// gains most in score and coverage together. Coverage has a term for the looks, which is facility location on a
// neighbour graph, and one for each grouping, which is the Bhattacharyya coefficient of the chosen items' groups.
// Both are submodular, so the gains can be evaluated lazily (Minoux, 1978).
package variety

import (
	"context"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"facefold/internal/likeness"
	"facefold/internal/seq"
)

// keptLead is the share that the choice keeps of the plain top's lead in mean score, unless the groups cost more.
const keptLead = 0.8

// Problem is the items to choose among. An int that stands for an item is its place in Rows.
type Problem struct {
	// Rows gives each item's point in the space.
	Space likeness.Space
	Rows  []int
	// Scores are in falling order. If they are nil, the choice is only to be representative.
	Scores    []float64
	Groupings []Grouping
	Count     int
	Seed      uint64
}

// Grouping lists the items of each group, ascending. An item may be in any number of groups.
type Grouping [][]int

// Chooser solves a problem, and again if some of its choices are turned down.
type Chooser struct {
	Problem
	graph  *graph
	groups []groups
	// pool is the items that are considered, beside the best of each group.
	pool []int
	// merits are the standardised scores, or all 0.
	merits []float64
}

// New prepares the choice. Its time grows with the number of items times the count.
func New(ctx context.Context, p Problem) (c *Chooser, err error) {
	c = &Chooser{Problem: p, merits: make([]float64, len(p.Rows))}
	if mean, deviation := stat.PopMeanStdDev(p.Scores, nil); deviation > 0 && p.Scores[0] > p.Scores[len(p.Scores)-1] {
		c.merits = seq.Map(p.Scores, func(score float64) float64 { return (score - mean) / deviation })
	} else {
		c.Scores = nil
	}
	c.graph = newGraph(p, rand.New(rand.NewPCG(p.Seed, 0)))
	for _, grouping := range p.Groupings {
		c.groups = append(c.groups, newGroups(grouping, len(p.Rows)))
	}
	if c.pool, err = c.candidates(ctx); err != nil {
		return nil, err
	}
	return c, c.graph.connect(ctx, c.pool)
}

// candidates returns the items that are worth considering: the plain top, and the best few around each anchor and
// in each group. Without scores, the anchors themselves will do.
func (c *Chooser) candidates(ctx context.Context) ([]int, error) {
	const perPlace = 2
	if c.Scores == nil {
		return c.graph.typicalAnchors(ctx)
	}
	// No look is worth a place for an item of the worse half.
	better := seq.UpTo(min(max(len(c.Rows)/2, 2*c.Count), len(c.Rows)))
	cells, err := c.graph.nearestAnchors(ctx, better)
	if err != nil {
		return nil, err
	}
	pool := slices.Clone(better[:min(2*c.Count, len(better))])
	inCell := make([]int, len(c.graph.anchors))
	for item, cell := range cells {
		inCell[cell]++
		if inCell[cell] <= perPlace {
			pool = append(pool, item)
		}
	}
	for _, g := range c.groups {
		for _, members := range g.members {
			leading := members[:min(perPlace+c.Count/len(g.members), len(members))]
			pool = append(pool, seq.Filter(leading, func(item int) bool { return item < len(better) })...)
		}
	}
	return seq.Distinct(pool), nil
}

// Choose returns up to Count items. They include those in kept, and none for which isBarred is set.
func (c *Chooser) Choose(ctx context.Context, kept []int, isBarred []bool) ([]int, error) {
	start := c.coverGroups(kept, isBarred)
	isStart := seq.Set(start)
	isOpen := func(item int) bool { return !isBarred[item] && !isStart[item] }
	pool := seq.Filter(c.pool, isOpen)
	if len(start)+len(pool) < c.Count {
		pool = seq.Where(len(c.Rows), isOpen)
	}
	if err := c.graph.connect(ctx, slices.Concat(start, pool)); err != nil {
		return nil, err
	}
	if c.Scores == nil {
		return c.greedy(start, pool, 0), nil
	}
	plainTop := seq.Where(len(c.Rows), func(item int) bool { return !isBarred[item] })
	wanted := keptLead * c.meanMerit(plainTop[:min(c.Count, len(plainTop))])
	// The more the score weighs, the higher the mean. This bisects for the least weight that is enough.
	const steps = 10
	low, high := 1.0/4096, 16.0
	chosen := c.greedy(start, pool, high)
	for range steps {
		weight := stat.GeometricMean([]float64{low, high}, nil)
		if tried := c.greedy(start, pool, weight); c.meanMerit(tried) >= wanted {
			chosen, high = tried, weight
		} else {
			low = weight
		}
	}
	return chosen, ctx.Err()
}

func (c *Chooser) meanMerit(items []int) float64 { return stat.Mean(seq.At(c.merits, items), nil) }
