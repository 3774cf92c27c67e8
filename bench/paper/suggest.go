package main

import (
	"context"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat"

	"facefold/encoder"
	"facefold/internal/must"
	"facefold/matrix"
	"facefold/score"
)

const pools, poolSize, randomDraws = 8, 2000, 3

var budgets = []int{25, 50, 100, 200, 400}

// judge returns the PC and the coverage on d's photos, and the PC that the fit expected.
func (d *dataSet) judge(fit *score.Fit) [3]float64 {
	var scores []float64
	covered, expected := 0.0, 0.0
	for item, e := range must.Get(fit.Model().Predict(context.Background(), d.views)) {
		if scores = append(scores, e.Score); e.Low <= d.means[item] && d.means[item] <= e.High {
			covered++
		}
	}
	if accuracy := fit.Summary().Accuracy; accuracy != nil {
		expected = accuracy.ExpectedPC
	}
	return [3]float64{stat.Correlation(scores, d.means, nil), covered / float64(len(scores)), expected}
}

// follow rates the suggested photos, in batches up to each budget.
func follow(pool, outside *dataSet, settings score.Settings) (judged [][3]float64) {
	ctx := context.Background()
	items := must.Get(score.Prepare(ctx, pool.views, settings))
	rated := must.Get(items.Suggest(ctx, budgets[0], nil, nil))
	for step := range budgets {
		fit := must.Get(items.Fit(ctx, pool.meansOf(rated)))
		if judged = append(judged, outside.judge(fit)); step+1 < len(budgets) {
			rated = append(rated, must.Get(fit.Suggest(ctx, budgets[step+1]-len(rated), nil))...)
		}
	}
	return judged
}

func suggestTable(d *dataSet) string {
	ctx, random := context.Background(), rand.New(rand.NewPCG(0, 0))
	described := score.Settings{Axes: []score.Axis{{Direction: must.Get(encoder.DescribeAxis(ctx, "attractive", "unattractive", encoder.Options{}))}}}
	names := []string{"PC, random photos", "PC, suggested photos", "PC that the summary expected", "interval coverage", "PC, suggested, with `--describe`"}
	means := matrix.New[float64](len(names), len(budgets))
	for range pools {
		order := random.Perm(len(d.ids))
		pool, outside := d.only(order[:poolSize]), d.only(order[poolSize:])
		items := must.Get(score.Prepare(ctx, pool.views, score.Settings{}))
		suggested, withWords := follow(pool, outside, score.Settings{}), follow(pool, outside, described)
		for step, budget := range budgets {
			drawn := 0.0
			for range randomDraws {
				drawn += outside.judge(must.Get(items.Fit(ctx, pool.meansOf(random.Perm(poolSize)[:budget]))))[0] / randomDraws
			}
			for row, value := range []float64{drawn, suggested[step][0], suggested[step][2], suggested[step][1], withWords[step][0]} {
				means.Row(row)[step] += value / pools
			}
		}
	}
	alone := d.judge(must.Get(must.Get(score.Prepare(ctx, d.views, described)).Fit(ctx, score.Ratings{})))[0]
	text := header("ratings", "0", "25", "50", "100", "200", "400")
	for row, name := range names {
		cells := []string{name, ""}
		if row == len(names)-1 {
			cells[1] = figure(alone, 3)
		}
		for _, value := range means.Row(row) {
			cells = append(cells, figure(value, 3))
		}
		text += line(cells...)
	}
	return text
}
