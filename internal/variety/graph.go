package variety

import (
	"context"
	"math/rand/v2"
	"slices"

	"facefold/internal/likeness"
	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/neighbors"
)

// graph joins items to their nearest anchors, which are a sample that stands for all the items.
// Its size goes by the count, so that an item reaches about as far whether there are hundreds or millions.
type graph struct {
	space   likeness.Space
	rows    []int
	anchors []int
	points  matrix.F32 // of the anchors
	reach   int        // the edges of each item
	// spreads has each anchor's mean squared distance to all the items.
	spreads []float32
	edges   map[int][]edge
}

// edge says how well an item stands for an anchor, from 0 for no better than any item, to 1.
type edge struct {
	anchor     int32
	similarity float32
}

func newGraph(p Problem, random *rand.Rand) *graph {
	const fewestAnchors, anchorsPerPlace, overlap = 1000, 4, 12
	g := &graph{space: p.Space, rows: p.Rows, edges: map[int][]edge{}}
	g.anchors = random.Perm(len(p.Rows))[:min(max(fewestAnchors, anchorsPerPlace*p.Count), len(p.Rows))]
	slices.Sort(g.anchors)
	g.points = g.pointsOf(g.anchors)
	g.reach = min(max(overlap*len(g.anchors)/p.Count, 2), len(g.anchors))
	center := g.center(g.anchors)
	var variance float32
	for _, anchor := range g.anchors {
		variance += g.squaredDistance(anchor, center) / float32(len(g.anchors))
	}
	g.spreads = seq.Map(g.anchors, func(anchor int) float32 { return g.squaredDistance(anchor, center) + variance })
	return g
}

func (g *graph) pointsOf(items []int) matrix.F32 { return g.space.Points.Gather(seq.At(g.rows, items)) }

func (g *graph) rest(item int) float32 { return g.space.Rests[g.rows[item]] }

func (g *graph) center(items []int) []float32 {
	center := make([]float32, g.space.Points.Cols)
	for _, item := range items {
		linalg.Axpy(1/float32(len(items)), g.space.Points.Row(g.rows[item]), center)
	}
	return center
}

// squaredDistance counts the item's rest, without which an outlier would seem to lie in the middle.
func (g *graph) squaredDistance(item int, point []float32) float32 {
	return linalg.SquaredDistance(g.space.Points.Row(g.rows[item]), point) + g.rest(item)
}

func (g *graph) nearestAnchors(ctx context.Context, items []int) ([]int32, error) {
	lists, err := neighbors.Query(ctx, g.points, g.pointsOf(items), 1)
	return lists.Index, err
}

// connect finds the edges of the items that have none yet.
func (g *graph) connect(ctx context.Context, items []int) error {
	items = seq.Filter(items, func(item int) bool { return g.edges[item] == nil })
	if len(items) == 0 {
		return nil
	}
	lists, err := neighbors.Query(ctx, g.points, g.pointsOf(items), g.reach)
	if err != nil {
		return err
	}
	for i, item := range items {
		anchors, squares := lists.Row(i)
		g.edges[item] = g.edgesOf(item, anchors, squares)
	}
	return nil
}

func (g *graph) edgesOf(item int, anchors []int32, squares []float32) []edge {
	edges := make([]edge, len(anchors))
	own, highest := -1, float32(0)
	for k, anchor := range anchors {
		edges[k].anchor = anchor
		square := squares[k] + g.rest(item) + g.rest(g.anchors[anchor])
		if g.anchors[anchor] == item {
			own = k
		} else if square < g.spreads[anchor] {
			edges[k].similarity = 1 - square/g.spreads[anchor]
			highest = max(highest, edges[k].similarity)
		}
	}
	// An item stands for itself only as well as for its nearest neighbour, so that an outlier gains little.
	if own >= 0 {
		edges[own].similarity = highest
	}
	return edges
}

// typicalAnchors leaves out the outliers: those that stand for no other anchor even half as well as is usual.
func (g *graph) typicalAnchors(ctx context.Context) ([]int, error) {
	if err := g.connect(ctx, g.anchors); err != nil {
		return nil, err
	}
	best := make([]float32, len(g.anchors))
	for i, anchor := range g.anchors {
		for _, e := range g.edges[anchor] {
			best[i] = max(best[i], e.similarity)
		}
	}
	usual := slices.Sorted(slices.Values(best))[len(best)/2]
	return seq.At(g.anchors, seq.Where(len(best), func(i int) bool { return best[i] >= usual/2 })), nil
}
