package prior

import (
	"context"
	"fmt"
	"math"
	"slices"

	"facefold/duplicates/detect"
	"facefold/graph"
	"facefold/internal/linalg"
	"facefold/internal/memory"
	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/neighbors"
	"facefold/score/internal/gp"
	"facefold/score/internal/preprocess"
)

// knnGraph is the nearest neighbours among the items, or among a sample of them.
type knnGraph struct {
	block     preprocess.BlockID
	items     []int // each node's item, ascending
	x         matrix.F32
	lists     neighbors.Lists
	shortcuts []string
}

// nodeLimit is the size of a graph that need not hold every item. The others are treated as new ones.
func (c *Collection) nodeLimit() int {
	switch {
	case c.Graph != nil:
		return c.Len()
	case c.Large:
		return min(gp.MostNodes, (c.Len()+1)/2+1)
	}
	return min(gp.MostNodes, c.Len())
}

func (c *Collection) knn(ctx context.Context, block preprocess.BlockID, nodes int) (*knnGraph, error) {
	return cached(c, fmt.Sprint("knn", block, nodes), func() (*knnGraph, error) { return c.search(ctx, block, c.Sample(nodes)) })
}

func (c *Collection) search(ctx context.Context, block preprocess.BlockID, items []int) (knn *knnGraph, err error) {
	columns := c.Columns(block)
	work := fmt.Sprintf("a graph on %d × %d features", len(items), columns)
	// The features are copied, and the search needs half as much again.
	if err := memory.Check(work, 6*float64(len(items))*float64(columns)); err != nil {
		return nil, err
	}
	knn = &knnGraph{block: block, items: items, x: c.Select(block, items)}
	if len(items) < c.Len() {
		knn.shortcuts = []string{fmt.Sprintf("a graph on %d of the items", len(items))}
	}
	options := neighbors.Options{Seed: c.Seed}
	if c.Large {
		options.Search = neighbors.Approximate
	}
	knn.lists, err = neighbors.All(ctx, knn.x, min(c.Neighbors, len(items)-1), options)
	if knn.lists.Approximate {
		knn.shortcuts = append(knn.shortcuts, "approximate neighbours")
	}
	return knn, err
}

func (knn *knnGraph) basis(values matrix.F64) *gp.NodeBasis {
	return &gp.NodeBasis{Block: knn.block, X: knn.x, Values: values, Neighbors: knn.lists.K, Items: knn.items}
}

// gaussianGraph returns the graph that the published methods use, or the caller's.
func (c *Collection) gaussianGraph(ctx context.Context, nodes int) (*knnGraph, *graph.Graph, error) {
	knn, err := c.knn(ctx, preprocess.AllViews, nodes)
	if err != nil || c.Graph != nil {
		return knn, c.Graph, err
	}
	g, err := cached(c, fmt.Sprint("graph", nodes), func() (*graph.Graph, error) {
		return graph.Gaussian(knn.lists, graph.MeanSquaredDistance(knn.x)), nil
	})
	return knn, g, err
}

// unreached marks the nodes whose component holds none of the rated ones.
func unreached(components, rated []int) []bool {
	reached := seq.Set(seq.At(components, rated))
	return seq.Map(components, func(component int) bool { return !reached[component] })
}

// Duplicates names the set of exact and near copies of each listed item by its first item.
// In a large collection, a sample of the others shows how close neighbours usually are.
func (c *Collection) Duplicates(ctx context.Context, items []int) ([]int, error) {
	if c.Discrete {
		return items, nil
	}
	var knn *knnGraph
	var err error
	if c.Len() <= gp.MostNodes || len(items) == c.Len() {
		knn, err = c.knn(ctx, preprocess.PCAScores, c.Len())
	} else {
		knn, err = c.search(ctx, preprocess.PCAScores, seq.Distinct(append(c.Sample(gp.MostNodes/2), items...)))
	}
	if err != nil {
		return nil, err
	}
	sets, err := detect.New(knn.lists, detect.Options{Strictness: detect.Strict, Columns: knn.x.Cols}).Sets()
	if err != nil {
		return nil, err
	}
	return seq.Map(items, func(item int) int {
		node, _ := slices.BinarySearch(knn.items, item)
		return knn.items[sets[node]]
	}), nil
}

// propagation is a plain sparse solve over all the items, as LGC, GFHF and RMGT are.
// It has no posterior, so its intervals come from cross-validation and have one width.
type propagation struct {
	knn        *knnGraph
	components []int
	spread     func(ctx context.Context, o gp.Observations, unreached []bool) (matrix.F64, error)
}

func (p propagation) Solve(ctx context.Context, _ gp.Inputs, o gp.Observations) (gp.Posterior, error) {
	cutOff := unreached(p.components, o.Items)
	values, err := p.spread(ctx, o, cutOff)
	nodes := p.knn.basis(values)
	nodes.Unreached = cutOff
	return gp.Posterior{Regressor: nodes.Interpolator()}, err
}

// tolerance is finer for scores, which are read to many digits, than for classes, which are only compared.
func tolerance(o gp.Observations) float64 {
	if o.OneHot {
		return 1e-5
	}
	return 1e-9
}

// filled returns a row for every item: the ratings where there are any, and blank elsewhere.
func (c *Collection) filled(o gp.Observations, blank []float64) matrix.F64 {
	y := matrix.F64{Rows: c.Len(), Cols: len(blank), Data: slices.Repeat(blank, c.Len())}
	for i, item := range o.Items {
		copy(y.Row(item), o.Y.Row(i))
	}
	return y
}

// gridSearch returns the value whose prior has the least squared error in three-fold cross-validation.
func (c *Collection) gridSearch(ctx context.Context, o gp.Observations, grid []float64, build func(float64) gp.Prior) (float64, error) {
	if len(grid) == 1 {
		return grid[0], nil
	}
	best, least := grid[0], math.Inf(1)
	for _, value := range grid {
		errs, err := c.CrossValidate(ctx, build(value), o, 3)
		if err != nil {
			return best, err
		}
		linalg.Axpy(-1, o.Y.Data, errs.Data)
		if total := linalg.Dot(errs.Data, errs.Data); total < least {
			best, least = value, total
		}
	}
	return best, nil
}
