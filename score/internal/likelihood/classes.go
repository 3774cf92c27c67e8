package likelihood

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"facefold/internal/classify"
	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/score/internal/calibrate"
	"facefold/score/internal/prior"
)

// Classes are labels, any number of them for an item.
type Classes struct {
	Items  []int
	Labels []string
}

// ClassAccuracy counts the items that the others' labels put in the right class.
type ClassAccuracy struct {
	Classes   int     `json:"classes"`
	Judged    int     `json:"judged"`
	Right     int     `json:"right"`
	Commonest float64 `json:"commonest"`
	// Balanced is the mean of the classes' shares put right, and AUC that of their areas under the ROC curve against the rest.
	Balanced float64 `json:"balanced_accuracy,omitzero"`
	AUC      float64 `json:"auc,omitzero"`
}

// Target implements [Likelihood].
func (Classes) Target() prior.Target { return prior.Classes }

// Truths implements [Likelihood].
func (c Classes) Truths() []Truth {
	return byItem(c.Items, func(t *Truth) {
		_, byClass := seq.Group(seq.At(c.Labels, t.Records))
		t.Class = c.Labels[t.Records[slices.MaxFunc(byClass, func(a, b []int) int { return len(a) - len(b) })[0]]]
	})
}

// Fit regresses on one-hot rows, and scales a softmax to the held-out outputs.
func (c Classes) Fit(ctx context.Context, p Problem) (Fit, error) {
	const mostClasses = 5000
	classes := seq.Distinct(c.Labels)
	if len(classes) > mostClasses {
		return Fit{}, fmt.Errorf("there are %d different classes, and the limit is %d: is this the right column?", len(classes), mostClasses)
	}
	classOf := seq.Map(c.Labels, func(label string) int { class, _ := slices.BinarySearch(classes, label); return class })
	o := p.observe(matrix.New[float64](p.Rated.Len(), len(classes)), linalg.Ones(p.Rated.Len()).Data)
	o.OneHot = true
	for i, truth := range c.Truths() {
		for _, record := range truth.Records {
			o.Y.Row(i)[classOf[record]] += 1 / float64(len(truth.Records))
		}
	}
	t, err := p.train(ctx, Training{Observations: o})
	if err != nil {
		return Fit{}, err
	}
	heldOut := t.Posterior.HeldOut
	labels, judged := calibrate.Labels(o)
	right := seq.Filter(judged, func(i int) bool { return floats.MaxIdx(heldOut.Row(i)) == labels[i] })
	link := calibrate.Softmax{Classes: classes, Shares: linalg.ColumnMeans(o.Y)}
	link.InverseTemperature, _ = calibrate.InverseTemperature(heldOut.Gather(judged), seq.At(labels, judged))
	accuracy := &ClassAccuracy{Classes: len(classes), Judged: len(judged), Right: len(right), Commonest: slices.Max(link.Shares)}
	if truths := seq.At(labels, judged); len(seq.Distinct(truths)) > 1 {
		shares := seq.Map(judged, func(i int) []float64 { return link.Estimate(heldOut.Row(i), 0, calibrate.Supported).Probabilities })
		accuracy.Balanced, accuracy.AUC = classify.BalancedAccuracy(truths, shares), classify.AUC(truths, shares)
	}
	// Surprise is the normal deviate that has the same likelihood ratio.
	review := func(i, record int) Review {
		expected := link.Estimate(heldOut.Row(i), 0, calibrate.Supported)
		ratio := expected.Score / max(expected.Probabilities[classOf[record]], 1e-100)
		return Review{Class: c.Labels[record], ExpectedClass: expected.Class, Surprise: math.Sqrt(2 * math.Log(ratio))}
	}
	fit := Fit{Training: t, Seen: o, Link: link, Review: review, Classes: accuracy}
	if p.Own {
		// However little the features tell, a label is to count as it would with good ones.
		const sharpness = 4
		means := ownRows(o.Y, heldOut)
		linalg.Scale(max((sharpness+math.Log(float64(len(classes))))/link.InverseTemperature, 1), means.Data)
		fit.Own = calibrate.NewOwnRatings(p.Features, o.Items, means, make([]float64, o.Len()))
	}
	return fit, nil
}
