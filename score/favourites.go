package score

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"facefold/internal/classify"
	"facefold/internal/seq"
	"facefold/internal/words"
	"facefold/matrix"
	"facefold/score/internal/calibrate"
	"facefold/score/internal/gp"
	"facefold/score/internal/prior"
	"facefold/score/internal/stats"
)

// Favourites are ratings that a person gave to hardly any but the items that they love.
type Favourites struct {
	// Ratings has Items and Values. An item is a favourite if its value is Least or more.
	Ratings
	Least float64
	// Unrated lists the items that the person passed over.
	Unrated []int
}

// FavouritesSummary says what a ranking from favourites rests on.
type FavouritesSummary struct {
	// Count is that of the favourites, and Others that of the items that they were learned against.
	Count  int `json:"count"`
	Others int `json:"others"`
	// Useful is set if held-out favourites rank above the others by more than chance.
	Useful bool `json:"useful"`
}

// FitFavourites ranks the items by how much they are like the favourites, and unlike the rest.
// The scores have no scale and no intervals, and no accuracy is stated for them.
//
// It regresses 1 for a favourite and 0 for any other item. That 0 is no verdict, so an unrated item gets its
// held-out score. A rating stands: the favourites rank above all the unrated, and the other rated items below.
func (it *Items) FitFavourites(ctx context.Context, given Favourites) (*Fit, error) {
	targets, err := it.favouriteTargets(ctx, given)
	if err != nil {
		return nil, err
	}
	tuned, err := it.favouritesPrior(ctx, targets)
	if err != nil {
		return nil, err
	}
	posterior, err := it.collection.Condition(ctx, tuned, targets)
	if err != nil {
		return nil, err
	}
	novelty, err := calibrate.NewNoveltyDetector(ctx, it.collection.Inputs, targets)
	if err != nil {
		return nil, err
	}

	f := &Fit{items: it, column: column{all: given.Ratings, ratings: given.Ratings, truths: given.Truths()}}
	f.fit.Seen.Items = seq.Map(f.truths, func(t Truth) int { return t.Item })
	f.fit.Observations.Items = f.fit.Seen.Items
	f.predictor = calibrate.Predictor{
		Regressor: &gp.Regressor{Basis: posterior.Basis, Weights: posterior.Weights, Trend: posterior.Trend},
		Novelty:   novelty,
		Link:      calibrate.Ranking{OfFavourites: true},
	}
	heldOut := posterior.HeldOut.Col(0)
	if f.predictor.Own, err = f.ownRanks(ctx, targets, heldOut, given.Least); err != nil {
		return nil, err
	}
	f.summary = Summary{
		Name: given.Name, Method: Method(tuned.Method.Traits().Name), Shortcuts: tuned.Shortcuts,
		Items: it.Len(), Rated: len(f.truths), Ratings: len(given.Items),
		Favourites: summarizeFavourites(targets, heldOut),
	}
	return f, nil
}

// favouriteTargets observes 1 at the favourites and 0 at the other items, or at a sample where those are many.
func (it *Items) favouriteTargets(ctx context.Context, given Favourites) (o gp.Observations, err error) {
	const mostOfEach = 2000 // more add little, and take long
	if err := given.Check(it.Len(), it.settings.Scale); err != nil {
		return o, err
	}
	isFavourite, isKnown := map[int]bool{}, seq.Set(given.Unrated)
	for _, truth := range given.Truths() {
		isFavourite[truth.Item] = truth.Value >= given.Least
		isKnown[truth.Item] = true
	}
	shuffled := it.collection.SampleExcept(nil, it.Len())
	favourites := seq.Filter(shuffled, func(item int) bool { return isFavourite[item] })
	others := seq.Filter(shuffled, func(item int) bool { return isKnown[item] && !isFavourite[item] })
	if min(len(favourites), len(others)) < fewestRatings {
		return o, fmt.Errorf("%w: it takes at least %d favourites, and as many other items", ErrTooFewRatings, fewestRatings)
	}
	favourites = favourites[:min(len(favourites), mostOfEach)]
	others = others[:min(len(others), mostOfEach)]

	o.Items = slices.Sorted(slices.Values(slices.Concat(favourites, others)))
	o.Y = matrix.Column(seq.Map(o.Items, func(item int) float64 { return stats.Indicator(isFavourite[item]) }))
	// The zeros tell little, so all the observations together count as one rating for each favourite.
	noise := float64(o.Len()) / float64(len(favourites))
	o.Noise = slices.Repeat([]float64{noise}, o.Len())
	if o.Groups, _, err = it.groupsAmong(ctx, o.Items); err == nil {
		o.Groups, err = it.joinLookalikes(ctx, o.Items, o.Groups)
	}
	return o, err
}

// favouritesPrior leaves the default method untuned. A few ones among many zeros are far from Gaussian,
// and their evidence often favours a spike at each.
func (it *Items) favouritesPrior(ctx context.Context, targets gp.Observations) (prior.Tuned, error) {
	if s := it.settings; s.Method == Auto && s.Graph == nil && s.Parameters.GraphWeight == nil {
		return it.collection.Untuned(), nil
	}
	return it.collection.Tune(ctx, prior.Named(string(it.settings.Method)), targets)
}

// ownRanks returns the scores of the rated items, and of those that the regression has seen.
func (f *Fit) ownRanks(
	ctx context.Context, targets gp.Observations, heldOut []float64, least float64,
) (*calibrate.OwnRatings, error) {
	estimates, err := f.Estimates(ctx)
	if err != nil {
		return nil, err
	}
	scores := seq.Map(estimates, func(e Estimate) float64 { return e.Score })
	// A favourite's lookalike is held out together with it, and would lose the very evidence that speaks for it.
	favourites := seq.Where(targets.Len(), func(i int) bool { return targets.Y.Data[i] == 1 })
	hasFavourite := seq.Set(seq.At(targets.Groups, favourites))
	for i, item := range targets.Items {
		if !hasFavourite[targets.Groups[i]] {
			scores[item] = heldOut[i]
		}
	}
	span := stats.RangeOf(scores)
	// The rated items take up one standard deviation beyond each end, in the order of their ratings and then scores.
	const leastSpread = 0.01 // keeps them apart in a table, if all else scores alike
	step := max(stat.StdDev(scores, nil), leastSpread) / float64(len(f.truths))
	rated := slices.Clone(f.truths)
	slices.SortStableFunc(rated, func(a, b Truth) int {
		return cmp.Or(cmp.Compare(a.Value, b.Value), cmp.Compare(scores[a.Item], scores[b.Item]))
	})
	for rank, truth := range rated {
		if truth.Value >= least {
			scores[truth.Item] = span.Max + step*float64(rank+1)
		} else {
			scores[truth.Item] = span.Min - step*float64(len(rated)-rank)
		}
	}
	seen := seq.Distinct(slices.Concat(targets.Items, f.fit.Seen.Items))
	noMargins := make([]float64, len(seen))
	return calibrate.NewOwnRatings(f.items.collection.Features, seen, matrix.Column(seq.At(scores, seen)), noMargins), nil
}

func summarizeFavourites(targets gp.Observations, heldOut []float64) *FavouritesSummary {
	classes := seq.Map(targets.Y.Data, func(target float64) int { return int(target) })
	favourites := seq.Where(len(classes), func(i int) bool { return classes[i] == 1 })
	s := &FavouritesSummary{Count: len(favourites), Others: len(classes) - len(favourites)}
	auc := classify.AUC(classes, seq.Map(heldOut, func(score float64) []float64 { return []float64{-score, score} }))
	// By chance, the area under the curve has the variance of the Mann–Whitney statistic.
	independent := float64(len(seq.Distinct(seq.At(targets.Groups, favourites))))
	variance := (1/independent + 1/float64(s.Others)) / 12
	s.Useful = auc-0.5 > usefulZ*math.Sqrt(variance)
	return s
}

// sentence says what the scores are worth.
func (s FavouritesSummary) sentence() string {
	learned := fmt.Sprintf("%s against %s", words.Count(s.Count, "favourite"), words.Count(s.Others, "other item"))
	if !s.Useful {
		return "From " + learned + ", a favourite that is left out ranks no better than chance allows, " +
			"so do not rely on this ranking. Mark more favourites, or rate some that you like less."
	}
	return "This is a ranking, learned from " + learned + ". It has no scale or intervals, and its accuracy is unknown. " +
		"For those, also rate some that you like less."
}
