package library

import (
	"context"
	"slices"

	"facefold/internal/likeness"
	"facefold/internal/seq"
	"facefold/matrix"
)

// Likeness returns a point for each row of [Library.Features]. Near points look alike. It serves this module's jobs.
func (l *Library) Likeness(ctx context.Context) (likeness.Space, error) {
	features, err := l.Features(ctx)
	if err != nil {
		return likeness.Space{}, err
	}
	return Keep(l, "likeness", nil, func() (likeness.Space, error) {
		// The number must change whenever the space does.
		packed, err := features.derive("likeness 1", func() ([]float32, error) {
			space, err := likeness.NewSpace(ctx, matrix.MainViews(features.Views))
			return space.Pack(), err
		})
		if err != nil {
			return likeness.Space{}, err
		}
		return likeness.Unpack(packed, features.Views[0].X.Rows), nil
	})
}

// uniqueness is the share of the items that lie nearer to their neighbours than this one does.
func (l *Library) uniqueness(ctx context.Context, items *Collection) (Column, error) {
	features, err := l.Features(ctx)
	if err != nil {
		return Column{}, err
	}
	ranks, err := features.derive("uniqueness 1", func() ([]float32, error) {
		space, err := l.Likeness(ctx)
		if err != nil {
			return nil, err
		}
		isolation, err := likeness.Isolation(ctx, matrix.MainViews(features.Views), space)
		return midRanks(isolation), err
	})
	if err != nil {
		return Column{}, err
	}
	// A rank is a whole number or a half, which a float32 holds exactly for millions of items.
	shares := seq.Map(ranks, func(rank float32) float64 { return float64(rank) / float64(len(ranks)) })
	return columnOfRows(items, features, shares), nil
}

// midRanks counts the values below each, and half of those equal to it.
func midRanks(values []float32) []float32 {
	wide := seq.Map(values, func(value float32) float64 { return float64(value) })
	sorted := slices.Sorted(slices.Values(wide))
	return seq.Map(wide, func(value float64) float32 { return float32(seq.MidRank(sorted, value) * float64(len(sorted))) })
}
