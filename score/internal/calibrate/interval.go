package calibrate

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/score/internal/stats"
)

// Interval is the link of scores.
type Interval struct {
	Warp *Warp
	// ConformalQuantile is the half-width in standard deviations.
	ConformalQuantile float64
	Widening          Widening
	// Noise is a rating's variance, or 0 for an interval of the latent score.
	Noise float64
	// Mean and Given describe the ratings, for items of which nothing more is known.
	Mean         float64
	Given, Scale stats.Range
}

// Tuned is how many hyperparameters a fit usually tunes, in effect.
const Tuned = 2.5

// ConformalQuantile returns the size that 90% of future standardised residuals
// stay within. Too few residuals have no such rank, and are taken to be normal.
// It allows for so many hyperparameters having been tuned on these same ratings.
func ConformalQuantile(z []float64, tuned float64) float64 {
	return steadySize(z) * (1 + tuned/float64(len(z)))
}

const coverage = 0.9

func sortedSizes(z []float64) []float64 { return slices.Sorted(slices.Values(seq.Map(z, math.Abs))) }

// conformalRank counts from 1. A whole rank would cover up to 1/n too many.
func conformalRank(n int) float64 { return coverage * float64(n+1) }

// atRank interpolates between the sizes, and goes no further than their ends.
func atRank(sizes []float64, rank float64) float64 {
	return stats.Curve{X: seq.Tabulate(len(sizes), func(i int) float64 { return float64(i + 1) }), Y: sizes}.At(rank)
}

func conformalSize(z []float64) float64 {
	n, sizes, rank := float64(len(z)), sortedSizes(z), conformalRank(len(z))
	if rank > n {
		return max(slices.Max(sizes), distuv.StudentsT{Sigma: stats.RMS(z), Nu: n - 1}.Quantile((1+coverage)/2))
	}
	return atRank(sizes, rank)
}

// steadySize is [conformalSize] with less luck. That rests on one or two residuals, so this scales a normal
// distribution to the larger ones, short of any gross errors. Its rank stays within half a standard error of
// the conformal one, which bounds what residuals of another shape can cost.
func steadySize(z []float64) float64 {
	const fewest, from, to = 20, 0.6, 0.96
	if len(z) < fewest {
		return conformalSize(z)
	}
	n, sizes, rank := float64(len(z)), sortedSizes(z), conformalRank(len(z))
	normal := seq.Tabulate(len(z), func(i int) float64 { // Blom's scores
		return distuv.UnitNormal.Quantile(0.5 + (float64(i)+0.625)/(n+0.25)/2)
	})
	low, high := int(from*n), int(to*n)
	scaled := atRank(normal, rank) * stats.Mean(sizes[low:high]) / stats.Mean(normal[low:high])
	slack := math.Sqrt(n*coverage*(1-coverage)) / 2
	return stats.Clamp(scaled, atRank(sizes, rank-slack), atRank(sizes, rank+slack))
}

// Estimate implements [Link].
func (l Interval) Estimate(means []float64, variance float64, support Support) Estimate {
	half, back := l.halfWidth(means[0], variance+l.Noise), l.Warp.Inverse
	score, low, high := back(means[0]), back(means[0]-half), back(means[0]+half)
	// A score past an end of the scale is taken to lie at that end, so its interval reaches inward from there.
	if end := l.Scale.Clamp(score); end != score {
		low, high = back(l.Warp.Apply(end)-half), back(l.Warp.Apply(end)+half)
	}
	if support == Unreached {
		score = l.Mean
	}
	if support != Supported {
		// Any rating that was given is plausible here, and a wild extrapolation is not.
		span := l.Given.Max - l.Given.Min
		score = stats.Clamp(score, l.Given.Min-span/2, l.Given.Max+span/2)
		low = max(min(low, l.Given.Min, score-span/4), l.Given.Min-2*span)
		high = min(max(high, l.Given.Max, score+span/4), l.Given.Max+2*span)
	}
	return l.onScale(Estimate{Score: score, Low: low, High: high, Support: support})
}

// halfWidth is on the latent scale. Its variance includes the noise.
func (l Interval) halfWidth(mean, variance float64) float64 {
	return l.ConformalQuantile * l.Widening.At(mean) * math.Sqrt(variance)
}

// margin is halfWidth on the ratings' scale.
func (l Interval) margin(mean, variance float64) float64 {
	half := l.halfWidth(mean, variance)
	return (l.Warp.Inverse(mean+half) - l.Warp.Inverse(mean-half)) / 2
}

func (l Interval) onScale(e Estimate) Estimate {
	e.Score = l.Scale.Squeeze(e.Score)
	e.Low, e.High = min(l.Scale.Clamp(e.Low), e.Score), max(l.Scale.Clamp(e.High), e.Score)
	return e
}

// withMargin returns an estimate with an interval of another width.
func (l Interval) withMargin(e Estimate, margin float64) Estimate {
	e.Low, e.High = l.Scale.Clamp(e.Score-margin), l.Scale.Clamp(e.Score+margin)
	return e
}

// HasIntervals implements [Link].
func (Interval) HasIntervals() bool { return true }

// Distribution is the link of a score that is followed by the share of each level.
type Distribution struct {
	Interval
	Levels []float64
}

// Estimate returns the distribution nearest to the predicted shares whose mean
// level is the score. The shares are put back on the simplex, and tilted by exp(t·level).
func (l Distribution) Estimate(means []float64, variance float64, support Support) Estimate {
	const leastShare, steepest, halvings = 1e-4, 200, 50
	e := l.Interval.Estimate(means, variance, support)
	logShares := seq.Map(means[1:], func(share float64) float64 { return math.Log(max(share, leastShare)) })
	span := slices.Max(l.Levels) - slices.Min(l.Levels)
	low, high := -steepest/span, steepest/span
	for range halvings {
		tilt, logits := (low+high)/2, slices.Clone(logShares)
		linalg.Axpy(tilt, l.Levels, logits)
		e.Probabilities = Probabilities(logits, 1)
		if linalg.Dot(e.Probabilities, l.Levels) < e.Score {
			low = tilt
		} else {
			high = tilt
		}
	}
	return e
}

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
