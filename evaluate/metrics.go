// Package evaluate measures scoring and identification on data that they have
// not seen. It owns the splits and the metrics; the methods are the other packages'.
package evaluate

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"facefold/internal/classify"
	"facefold/internal/seq"
	"facefold/score"
)

// Metric names a measure of estimates against held-back ratings. Errors are in the ratings' units.
type Metric string

// The metrics. One that the ratings or the split cannot give is left out.
const (
	MAE      Metric = "mae"
	RMSE     Metric = "rmse"
	PC       Metric = "pc"
	Spearman Metric = "spearman"
	// EpsilonError is the mean of 1 − exp(−error²/2σ²), σ being the spread of an item's ratings.
	EpsilonError Metric = "epsilon_error"
	// Coverage is the share of ratings inside their interval, and Width the intervals' mean width.
	Coverage Metric = "coverage"
	Width    Metric = "width"
	// Bias is the mean of score less rating.
	Bias Metric = "bias"
	// TopMAE and BottomMAE are over the highest and the lowest tenth of the ratings.
	TopMAE    Metric = "mae_top"
	BottomMAE Metric = "mae_bottom"
	// Accuracy is the share of items put in the right class, or of comparisons put in the right order.
	Accuracy Metric = "accuracy"
	// BalancedAccuracy is the mean of each class's accuracy, and AUC that of its area under the ROC curve against the rest.
	BalancedAccuracy Metric = "balanced_accuracy"
	AUC              Metric = "auc"
)

// Metrics lists the metrics in the order of a table.
func Metrics() []Metric {
	return []Metric{Accuracy, BalancedAccuracy, AUC, MAE, RMSE, PC, Spearman, EpsilonError, Coverage, Width, Bias, TopMAE, BottomMAE}
}

// outcome is one test item.
type outcome struct {
	truth    score.Truth
	estimate score.Estimate
	class    int // the truth's place in the probabilities
}

func (o outcome) miss() float64 { return o.estimate.Score - o.truth.Value }

func average(outcomes []outcome, of func(outcome) float64) float64 {
	return stat.Mean(seq.Map(outcomes, of), nil)
}

func share[T any](all []T, holds func(T) bool) float64 {
	return float64(len(seq.Filter(all, holds))) / float64(max(len(all), 1))
}

// measure returns the metrics that suit the ratings. Some may be NaN.
func measure(outcomes []outcome, ratings score.Ratings) map[Metric]float64 {
	if ratings.Classes != nil {
		classes, probabilities := seq.Map(outcomes, func(o outcome) int { return o.class }), seq.Map(outcomes, func(o outcome) []float64 { return o.estimate.Probabilities })
		return map[Metric]float64{
			Accuracy:         share(outcomes, func(o outcome) bool { return o.estimate.Class == o.truth.Class }),
			BalancedAccuracy: classify.BalancedAccuracy(classes, probabilities), AUC: classify.AUC(classes, probabilities),
		}
	}
	given := seq.Map(outcomes, func(o outcome) float64 { return o.truth.Value })
	scores := seq.Map(outcomes, func(o outcome) float64 { return o.estimate.Score })
	m := map[Metric]float64{PC: stat.Correlation(given, scores, nil), Spearman: stat.Correlation(ranks(given), ranks(scores), nil)}
	if ratings.OnlyCompares() {
		m[Accuracy] = pairsRight(outcomes, ratings.Rankings)
		return m
	}
	size := func(o outcome) float64 { return math.Abs(o.miss()) }
	m[MAE], m[Bias] = average(outcomes, size), average(outcomes, outcome.miss)
	m[RMSE] = math.Sqrt(average(outcomes, func(o outcome) float64 { return o.miss() * o.miss() }))
	m[Coverage] = share(outcomes, func(o outcome) bool { return o.estimate.Low <= o.truth.Value && o.truth.Value <= o.estimate.High })
	m[Width] = average(outcomes, func(o outcome) float64 { return o.estimate.High - o.estimate.Low })
	if spread := seq.Filter(outcomes, func(o outcome) bool { return o.truth.Spread != 0 }); 2*len(spread) > len(outcomes) {
		m[EpsilonError] = average(spread, func(o outcome) float64 { return 1 - math.Exp(-math.Pow(o.miss()/o.truth.Spread, 2)/2) })
	}
	byRating := slices.SortedStableFunc(slices.Values(outcomes), func(a, b outcome) int { return cmp.Compare(a.truth.Value, b.truth.Value) })
	tenth := len(outcomes) / 10
	m[BottomMAE], m[TopMAE] = average(byRating[:tenth], size), average(byRating[len(outcomes)-tenth:], size)
	return m
}

// ranks gives tied values their mean rank.
func ranks(values []float64) []float64 {
	sorted := slices.Sorted(slices.Values(values))
	return seq.Map(values, func(value float64) float64 { return seq.MidRank(sorted, value) })
}

// pairsRight judges the test items that follow each other in a ranking.
func pairsRight(outcomes []outcome, rankings [][]int) float64 {
	scores := map[int]float64{}
	for _, o := range outcomes {
		scores[o.truth.Item] = o.estimate.Score
	}
	right, total := 0.0, 0.0
	for _, ranking := range (score.Ratings{Rankings: rankings}).Renumbered(func(item int) (int, bool) { _, ok := scores[item]; return item, ok }).Rankings {
		for i, loser := range ranking[1:] {
			if total++; scores[ranking[i]] > scores[loser] {
				right++
			}
		}
	}
	return right / total
}
