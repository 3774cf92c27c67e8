package main

import (
	"context"
	"strconv"
	"time"

	"facefold/score"
	"facefold/table"
)

// timeFit takes FEATURES RATINGS CALLS, and does in Go what Python's fit asks for, that many times.
func timeFit(ctx context.Context, arguments []string) map[string]any {
	features := must(table.ReadFeatures(ctx, arguments[0], table.FeatureOptions{}))
	given := must(table.ReadRatings(arguments[1], table.RatingOptions{}))
	views, items := features.Views, must(given.Items(features.IDs))
	seconds := make([]float64, must(strconv.Atoi(arguments[2])))
	for call := range seconds {
		start := time.Now()
		prepared := must(score.Prepare(ctx, views, score.Settings{}))
		fit := must(prepared.Fit(ctx, score.Ratings{Items: items, Values: given.Columns[0].Values}))
		must(fit.Estimates(ctx))
		seconds[call] = time.Since(start).Seconds()
	}
	return map[string]any{"calls": seconds}
}
