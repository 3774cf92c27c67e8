package calibrate

import (
	"math"

	"facefold/score/internal/stats"
)

// Warp straightens skewed ratings: with x = (rating − Origin)/Unit, it is the
// Box–Cox transform of x on Domain, continued by straight lines. Unit is
// negative for ratings whose long tail is the low one. Nil is the identity.
type Warp struct {
	Power, Origin, Unit float64
	Domain              stats.Range
}

func (w *Warp) boxCox(x float64) float64 {
	if w.Power == 0 {
		return math.Log(x)
	}
	return math.Pow(x, w.Power) / w.Power
}

// Apply turns a rating into a latent value.
func (w *Warp) Apply(rating float64) float64 {
	if w == nil {
		return rating
	}
	x := (rating - w.Origin) / w.Unit
	within := w.Domain.Clamp(x)
	return w.Unit * (w.boxCox(within) + (x-within)*math.Pow(within, w.Power-1))
}

// Inverse undoes [Warp.Apply].
func (w *Warp) Inverse(value float64) float64 {
	if w == nil {
		return value
	}
	value /= w.Unit
	within := stats.Clamp(value, w.boxCox(w.Domain.Min), w.boxCox(w.Domain.Max))
	x := math.Exp(within)
	if w.Power != 0 {
		x = math.Pow(within*w.Power, 1/w.Power)
	}
	return w.Origin + w.Unit*(x+(value-within)/math.Pow(x, w.Power-1))
}

// Name is empty for the identity.
func (w *Warp) Name() string {
	switch {
	case w == nil:
		return ""
	case w.Power == 0:
		return "logarithm"
	}
	return "square root"
}
