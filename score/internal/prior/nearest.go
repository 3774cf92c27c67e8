package prior

import (
	"context"

	"facefold/score/internal/gp"
	"facefold/score/internal/preprocess"
)

// nearest gives each item the rating of the nearest rated one.
type nearest struct{}

func (nearest) Traits() Traits { return Traits{Name: "1nn", NoCovariance: true} }

func (m nearest) Tune(context.Context, *Collection, gp.Observations) (Tuned, error) {
	return Tuned{Prior: m, Method: m}, nil
}

func (nearest) Solve(_ context.Context, in gp.Inputs, o gp.Observations) (gp.Posterior, error) {
	rated := in.Select(preprocess.AllViews, o.Items)
	nodes := &gp.NodeBasis{Block: preprocess.AllViews, X: rated, Values: o.Y, Neighbors: 1}
	return gp.Posterior{Regressor: nodes.Interpolator()}, nil
}
