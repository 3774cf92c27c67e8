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
	start := time.Now()
	fit := must(must(score.Prepare(ctx, views, score.Settings{})).Fit(ctx, score.Ratings{Items: items, Values: given.Columns[0].Values}))
	must(fit.Estimates(ctx))
	return map[string]any{"seconds": time.Since(start).Seconds()}
}
