package simulation

import (
	"math"

	"gonum.org/v1/gonum/stat"

	"facefold/internal/seq"
)

// Result is the draws of one cell, or of several.
type Result struct {
	Cell
	Outcomes []Outcome
}

// Promised returns the draws that stated a figure.
func (r Result) Promised() Result {
	return r.Where(func(o Outcome) bool { return !o.Declined })
}

// StatesFigures is false if most draws gave a reason instead. The few others are no fair sample of the cell.
func (r Result) StatesFigures() bool { return 2*len(r.Promised().Outcomes) > len(r.Outcomes) }

// Where returns some of the draws.
func (r Result) Where(keep func(Outcome) bool) Result {
	return Result{r.Cell, seq.Filter(r.Outcomes, keep)}
}

// Mean averages a measure over the draws. It is NaN if there are none.
func (r Result) Mean(of func(Outcome) float64) float64 {
	if len(r.Outcomes) == 0 {
		return math.NaN()
	}
	return stat.Mean(seq.Map(r.Outcomes, of), nil)
}

// Share is that of the draws in which something holds. It is NaN if there are none.
func (r Result) Share(holds func(Outcome) bool) float64 {
	return float64(len(r.Where(holds).Outcomes)) / float64(len(r.Outcomes))
}

// Gap is the stated figure less the real one, on average.
func (r Result) Gap() float64 {
	return r.Promised().Mean(Outcome.Gap)
}

// Coverage is the mean share of the intervals that held the truth.
func (r Result) Coverage() float64 {
	return r.Promised().Mean(Outcome.Covered)
}

// Merged returns the draws of several cells as one result.
func Merged(results []Result) (all Result) {
	for _, r := range results {
		all.Cell, all.Outcomes = r.Cell, append(all.Outcomes, r.Outcomes...)
	}
	return all
}

// StandardError is that of the mean of a measure, over the draws that stated a figure.
func (r Result) StandardError(of func(Outcome) float64) float64 {
	values := seq.Map(r.Promised().Outcomes, of)
	return stat.StdDev(values, nil) / math.Sqrt(float64(len(values)))
}

// The bounds that the stated figures are held to.
const (
	LeastCoverage = 0.86
	MostCoverage  = 0.95
	// MostMisjudged bounds the shares of the draws in which noise is called useful, and good scores useless.
	MostMisjudged = 0.05
	// Good is the real correlation above which scores are good.
	Good = 0.6
)

// MostGap bounds the size of [Result.Gap].
func (c Cell) MostGap() float64 {
	if c.Kind.OnlyCompares {
		return 0.12
	}
	return 0.06
}

// IsInDoubt tells whether a stated figure lies within two standard errors of one of its bounds, on either side.
func (r Result) IsInDoubt() bool {
	isNear := func(of func(Outcome) float64, low, high float64) bool {
		mean := r.Promised().Mean(of)
		return min(math.Abs(mean-low), math.Abs(mean-high)) < 2*r.StandardError(of)
	}
	return r.StatesFigures() &&
		(isNear(Outcome.Gap, -r.MostGap(), r.MostGap()) || isNear(Outcome.Covered, LeastCoverage, MostCoverage))
}

// IsNoise tells whether nothing that was gathered bears on the unrated items.
func (c Cell) IsNoise() bool { return c.Source.IsNoise && !c.Kind.informs && c.Design != NamedPeople }
