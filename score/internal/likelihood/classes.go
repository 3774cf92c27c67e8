package likelihood

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"facefold/internal/classify"
	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/score/internal/calibrate"
	"facefold/score/internal/prior"
)

// Classes are labels, any number of them for an item. Raters may be nil.
type Classes struct {
	Items  []int
	Labels []string
	Raters []string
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
	// Expected is the share to expect in the right class, among the unlabelled items that carry no note.
	Expected float64 `json:"expected_accuracy,omitzero"`
	// Useful is false if the probabilities rank the items no better than chance.
	Useful bool `json:"useful"`
	// Unlike is set if the labelled items leave out a part of the rest. None of these figures then holds for that.
	Unlike bool `json:"unlike"`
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

// Train regresses on one-hot rows.
func (c Classes) Train(ctx context.Context, p Problem) (Trained, error) {
	const mostClasses = 5000
	classes := seq.Distinct(c.Labels)
	if len(classes) > mostClasses {
		return Trained{}, fmt.Errorf(
			"there are %d different classes, and the limit is %d: is this the right column?",
			len(classes),
			mostClasses,
		)
	}
	classOf := seq.Map(c.Labels, func(label string) int { class, _ := slices.BinarySearch(classes, label); return class })
	o := p.observe(matrix.New[float64](p.Rated.Len(), len(classes)), linalg.Ones(p.Rated.Len()).Data)
	o.OneHot = true
	truths := c.Truths()
	for i, truth := range truths {
		for _, record := range truth.Records {
			o.Y.Row(i)[classOf[record]] += 1 / float64(len(truth.Records))
		}
	}
	alone, err := p.train(ctx, Training{Observations: o})
	return Trained{Training: alone, Calibrate: func(_ context.Context, t Training) (Fit, error) {
		fit := p.calibrateClasses(t, classes)
		given := seq.Map(truths, func(t Truth) []int { return seq.At(classOf, t.Records) })
		fit.Alpha = c.agreement(p.Random("alpha"), truths, classOf)
		fit.NewReviewer = func(ctx context.Context) (Reviewer, error) {
			noise, outputs, err := learnMistakes(ctx, t, given, alone.Posterior.Smoother)
			return func(i, record int) Review {
				return noise.review(outputs.Row(i), given[i], classOf[record], classes)
			}, err
		}
		return fit, nil
	}}, err
}

// calibrateClasses scales a softmax to the held-out outputs.
func (p Problem) calibrateClasses(t Training, classes []string) Fit {
	o, heldOut := t.Observations, t.Posterior.HeldOut
	labels, judged := calibrate.Labels(o)
	link := calibrate.Softmax{Classes: classes, Shares: linalg.ColumnMeans(o.Y)}
	link.InverseTemperature, _ = calibrate.InverseTemperature(heldOut.Gather(judged), seq.At(labels, judged))

	right := seq.Filter(judged, func(i int) bool { return floats.MaxIdx(heldOut.Row(i)) == labels[i] })
	accuracy := &ClassAccuracy{
		Classes:   len(classes),
		Judged:    len(judged),
		Right:     len(right),
		Commonest: slices.Max(link.Shares),
	}
	shares := seq.Map(
		judged,
		func(i int) []float64 { return link.Estimate(heldOut.Row(i), 0, calibrate.Supported).Probabilities },
	)
	if truths := seq.At(labels, judged); len(seq.Distinct(truths)) > 1 {
		accuracy.Balanced, accuracy.AUC = classify.BalancedAccuracy(truths, shares), classify.AUC(truths, shares)
	}

	fit := Fit{Training: t, Seen: o, Link: link, Classes: accuracy}
	if p.Own {
		// However little the features tell, a label is to count as it would with good ones.
		const sharpness = 4
		means := ownRows(o.Y, heldOut)
		linalg.Scale(max((sharpness+math.Log(float64(len(classes))))/link.InverseTemperature, 1), means.Data)
		fit.Own = calibrate.NewOwnRatings(p.Features, o.Items, means, make([]float64, o.Len()))
	}
	return fit
}

// agreement is nil unless several raters labelled some of the same items.
func (c Classes) agreement(random *rand.Rand, truths []Truth, classOf []int) *Alpha {
	if c.Raters == nil {
		return nil
	}
	units := seq.Map(truths, func(t Truth) []int { return seq.At(classOf, oneOfEachRater(t.Records, c.Raters)) })
	return newAlpha(random, units, len(seq.Distinct(c.Raters)))
}
