package score

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"facefold/internal/seq"
	"facefold/score/internal/likelihood"
)

// RaterAgreement compares one rater with the rest.
type RaterAgreement struct {
	Rater   string
	Ratings int
	// Bias is how much higher this rater rates, and Spread is their ratings' standard deviation.
	// Both are NaN for classes and comparisons.
	Bias, Spread float64
	// Correlation is with what the other raters and the features give the same items.
	Correlation float64
	// Outlier marks a careless rater: one who answered at random, always alike, or on a reversed scale.
	Outlier bool
}

// FewestJudged is the number of answers from which a rater can be found careless.
const FewestJudged = likelihood.FewestJudged

// trainPanel trains on all the raters, and again without those that it finds careless.
func (it *Items) trainPanel(ctx context.Context, ratings Ratings) (column, error) {
	const rounds = 3
	c, err := it.train(ctx, ratings)
	if err != nil || slices.Contains(it.settings.Without, Screening) {
		return c, err
	}
	for range rounds {
		raters, err := c.judgeRaters(ctx)
		if err != nil {
			return c, err
		}
		careless := carelessAmong(raters)
		if maps.Equal(careless, seq.Set(c.leftOut())) {
			c.raters = raters
			break
		}
		next, err := it.train(ctx, ratings.Without(slices.Collect(maps.Keys(careless))...))
		if errors.Is(err, ErrTooFewRatings) {
			break
		} else if err != nil {
			return c, err
		}
		c = next
		c.all, c.raters = ratings, raters
	}
	return c, nil
}

func carelessAmong(raters []RaterAgreement) map[string]bool {
	careless := map[string]bool{}
	for _, r := range raters {
		if r.Outlier {
			careless[r.Rater] = true
		}
	}
	return careless
}

// leftOut names the raters who were not learned from.
func (c column) leftOut() []string { return slices.Sorted(maps.Keys(carelessAmong(c.raters))) }

// judgeRaters compares each rater with the features, and with the others who were not left out.
// It returns nil unless several raters are named.
func (c column) judgeRaters(ctx context.Context) ([]RaterAgreement, error) {
	if !c.isTrained() || len(c.all.RaterNames()) < 2 {
		return nil, nil
	}
	var raters []RaterAgreement
	for _, kind := range c.all.panels() {
		conducts, err := kind.Conducts(ctx, c.problem, c.trained.Training, seq.Set(c.ratings.RaterNames()))
		if err != nil {
			return nil, err
		}
		for r, careless := range likelihood.Careless(conducts) {
			one := conducts[r]
			raters = append(raters, RaterAgreement{one.Rater, one.Answers, one.Bias, one.Spread, one.Correlation(), careless})
		}
	}
	return raters, nil
}

// Raters lists everyone who rated, the one who agrees least first. It is nil unless several are named.
// Someone who gave both ratings and comparisons is listed for each. Outliers were left out, but without [Screening].
func (f *Fit) Raters(ctx context.Context) (raters []RaterAgreement, err error) {
	if raters = slices.Clone(f.raters); raters == nil {
		raters, err = f.judgeRaters(ctx)
	}
	slices.SortStableFunc(raters, func(a, b RaterAgreement) int { return cmp.Compare(a.Correlation, b.Correlation) })
	return raters, err
}
