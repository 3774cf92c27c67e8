package prior

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"facefold/graph"
	"facefold/internal/seq"
	"facefold/score/internal/calibrate"
	"facefold/score/internal/gp"
	"facefold/score/internal/preprocess"
	"facefold/score/internal/stats"
)

// auto starts from the kernel, and turns to the graph where the ratings favour it.
type auto struct{}

func (auto) Traits() Traits {
	return Traits{Name: "auto", Hyperparameters: []string{Width, Noise, GraphWeight}}
}

const (
	// The graph prior suits a low intrinsic dimension. Above mostGraphDimension it does no better than a wide kernel.
	manifoldDimension  = 5
	mostGraphDimension = 12
	// decisive is the log evidence by which a less likely kind of prior must win.
	decisive = 4
)

func (auto) Tune(ctx context.Context, c *Collection, o gp.Observations) (Tuned, error) {
	kernel, err := c.tuneKernel(ctx, o)
	switch {
	case err != nil:
		return kernel, err
	case c.ByHand[GraphWeight] > 0:
		return c.lapRLSOn(ctx, kernel, o)
	case c.ByHand.has(GraphWeight) || c.ByHand.has(Width) || !c.TryGraph || c.Discrete && c.Graph == nil:
		return kernel, nil
	case o.OneHot:
		return c.bestClassifier(ctx, kernel, o)
	}
	best, bar, nearlyTied := kernel, kernel.LogEvidence, false
	for _, block := range c.graphBlocks() {
		dimension, err := c.intrinsicDimension(ctx, block)
		if err != nil {
			return best, err
		}
		if dimension > mostGraphDimension || block != preprocess.PCAScores && dimension > manifoldDimension {
			continue
		}
		onGraph, err := c.tuneGraph(ctx, o, block)
		if err != nil {
			return best, err
		}
		if merit := onGraph.LogEvidence - c.graphMargin(dimension); merit > bar {
			best, bar = onGraph, merit
		}
		nearlyTied = nearlyTied || math.Abs(onGraph.LogEvidence-kernel.LogEvidence) < 3*decisive
	}
	if !nearlyTied {
		return best, nil
	}
	both, err := c.lapRLSOn(ctx, kernel, o)
	if err == nil && both.LogEvidence-decisive > bar && both.Hyperparameters[GraphWeight] > 0 {
		best = both
	}
	return best, err
}

// graphMargin is the log evidence by which a graph on items of this dimension must beat the kernel.
func (c *Collection) graphMargin(dimension float64) float64 {
	if dimension <= manifoldDimension {
		return 0
	}
	return decisive * c.Hyperpriors().GraphMargin
}

// graphBlocks lists where to try a graph: on all the views, and on each, since
// one view of noise would hide the manifold in another.
func (c *Collection) graphBlocks() []preprocess.BlockID {
	blocks, views := []preprocess.BlockID{preprocess.PCAScores}, len(c.Of(preprocess.ScaledView))
	if views == 1 || c.Graph != nil || !c.LearnViewWeights {
		return blocks
	}
	return append(blocks, seq.Tabulate(views, func(b int) preprocess.BlockID { return preprocess.BlockID(b) })...)
}

// intrinsicDimension is a rough estimate. A single view's is read from a sample, to spare its graph.
func (c *Collection) intrinsicDimension(ctx context.Context, block preprocess.BlockID) (float64, error) {
	const sample = 400
	nodes := c.nodeLimit()
	switch {
	case c.Graph != nil:
		return 0, nil
	case block != preprocess.PCAScores:
		nodes = min(nodes, sample)
	}
	knn, err := c.knn(ctx, block, nodes)
	if err != nil {
		return 0, err
	}
	return graph.Dimension(knn.lists), nil
}

// bestClassifier compares held-out log losses, since the evidence of one-hot rows is a poor guide.
// The items' dimension decides while the labels are too few to.
func (c *Collection) bestClassifier(ctx context.Context, kernel Tuned, o gp.Observations) (Tuned, error) {
	if modesPerClass*o.Y.Cols > modeCount(o) {
		return kernel, nil
	}
	dimension, err := c.intrinsicDimension(ctx, preprocess.PCAScores)
	if err != nil {
		return kernel, err
	}
	onGraph, err := c.tuneGraph(ctx, o, preprocess.PCAScores)
	if err != nil {
		return kernel, err
	}
	sample := c.TuningSets(o)[0]
	labels, judged := calibrate.Labels(sample)
	candidates, losses := []Tuned{onGraph, kernel}, []float64{decisive * stats.Indicator(dimension > mostGraphDimension), 0}
	if len(judged) > 0 && dimension > manifoldDimension { // where the items form no manifold, the graph must win by more than chance
		losses[0] += min(0.5+float64(len(judged))/25, decisive)
	}
	for at, candidate := range candidates {
		posterior, err := c.Condition(ctx, candidate, sample)
		if err != nil {
			return kernel, err
		}
		_, loss := calibrate.InverseTemperature(posterior.HeldOut.Gather(judged), seq.At(labels, judged))
		losses[at] += loss
	}
	return candidates[floats.MinIdx(losses)], nil
}
