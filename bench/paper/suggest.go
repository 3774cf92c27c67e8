package main

import (
	"cmp"
	"context"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat"

	"facefold/encoder"
	"facefold/internal/linalg"
	"facefold/internal/must"
	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/score"
)

const pools, poolSize, randomDraws = 12, 2000, 2

var budgets = []int{25, 50, 100, 200}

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

// found is the share of the best twentieth of the fitted photos that are among the twentieth with the highest scores.
func (d *dataSet) found(fit *score.Fit) float64 {
	best := func(values []float64) []int {
		return seq.Order(len(values), func(a, b int) int { return cmp.Compare(values[b], values[a]) })[:len(values)/20]
	}
	truly, scores := seq.Set(best(d.means)), seq.Map(must.Get(fit.Estimates(context.Background())), func(e score.Estimate) float64 { return e.Score })
	return float64(len(seq.Filter(best(scores), func(item int) bool { return truly[item] }))) / float64(len(truly))
}

type chooser = func(*score.Fit, context.Context, int, []int) ([]int, error)

// follow rates the suggested photos, in batches up to each budget.
func (d *dataSet) follow(settings score.Settings, choose chooser) (fits []*score.Fit) {
	ctx, items := context.Background(), d.prepare(settings)
	rated := must.Get(items.Suggest(ctx, budgets[0], nil, nil))
	for step := range budgets {
		if fits = append(fits, must.Get(items.Fit(ctx, d.meansOf(rated)))); step+1 < len(budgets) {
			rated = append(rated, must.Get(choose(fits[step], ctx, budgets[step+1]-len(rated), nil))...)
		}
	}
	return fits
}

// overPools averages rows of figures, one for each budget, over pools that are the same each time.
func (d *dataSet) overPools(rows int, measure func(pool, outside *dataSet) [][]float64) matrix.F64 {
	random, means := rand.New(rand.NewPCG(0, 0)), matrix.New[float64](len(budgets), rows)
	for range pools {
		order := random.Perm(len(d.ids))
		for step, values := range measure(d.only(order[:poolSize]), d.only(order[poolSize:])) {
			linalg.Axpy(1.0/pools, values, means.Row(step))
		}
	}
	return means.Transpose()
}

func suggestTable(d *dataSet) string {
	ctx, random := context.Background(), rand.New(rand.NewPCG(1, 0))
	described := score.Settings{Axes: []score.Axis{{Direction: must.Get(encoder.DescribeAxis(ctx, encoder.SigLIP2, "attractive", "unattractive", encoder.Options{}))}}}
	names := []string{
		"PC, random photos", "PC, suggested photos", "PC that the summary expected", "interval coverage", "PC, suggested, with `--describe`",
		"PC, with `--top`", "share of the best 5% found", "the same, with `--top`",
	}
	means := d.overPools(len(names), func(pool, outside *dataSet) [][]float64 {
		items, suggested := pool.prepare(score.Settings{}), pool.follow(score.Settings{}, (*score.Fit).Suggest)
		withWords, forTop := pool.follow(described, (*score.Fit).Suggest), pool.follow(score.Settings{}, (*score.Fit).SuggestTop)
		return seq.Tabulate(len(budgets), func(step int) []float64 {
			drawn, own := 0.0, outside.judge(suggested[step])
			for range randomDraws {
				drawn += outside.judge(must.Get(items.Fit(ctx, pool.meansOf(random.Perm(poolSize)[:budgets[step]]))))[0] / randomDraws
			}
			return []float64{drawn, own[0], own[2], own[1], outside.judge(withWords[step])[0], outside.judge(forTop[step])[0], pool.found(suggested[step]), pool.found(forTop[step])}
		})
	})
	alone := map[int]string{4: figure(d.judge(must.Get(d.prepare(described).Fit(ctx, score.Ratings{})))[0], 3)}
	text := header("ratings", "0", "25", "50", "100", "200")
	for row, name := range names {
		text += line(append([]string{name, alone[row]}, figures(means.Row(row))...)...)
	}
	return text
}

var encoderLists = []string{"siglip2", "siglip2,sface", "siglip2-large", "siglip2-large,siglip2,sface"}

func encodersTable(base *dataSet) string {
	text := header("`--encoder`", "25 suggested", "50", "100", "200", "their coverage")
	for _, name := range encoderLists {
		d := base.with(name)
		means := d.overPools(2, func(pool, outside *dataSet) [][]float64 {
			return seq.Map(pool.follow(score.Settings{}, (*score.Fit).Suggest), func(fit *score.Fit) []float64 { judged := outside.judge(fit); return judged[:2] })
		})
		cells := append([]string{"`" + name + "`"}, figures(means.Row(0))...)
		text += line(append(cells, percent(stat.Mean(means.Row(1), nil)))...)
	}
	return text
}
