package identify

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// fitOdds fits the line of log odds to the trials by maximum likelihood, with
// strangers weighing as much in all as members.
func (c *calibration) fitOdds(strangers, members []trial) {
	if len(members) == 0 {
		// With one photo a person nothing shows how members score. The odds are then
		// taken to be even where about one stranger in fifty gets.
		c.Slope, c.Intercept = 1.5, -4
		return
	}
	const ridge = 1e-4 // keeps the line finite when the two groups do not overlap
	for range 40 {
		n := newton{bySlope: -ridge * c.Slope, slopeCurve: ridge, interceptCurve: ridge}
		for _, group := range [][]trial{strangers, members} {
			for _, t := range group {
				n.add(*c, t, 1/float64(len(group)))
			}
		}
		slope, intercept := n.step()
		c.Slope, c.Intercept = max(c.Slope+slope, 0), c.Intercept+intercept
	}
}

// newton holds the gradient and the curvature of the log likelihood.
type newton struct{ bySlope, byIntercept, slopeCurve, mixedCurve, interceptCurve float64 }

func (n *newton) add(c calibration, t trial, weight float64) {
	var chance, mean, square float64 // sums over the candidates, of p, p·z and p·z²
	for i, p := range c.confidences(t.candidates) {
		z := c.standardised(t.candidates[i].score)
		chance, mean, square = chance+p, mean+p*z, square+p*z*z
		if t.candidates[i].person == t.person {
			n.bySlope, n.byIntercept = n.bySlope+weight*z, n.byIntercept+weight
		}
	}
	n.bySlope -= weight * mean
	n.byIntercept -= weight * chance
	n.slopeCurve += weight * max(square-mean*mean, 0)
	n.mixedCurve += weight * mean * (1 - chance)
	n.interceptCurve += weight * chance * (1 - chance)
}

// step is at most 1 long, which keeps it from overshooting.
func (n newton) step() (slope, intercept float64) {
	slope, intercept = n.interceptCurve*n.bySlope-n.mixedCurve*n.byIntercept, n.slopeCurve*n.byIntercept-n.mixedCurve*n.bySlope
	divisor := max(n.slopeCurve*n.interceptCurve-n.mixedCurve*n.mixedCurve, math.Hypot(slope, intercept), math.SmallestNonzeroFloat64)
	return slope / divisor, intercept / divisor
}

func (c calibration) standardised(score float64) float64 { return (score - c.Mean) / c.Spread }

// confidences returns the chance that each candidate is right, or NaN if nothing
// is known. The candidates and "someone else" share one chance, so twins get half each.
func (c calibration) confidences(candidates []candidate) []float64 {
	logOdds := make([]float64, len(candidates)+1) // the last is someone else
	for i, one := range candidates {
		logOdds[i] = math.NaN()
		if len(c.Strangers) > 0 {
			logOdds[i] = c.Slope*c.standardised(one.score) + c.Intercept
		}
	}
	total := floats.LogSumExp(logOdds)
	chances := logOdds[:len(candidates)]
	for i := range chances {
		chances[i] = math.Exp(chances[i] - total)
	}
	return chances
}
