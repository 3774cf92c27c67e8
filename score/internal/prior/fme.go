package prior

import (
	"context"

	"facefold/score/internal/gp"
)

// fme is flexible manifold embedding (Nie et al. 2010): ridge with a graph penalty.
type fme struct{}

func (fme) Traits() Traits {
	return Traits{Name: "fme", Hyperparameters: []string{Noise, GraphWeight, Flexibility, Beta, Mu, Gamma}}
}

func (m fme) Tune(ctx context.Context, c *Collection, o gp.Observations) (Tuned, error) {
	if c.ByHand.has(Beta) {
		prior, err := c.linear(c.Sample(gp.MostLandmarks), c.Units)
		if err != nil {
			return Tuned{}, err
		}
		return c.asPublished(ctx, m, prior, c.ByHand)
	}
	linear, err := c.tuneLinear(ctx, o)
	if err != nil {
		return Tuned{}, err
	}
	return c.tuneFlexible(ctx, m, linear)
}
