package score

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/score/internal/gp"
	"facefold/score/internal/preprocess"
	"facefold/score/internal/stats"
)

// FitTogether learns from several columns of ratings, and returns a fit for
// each. Under [Auto], each is learned alone and then again with the most related others'
// scores as extra features, and keeps whichever predicts better.
func (it *Items) FitTogether(ctx context.Context, columns ...Ratings) ([]*Fit, error) {
	if len(columns) == 0 {
		return nil, errors.New("there are no ratings")
	}
	var fits, consensus []*Fit
	for _, ratings := range columns {
		own, others, err := it.fitColumn(ctx, ratings)
		if err != nil && len(columns) > 1 {
			return nil, fmt.Errorf("column %q: %w", ratings.Name, err)
		} else if err != nil {
			return nil, err
		}
		fits, consensus = append(fits, own), append(consensus, others)
	}
	sources := seq.Filter(slices.Concat(fits, consensus), func(f *Fit) bool { return f != nil && len(f.truths) > 0 })
	if len(sources) < 2 || !it.settings.uses(Sharing) {
		return fits, nil
	}
	tasks := make([]auxiliaryTask, len(sources))
	var err error
	for s := 0; s < len(sources) && err == nil; s++ {
		tasks[s], err = newAuxiliaryTask(ctx, sources[s])
	}
	for c := 0; c < len(fits) && err == nil; c++ {
		if len(fits[c].truths) > 0 {
			fits[c], err = fitWithTasks(ctx, fits[c], consensus[c], seq.Filter(tasks, func(task auxiliaryTask) bool { return task.Fit != fits[c] }))
		}
	}
	return fits, err
}

// fitColumn also fits the other raters' consensus, if one rater's taste is asked for and they rated enough.
func (it *Items) fitColumn(ctx context.Context, ratings Ratings) (own, others *Fit, err error) {
	if err := ratings.Check(it.Len(), it.settings.Scale); err != nil {
		return nil, nil, err
	}
	ratings, rest := ratings.splitByRater()
	if len(rest.Items) > 0 && it.settings.uses(Sharing) {
		if others, err = it.fitAlone(ctx, rest); err != nil && !errors.Is(err, ErrTooFewRatings) {
			return nil, nil, err
		}
	}
	own, err = it.fitAlone(ctx, ratings)
	return own, others, err
}

// auxiliaryTask is another column's fit, whose standardised predictions serve as features.
type auxiliaryTask struct {
	*Fit
	regressor *gp.Regressor // for new items
	features  matrix.F32    // of the collection
	missed    []float64     // see residualsByItem
}

// newAuxiliaryTask gives the rated items their held-out predictions, or they would look better known than the rest.
func newAuxiliaryTask(ctx context.Context, f *Fit) (auxiliaryTask, error) {
	o, posterior := f.fit.Observations, f.fit.Posterior
	means, err := posterior.Means(ctx, f.items.collection.Features, f.items.collection.Items)
	if err != nil {
		return auxiliaryTask{}, err
	}
	for i, item := range o.Items {
		copy(means.Row(item), posterior.HeldOut.Row(i))
	}
	means = means.Columns(0, o.Y.Cols)
	// Scaled by the ratings' spread, a column that cannot be predicted hardly varies.
	targets, center := o.Y.Clone(), linalg.ColumnMeans(o.Y)
	linalg.AddToRows(targets, -1, center)
	linalg.AddToRows(means, -1, center)
	regressor, scale := &gp.Regressor{Basis: posterior.Basis, Weights: posterior.Weights.Slice(0, means.Cols).Clone()}, 1/math.Sqrt(stats.Mean(linalg.SquaredNorms(targets)))
	linalg.Scale(-1, center)
	regressor.AddConstants(center)
	linalg.Scale(scale, regressor.Weights.Data)
	linalg.Scale(scale, means.Data)
	regressor.Trend = seq.Map(posterior.Trend, func(slope float64) float64 { return scale * slope })
	return auxiliaryTask{f, regressor, matrix.Convert[float32](means), f.residualsByItem()}, nil
}

// residualsByItem returns the held-out residuals over their RMS, and 0 for the unrated. It is nil for classes.
func (f *Fit) residualsByItem() []float64 {
	if f.fit.HeldOut == nil {
		return nil
	}
	residuals, byItem := f.residuals(), make([]float64, f.items.Len())
	rms := stats.RMS(residuals) + math.SmallestNonzeroFloat32
	for i, item := range f.fit.Observations.Items {
		byItem[item] = residuals[i] / rms
	}
	return byItem
}

func (f *Fit) residuals() []float64 { return stats.Minus(f.fit.Observations.Y.Col(0), f.fit.HeldOut) }

// mostRelated keeps a few tasks, so that the time grows only in step with the number of columns.
func mostRelated(tasks []auxiliaryTask, count int, relation func(auxiliaryTask) float64) []auxiliaryTask {
	relations := seq.Map(tasks, relation)
	order := seq.Order(len(tasks), func(a, b int) int { return cmp.Compare(relations[b], relations[a]) })
	return seq.At(tasks, seq.Distinct(order[:min(count, len(order))]))
}

func fitWithTasks(ctx context.Context, alone, consensus *Fit, all []auxiliaryTask) (*Fit, error) {
	const mostTasks = 3
	o := alone.fit.Observations
	targets := o.Y.Clone()
	linalg.AddToRows(targets, -1, linalg.ColumnMeans(targets))
	tasks := mostRelated(all, mostTasks, func(task auxiliaryTask) float64 {
		return floats.Norm(linalg.TMul(targets, matrix.Convert[float64](task.features.Gather(o.Items))).Data, 2)
	})
	wider := *alone.items
	wider.collection.Features = wider.collection.With(preprocess.AuxiliaryTask, seq.Map(tasks, func(task auxiliaryTask) matrix.F32 { return task.features })...)
	allowance := 1.0
	if at := slices.IndexFunc(tasks, func(task auxiliaryTask) bool { return task.Fit == consensus }); at >= 0 && !o.OneHot && alone.fit.Warp == nil {
		// One rater mostly agrees with the others, and a few ratings cannot show otherwise.
		wider.collection.Trend, allowance = make(gp.Trend, len(wider.collection.Blocks)), 1+2/float64(o.Len())
		wider.collection.Trend[len(alone.items.collection.Blocks)+at] = tasks[at].slope(o)
	}
	best, err := wider.fitAlone(ctx, alone.ratings)
	if err != nil {
		return nil, err
	}
	best.predictor.Auxiliaries, best.summary.Helped = seq.Map(tasks, func(task auxiliaryTask) *gp.Regressor { return task.regressor }), true
	if best.heldOutError() >= allowance*alone.heldOutError() {
		best = alone
	}
	if best.fit.HeldOut != nil {
		best.shift, err = shareResiduals(best, all)
	}
	return best, err
}

// slope regresses some observations on the task: on its standardised ratings where it has them, and else on its predictions.
func (task auxiliaryTask) slope(o gp.Observations) float64 {
	theirs := task.fit.Observations
	mean, sd := stat.PopMeanStdDev(theirs.Y.Col(0), nil)
	places := seq.Places(theirs.Items)
	x := seq.Map(o.Items, func(item int) float64 {
		if at, rated := places[item]; rated {
			return (theirs.Y.At(at, 0) - mean) / sd
		}
		return float64(task.features.At(item, 0))
	})
	return stat.Covariance(x, o.Y.Col(0), nil) / (stat.Variance(x, nil) + 1/float64(o.Len()))
}

// heldOutError compares two fits of the same ratings.
func (f *Fit) heldOutError() float64 {
	if f.summary.Accuracy != nil {
		return f.summary.Accuracy.RMSE
	}
	return stats.RMS(stats.Minus(f.fit.Observations.Y.Data, f.fit.Posterior.HeldOut.Data))
}

// shareResiduals regresses this column's held-out residuals on the others', and returns each
// item's predicted residual. What the features miss about an item, another column's rating of it may show.
func shareResiduals(f *Fit, tasks []auxiliaryTask) ([]float64, error) {
	const penalty, mostTasks = 8, 8 // with this many items in common, half of a relation is believed
	rated, residuals := f.fit.Observations.Items, f.residuals()
	tasks = mostRelated(seq.Filter(tasks, func(task auxiliaryTask) bool { return task.missed != nil }), mostTasks, func(task auxiliaryTask) float64 {
		return math.Abs(linalg.Dot(seq.At(task.missed, rated), residuals))
	})
	if len(tasks) == 0 {
		return nil, nil
	}
	others := matrix.Beside(seq.Map(tasks, func(task auxiliaryTask) matrix.F64 { return matrix.Column(task.missed) })...)
	weights, _, err := stats.Ridge(others.Gather(rated), residuals, slices.Repeat([]float64{penalty}, len(tasks)))
	if err != nil {
		return nil, err
	}
	shift := linalg.Mul(others, matrix.Column(weights)).Data
	for _, item := range rated {
		shift[item] = 0 // its own rating is already in its score
	}
	return shift, nil
}
