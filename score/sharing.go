package score

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"facefold/internal/linalg"
	"facefold/internal/pick"
	"facefold/matrix"
)

// helper is another column's regressor, whose centred outputs are a further part of the rows.
type helper struct {
	Basis   basis      `json:"basis"`
	Weights matrix.F64 `json:"weights"`
}

// FitTogether learns from several columns of ratings, and returns a fit for
// each. Under [Auto], each is learned alone and then again with the others'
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
		if fits = append(fits, own); others != nil {
			consensus = append(consensus, others)
		}
	}
	sources := slices.DeleteFunc(slices.Concat(fits, consensus), func(f *Fit) bool { return len(f.truths) == 0 })
	if len(sources) < 2 || !it.settings.uses(Sharing) {
		return fits, nil
	}
	helpers, parts := make([]helper, len(sources)), make([]matrix.F32, len(sources))
	for s, source := range sources {
		var err error
		if helpers[s], parts[s], err = source.asHelper(ctx); err != nil {
			return nil, err
		}
	}
	for c, alone := range fits {
		if others := slices.DeleteFunc(upTo(len(sources)), func(s int) bool { return sources[s] == alone }); len(alone.truths) > 0 {
			var err error
			if fits[c], err = alone.helpedBy(ctx, pick.At(sources, others), pick.At(helpers, others), pick.At(parts, others)); err != nil {
				return nil, err
			}
		}
	}
	return fits, nil
}

// fitColumn also fits the other raters' consensus, if one rater's taste is asked for and they rated enough.
func (it *Items) fitColumn(ctx context.Context, ratings Ratings) (own, others *Fit, err error) {
	if err := ratings.Check(it.Len(), it.settings.Scale); err != nil {
		return nil, nil, err
	}
	if ratings.Rater != "" {
		var rest Ratings
		if ratings, rest = ratings.splitByRater(); len(rest.Items) > 0 && it.settings.uses(Sharing) {
			if others, err = it.fitAlone(ctx, rest); err != nil && !errors.Is(err, ErrTooFewRatings) {
				return nil, nil, err
			}
		}
	}
	own, err = it.fitAlone(ctx, ratings)
	return own, others, err
}

// asHelper also returns the helper's part for the collection. Rated items get
// their held-out outputs there, or they would look better known than the rest.
func (f *Fit) asHelper(ctx context.Context) (helper, matrix.F32, error) {
	outputs, err := f.solution.outputs(ctx, f.items.rows, f.items.rows.items)
	if err != nil {
		return helper{}, matrix.F32{}, err
	}
	for i, item := range f.seen.items {
		copy(outputs.Row(item), f.solution.heldOut.Row(i))
	}
	outputs = outputs.Columns(0, f.seen.y.Cols)
	// Scaled by the ratings' spread, a column that cannot be predicted hardly varies.
	targets, center := f.seen.y.Clone(), columnMeans(f.seen.y)
	addToRows(targets, -1, center)
	addToRows(outputs, -1, center)
	h, scale := helper{f.solution.Basis, f.solution.Weights.Slice(0, outputs.Cols).Clone()}, 1/math.Sqrt(mean(squaredLengths(targets)))
	for output, level := range center {
		h.Weights.Row(output)[0] -= level
	}
	linalg.Scale(scale, h.Weights.Data)
	linalg.Scale(scale, outputs.Data)
	return h, matrix.Convert[float32](outputs), nil
}

func (f *Fit) helpedBy(ctx context.Context, sources []*Fit, helpers []helper, parts []matrix.F32) (*Fit, error) {
	wider := *f.items
	wider.rows.parts = slices.Concat(wider.rows.parts, parts)
	best, err := wider.fitAlone(ctx, f.ratings)
	if err != nil {
		return nil, err
	}
	if best.output.Helpers, best.summary.Helped = helpers, true; best.loss() >= f.loss() {
		best = f
	}
	if best.output.Classifier != nil {
		return best, nil
	}
	best.shift, err = best.borrowSurprises(sources)
	return best, err
}

// loss is the held-out error, for comparing two fits of the same ratings.
func (f *Fit) loss() float64 {
	if f.summary.Accuracy != nil {
		return f.summary.Accuracy.RMSE
	}
	return rootMeanSquare(minus(f.seen.y.Data, f.solution.heldOut.Data))
}

// borrowSurprises regresses this column's held-out errors on the others'. What
// the features miss about an item, another column's rating of it may show.
func (f *Fit) borrowSurprises(sources []*Fit) ([]float64, error) {
	const doubt = 8 // items in common before half of a relation is believed
	surprises := matrix.New[float64](f.items.Len(), len(sources))
	for s, source := range sources {
		if source.heldOut == nil {
			continue
		}
		errs := minus(firstColumn(source.seen.y), source.heldOut)
		spread := rootMeanSquare(errs) + math.SmallestNonzeroFloat32
		for i, item := range source.seen.items {
			surprises.Set(item, s, errs[i]/spread)
		}
	}
	weights, _, err := ridge(surprises.Gather(f.seen.items), minus(firstColumn(f.seen.y), f.heldOut), slices.Repeat([]float64{doubt}, len(sources)))
	if err != nil {
		return nil, err
	}
	shift := linalg.Mul(surprises, matrix.Column(weights)).Data
	for _, item := range f.seen.items {
		shift[item] = 0 // its own rating has had its say
	}
	return shift, nil
}

// helped returns new rows with the helpers' parts.
func helped(ctx context.Context, r rows, helpers []helper) (rows, error) {
	wider := r
	for _, h := range helpers {
		outputs, err := (&regressor{Basis: h.Basis, Weights: h.Weights}).outputs(ctx, r, upTo(r.len()))
		if err != nil {
			return r, err
		}
		wider.parts = append(slices.Clip(wider.parts), matrix.Convert[float32](outputs))
	}
	return wider, nil
}
