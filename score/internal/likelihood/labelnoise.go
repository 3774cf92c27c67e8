package likelihood

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/score/internal/calibrate"
	"facefold/score/internal/stats"
)

// labelNoise tells wrong labels from doubtful items. An item's true class follows a softmax of its held-out
// outputs, and each label is that class, or by mistake any other. Mistakes show as misses far from every border.
type labelNoise struct {
	inverseTemperature float64
	// mistakes holds each true class's share of wrong labels.
	mistakes []float64
}

// newLabelNoise takes the classes that each item was given.
func newLabelNoise(t Training, given [][]int) labelNoise {
	const mostItems, rounds = 2000, 4
	// A mistake must be the better explanation by this much, since a softer border explains a few misses as well.
	const cost = 10
	_, judged := calibrate.Labels(t.Observations)
	judged = seq.Spaced(judged, mostItems)
	heldOut, classes := t.Posterior.HeldOut, t.Observations.Y.Cols
	loss := func(n labelNoise) (total float64) {
		for _, i := range judged {
			total -= math.Log(floats.Sum(n.joint(heldOut.Row(i), given[i])) + 1e-300)
		}
		return total
	}
	withSoftmax := func(mistakes []float64) (labelNoise, float64) {
		best, least := stats.Minimize(func(logarithm float64) float64 {
			return loss(labelNoise{math.Exp(logarithm), mistakes})
		}, -1, 5, 6, 3)
		return labelNoise{math.Exp(best), mistakes}, least
	}
	even := func(share float64) []float64 { return seq.Tabulate(classes, func(int) float64 { return share }) }
	leastShare := 0.5 / float64(len(judged)+10)
	logShare, _ := stats.Minimize(func(logShare float64) float64 {
		_, least := withSoftmax(even(math.Exp(logShare)))
		return least + cost*math.Exp(logShare)
	}, math.Log(leastShare), math.Log(0.4), 5, 2)

	// Some classes are mistaken more often than others.
	usual := math.Exp(logShare)
	n, _ := withSoftmax(even(usual))
	for range rounds {
		const worth = 20
		wrong, all := even(worth*usual), even(worth)
		for _, i := range judged {
			posterior := n.posterior(heldOut.Row(i), given[i])
			for _, label := range given[i] {
				linalg.Axpy(1, posterior, all)
				linalg.Axpy(1, posterior, wrong)
				wrong[label] -= posterior[label]
			}
		}
		floats.Div(wrong, all)
		n, _ = withSoftmax(wrong)
	}
	return n
}

// joint returns the probability of each true class together with the labels, in proportion.
func (n labelNoise) joint(heldOut []float64, labels []int) []float64 {
	const mostLabels = 50 // more would not change the outcome, and could underflow
	joint := calibrate.Probabilities(heldOut, n.inverseTemperature)
	for _, label := range seq.Spaced(labels, mostLabels) {
		for class, mistakes := range n.mistakes {
			if class == label {
				joint[class] *= 1 - mistakes
			} else {
				joint[class] *= mistakes / float64(len(joint)-1)
			}
		}
	}
	return joint
}

// posterior returns the probability of each true class.
func (n labelNoise) posterior(heldOut []float64, labels []int) []float64 {
	joint := n.joint(heldOut, labels)
	floats.AddConst(1e-300, joint)
	linalg.Scale(1/floats.Sum(joint), joint)
	return joint
}

// review judges one of an item's labels. Its surprise is the normal deviate that has the same likelihood ratio.
func (n labelNoise) review(heldOut []float64, labels []int, label int, classes []string) Review {
	var others []int
	for at, other := range labels {
		if other == label {
			others = append(others, labels[at+1:]...)
			break
		}
		others = append(others, other)
	}
	expected := n.posterior(heldOut, others)
	best := floats.MaxIdx(expected)
	return Review{
		Class: classes[label], ExpectedClass: classes[best],
		Surprise: math.Sqrt(2 * math.Log(expected[best]/max(expected[label], 1e-100))),
		Wrong:    1 - n.posterior(heldOut, labels)[label],
	}
}
