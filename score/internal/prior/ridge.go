package prior

import (
	"context"
	"slices"

	"facefold/internal/linalg"
	"facefold/score/internal/gp"
	"facefold/score/internal/preprocess"
)

// ridge is linear ridge regression: Φ is the features.
type ridge struct{}

func (ridge) Traits() Traits { return Traits{Name: "ridge", Hyperparameters: []string{Noise}} }

func (m ridge) Tune(ctx context.Context, c *Collection, o gp.Observations) (Tuned, error) {
	linear, err := c.tuneLinear(ctx, o)
	return c.tuned(m, linear), err
}

func (c *Collection) tuneLinear(ctx context.Context, o gp.Observations) (candidate, error) {
	prior, err := c.linear(c.landmarks(o), 1)
	if err != nil {
		return candidate{}, err
	}
	return c.newCandidate(ctx, prior, o)
}

// linear returns Φ = scale·X. Where X has more columns than there are landmarks, it is projected on those.
func (c *Collection) linear(landmarks []int, scale float64) (gp.LowRankPrior, error) {
	if columns := c.Columns(preprocess.AllViews); columns <= len(landmarks) {
		return diagonalPrior(gp.LinearBasis{}, slices.Repeat([]float64{scale}, columns)), nil
	}
	prior, err := gp.Nystrom(c.Gather(landmarks), linalg.Ones(len(c.Of(preprocess.ScaledView))).Data, true)
	if err == nil {
		linalg.Scale(scale, prior.Mapping.Data[prior.Mapping.Cols:])
	}
	return prior, err
}
