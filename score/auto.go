package score

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"facefold/graph"
)

const (
	// A graph of few dimensions is a manifold that it pays to follow. Past
	// mostGraphDimension, neighbours say no more than a wide kernel does.
	manifoldDimension  = 5
	mostGraphDimension = 12
	// decisive is the evidence by which a less likely kind of prior must win.
	decisive = 4
)

// tuneAuto starts from the kernel, and turns to the graph where the ratings favour it.
func (it *Items) tuneAuto(ctx context.Context, seen observations) (learner, error) {
	kernel, err := it.tuneKernel(ctx, seen)
	if err != nil {
		return kernel, err
	}
	byHand := it.settings.Parameters
	switch {
	case byHand.GraphWeight != nil && *byHand.GraphWeight > 0:
		return it.penalized(ctx, kernel, seen)
	case byHand.GraphWeight != nil || byHand.Width != nil || !it.settings.uses(PlainGraph):
		return kernel, nil
	case seen.classes:
		return it.bestClassifier(ctx, kernel, seen)
	}
	best, bar, promising := kernel, kernel.evidence, false
	for _, m := range it.graphMetrics() {
		dimension, err := it.dimension(ctx, m)
		if err != nil {
			return best, err
		}
		if dimension > mostGraphDimension || m != inSketch && dimension > manifoldDimension {
			continue
		}
		l, err := it.tuneGraph(ctx, seen, m)
		if err != nil {
			return best, err
		}
		merit := l.evidence - decisive*indicator(dimension > manifoldDimension)
		if merit > bar {
			best, bar = l, merit
		}
		promising = promising || math.Abs(l.evidence-kernel.evidence) < 3*decisive
	}
	if !promising {
		return best, nil
	}
	// Neither is far ahead, so the two together may be.
	both, err := it.penalized(ctx, kernel, seen)
	if err == nil && both.evidence-decisive > bar && *both.parameters.GraphWeight > 0 {
		best = both
	}
	return best, err
}

// graphMetrics lists where to try a graph: on all the views, and on each, since
// one view of noise would hide the manifold in another.
func (it *Items) graphMetrics() []metric {
	if it.rows.views == 1 || it.settings.Graph != nil || !it.settings.uses(ViewWeights) {
		return []metric{inSketch}
	}
	return append([]metric{inSketch}, tabulate(it.rows.views, func(p int) metric { return metric(p) })...)
}

// dimension is a rough intrinsic dimension. A single view's is read from a sample, to spare its graph.
func (it *Items) dimension(ctx context.Context, m metric) (float64, error) {
	const sample = 400
	nodes := it.nodeLimit()
	switch {
	case it.settings.Graph != nil:
		return 0, nil
	case m != inSketch:
		nodes = min(nodes, sample)
	}
	net, err := it.network(ctx, m, nodes)
	if err != nil {
		return 0, err
	}
	return graph.Dimension(net.lists), nil
}

// penalized is LapRLS on the kernel that was learned.
func (it *Items) penalized(ctx context.Context, kernel learner, seen observations) (learner, error) {
	e, err := it.nystrom(it.landmarks(seen, min(seen.len()+spareLandmarks, mostLandmarks)), kernel.rates, false)
	if err != nil {
		return kernel, err
	}
	t, err := it.newTrial(ctx, e, it.tuningSets(seen))
	if err != nil {
		return kernel, err
	}
	t.parameters.Width, t.parameters.ViewWeights = kernel.parameters.Width, kernel.parameters.ViewWeights
	err = it.tuneGraphWeight(ctx, t)
	return it.finish(LapRLS, t), err
}

// bestClassifier counts held-out mistakes, since the evidence of one-hot rows
// is a poor guide. A tie goes to the graph, as with one label a class.
func (it *Items) bestClassifier(ctx context.Context, kernel learner, seen observations) (learner, error) {
	if 3*seen.y.Cols > modeCount(seen) {
		return kernel, nil
	}
	onGraph, err := it.tuneGraph(ctx, seen, inSketch)
	if err != nil {
		return kernel, err
	}
	sample, mistakes := it.tuningSets(seen)[0], [2]int{}
	for l, candidate := range []learner{kernel, onGraph} {
		s, err := it.learn(ctx, candidate, sample)
		if err != nil {
			return kernel, err
		}
		for i := range sample.len() {
			if floats.MaxIdx(s.heldOut.Row(i)) != floats.MaxIdx(sample.y.Row(i)) {
				mistakes[l]++
			}
		}
	}
	if mistakes[0] < mistakes[1] {
		return kernel, nil
	}
	return onGraph, nil
}
