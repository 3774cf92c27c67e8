// Package calibrate turns a posterior into estimates that can be trusted:
// conformal intervals, temperature-scaled probabilities, and novelty detection.
// Each is fitted to the held-out predictions.
package calibrate

import (
	"context"
	"math"

	"facefold/internal/linalg"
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
	// Variance is the regressor's, without the noise. Only [Predictor.Predict] sets it.
	Variance float64
}

// Link leads from the latent function back to one kind of rating.
type Link interface {
	// Estimate takes the posterior means at one item, and their variance if the link has intervals.
	Estimate(means []float64, variance float64, support Support) Estimate
	HasIntervals() bool
}

// Ranking is the link of scores that have no scale: from a description with no ratings, or from favourites.
type Ranking struct{ OfFavourites bool }

// Estimate implements [Link].
func (r Ranking) Estimate(means []float64, _ float64, support Support) Estimate {
	if !r.OfFavourites {
		support = Uncalibrated
	}
	return Estimate{Score: means[0], Low: math.NaN(), High: math.NaN(), Support: support}
}

// HasIntervals implements [Link].
func (Ranking) HasIntervals() bool { return false }

// Predictor is all that a model keeps about one column.
type Predictor struct {
	// Auxiliaries predict other columns, in a model of format 1 or 2. Their means are further blocks of features.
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

// Predict returns the estimates of one batch.
func (p Predictor) Predict(ctx context.Context, f preprocess.Features, intervals bool) ([]Estimate, error) {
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
		means, variance := prediction.Means.Row(i), prediction.Variance[i]
		var e Estimate
		switch row, known := p.Own.find(f, i); {
		case known:
			e = p.ownEstimate(row, variance, intervals)
		case prediction.Unreached != nil && prediction.Unreached[i]:
			e = p.Link.Estimate(means, variance, Unreached)
		case novel[i]:
			e = p.Link.Estimate(means, variance, Novel)
		default:
			e = p.Link.Estimate(means, variance, Supported)
		}
		e.Variance = variance
		return e
	}), nil
}

// scaled is a link whose estimates have intervals on a scale.
type scaled interface {
	withMargin(Estimate, float64) Estimate
	margin(mean, variance float64) float64
}

func (p Predictor) ownEstimate(row int, variance float64, intervals bool) Estimate {
	e := p.Link.Estimate(p.Own.Means.Row(row), variance, Supported)
	if link, ok := p.Link.(scaled); ok && intervals && p.Own.Margins[row] > 0 {
		return link.withMargin(e, p.Own.Margins[row])
	}
	return e
}

// Inform returns the predictor with estimates of their own for the items that a related column has rated.
// One that is unlike all the rated items keeps its note instead. Their intervals are those of the given link.
func (p Predictor) Inform(
	ctx context.Context,
	all preprocess.Features,
	informed []gp.Informed,
	theirs Link,
) (Predictor, error) {
	items := seq.Map(informed, func(i gp.Informed) int { return i.Item })
	means := matrix.New[float64](len(items), p.Regressor.Weights.Rows)
	novel := make([]bool, len(items))
	err := all.InBatches(ctx, items, func(from int, f preprocess.Features) error {
		prediction, err := p.Regressor.Predict(ctx, f, false)
		if err != nil {
			return err
		}
		p.Correction.apply(f, prediction.Means)
		copy(means.Data[from*means.Cols:], prediction.Means.Data)
		marks, err := p.Novelty.Detect(ctx, f)
		copy(novel[from:], marks)
		return err
	})
	kept := seq.Where(len(items), func(i int) bool { return !novel[i] })
	if err != nil || len(kept) == 0 {
		return p, err
	}
	margins := make([]float64, len(items))
	for i, one := range informed {
		linalg.Axpy(1, one.Shift, means.Row(i))
		if link, ok := theirs.(scaled); ok {
			margins[i] = link.margin(means.At(i, 0), one.Variance)
		}
	}
	p.Own = p.Own.with(all, seq.At(items, kept), means.Gather(kept), seq.At(margins, kept))
	return p, nil
}
