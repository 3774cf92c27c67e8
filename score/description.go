package score

import (
	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/score/internal/calibrate"
	"facefold/score/internal/gp"
	"facefold/score/internal/preprocess"
)

// fitDescription ranks the items by their mean place along the axes, while the ratings are too few to learn from.
func (it *Items) fitDescription(c column) *Fit {
	rated := seq.Map(c.truths, func(t Truth) int { return t.Item })
	blocks := it.collection.Blocks
	mean := &gp.KernelBasis{Linear: true, Norms: []float64{1}, Rates: make([]float64, len(blocks)), Centers: make([]matrix.F32, len(blocks))}
	for b, block := range blocks {
		if block.Kind == preprocess.AxisProjection {
			mean.Rates[b], mean.Centers[b] = 1/float64(len(it.settings.Axes)), matrix.Column([]float32{1})
		}
	}
	regressor := &gp.Regressor{Basis: mean, Weights: matrix.F64{Rows: 1, Cols: 2, Data: []float64{0, 1}}}
	f := &Fit{
		column: c, items: it, predictor: calibrate.Predictor{Regressor: regressor, Link: calibrate.Ranking{}},
		summary: Summary{Name: c.ratings.Name, Method: Description, Items: it.Len(), Rated: len(rated)},
	}
	f.fit.Seen.Items = rated
	return f
}

// withoutAxes returns the same items with no description.
func (it *Items) withoutAxes() *Items {
	other := *it
	other.settings.Axes = nil
	other.collection.Blocks = seq.Filter(it.collection.Blocks, func(b preprocess.Block) bool {
		return b.Kind != preprocess.AxisProjection
	})
	return &other
}
