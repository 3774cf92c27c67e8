// Package precision finds how many of a class's surest items can be taken while a given share of them is right.
//
// The mean of calibrated probabilities is the share to expect, but their calibration rests on a finite number of
// labels. That doubt is taken to be the one of a logistic regression of the labels on the probabilities' logits
// (Platt scaling), and reaches the share by the delta method.
package precision

import (
	"iter"
	"math"
)

// margin is in standard deviations, so that the share is met in about nine cases of ten.
const margin = 1.28

// Calibration is the covariance of an error in the logits' offset, and one in their slope.
type Calibration struct{ offset, both, slope float64 }

// NewCalibration takes the probability of one class for each item, and the number of labels behind them.
func NewCalibration(probabilities []float64, labels int) Calibration {
	// This is the Fisher information. The labels are taken to be spread as the items are.
	// The start is a prior with a standard deviation of 1, which matters only if the probabilities are all alike.
	offset, both, slope := 1.0, 0.0, 1.0
	for _, p := range probabilities {
		weight := p * (1 - p) * float64(labels) / float64(len(probabilities))
		x := logit(p)
		offset += weight
		both += weight * x
		slope += weight * x * x
	}
	determinant := offset*slope - both*both
	return Calibration{offset: slope / determinant, both: -both / determinant, slope: offset / determinant}
}

func logit(p float64) float64 {
	const least = 1e-9
	return math.Log(max(p, least) / max(1-p, least))
}

// Count returns how many to take from the start of some probabilities, which are in falling order.
func (c Calibration) Count(falling iter.Seq[float64], share float64) (count int) {
	// These are sums over the items so far. The last two are derivatives of the first.
	var wrong, byOffset, bySlope float64
	seen := 0
	for p := range falling {
		seen++
		wrong += 1 - p
		if wrong > (1-share)*float64(seen) { // and the rest are less sure still
			break
		}
		byOffset += p * (1 - p)
		bySlope += p * (1 - p) * logit(p)
		fromLabels := c.offset*byOffset*byOffset + 2*c.both*byOffset*bySlope + c.slope*bySlope*bySlope
		fromChance := byOffset // each item is right or wrong by its own draw
		if wrong+margin*math.Sqrt(fromLabels+fromChance) <= (1-share)*float64(seen) {
			count = seen
		}
	}
	return count
}
