package score

import (
	"context"
	"fmt"
	"math"

	"facefold/graph"
)

// The graph-only prior is (L + δI)⁻ᵖ on the graph's smoothest modes. These do
// not depend on the ratings, so one decomposition serves every δ, p and fit.

type spectrum struct {
	*network
	graph.Modes
	components []int
}

func (it *Items) spectrum(ctx context.Context, m metric, count int) (spectrum, error) {
	return once(it, fmt.Sprint("spectrum", m, count), func() (spectrum, error) {
		net, err := it.network(ctx, m, it.nodeLimit())
		if err != nil {
			return spectrum{}, err
		}
		g := it.settings.Graph
		if g == nil {
			g = graph.Mutual(net.lists)
		}
		modes, err := g.SmoothestModes(ctx, count, it.random("modes"))
		return spectrum{net, modes, g.Components()}, err
	})
}

// modeCount leaves room for a few modes a class.
func modeCount(seen observations) int {
	const step, most = 96, 4 * 96
	return min(most, (3*seen.y.Cols+step-1)/step*step)
}

func (it *Items) tuneGraph(ctx context.Context, seen observations, m metric) (learner, error) {
	s, err := it.spectrum(ctx, m, modeCount(seen))
	if err != nil {
		return learner{}, err
	}
	nodes := s.basis(s.Values)
	base := trial{embedding: embedding{basis: basis{Nodes: nodes}}, sets: it.tuningSets(seen), shortcuts: it.shortcuts(s.network)}
	if base.expanded, err = it.expandSets(ctx, base.basis, base.sets); err != nil {
		return learner{}, err
	}
	byHand, middle := it.settings.Parameters, max(s.Roughness[len(s.Roughness)/2], 1e-6)
	powers, shifts := candidates(byHand.Power, 1, 2, 3), candidates(byHand.Shift, 0.003*middle, 0.03*middle, 0.3*middle)
	// The evidence of a label or two a class only says that classes differ, and would drown the graph in noise.
	const enoughPerClass = 10
	sparse := seen.classes && seen.len() < enoughPerClass*seen.y.Cols
	if sparse {
		// A label has to reach across its whole class.
		_, parts := number(s.components)
		withinClass := max(s.Roughness[min(max(seen.y.Cols, len(parts)), len(s.Roughness)-1)], 1e-9)
		powers, shifts = candidates(byHand.Power, 2), candidates(byHand.Shift, min(0.03*middle, 0.15*withinClass))
	}
	best := trial{evidence: math.Inf(-1)}
	for _, power := range powers {
		for _, shift := range shifts {
			e := base.embedding
			e.mapping = scaledIdentity(len(s.Roughness), 1)
			for j, roughness := range s.Roughness {
				e.mapping.Set(1+j, 1+j, math.Pow(roughness/shift+1, -power/2))
			}
			if err := it.standardize(ctx, &e); err != nil {
				return learner{}, err
			}
			if t := it.retry(base, e.mapping); t.evidence > best.evidence || best.sets == nil {
				best = t
				best.parameters.Power, best.parameters.Shift = &power, &shift
			}
		}
	}
	if sparse {
		best.parameters.Noise = &candidates(byHand.Noise, 0.03)[0]
	}
	var rated []int
	err = nodes.nearest(ctx, it.rows.gather(seen.items), func(_ int, nodes []int32, _ []float64) { rated = append(rated, int(nodes[0])) })
	nodes.CutOff = unreached(s.components, rated)
	return it.finish(GraphOnly, &best), err
}
