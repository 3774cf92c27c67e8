package prior

import (
	"context"

	"facefold/score/internal/gp"
)

// lapRLS is Laplacian-regularised least squares (Belkin et al. 2006): Φ is the root of a Gaussian kernel.
type lapRLS struct{}

func (lapRLS) Traits() Traits {
	return Traits{Name: "laprls", Hyperparameters: []string{Width, Noise, GraphWeight}}
}

func (m lapRLS) Tune(ctx context.Context, c *Collection, o gp.Observations) (Tuned, error) {
	landmarks := c.Gather(c.landmarks(o))
	best, err := c.tuneWidth(ctx, o, func(width float64) (gp.LowRankPrior, error) { return gp.Nystrom(landmarks, c.viewRates(width), false) })
	if err == nil {
		best, err = c.tuneGraphWeight(ctx, best)
	}
	return c.tuned(m, best), err
}

// lapRLSOn is LapRLS on a kernel that is already tuned.
func (c *Collection) lapRLSOn(ctx context.Context, kernel Tuned, o gp.Observations) (Tuned, error) {
	prior, err := gp.Nystrom(c.Gather(c.landmarks(o)), kernel.Rates, false)
	if err != nil {
		return kernel, err
	}
	best, err := c.newCandidate(ctx, prior, o)
	if err != nil {
		return kernel, err
	}
	best.hyperparameters = kernel.Hyperparameters
	best, err = c.tuneGraphWeight(ctx, best)
	tuned := c.tuned(lapRLS{}, best)
	tuned.ViewWeights, tuned.Rates = kernel.ViewWeights, kernel.Rates
	return tuned, err
}
