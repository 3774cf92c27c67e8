package library

import (
	"context"
	"slices"

	"facefold/encoder"
	"facefold/internal/linalg"
)

// Junk tells for each row of [Library.Features] whether it looks blank, blurred or noisy. It goes by built-in words,
// so features that know none have no junk. It errs toward junk, which suits a choice of few among many.
func (l *Library) Junk(ctx context.Context) ([]bool, error) {
	features, err := l.Features(ctx)
	if err != nil {
		return nil, err
	}
	return Keep(l, "junk", nil, func() ([]bool, error) {
		isJunk := make([]bool, features.Views[0].X.Rows)
		view, describer := features.Source.Describer()
		if view < 0 {
			return isJunk, nil
		}
		words, err := encoder.WordDirections(ctx, describer, []string{"blurry", "grainy", "plain"}, l.options.Report)
		if err != nil {
			return nil, err
		}
		direction := make([]float32, words.Cols)
		for word := range words.Rows {
			linalg.Axpy(1, words.Row(word), direction)
		}
		fits, err := projections(ctx, features.Views[view], direction)
		if err != nil {
			return nil, err
		}
		// One in sixteen of the OASIS photos reaches this fit. If most do, as old scans may, that is their style.
		const clearFit, mostShare = 0.16, 0.25
		sorted := slices.Sorted(slices.Values(fits))
		limit := max(clearFit, sorted[int((1-mostShare)*float64(len(sorted)-1))])
		for row, fit := range fits {
			isJunk[row] = fit > limit
		}
		return isJunk, nil
	})
}
