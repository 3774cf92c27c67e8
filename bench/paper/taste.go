package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"facefold/internal/linalg"
	"facefold/internal/must"
	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/ratings"
	"facefold/score"
	"facefold/table"
)

// panel returns a row of ratings for each rater of the CM photos.
func (d *dataSet) panel() matrix.F64 {
	layout := ratings.Layout{Values: []string{"Rating"}, Trait: ratings.NoTraits}
	file := must.Get(ratings.Open(table.File(filepath.Join(d.folder, "CM_Ratings.xlsx")), layout))
	read := must.Get(file.Read(ratings.NewMatcher(d.ids)))
	raters, names := seq.Index(read.Raters)
	ratings := matrix.New[float64](len(names), len(d.ids))
	for record, item := range must.Get(read.Items(d.ids)) {
		ratings.Set(raters[record], item, read.Columns[0].Values[record])
	}
	return ratings
}

// tasteTable judges each way of asking by one rater's ratings of photos that nobody was asked about.
func tasteTable(all *dataSet) string {
	const tested, helpers = 300, 9
	ctx, random, d, counts := context.Background(), rand.New(rand.NewPCG(0, 0)), all.subset("CM"), []int{25, 50, 100, 200}
	items, panel := d.prepare(score.Settings{}), d.panel()
	names := []string{"their own ratings", "helped by nine others' ratings of the same photos", "as many pairs, each photo in one"}
	means, ceiling := matrix.New[float64](len(names), len(counts)), 0.0
	for rater := range panel.Rows {
		own, order := panel.Row(rater), random.Perm(len(d.ids))
		test, asked := order[:tested], order[tested:]
		ceiling += stat.Correlation(own, seq.Tabulate(len(own), func(item int) float64 { return float64(panel.Rows)*d.means[item] - own[item] }), nil) / float64(panel.Rows)
		for step, count := range counts {
			helped, pairs := score.Ratings{Rater: "0"}, score.Ratings{Rankings: [][]int{}}
			for at, item := range asked[:count] {
				for k := range helpers + 1 {
					helped.Items, helped.Raters, helped.Values = append(helped.Items, item), append(helped.Raters, fmt.Sprint(k)), append(helped.Values, panel.At((rater+k)%panel.Rows, item))
				}
				switch other := asked[count+at]; {
				case own[item] == own[other]:
					pairs.Ties = append(pairs.Ties, [2]int{item, other})
				case own[item] > own[other]:
					pairs.Rankings = append(pairs.Rankings, []int{item, other})
				default:
					pairs.Rankings = append(pairs.Rankings, []int{other, item})
				}
			}
			for row, ratings := range []score.Ratings{{Items: asked[:count], Values: seq.At(own, asked[:count])}, helped, pairs} {
				fit, err := items.Fit(ctx, ratings)
				if errors.Is(err, score.ErrTooFewRatings) { // all the answers were equal, which counts as 0
					continue
				}
				estimates := must.Get(must.Get(fit, err).EstimatesOf(ctx, test))
				means.Row(row)[step] += stat.Correlation(seq.Map(estimates, func(e score.Estimate) float64 { return e.Score }), seq.At(own, test), nil) / float64(panel.Rows)
			}
		}
	}
	text := header(append([]string{"PC from so many answers"}, strings.Fields(strings.Trim(fmt.Sprint(counts), "[]"))...)...)
	for row, name := range names {
		text += line(append([]string{name}, figures(means.Row(row))...)...)
	}
	return text + fmt.Sprintf("\nThe mean of the other 59 raters' ratings of the test photos themselves gives %s.\n", figure(ceiling, 3))
}

// panelTable deals ratings at random among half of the raters, and judges the scores by the mean of the other half.
func panelTable(all *dataSet) string {
	const draws, half = 10, 30
	ctx, random, d := context.Background(), rand.New(rand.NewPCG(0, 0)), all.subset("CM")
	items, panel, rates := d.prepare(score.Settings{}), d.panel(), []float64{0.5, 1, 2, 3, 5, 10}
	plain, scored := make([]float64, len(rates)), make([]float64, len(rates))
	for range draws {
		raters := random.Perm(panel.Rows)
		truth := linalg.ColumnMeans(panel.Gather(raters[half:]))
		for step, rate := range rates {
			var r score.Ratings
			for _, item := range random.Perm(panel.Cols)[:int(min(rate, 1)*float64(panel.Cols))] {
				for _, rater := range seq.At(raters, random.Perm(half)[:max(int(rate), 1)]) {
					r.Items = append(r.Items, item)
					r.Raters = append(r.Raters, fmt.Sprint(rater))
					r.Values = append(r.Values, panel.At(rater, item))
				}
			}
			means := slices.Repeat([]float64{stat.Mean(r.Values, nil)}, panel.Cols)
			for _, t := range r.Truths() {
				means[t.Item] = t.Value
			}
			estimates := must.Get(must.Get(items.Fit(ctx, r)).Estimates(ctx))
			plain[step] += stat.Correlation(means, truth, nil) / draws
			scored[step] += stat.Correlation(
				seq.Map(estimates, func(e score.Estimate) float64 { return e.Score }),
				truth,
				nil,
			) / draws
		}
	}
	text := header(
		append([]string{"ratings a face"}, seq.Map(rates, func(rate float64) string { return fmt.Sprint(rate) })...)...)
	return text + line(
		append([]string{"plain means"}, figures(plain)...)...) + line(
		append([]string{"`score`"}, figures(scored)...)...)
}
