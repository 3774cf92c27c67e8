package main

import (
	"context"
	"strconv"
	"time"

	"facefold/internal/must"
	"facefold/score"
	"facefold/table"
)

// timeFit takes FEATURES RATINGS CALLS, and does in Go what Python's fit asks for, that many times.
func timeFit(ctx context.Context, arguments []string) map[string]any {
	features := must.Get(table.ReadFeatures(ctx, arguments[0], table.FeatureOptions{}))
	given := must.Get(table.ReadRatings(arguments[1], table.RatingOptions{}))
	views, items := features.Views, must.Get(given.Items(features.IDs))
	seconds := make([]float64, must.Get(strconv.Atoi(arguments[2])))
	for call := range seconds {
		start := time.Now()
		prepared := must.Get(score.Prepare(ctx, views, score.Settings{}))
		fit := must.Get(prepared.Fit(ctx, score.Ratings{Items: items, Values: given.Columns[0].Values}))
		must.Get(fit.Estimates(ctx))
		seconds[call] = time.Since(start).Seconds()
	}
	return map[string]any{"calls": seconds}
}
