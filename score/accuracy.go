package score

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"facefold/internal/fisher"
	"facefold/internal/seq"
	"facefold/score/internal/calibrate"
	"facefold/score/internal/gp"
	"facefold/score/internal/likelihood"
	"facefold/score/internal/stats"
)

// Estimand is what a score estimates.
type Estimand string

// The estimands.
const (
	// OfRating is a rating such as those given, or the mean of as many as an item usually got.
	OfRating Estimand = "rating"
	// OfPanelMean is the mean that all the raters would give. It takes some items that several have rated.
	OfPanelMean Estimand = "panel mean"
	// OfStrength is what decides comparisons, less the chance in each.
	OfStrength Estimand = "strength"
)

// Accuracy says what the scores are worth.
type Accuracy struct {
	// ExpectedPC is the correlation to expect between the scores and what they are Of,
	// among the unrated items that carry no note. It holds however the rated ones were chosen.
	ExpectedPC float64  `json:"expected_pc"`
	Of         Estimand `json:"of"`
	// Mistakes counts the ratings that lie so far off that ExpectedPC and Useful leave them out.
	Mistakes int `json:"mistakes,omitzero"`
	// OfNewItems is set if too few unrated items are left to judge by. ExpectedPC is then for new items like the rated.
	OfNewItems bool `json:"of_new_items,omitzero"`
	// PC compares each rating with the score that the other ratings give its item, so it is about the rated items.
	// For comparisons it is ExpectedPC. PCLow and PCHigh are the ends of its 95% interval.
	PC     float64 `json:"pc"`
	PCLow  float64 `json:"pc_low"`
	PCHigh float64 `json:"pc_high"`
	// MAE and RMSE are the errors of those scores, and MeanMAE and MeanRMSE those of guessing the other groups' mean.
	// Comparisons have none.
	MAE      float64 `json:"mae,omitzero"`
	RMSE     float64 `json:"rmse,omitzero"`
	MeanMAE  float64 `json:"mean_mae,omitzero"`
	MeanRMSE float64 `json:"mean_rmse,omitzero"`
	// RatingSD is that of one rating about a panel's mean. It is 0 for the other estimands.
	RatingSD float64 `json:"rating_sd,omitzero"`
	// Unlike is set if the rated items leave out a part of the rest. None of these figures then holds for that.
	Unlike bool `json:"unlike"`
	// Useful is set if the answers show that the scores do better than chance.
	Useful bool `json:"useful"`
}

// IsUseless tells whether the answers rule out scores worth having.
// If they are not Useful either, it is too early to tell.
func (a Accuracy) IsUseless() bool {
	const worthHaving = 0.5
	return !a.Useful && a.PCHigh <= worthHaving
}

// rest is a sample of the items that the summary's promise is about: those with no rating and no note.
type rest struct {
	items     []int
	estimates []calibrate.Estimate
	// share is that of such items among all that carry no note, the rated ones included. It is 0 if items is empty.
	share float64
	// outside is the number of items that have a note. It is an estimate if isSample is set.
	outside  int
	isSample bool
}

func (r rest) scores() []float64 {
	return seq.Map(r.estimates, func(e calibrate.Estimate) float64 { return e.Score })
}

func (r rest) variances() []float64 {
	return seq.Map(r.estimates, func(e calibrate.Estimate) float64 { return e.Variance })
}

// among keeps some of the items, or none if too few would be left to judge by.
func (r rest) among(keep func(item int) bool) rest {
	at := seq.Where(len(r.items), func(i int) bool { return keep(r.items[i]) })
	if len(at) < fewestOthers {
		return rest{}
	}
	r.items, r.estimates = seq.At(r.items, at), seq.At(r.estimates, at)
	return r
}

// sampleRest has no items if too few are left to judge by.
func (f *Fit) sampleRest(ctx context.Context) (r rest, err error) {
	const sampled = 500
	c := &f.items.collection
	others := c.SampleExcept(f.fit.Seen.Items, sampled)
	if len(others) == 0 {
		return r, nil
	}
	estimates, err := f.predictor.Predict(ctx, c.Gather(others), true)
	if err != nil {
		return r, err
	}
	inside := seq.Where(len(others), func(i int) bool { return estimates[i].Support == calibrate.Supported })
	r.outside = (len(others) - len(inside)) * (c.Len() - f.fit.Seen.Len()) / len(others)
	r.isSample = len(others) < c.Len()-f.fit.Seen.Len()
	if len(inside) >= fewestOthers {
		r.items, r.estimates = seq.At(others, inside), seq.At(estimates, inside)
		r.share = 1 - float64(f.fit.Seen.Len())/float64(c.Len()-r.outside)
	}
	return r, nil
}

// judge completes the summary with what the scores are worth.
func (f *Fit) judge(ctx context.Context) error {
	r, err := f.sampleRest(ctx)
	if err != nil {
		return err
	}
	f.summary.Outside, f.summary.outsideIsRough = r.outside, r.isSample
	f.summary.Informed = len(f.informed())
	f.summary.OfNewGroups = f.problem.GroupsGoOn && f.summary.Informed == 0
	promised := r
	if f.summary.OfNewGroups {
		isMember := f.items.inGroupsOf(f.fit.Seen.Items)
		promised = r.among(func(item int) bool { return !isMember(item) })
	}
	unlike := f.missesAPart(r) || f.isOffCentre(r)
	switch {
	case f.summary.Classes != nil:
		f.judgeClasses(promised, f.summary.Classes)
		f.summary.Classes.Unlike = unlike
	case !f.ratings.OnlyCompares():
		a := f.heldOutAccuracy()
		f.judgeRatings(promised, a)
		a.Unlike = unlike || f.missesSomeScores(r, a) || f.missesSomeMembers(r, a)
		f.summary.Accuracy = a
	default:
		f.judgeStrengths(r, promised, unlike)
	}
	if a := f.summary.Accuracy; a != nil {
		a.OfNewItems = r.items == nil
	}
	return nil
}

func (f *Fit) groupCount() int { return len(seq.Distinct(f.fit.Observations.Groups)) }

// heldOutAccuracy has the figures about the rated items.
func (f *Fit) heldOutAccuracy() *Accuracy {
	given, predicted := f.fit.Unseen(), f.fit.Predicted
	errs, guessed := stats.Minus(given, predicted), f.missesOfTheMean(given)
	a := &Accuracy{
		Of: OfRating, PC: stats.Correlation(given, predicted),
		MAE: stats.MeanAbs(errs), RMSE: stats.RMS(errs), MeanMAE: stats.MeanAbs(guessed), MeanRMSE: stats.RMS(guessed),
	}
	a.PCLow, _ = fisher.Interval(a.PC, f.groupCount(), 0)
	// Leaving a rating out lowers the others' mean if it was high, so a negative correlation shows no more than none does.
	_, a.PCHigh = fisher.Interval(max(a.PC, 0), f.groupCount(), 0)
	if f.fit.Panel != nil {
		a.Of, a.RatingSD = OfPanelMean, f.fit.Panel.RatingSD
	}
	return a
}

// judgeRatings adds the figures about the rest.
func (f *Fit) judgeRatings(r rest, a *Accuracy) {
	expected, withoutFeatures := f.expectedCorrelation(r)
	judged := f.likeTheRest()
	given, predicted := judged.fit.Unseen(), judged.fit.Predicted
	beatsTheMean := stats.MeanAbs(stats.Minus(given, predicted)) < stats.MeanAbs(judged.missesOfTheMean(given))
	given, a.Mistakes = judged.fit.WithoutMistakes()
	z := judged.significance(given, predicted)
	if a.Useful = z > usefulZ || beatsTheMean && judged.showsWithinGroups(); !a.Useful {
		expected = withoutFeatures + judged.believed(expected-withoutFeatures, z, given)
	}
	a.ExpectedPC = expected
	const fromRelatedRatings = 0.3
	a.Useful = a.Useful || f.summary.Informed > 0 && withoutFeatures > fromRelatedRatings
}

// missesOfTheMean returns each rating less the mean of the other groups' ratings.
func (f *Fit) missesOfTheMean(given []float64) []float64 {
	misses, total := slices.Clone(given), floats.Sum(given)
	_, groups := seq.Group(f.fit.Observations.Groups)
	for _, members := range groups {
		others := (total - floats.Sum(seq.At(given, members))) / float64(len(given)-len(members))
		for _, i := range members {
			misses[i] -= others
		}
	}
	return misses
}

// informed has the unrated items whose estimates use a related rating, or those of their family.
func (f *Fit) informed() map[int]gp.Informed {
	informed := map[int]gp.Informed{}
	for _, one := range f.fit.Posterior.Informed {
		if f.predictor.Own.Has(one.Item) {
			informed[one.Item] = one
		}
	}
	return informed
}

// judgeStrengths also sets the intervals' width, since no rating exists to check them against.
func (f *Fit) judgeStrengths(r, promised rest, unlike bool) {
	const usefulChance = 0.25
	link := f.predictor.Link.(calibrate.Interval)
	// The compared items, each held out, and the rest make up the collection.
	scores, variances := slices.Concat(f.fit.Predicted, r.scores()), slices.Concat(f.fit.Posterior.Variance, r.variances())
	weights := slices.Concat(
		slices.Repeat([]float64{(1 - r.share) / float64(len(f.fit.Predicted))}, len(f.fit.Predicted)),
		slices.Repeat([]float64{r.share / float64(len(r.items))}, len(r.items)),
	)
	_, spread := stats.MeanSD(scores, weights)
	variance := stat.Mean(variances, weights) + link.Noise
	if f.worth = f.fit.Check.Worth(spread); f.worth == nil {
		return
	}
	part := likelihood.Whole
	if promised.items != nil {
		part.Spread = stat.PopStdDev(promised.scores(), nil) / (spread + math.SmallestNonzeroFloat32)
		part.Doubt = (stats.Mean(promised.variances()) + link.Noise) / variance
	}
	a := &Accuracy{Of: OfStrength, Useful: f.worth.NoSignal < usefulChance, Unlike: unlike}
	a.ExpectedPC = f.worth.Correlation(part)
	a.PC = a.ExpectedPC
	a.PCLow, a.PCHigh = f.worth.Interval(part)
	f.summary.Accuracy = a
	link.ConformalQuantile = likelihood.Normal90 * f.worth.ErrorSD(part) / math.Sqrt(part.Doubt*variance)
	f.predictor.Link = link
}
