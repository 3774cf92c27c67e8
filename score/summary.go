package score

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"
)

// Summary says what was chosen and how well it should do.
type Summary struct {
	Name       string     `json:"name,omitempty"`
	Method     Method     `json:"method"`
	Parameters Parameters `json:"parameters"`
	Items      int        `json:"items"`
	Rated      int        `json:"rated"`
	// Accuracy is for scores and Classes for classes. Pairs is the share of
	// comparisons ordered rightly. All come from held-out predictions.
	Accuracy  *Accuracy      `json:"accuracy,omitempty"`
	Classes   *ClassAccuracy `json:"classes,omitempty"`
	Pairs     *float64       `json:"pairs_right,omitempty"`
	Agreement *Agreement     `json:"agreement,omitempty"`
	// Transform names the one that straightened skewed ratings.
	Transform string `json:"transform,omitempty"`
	// Discounted counts the ratings that were taken for slips.
	Discounted int `json:"discounted"`
	// Duplicates counts the rated items that are copies of other rated items.
	Duplicates int `json:"duplicates"`
	// LearnedGraph is set if unrated items took part through it, and Helped if other columns' scores did.
	LearnedGraph bool `json:"learned_graph"`
	Helped       bool `json:"helped"`
	// Shortcuts names the approximations that size called for.
	Shortcuts []string `json:"shortcuts,omitempty"`
}

// Accuracy compares each rating with the score that the other ratings give its item.
type Accuracy struct {
	PC   float64 `json:"pc"`
	MAE  float64 `json:"mae"`
	RMSE float64 `json:"rmse"`
	// MeanMAE and MeanRMSE are those of always guessing the mean of the other ratings.
	MeanMAE  float64 `json:"mean_mae"`
	MeanRMSE float64 `json:"mean_rmse"`
	// ExpectedPC is the correlation to expect over all the items. It is below PC
	// where the rated items are more varied than the rest, as suggested ones are.
	ExpectedPC float64 `json:"expected_pc"`
	// Useful is false if the ratings predict no better than their mean, allowing for chance.
	Useful bool `json:"useful"`
}

// ClassAccuracy counts the items that the others' labels put in the right class.
type ClassAccuracy struct {
	Classes int `json:"classes"`
	// Judged leaves out items whose class no other item shows.
	Judged int `json:"judged"`
	Right  int `json:"right"`
	// Commonest is the share of the largest class.
	Commonest float64 `json:"commonest"`
}

func (f *Fit) newAccuracy(given, heldOut []float64) *Accuracy {
	n, errs := float64(len(given)), minus(given, heldOut)
	a := &Accuracy{PC: correlation(given, heldOut), MAE: meanAbsolute(errs), RMSE: rootMeanSquare(errs)}
	center := mean(given)
	guessed := each(given, func(rating float64) float64 { return (rating - center) * n / (n - 1) })
	a.MeanMAE, a.MeanRMSE = meanAbsolute(guessed), rootMeanSquare(guessed)
	// Tuned on pure noise, about one fit in 50 reaches this correlation.
	a.Useful = a.RMSE < 0.99*a.MeanRMSE && a.PC > min(2.8/math.Sqrt(float64(slices.Max(f.seen.groups)+1)), 0.9)
	a.ExpectedPC = a.PC
	return a
}

// summarize completes the summary, and what the output keeps about the ratings.
func (f *Fit) summarize(ctx context.Context) error {
	s, o := &f.summary, &f.output
	s.Name, s.Method, s.Parameters, s.Shortcuts = o.Name, f.learner.method, f.learner.parameters, f.learner.shortcuts
	s.Items, s.Rated, s.LearnedGraph = f.items.Len(), f.seen.len(), o.Refinement != nil && o.Refinement.Nodes.Rows > 0
	if s.Parameters.Noise != nil {
		s.Parameters.Noise = &o.Regressor.Noise
	}
	if o.Transform != nil {
		s.Transform = o.Transform.String()
	}
	if s.Accuracy == nil {
		return nil
	}
	given := each(firstColumn(f.seen.y), o.Transform.back)
	o.Mean, o.Given, o.Scale = mean(given), Range{slices.Min(given), slices.Max(given)}, f.items.settings.Scale
	if o.Levels != nil && o.Scale == nil {
		o.Scale = &Range{slices.Min(o.Levels), slices.Max(o.Levels)}
	}
	return f.expectAccuracy(ctx)
}

// expectAccuracy corrects the correlation for the range of the scores, which
// is narrower among the unrated items if the rated were chosen for variety (Thorndike's second case).
func (f *Fit) expectAccuracy(ctx context.Context) error {
	const sampled = 500
	a, others := f.summary.Accuracy, f.items.unrated(f.seen.items, sampled)
	if len(others) < f.seen.len()/10+fewestRatings || a.PC <= 0 {
		return nil
	}
	outputs, err := f.solution.outputs(ctx, f.items.rows, others)
	if err != nil {
		return err
	}
	if narrowing := stat.StdDev(firstColumn(outputs), nil) / stat.StdDev(firstColumn(f.solution.heldOut), nil); narrowing < 1 {
		a.ExpectedPC = a.PC * narrowing / math.Sqrt(1-square(a.PC)*(1-square(narrowing)))
	}
	return nil
}

// unrated returns up to count random items that are not listed.
func (it *Items) unrated(listed []int, count int) (items []int) {
	taken := make([]bool, it.Len())
	for _, item := range listed {
		taken[item] = true
	}
	for _, item := range it.shuffled {
		if !taken[item] && len(items) < count {
			items = append(items, item)
		}
	}
	return items
}

// Summary says what was chosen and how well it should do.
func (f *Fit) Summary() Summary { return f.summary }

// Sentences puts the summary in plain words, the accuracy first.
func (s Summary) Sentences() []string {
	if s.Method == Description {
		return []string{"With no ratings, this is an uncalibrated ranking from the description alone. Rate a few items to calibrate it."}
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
		say(c.Judged > 0 && share <= c.Commonest, "That is no better than always naming the commonest class.")
	case !a.Useful:
		say(true, "These %d ratings predict no better than their mean, allowing for chance, so do not rely on the scores. Rate more items, or try other features.", s.Rated)
	case s.Pairs != nil:
		say(true, "Leaving each item out in turn, %.0f%% of the comparisons come out in the right order.", 100**s.Pairs)
	default:
		say(true, "Leaving each of the %d ratings out in turn, the score misses it by %.3g on average, where guessing the mean misses by %.3g. "+
			"Expect a correlation of about %.2f between scores and ratings.", s.Rated, a.MAE, a.MeanMAE, a.ExpectedPC)
	}
	say(true, "Method: %s.", strings.TrimSuffix(fmt.Sprintf("%s, %s", s.Method, s.Parameters), ", "))
	if a := s.Agreement; a != nil {
		say(true, "The %d raters agree with an ICC of %.2f for one rating, and %.2f for an item's mean.", a.Raters, a.Single, a.Mean)
	}
	say(s.Transform != "", "The ratings are skewed, so their %s was modelled.", s.Transform)
	say(s.Discounted > 0, "Ratings discounted as likely slips: %d.", s.Discounted)
	say(s.Duplicates > 0, "Rated items that are copies of others, and were left out together with them: %d.", s.Duplicates)
	say(s.Helped, "Related ratings helped.")
	say(s.Shortcuts != nil, "For speed at this size, it used %s.", strings.Join(s.Shortcuts, " and "))
	return lines
}
