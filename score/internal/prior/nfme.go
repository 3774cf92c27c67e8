package prior

import (
	"context"
	"math"
	"slices"

	"facefold/score/internal/gp"
)

// nfme is nonlinear FME (Dornaika et al. 2020): Φ is G, the similarities to the landmarks.
type nfme struct{}

func (nfme) Traits() Traits {
	return Traits{Name: "nfme", Hyperparameters: []string{Width, Noise, GraphWeight, Flexibility, Beta, Mu, Gamma}}
}

func (m nfme) Tune(ctx context.Context, c *Collection, o gp.Observations) (Tuned, error) {
	similarities := func(landmarks []int, width, scale float64) gp.LowRankPrior {
		return diagonalPrior(gp.NewKernelBasis(c.Gather(landmarks), c.viewRates(width)), slices.Repeat([]float64{scale}, len(landmarks)))
	}
	if c.ByHand.has(Beta) {
		landmarks, width := c.Sample(gp.MostLandmarks), c.ByHand.or(Width, 1)[0]
		if len(landmarks) < c.Len() {
			landmarks = c.Sample(gp.MostLandmarks / 2) // a sample of this size is as accurate
		}
		// The scale lets the landmarks stand for all the columns of G.
		prior := similarities(landmarks, width, math.Sqrt(float64(c.Len())/float64(len(landmarks))))
		return c.asPublished(ctx, m, prior, c.ByHand.with(Width, width))
	}
	landmarks := c.landmarks(o)
	best, err := c.tuneWidth(ctx, o, func(width float64) (gp.LowRankPrior, error) {
		return c.standardized(ctx, similarities(landmarks, width, 1))
	})
	if err != nil {
		return Tuned{}, err
	}
	return c.tuneFlexible(ctx, m, best)
}
