package score

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"facefold/internal/fisher"
	"facefold/internal/seq"
	"facefold/score/internal/likelihood"
	"facefold/score/internal/stats"
)

// Summary says what was chosen and how well it should do.
type Summary struct {
	Name       string     `json:"name,omitempty"`
	Method     Method     `json:"method"`
	Parameters Parameters `json:"parameters"`
	Items      int        `json:"items"`
	Rated      int        `json:"rated"`
	// Ratings, Comparisons and Raters count what was learned from. Raters is 0 if they have no names.
	Ratings     int `json:"ratings"`
	Comparisons int `json:"comparisons,omitzero"`
	Raters      int `json:"raters"`
	// Accuracy is for scores and Classes for classes. Pairs is the share of
	// comparisons ordered rightly. All come from held-out predictions.
	Accuracy  *Accuracy      `json:"accuracy,omitempty"`
	Classes   *ClassAccuracy `json:"classes,omitempty"`
	Pairs     *float64       `json:"pairs_right,omitempty"`
	Agreement *Agreement     `json:"agreement,omitempty"`
	// MixedPairs counts the comparisons that were learned from beside ratings.
	MixedPairs int `json:"mixed_pairs,omitzero"`
	// Transform names the one that straightened skewed ratings.
	Transform string `json:"transform,omitempty"`
	// Discounted counts the ratings that were taken for outliers.
	Discounted int `json:"discounted"`
	// Duplicates counts the rated items that are copies of other rated items.
	Duplicates int `json:"duplicates"`
	// Lookalikes counts the rated items that were left out together with an earlier one, for lying unusually close to it.
	Lookalikes int `json:"lookalikes"`
	// LearnedGraph is set if unrated items took part through it, and Helped if other columns' scores did.
	LearnedGraph bool `json:"learned_graph"`
	Helped       bool `json:"helped"`
	// Shortcuts names the approximations that size called for.
	Shortcuts []string `json:"shortcuts,omitempty"`
}

// Accuracy compares each rating with the score that the other ratings give its item.
type Accuracy struct {
	PC float64 `json:"pc"`
	// PCLow and PCHigh are the ends of its 95% interval.
	PCLow  float64 `json:"pc_low"`
	PCHigh float64 `json:"pc_high"`
	MAE    float64 `json:"mae"`
	RMSE   float64 `json:"rmse"`
	// MeanMAE and MeanRMSE are those of always guessing the mean of the other ratings.
	MeanMAE  float64 `json:"mean_mae"`
	MeanRMSE float64 `json:"mean_rmse"`
	// ExpectedPC is the correlation to expect over all the items. It is below PC
	// where the rated items are more varied than the rest, as suggested ones are.
	ExpectedPC float64 `json:"expected_pc"`
	// Unlike is set if the rated items are no fair sample of the rest. None of these figures then holds for those.
	Unlike bool `json:"unlike"`
	// Useful is false if the ratings predict no better than their mean, allowing for chance.
	Useful bool `json:"useful"`
}

// ClassAccuracy counts the Classes, the items that could be Judged because another shows their
// class, and those that the others' labels got Right. Commonest is the share of the largest class.
type ClassAccuracy = likelihood.ClassAccuracy

// Agreement gives the number of Raters, and their intraclass correlations of absolute
// agreement: Single is ICC(2,1), for one rating, and Mean is ICC(2,k), for an item's mean. Each has a 95% interval.
type Agreement = likelihood.Agreement

func (it *Items) summarize(ratings Ratings, fit likelihood.Fit, copies []int) Summary {
	s := Summary{
		Name: ratings.Name, Method: Method(fit.Prior.Method.Traits().Name), Parameters: Parameters{ViewWeights: fit.Prior.ViewWeights},
		Items: it.Len(), Rated: len(copies), Duplicates: len(copies) - len(seq.Distinct(copies)),
		Classes: fit.Classes, Pairs: fit.PairsRight, MixedPairs: fit.MixedPairs, Agreement: fit.Agreement, Transform: fit.Warp.Name(), Discounted: fit.Outliers(),
		LearnedGraph: fit.Correction != nil && fit.Correction.Nodes.Rows > 0, Shortcuts: fit.Prior.Shortcuts,
	}
	s.Ratings, s.Comparisons, s.Raters = len(ratings.Items), len(ratings.Rankings)+len(ratings.Ties), len(seq.Distinct(ratings.Raters))
	if total := floats.Sum(ratings.Counts.Data); total >= 2*float64(s.Ratings) { // counts, and not shares
		s.Ratings = int(math.Round(total))
	}
	for _, parameter := range s.Parameters.List() {
		if value, has := fit.Prior.Hyperparameters[parameter.Name]; has {
			*parameter.Value = &value
		}
	}
	if s.Parameters.Noise != nil {
		s.Parameters.Noise = new(fit.Posterior.Noise) // solving may have changed it
	}
	if fit.Predicted != nil {
		s.Accuracy = newAccuracy(fit.Given, fit.Predicted, slices.Max(fit.Observations.Groups)+1)
	}
	return s
}

func newAccuracy(given, predicted []float64, groups int) *Accuracy {
	n, errs, center := float64(len(given)), stats.Minus(given, predicted), stats.Mean(given)
	guessed := seq.Map(given, func(rating float64) float64 { return (rating - center) * n / (n - 1) })
	a := &Accuracy{PC: stats.Correlation(given, predicted), MAE: stats.MeanAbs(errs), RMSE: stats.RMS(errs), MeanMAE: stats.MeanAbs(guessed), MeanRMSE: stats.RMS(guessed)}
	a.PCLow, a.PCHigh = fisher.Interval(a.PC, groups, 0)
	// Tuned on pure noise, about one fit in 50 reaches this correlation.
	a.Useful = a.RMSE < 0.99*a.MeanRMSE && a.PC > min(2.8/math.Sqrt(float64(groups)), 0.9)
	return a
}

// Summary says what was chosen and how well it should do.
func (f *Fit) Summary() Summary { return f.summary }

// Sentences puts the summary in plain words, the accuracy first.
func (s Summary) Sentences() []string {
	if s.Method == Description {
		return []string{"This is an uncalibrated ranking from the description alone. To calibrate it, rate at least 3 items, and not all alike."}
	}
	var lines []string
	say := func(when bool, format string, args ...any) {
		if when {
			lines = append(lines, fmt.Sprintf(format, args...))
		}
	}
	switch a, c := s.Accuracy, s.Classes; {
	case c != nil:
		say(c.Judged == 0, "With one label a class, accuracy cannot be checked, and the probabilities are not calibrated.")
		share := float64(c.Right) / float64(max(c.Judged, 1))
		say(c.Judged > 0, "Leaving each label out in turn, %.0f%% of %d were put in the right class of %d.", 100*share, c.Judged, c.Classes)
		say(c.AUC > 0, "With each class counting the same that is %.0f%%, and the probabilities rank the items with an AUC of %.2f.", 100*c.Balanced, c.AUC)
		say(c.Judged > 0 && share <= c.Commonest && c.AUC < 0.65, "That is no better than always naming the commonest class.")
	case a.Unlike:
		say(true, "The %d rated items are unlike the rest, as when only the better ones or a few scenes are rated, so no accuracy can be promised and the intervals may be too narrow. "+
			"Rate some of the others; suggest chooses them.", s.Rated)
	case !a.Useful && s.MixedPairs > 0 && *s.Pairs > 0.5+1.2/math.Sqrt(float64(s.MixedPairs)):
		say(true, "The comparisons order the items, but %d ratings are too few to show how near the scores lie to their scale.", s.Rated)
	case !a.Useful:
		say(true, "These %d ratings predict no better than their mean, allowing for chance, so do not rely on the scores. Rate more items, or try other features.", s.Rated)
	case s.Pairs != nil && s.MixedPairs == 0:
		say(true, "Leaving each item out in turn, %.0f%% of the comparisons come out in the right order.", 100**s.Pairs)
	default:
		say(true, "Leaving each of the %d ratings out in turn, the score misses it by %.3g on average, where guessing the mean misses by %.3g. "+
			"Expect a correlation of about %.2f between scores and ratings.", s.Rated, a.MAE, a.MeanMAE, a.ExpectedPC)
	}
	if s.MixedPairs > 0 {
		say(true, "Leaving each item out in turn, %.0f%% of the %d comparisons come out in the right order.", 100**s.Pairs, s.MixedPairs)
	}
	say(true, "Method: %s.", strings.TrimSuffix(fmt.Sprintf("%s, %s", s.Method, s.Parameters), ", "))
	if a := s.Agreement; a != nil {
		say(true, "The %d raters agree with an ICC of %.2f for one rating, and %.2f for an item's mean.", a.Raters, a.Single, a.Mean)
	}
	say(s.Transform != "", "The ratings are skewed, so their %s was modelled.", s.Transform)
	say(s.Discounted > 0, "Ratings so unexpected that they count less for other items: %d.", s.Discounted)
	say(s.Duplicates > 0, "Rated items that are copies of others, and were left out together with them: %d.", s.Duplicates)
	say(s.Lookalikes > 0, "Rated items that look much like others, as photos of one person do, and were left out together with them: %d.", s.Lookalikes)
	say(s.Helped, "Related ratings helped.")
	say(s.Shortcuts != nil, "For speed at this size, it used %s.", strings.Join(s.Shortcuts, " and "))
	return lines
}

// CurvePoint is the held-out correlation that so many of the ratings reach.
type CurvePoint struct {
	Ratings int     `json:"ratings"`
	PC      float64 `json:"pc"`
}

// LearningCurve shows whether more ratings still help. It solves with random
// shares of the ratings, at the parameters tuned on all, and judges each on
// every rated item. It is nil for classes.
func (f *Fit) LearningCurve(ctx context.Context) ([]CurvePoint, error) {
	const fewest, manyRatings, shrink = 5, 1000, 0.6
	if f.summary.Accuracy == nil {
		return nil, nil
	}
	in, o := f.items.collection.Inputs, f.fit.Discounted()
	repeats, random := 6, in.Random("curve")
	if o.Len() > manyRatings {
		repeats = 1
	}
	_, groups := seq.Group(o.Groups)
	y, expected := o.Y.Col(0), f.summary.Accuracy.ExpectedPC
	// The curve is shifted to end at the summary's figure.
	offset := expected - stats.Correlation(y, f.fit.Posterior.HeldOut.Col(0))
	curve := []CurvePoint{{o.Len(), expected}}
	for count := int(shrink * float64(len(groups))); count >= fewest && len(curve) < 8; count = int(shrink * float64(count)) {
		point := CurvePoint{Ratings: count * o.Len() / len(groups)}
		for range repeats {
			used := slices.Concat(seq.At(groups, random.Perm(len(groups))[:count])...)
			posterior, err := in.Condition(ctx, f.fit.Prior, o.Subset(used))
			if err != nil {
				return nil, err
			}
			means, err := posterior.Means(ctx, in.Features, o.Items)
			if err != nil {
				return nil, err
			}
			for i, at := range used {
				means.Set(at, 0, posterior.HeldOut.At(i, 0))
			}
			point.PC += stats.Clamp(stats.Correlation(y, means.Data)+offset, -1, 1) / float64(repeats)
		}
		curve = append(curve, point)
	}
	slices.Reverse(curve)
	return curve, nil
}
