package facefold

import (
	"context"
	"errors"

	"facefold/internal/seq"
	"facefold/score"
)

// SuggestPairs returns up to count pairs of rows to compare, the most telling first. It works from no comparisons onward.
func (d *Dataset) SuggestPairs(ctx context.Context, column, count int) ([][2]int, error) {
	fits, err := d.Fits(ctx)
	if errors.Is(err, score.ErrTooFewRatings) {
		return d.prepared.SuggestPairs(ctx, count)
	} else if err != nil {
		return nil, err
	}
	return fits[column].SuggestPairs(ctx, count)
}

// Suggest returns up to count unrated rows of the views, the most worth rating
// first, and none of those to avoid. It works from no ratings onward.
func (d *Dataset) Suggest(ctx context.Context, column, count int, avoid ...int) ([]int, error) {
	return d.suggest(ctx, (*score.Fit).Suggest, column, count, avoid)
}

// SuggestTop is [Dataset.Suggest] for finding the best few items, at a cost to the scores of the rest.
func (d *Dataset) SuggestTop(ctx context.Context, column, count int, avoid ...int) ([]int, error) {
	return d.suggest(ctx, (*score.Fit).SuggestTop, column, count, avoid)
}

func (d *Dataset) suggest(ctx context.Context, choose func(*score.Fit, context.Context, int, []int) ([]int, error), column, count int, avoid []int) ([]int, error) {
	fits, err := d.Fits(ctx)
	if errors.Is(err, score.ErrTooFewRatings) {
		rated := seq.Map(d.columns[column].Truths(), func(t score.Truth) int { return t.Item })
		return d.prepared.Suggest(ctx, count, rated, avoid)
	} else if err != nil {
		return nil, err
	}
	return choose(fits[column], ctx, count, avoid)
}
