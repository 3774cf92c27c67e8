package calibrate

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/score/internal/gp"
	"facefold/score/internal/stats"
)

// Softmax is the link of classes.
type Softmax struct {
	Classes            []string
	Shares             []float64 // among the rated items
	InverseTemperature float64
}

// Probabilities is the softmax of some outputs.
func Probabilities(values []float64, inverseTemperature float64) []float64 {
	top := slices.Max(values)
	shares := seq.Map(values, func(value float64) float64 { return math.Exp(inverseTemperature * (value - top)) })
	linalg.Scale(1/floats.Sum(shares), shares)
	return shares
}

// Estimate implements [Link].
func (l Softmax) Estimate(means []float64, _ float64, support Support) Estimate {
	probabilities := Probabilities(means, l.InverseTemperature)
	switch support {
	case Novel: // keep the best guess, but little of the confidence
		const kept = 0.25
		linalg.Scale(kept, probabilities)
		floats.AddConst((1-kept)/float64(len(probabilities)), probabilities)
	case Unreached:
		probabilities = slices.Clone(l.Shares)
	}
	best := floats.MaxIdx(probabilities)
	return Estimate{
		Score: probabilities[best], Low: math.NaN(), High: math.NaN(),
		Class: l.Classes[best], Probabilities: probabilities, Support: support,
	}
}

// HasIntervals implements [Link].
func (Softmax) HasIntervals() bool { return false }

// Labels returns each observation's class, and the observations that can be judged because another group has their class.
func Labels(o gp.Observations) (labels, judged []int) {
	labels = seq.Tabulate(o.Len(), func(i int) int { return floats.MaxIdx(o.Y.Row(i)) })
	_, byClass := seq.Group(labels)
	return labels, slices.Concat(seq.Filter(byClass, func(members []int) bool { return len(seq.Distinct(seq.At(o.Groups, members))) > 1 })...)
}

// InverseTemperature minimises the held-out log loss, and also returns it (Guo et al. 2017). The
// labels are smoothed by one case, so that a perfect record does not mean certainty.
func InverseTemperature(heldOut matrix.F64, labels []int) (inverse, logLoss float64) {
	const withoutLabels = 4
	if len(labels) == 0 {
		return withoutLabels, 0
	}
	smoothing := 1 / float64(len(labels)+1)
	best, least := stats.Minimize(func(logarithm float64) (loss float64) {
		for i, label := range labels {
			logits := floats.ScaleTo(make([]float64, heldOut.Cols), math.Exp(logarithm), heldOut.Row(i))
			loss += floats.LogSumExp(logits) - (1-smoothing)*logits[label] - smoothing*stats.Mean(logits)
		}
		return loss
	}, -2, 8, 10, 4)
	return math.Exp(best), least
}
