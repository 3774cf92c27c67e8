package prior

import (
	"context"
	"fmt"
	"math"

	"facefold/graph"
	"facefold/internal/seq"
	"facefold/score/internal/gp"
	"facefold/score/internal/preprocess"
)

// graphOnly is the Matérn prior (L + δI)⁻ᵖ on the Laplacian's smoothest eigenvectors.
// These do not depend on the ratings, so one decomposition serves every δ, p and fit.
type graphOnly struct{}

func (graphOnly) Traits() Traits {
	return Traits{Name: "graph", Hyperparameters: []string{Noise, Shift, Power}}
}

func (graphOnly) Tune(ctx context.Context, c *Collection, o gp.Observations) (Tuned, error) {
	return c.tuneGraph(ctx, o, preprocess.PCAScores)
}

type spectrum struct {
	*knnGraph
	graph.Modes
	components []int
}

func (c *Collection) spectrum(ctx context.Context, block preprocess.BlockID, count int) (spectrum, error) {
	return cached(c, fmt.Sprint("spectrum", block, count), func() (spectrum, error) {
		knn, err := c.knn(ctx, block, c.nodeLimit())
		if err != nil {
			return spectrum{}, err
		}
		g := c.Graph
		if g == nil {
			g = graph.Mutual(knn.lists)
		}
		modes, err := g.SmoothestModes(ctx, count, c.Random("modes"))
		return spectrum{knn, modes, g.Components()}, err
	})
}

const modesPerClass = 3

func modeCount(o gp.Observations) int {
	const step, most = 96, 4 * 96
	return min(most, (modesPerClass*o.Y.Cols+step-1)/step*step)
}

func (c *Collection) tuneGraph(ctx context.Context, o gp.Observations, block preprocess.BlockID) (Tuned, error) {
	s, err := c.spectrum(ctx, block, modeCount(o))
	if err != nil {
		return Tuned{}, err
	}
	median := max(s.Eigenvalues[len(s.Eigenvalues)/2], 1e-6)
	powers, shifts := c.ByHand.or(Power, 1, 2, 3), c.ByHand.or(Shift, 0.003*median, 0.03*median, 0.3*median)
	// With a label or two a class, the evidence explains everything as noise. Fixed values then spread each label over its class.
	const enoughPerClass = 10
	fewLabels := o.OneHot && o.Len() < enoughPerClass*o.Y.Cols
	if fewLabels {
		withinClass := max(s.Eigenvalues[min(max(o.Y.Cols, len(seq.Distinct(s.components))), len(s.Eigenvalues)-1)], 1e-9)
		powers, shifts = c.ByHand.or(Power, 2), c.ByHand.or(Shift, min(0.03*median, 0.15*withinClass))
	}
	nodes := s.basis(s.Eigenvectors)
	var best candidate
	for _, power := range powers {
		for _, shift := range shifts {
			scales := seq.Map(s.Eigenvalues, func(eigenvalue float64) float64 { return math.Pow(eigenvalue/shift+1, -power/2) })
			prior, err := c.standardized(ctx, diagonalPrior(nodes, scales))
			if err != nil {
				return Tuned{}, err
			}
			next, err := c.newCandidate(ctx, prior, o)
			if err != nil {
				return Tuned{}, err
			}
			if best.sets == nil || next.logEvidence > best.logEvidence {
				best = next
				best.hyperparameters, best.shortcuts = Hyperparameters{Power: power, Shift: shift}, s.shortcuts
			}
		}
	}
	if fewLabels {
		best.Noise = c.ByHand.or(Noise, 0.03)[0]
	}
	var rated []int
	err = nodes.Nearest(ctx, c.Gather(o.Items), func(_ int, nodes []int32, _ []float64) { rated = append(rated, int(nodes[0])) })
	nodes.Unreached = unreached(s.components, rated)
	return c.tuned(graphOnly{}, best), err
}
