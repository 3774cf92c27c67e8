package score

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"facefold/internal/memory"
	"facefold/internal/seq"
	"facefold/internal/words"
	"facefold/score/internal/calibrate"
	"facefold/score/internal/gp"
	"facefold/score/internal/likelihood"
	"facefold/score/internal/preprocess"
	"facefold/score/internal/prior"
)

// Fit is a method tuned to one set of ratings. Goroutines may share it.
type Fit struct {
	column
	items     *Items
	fit       likelihood.Fit
	predictor calibrate.Predictor
	summary   Summary
	// worth is nil but for comparisons alone.
	worth *likelihood.Worth
	// Both are nil unless the unrated members of rated groups are judged apart from new groups.
	regrouped   *likelihood.Fit
	ofNewGroups *Summary
}

// Fit learns from the ratings.
func (it *Items) Fit(ctx context.Context, ratings Ratings) (*Fit, error) {
	fits, err := it.FitTogether(ctx, ratings)
	if err != nil {
		return nil, err
	}
	return fits[0], nil
}

// FitTogether learns from several columns of ratings, and returns a fit for each.
// Under [Auto], related columns are tasks of one Gaussian process.
func (it *Items) FitTogether(ctx context.Context, columns ...Ratings) ([]*Fit, error) {
	if len(columns) == 0 {
		return nil, errors.New("there are no ratings")
	}
	own, consensus := make([]column, len(columns)), make([]column, len(columns))
	for c, ratings := range columns {
		var err error
		own[c], consensus[c], err = it.trainWithConsensus(ctx, ratings)
		if err != nil && len(columns) > 1 {
			return nil, fmt.Errorf("column %q: %w", ratings.Name, err)
		} else if err != nil {
			return nil, err
		}
	}
	tasks, err := it.newTasks(ctx, own, consensus)
	fits := make([]*Fit, len(columns))
	for c := 0; c < len(columns) && err == nil; c++ {
		fits[c], err = it.finish(ctx, own[c], tasks.beside(c), tasks.grouping)
	}
	return fits, err
}

// column is one column of ratings, learned with no help from any other.
type column struct {
	// all has every record, and ratings those of the raters who were not left out.
	all, ratings Ratings
	raters       []RaterAgreement
	truths       []Truth
	copies       []int // each truth's set of duplicates
	lookalikes   int
	problem      likelihood.Problem
	// trained is empty if the ratings are too few.
	trained likelihood.Trained
}

func (c column) isTrained() bool { return c.trained.Calibrate != nil }

// trainWithConsensus also trains on the other raters, if one rater's taste is asked for and they rated enough.
func (it *Items) trainWithConsensus(ctx context.Context, ratings Ratings) (own, consensus column, err error) {
	if err := ratings.Check(it.Len(), it.settings.Scale); err != nil {
		return own, consensus, err
	}
	rater := ratings.Rater
	ratings, others := ratings.splitByRater()
	if len(others.Items) > 0 && it.settings.uses(Sharing) {
		if consensus, err = it.trainPanel(ctx, others); err != nil && !errors.Is(err, ErrTooFewRatings) {
			return own, consensus, err
		}
	}
	own, err = it.trainPanel(ctx, ratings)
	if errors.Is(err, ErrTooFewRatings) && len(it.settings.Axes) > 0 && len(ratings.Classes) == 0 {
		err = nil // the description stands in
	} else if err != nil && rater != "" {
		err = fmt.Errorf("the answers of %q: %w", rater, err)
	}
	return own, consensus, err
}

// train tunes the method's prior, and conditions it on the ratings.
func (it *Items) train(ctx context.Context, ratings Ratings) (c column, err error) {
	// The kind of rating gives the likelihood.
	kind := ratings.likelihood()
	c = column{all: ratings, ratings: ratings, truths: kind.Truths()}

	if ratings.OnlyCompares() && len(ratings.Rankings) == 0 {
		return c, fmt.Errorf("%w: no comparison has a winner", ErrTooFewRatings)
	}

	// Copies, groups and lookalikes are held out together.
	rated := seq.Map(c.truths, func(t Truth) int { return t.Item })
	_, seen := seq.Index(slices.Concat(rated, likelihood.Compared(ratings.Rankings, ratings.Ties)))
	given, copies, err := it.groupsAmong(ctx, seen)
	if err != nil {
		return c, err
	}
	if err := c.checkLearnable(it.settings.Method, kind.Target(), given[:len(rated)]); err != nil {
		return c, err
	}
	all, err := it.joinLookalikes(ctx, seen, given)
	if err != nil {
		return c, err
	}
	groups := all[:len(rated)]
	c.copies = copies[:len(rated)]
	c.lookalikes = len(seq.Distinct(given[:len(rated)])) - len(seq.Distinct(groups))

	s := it.settings
	c.problem = likelihood.Problem{
		Collection:   &it.collection,
		Method:       prior.Named(string(s.Method)),
		Rated:        gp.Observations{Items: rated, Groups: groups, Noise: ratings.noiseShares(c.truths)},
		OnlyCompared: gp.Observations{Items: seen[len(rated):], Groups: all[len(rated):]},
		GroupsGoOn:   it.groupsGoOn(seen),
		Scale:        s.scale(),
		Extremes:     s.Extremes,
		Warp:         s.uses(Transform),
		Robust:       s.uses(Robust) && ratings.Weights == nil,
		LearnedGraph: s.uses(LearnedGraph),
		Own:          s.uses(OwnRating),
	}
	c.trained, err = kind.Train(ctx, c.problem)
	return c, err
}

// finish conditions a column on any related ones too, calibrates it, and says what its scores are worth.
func (it *Items) finish(
	ctx context.Context,
	c column,
	others []likelihood.Related,
	grouping gp.Grouping,
) (_ *Fit, err error) {
	if !c.isTrained() {
		return it.fitDescription(c), nil
	}
	finer, err := it.finerGroups(ctx, c)
	if err != nil {
		return nil, err
	}
	training, related, err := it.share(ctx, c, others, grouping, finer)
	if err != nil {
		return nil, err
	}
	fit, err := c.trained.Calibrate(ctx, training)
	if err != nil {
		return nil, err
	}

	// That calibration holds only near the rated items.
	novelty, err := calibrate.NewNoveltyDetector(ctx, it.collection.Inputs, fit.Seen)
	if err != nil {
		return nil, err
	}
	predictor := calibrate.Predictor{
		Regressor: fit.Posterior.Regressor, Correction: fit.Correction, Novelty: novelty, Own: fit.Own, Link: fit.Link,
	}

	f := &Fit{column: c, items: it, fit: fit, predictor: predictor}
	f.summary = f.summarize(related)
	if finer != nil && training.IsShared() {
		if err := f.judgeMembersApart(ctx, finer); err != nil {
			return nil, err
		}
	}
	f.predictor, err = predictor.Inform(ctx, it.collection.Features, fit.Posterior.Informed, f.likeTheRest().fit.Link)
	if err != nil {
		return nil, err
	}
	return f, f.judge(ctx)
}

func (c column) checkLearnable(method Method, target prior.Target, groups []int) error {
	truths, fewest := c.truths, fewestRatings
	if target == prior.Classes {
		fewest = 2
	}
	differs := func(t Truth) bool { return t.Value != truths[0].Value || t.Class != truths[0].Class }
	switch distinct := len(seq.Distinct(groups)); {
	case !method.learns(target):
		return fmt.Errorf("the method %s cannot learn from this kind of rating: rmgt takes only classes, svr only plain scores, and lgc, gfhf and 1nn do not mix ratings with comparisons", method)
	case len(truths) < fewest && c.ratings.OnlyCompares():
		return fmt.Errorf("%w: %d items have been compared, and it takes at least %d", ErrTooFewRatings, len(truths), fewest)
	case !slices.ContainsFunc(truths, differs) && c.ratings.OnlyCompares():
		return fmt.Errorf("%w: every item has lost as often as it has won; compare some more", ErrTooFewRatings)
	case len(truths) < fewest:
		return fmt.Errorf("%w: %d of the items have a rating, and it takes at least %d (30 or more for useful scores)", ErrTooFewRatings, len(truths), fewest)
	case !slices.ContainsFunc(truths, differs):
		return fmt.Errorf("%w: all %d rated items have the same rating; rate some that you would put higher or lower", ErrTooFewRatings, len(truths))
	case distinct < fewest:
		return fmt.Errorf("%w: the rated items fall into only %s, counting copies as one, and it takes at least %d: "+
			"rate items of other groups, or give no groups",
			ErrTooFewRatings, words.Count(distinct, "group"), fewest)
	}
	return nil
}

// Estimate is what a fit or a model says about one item.
type Estimate struct {
	// Score is the expected rating, and [Low, High] holds 90% of the ratings
	// that such items get; for a panel, it is the interval of its mean.
	// A ranking from a description or from favourites has NaN for both ends.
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
	return estimate(ctx, f.predictor, f.items.collection.Features, items, true)
}

func estimate(
	ctx context.Context,
	p calibrate.Predictor,
	features preprocess.Features,
	at []int,
	intervals bool,
) ([]Estimate, error) {
	outputs := p.Regressor.Weights.Rows
	if err := memory.Check(fmt.Sprintf("%d estimates of %d numbers", len(at), outputs), 2*8*float64(len(at))*float64(outputs)); err != nil {
		return nil, err
	}
	if intervals && p.Link.HasIntervals() {
		p.Regressor = p.Regressor.ForMany(features, at)
	}
	estimates := make([]Estimate, len(at))
	return estimates, features.InBatches(ctx, at, func(from int, batch preprocess.Features) error {
		some, err := p.Predict(ctx, batch, intervals)
		for i, e := range some {
			estimates[from+i] = Estimate{e.Score, e.Low, e.High, e.Class, e.Probabilities, notes[e.Support]}
		}
		return err
	})
}
