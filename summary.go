package facefold

import (
	"context"
	"fmt"
	"math"
	"strings"

	"facefold/encoder"
	"facefold/internal/seq"
	"facefold/internal/words"
	"facefold/score"
)

// Version is the release. The newest heading of CHANGELOG.md has the same number.
const Version = "0.2.0"

// Summary is what a paper needs to report a fit. It leads with the first column of ratings.
type Summary struct {
	score.Summary
	// Columns has all of them, if there are several.
	Columns []score.Summary `json:"columns,omitempty"`
	Version string          `json:"version"`
	// Encoder is nil for features that were made elsewhere.
	Encoder  *encoder.Settings `json:"encoder"`
	Features string            `json:"features"`
	Seed     uint64            `json:"seed"`
	// Unusable counts the items that have no features.
	Unusable int `json:"unusable"`
}

// Summary describes the fits.
func (d *Dataset) Summary(ctx context.Context) (Summary, error) {
	fits, err := d.Fits(ctx)
	if err != nil {
		return Summary{}, err
	}
	source := d.Items.Source
	s := Summary{Summary: fits[0].Summary(), Version: Version, Encoder: source.Encoder(), Features: source.String(), Seed: d.settings.Seed, Unusable: len(d.Items.unusable())}
	if len(fits) > 1 {
		s.Columns = seq.Map(fits, (*score.Fit).Summary)
	}
	return s, nil
}

// Methods is a paragraph for a paper, about one column.
func (s Summary) Methods(column int) string {
	c := s.Summary
	if s.Columns != nil {
		c = s.Columns[column]
	}
	var text []string
	say := func(format string, args ...any) { text = append(text, fmt.Sprintf(format, args...)) }
	say("We scored %s with facefold %s (seed %d).", words.Count(c.Items, "item"), s.Version, s.Seed)
	if s.Unusable > 0 {
		say("Another %d had no features.", s.Unusable)
	}
	if s.Encoder != nil {
		say("The features were those of %s.", s.Encoder.Citation())
	} else {
		say("The features were %s.", s.Features)
	}
	if c.Method == score.Description {
		say("The items were ranked along a text description, without calibration.")
		return strings.Join(text, " ")
	}
	given := words.Count(c.Ratings, "rating")
	if c.Pairs != nil && c.MixedPairs == 0 {
		given = words.Count(c.Comparisons, "comparison")
	} else if c.Comparisons > 0 {
		given += " and " + words.Count(c.Comparisons, "comparison")
	}
	if c.Raters > 0 {
		given += " by " + words.Count(c.Raters, "rater")
	}
	say("From %s of %s, the scores were estimated by %s.", given, words.Count(c.Rated, "item"), c.Method.Meaning())
	if a := c.Agreement; a != nil {
		say("Absolute agreement among the raters was ICC(2,1) = %.2f, 95%% CI [%.2f, %.2f], and ICC(2,k) = %.2f [%.2f, %.2f].", a.Single, a.SingleLow, a.SingleHigh, a.Mean, a.MeanLow, a.MeanHigh)
	}
	const heldOut = "Leaving out each rated item in turn, with any copies or group,"
	switch a := c.Accuracy; {
	case c.Classes != nil && c.Classes.Judged > 0:
		say("%s %d of %d were put in the right class.", heldOut, c.Classes.Right, c.Classes.Judged)
	case c.Pairs != nil && c.MixedPairs == 0:
		say("%s %.0f%% of the comparisons were ordered rightly.", heldOut, 100**c.Pairs)
	case a != nil:
		say("%s predictions correlated with the ratings at r = %.2f, 95%% CI [%.2f, %.2f], with a mean absolute error of %.3g. "+
			"The 90%% intervals were calibrated on those residuals.", heldOut, a.PC, a.PCLow, a.PCHigh, a.MAE)
		if a.Unlike {
			say("The rated items were no fair sample of the rest, so these figures may not hold for the others.")
		}
	}
	return strings.Join(text, " ")
}

// Advice names the larger encoder where it would pay, or is empty. The ratings must
// be enough to show that the features tell something, and the wait short beside rating as many again.
func (s Summary) Advice() string {
	const fewest, secondsPerRating, patience = 30, 4, 20
	if a := s.Accuracy; s.Encoder == nil || s.Encoder.Encoder != encoder.SigLIP2 || a == nil || !a.Useful || a.Unlike || a.PC > 0.97 || s.Rated < fewest || 2*s.Rated > s.Items {
		return ""
	}
	least, most := encoder.LargeTime(s.Items)
	if least.Seconds() > patience*secondsPerRating*float64(s.Rated) {
		return ""
	}
	return fmt.Sprintf("Settings.Encoder %s is often worth as many ratings again. Here it would take about %.0f to %s, after a download of 1.3 GB.",
		encoder.SigLIP2Large, math.Ceil(least.Minutes()), words.Count(int(most.Minutes())+2, "minute"))
}
