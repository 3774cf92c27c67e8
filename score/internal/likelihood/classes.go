package likelihood

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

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
	heldOut, labels := t.Posterior.HeldOut, seq.Tabulate(o.Len(), func(i int) int { return floats.MaxIdx(o.Y.Row(i)) })
	// An item can be judged only if another group has its class.
	_, byClass := seq.Group(labels)
	judged := slices.Concat(seq.Filter(byClass, func(members []int) bool { return len(seq.Distinct(seq.At(o.Groups, members))) > 1 })...)
	right := seq.Filter(judged, func(i int) bool { return floats.MaxIdx(heldOut.Row(i)) == labels[i] })
	link := calibrate.Softmax{Classes: classes, Shares: linalg.ColumnMeans(o.Y), InverseTemperature: calibrate.InverseTemperature(heldOut.Gather(judged), seq.At(labels, judged))}
	// Surprise is the normal deviate that has the same likelihood ratio.
	review := func(i, record int) Review {
		expected := link.Estimate(heldOut.Row(i), 0, calibrate.Supported)
		ratio := expected.Score / max(expected.Probabilities[classOf[record]], 1e-100)
		return Review{Class: c.Labels[record], ExpectedClass: expected.Class, Surprise: math.Sqrt(2 * math.Log(ratio))}
	}
	return Fit{Training: t, Link: link, Review: review, Classes: &ClassAccuracy{len(classes), len(judged), len(right), slices.Max(link.Shares)}}, nil
}
