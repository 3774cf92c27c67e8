// Package calibrate turns a posterior into estimates that can be trusted:
// conformal intervals, temperature-scaled probabilities, and novelty detection.
// Each is fitted to the held-out predictions.
package calibrate

import (
	"context"
	"math"

	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/score/internal/gp"
	"facefold/score/internal/preprocess"
)

// Support says how far the ratings bear on an item.
type Support int

// The kinds of support.
const (
	Supported    Support = iota
	Novel                // unlike all the rated items
	Unreached            // no path in the graph leads to a rating
	Uncalibrated         // there were no ratings
)

// Estimate is score.Estimate before its note is worded.
type Estimate struct {
	Score, Low, High float64
	Class            string
	Probabilities    []float64
	Support          Support
}

// Link leads from the latent function back to one kind of rating.
type Link interface {
	// Estimate takes the posterior means at one item, and their variance if the link has intervals.
	Estimate(means []float64, variance float64, support Support) Estimate
	HasIntervals() bool
}

// Ranking is the link of a description with no ratings.
type Ranking struct{}

// Estimate implements [Link].
func (Ranking) Estimate(means []float64, _ float64, _ Support) Estimate {
	return Estimate{Score: means[0], Low: math.NaN(), High: math.NaN(), Support: Uncalibrated}
}

// HasIntervals implements [Link].
func (Ranking) HasIntervals() bool { return false }

// Predictor is all that a model keeps about one column.
type Predictor struct {
	// Auxiliaries predict other columns. Their means are further blocks of features.
	Auxiliaries []*gp.Regressor
	Regressor   *gp.Regressor
	Correction  *Correction      // may be nil
	Novelty     *NoveltyDetector // may be nil
	Own         *OwnRatings      // may be nil
	Link        Link
}

// Widened returns the predictor with its intervals so many times as wide.
func (p Predictor) Widened(factor float64) Predictor {
	switch link := p.Link.(type) {
	case Interval:
		link.ConformalQuantile *= factor
		p.Link = link
	case Distribution:
		link.ConformalQuantile *= factor
		p.Link = link
	}
	if p.Own != nil {
		p.Own = new(*p.Own)
		p.Own.Margins = seq.Map(p.Own.Margins, func(margin float64) float64 { return factor * margin })
	}
	return p
}

// WithAuxiliaries returns the features of new items as the regressor takes them.
func (p Predictor) WithAuxiliaries(ctx context.Context, f preprocess.Features) (preprocess.Features, error) {
	wider := f
	for _, auxiliary := range p.Auxiliaries {
		means, err := auxiliary.Means(ctx, f, seq.UpTo(f.Len()))
		if err != nil {
			return f, err
		}
		wider = wider.With(preprocess.AuxiliaryTask, matrix.Convert[float32](means))
	}
	return wider, nil
}

// Predict returns the estimates of one batch. shift, unless nil, is added to the latent scores, by item.
func (p Predictor) Predict(ctx context.Context, f preprocess.Features, shift []float64, intervals bool) ([]Estimate, error) {
	prediction, err := p.Regressor.Predict(ctx, f, intervals && p.Link.HasIntervals())
	if err != nil {
		return nil, err
	}
	novel, err := p.Novelty.Detect(ctx, f)
	if err != nil {
		return nil, err
	}
	p.Correction.apply(f, prediction.Means)
	return seq.Tabulate(f.Len(), func(i int) Estimate {
		means, support := prediction.Means.Row(i), Supported
		if row, rated := p.Own.find(f, i); rated {
			e := p.Link.Estimate(p.Own.Means.Row(row), prediction.Variance[i], Supported)
			if link, ok := p.Link.(interface {
				withMargin(Estimate, float64) Estimate
			}); ok && intervals && p.Own.Margins[row] > 0 {
				e = link.withMargin(e, p.Own.Margins[row])
			}
			return e
		} else if shift != nil {
			means[0] += shift[f.Items[i]]
		}
		if prediction.Unreached != nil && prediction.Unreached[i] {
			support = Unreached
		} else if novel[i] {
			support = Novel
		}
		return p.Link.Estimate(means, prediction.Variance[i], support)
	}), nil
}
