package score

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"facefold/internal/memory"
	"facefold/internal/seq"
	"facefold/score/internal/calibrate"
	"facefold/score/internal/gp"
	"facefold/score/internal/likelihood"
	"facefold/score/internal/preprocess"
	"facefold/score/internal/prior"
)

// Fit is a method tuned to one set of ratings. Goroutines may share it.
type Fit struct {
	items     *Items
	ratings   Ratings
	truths    []Truth
	copies    []int // each truth's set of duplicates
	fit       likelihood.Fit
	predictor calibrate.Predictor
	summary   Summary
	// shift, unless nil, moves the scores of items that have a surprising rating in another column.
	shift []float64
}

// Fit learns from the ratings.
func (it *Items) Fit(ctx context.Context, ratings Ratings) (*Fit, error) {
	fits, err := it.FitTogether(ctx, ratings)
	if err != nil {
		return nil, err
	}
	return fits[0], nil
}

// fitAlone is the pipeline for one column, with no help from any other.
func (it *Items) fitAlone(ctx context.Context, ratings Ratings) (*Fit, error) {
	// The kind of rating gives the likelihood.
	kind := ratings.likelihood()
	truths := kind.Truths()

	// Copies, groups and lookalikes are held out together.
	rated := seq.Map(truths, func(t Truth) int { return t.Item })
	given, copies, err := it.groupsAmong(ctx, rated)
	if err != nil {
		return nil, err
	}
	if err := checkLearnable(it.settings.Method, kind.Target(), truths, given); errors.Is(err, ErrTooFewRatings) && len(it.settings.Axes) > 0 && len(ratings.Classes) == 0 {
		return it.fitDescription(ratings, rated), nil
	} else if err != nil {
		return nil, err
	}
	groups, err := it.joinLookalikes(ctx, rated, given)
	if err != nil {
		return nil, err
	}

	// The likelihood tunes the method's prior, conditions it, and calibrates the result.
	fit, err := kind.Fit(ctx, likelihood.Problem{
		Collection: &it.collection, Method: prior.Named(string(it.settings.Method)),
		Rated: gp.Observations{Items: rated, Groups: groups, Noise: ratings.noiseShares(truths)}, Scale: it.settings.scale(), Extremes: it.settings.Extremes,
		Warp: it.settings.uses(Transform), Robust: it.settings.uses(Robust) && ratings.Weights == nil, LearnedGraph: it.settings.uses(LearnedGraph), Own: it.settings.uses(OwnRating),
	})
	if err != nil {
		return nil, err
	}

	// That calibration holds only near the rated items.
	novelty, err := calibrate.NewNoveltyDetector(ctx, it.collection.Inputs, fit.Seen)
	if err != nil {
		return nil, err
	}
	predictor := calibrate.Predictor{Regressor: fit.Posterior.Regressor, Correction: fit.Correction, Novelty: novelty, Own: fit.Own, Link: fit.Link}

	summary := it.summarize(ratings, fit, copies)
	summary.Lookalikes = len(seq.Distinct(given)) - len(seq.Distinct(groups))
	if summary.Accuracy != nil {
		err = it.judgeSample(ctx, fit, novelty, summary.Accuracy)
	}
	return &Fit{items: it, ratings: ratings, truths: truths, copies: copies, fit: fit, predictor: predictor, summary: summary}, err
}

func checkLearnable(method Method, target prior.Target, truths []Truth, groups []int) error {
	fewest := fewestRatings
	if target == prior.Classes {
		fewest = 2
	}
	differs := func(t Truth) bool { return t.Value != truths[0].Value || t.Class != truths[0].Class }
	switch distinct := len(seq.Distinct(groups)); {
	case !method.learns(target):
		return fmt.Errorf("the method %s cannot learn from this kind of rating: rmgt takes only classes, svr only plain scores, and lgc, gfhf and 1nn do not mix ratings with comparisons", method)
	case len(truths) < fewest:
		return fmt.Errorf("%w: %d of the items have a rating, and it takes at least %d (30 or more for useful scores)", ErrTooFewRatings, len(truths), fewest)
	case !slices.ContainsFunc(truths, differs):
		return fmt.Errorf("%w: all %d rated items have the same rating; rate some that you would put higher or lower", ErrTooFewRatings, len(truths))
	case distinct < fewest:
		return fmt.Errorf("%w: the rated items are copies or groups of only %d, and it takes at least %d that differ", ErrTooFewRatings, distinct, fewest)
	}
	return nil
}

// Estimate is what a fit or a model says about one item.
type Estimate struct {
	// Score is the expected rating, and [Low, High] holds 90% of the ratings
	// that such items get; for an item with many raters, it is the interval of their mean. A ranking from a description alone has NaN for both ends.
	// For classes, Score is the probability of Class, and there is no interval.
	Score, Low, High float64
	Class            string
	// Probabilities follow the classes, or the levels of a distribution.
	Probabilities []float64
	// Note is one of the constants below, or empty.
	Note string
}

// The notes.
const (
	NoteUnlike       = "unlike any rated item"
	NoteCutOff       = "no rating reaches it through the graph"
	NoteUncalibrated = "uncalibrated: a ranking from the description alone"
)

var notes = [...]string{calibrate.Novel: NoteUnlike, calibrate.Unreached: NoteCutOff, calibrate.Uncalibrated: NoteUncalibrated}

// Estimates returns an estimate for every item, rated or not.
func (f *Fit) Estimates(ctx context.Context) ([]Estimate, error) {
	return f.EstimatesOf(ctx, f.items.collection.Items)
}

// EstimatesOf returns the estimates of the listed items.
func (f *Fit) EstimatesOf(ctx context.Context, items []int) ([]Estimate, error) {
	return estimate(ctx, f.predictor, f.items.collection.Features, items, f.shift, true)
}

func estimate(ctx context.Context, p calibrate.Predictor, features preprocess.Features, at []int, shift []float64, intervals bool) ([]Estimate, error) {
	outputs := p.Regressor.Weights.Rows
	if err := memory.Check(fmt.Sprintf("%d estimates of %d numbers", len(at), outputs), 2*8*float64(len(at))*float64(outputs)); err != nil {
		return nil, err
	}
	estimates := make([]Estimate, len(at))
	return estimates, features.InBatches(ctx, at, func(from int, batch preprocess.Features) error {
		some, err := p.Predict(ctx, batch, shift, intervals)
		for i, e := range some {
			estimates[from+i] = Estimate{e.Score, e.Low, e.High, e.Class, e.Probabilities, notes[e.Support]}
		}
		return err
	})
}
