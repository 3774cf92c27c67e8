package likelihood

import (
	"context"
	"math"

	"gonum.org/v1/gonum/stat"

	"facefold/internal/seq"
	"facefold/score/internal/stats"
)

// Panel describes several raters who rated some of the same items. A score then estimates the mean that all would give.
type Panel struct {
	Raters int
	// Error is the variance of one rating about its item's value, less its rater's bias.
	Error float64
	// RatingSD includes that bias.
	RatingSD float64
}

// describePanel measures the raters' errors and agreement, on the items that they share.
func (fit *Fit) describePanel(ctx context.Context, s Scores, effects *raterEffects) (err error) {
	between := effects
	if each := s.oneForEachRater(); len(each.Items) < len(s.Items) { // a rater's repeats are no agreement
		if between, err = newRaterEffects(ctx, each, each.Truths()); err != nil {
			return err
		}
	}
	// Where raters share no items, half of the ratings' variance is taken for error, as is usual for tastes.
	within, freedom := stat.Variance(effects.means, nil)/2, 0.0
	if between.repeated {
		within, freedom = between.variance.error, between.freedom
		fit.Panel = &Panel{Raters: len(between.byRater), Error: within, RatingSD: math.Sqrt(within + between.variance.rater)}
		fit.Agreement = between.agreement()
	}
	counts := between.counts()
	fit.sampling = newSampling(within, freedom, effects.truths, counts)
	for i, count := range counts {
		if count < manyRatings { // the mean of a few is weak evidence of the panel's
			fit.sampling.limits[i] = math.Inf(1)
		}
	}
	return nil
}

// oneForEachRater averages each rater's ratings of one item.
func (s Scores) oneForEachRater() (each Scores) {
	raters, _ := seq.Index(s.Raters)
	seenAt := make([]int, len(s.Items)) // by rater: 1 + the place of their last rating
	var counts []float64
	for _, truth := range byItem(s.Items, func(*Truth) {}) {
		first := len(each.Items)
		for _, record := range truth.Records {
			if at := seenAt[raters[record]] - 1; at >= first {
				counts[at]++
				each.Values[at] += (s.Values[record] - each.Values[at]) / counts[at]
				continue
			}
			each.Items = append(each.Items, truth.Item)
			each.Values = append(each.Values, s.Values[record])
			each.Raters = append(each.Raters, s.Raters[record])
			counts = append(counts, 1)
			seenAt[raters[record]] = len(each.Items)
		}
	}
	return each
}

// EstimandShare is the share of the held-out squared error that would remain against what a score estimates.
// It is 1 but for a panel whose raters each saw only some of the items.
func (fit Fit) EstimandShare() float64 {
	if fit.Panel == nil {
		return 1
	}
	ofWhole := fit.Panel.Error / float64(fit.Panel.Raters)
	if stats.Mean(fit.sampling.variances) < 1.01*ofWhole {
		return 1
	}
	return min((fit.unexplained()+ofWhole)/fit.missed(), 1)
}
