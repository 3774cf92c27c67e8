package main

import (
	"context"
	"time"

	"facefold/score"
	"facefold/table"
)

// timeFit takes FEATURES RATINGS, the second with NaN for unrated, and does in Go what Python's fit asks for.
func timeFit(ctx context.Context, arguments []string) map[string]any {
	features := must(table.ReadFeatures(ctx, arguments[0], table.FeatureOptions{}))
	given := must(table.ReadRatings(arguments[1], table.RatingOptions{}))
	views, items := features.Views, must(given.Items(features.IDs))
	seconds := func() float64 {
		start := time.Now()
		prepared := must(score.Prepare(ctx, views, score.Settings{}))
		fit := must(prepared.Fit(ctx, score.Ratings{Items: items, Values: given.Columns[0].Values}))
		must(fit.Estimates(ctx))
		return time.Since(start).Seconds()
	}
	return map[string]any{"seconds": seconds(), "again": seconds()}
}
