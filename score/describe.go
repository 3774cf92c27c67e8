package score

import (
	"context"

	"facefold/internal/linalg"
	"facefold/matrix"
)

// fitDescription ranks the items by their mean place along the axes. Those
// places are taken as very noisy ratings of a sample, which keeps the part of
// an axis that the collection varies along, and drops the rest.
func (f *Fit) fitDescription(ctx context.Context) (err error) {
	const sampled, width, noisePerItem = 1500, 8, 3e-4
	it := f.items
	items := it.sample(sampled)
	seen := observations{items: items, y: matrix.New[float64](len(items), 1), noise: ones(len(items)).Data, groups: upTo(len(items))}
	for _, part := range it.rows.parts[it.space.firstAxis():][:len(it.space.Axes)] {
		linalg.Axpy(1/float64(len(it.space.Axes)), matrix.Convert[float64](part.Gather(items)).Data, seen.y.Data)
	}
	s, err := it.exactKernel(it.viewRates(width), noisePerItem*float64(len(items)))(ctx, seen)
	if err != nil {
		return err
	}
	f.output.Regressor = &regressor{Basis: s.Basis, Weights: s.Weights}
	f.summary = Summary{Name: f.ratings.Name, Method: Description, Items: it.Len()}
	return nil
}
