package facefold

import (
	"fmt"
	"strings"

	"facefold/internal/words"
	"facefold/score"
)

// paragraph collects sentences.
type paragraph []string

func (p *paragraph) say(format string, args ...any) { *p = append(*p, fmt.Sprintf(format, args...)) }

// Methods is a paragraph for a paper, about one column.
func (s Summary) Methods(column int) string {
	var p paragraph
	c := s.All()[column]
	if procedure := s.procedures[c.Name]; procedure != "" {
		p = append(p, procedure)
	}
	p.say("We scored %s with facefold %s (seed %d).", words.Count(c.Items, "item"), s.Version, s.Seed)
	if s.Unusable > 0 {
		p.say("Another %d had no features.", s.Unusable)
	}
	if s.Encoder != nil {
		p.say("The features were those of %s.", s.Encoder.Citation())
	} else {
		p.say("The features were %s.", s.Features)
	}
	if c.Method == score.Description {
		p.say("The items were ranked along a text description, without calibration.")
	} else if f := c.Favourites; f != nil {
		p.say("The items were ranked by %s, which took %s for 1 and %s for 0. "+
			"Unrated items among those got their held-out scores. The ranking was not calibrated or validated.",
			c.Method.Meaning(), words.Count(f.Count, "favourite"), words.Count(f.Others, "other item"))
	} else {
		p.describeFit(c)
		if s.Described {
			p.say("A text description of the scale's ends was part of the prior.")
		}
		p.describeAgreement(c)
		p.describeAccuracy(c)
	}
	return strings.Join(p, " ")
}

func (p *paragraph) describeFit(c score.Summary) {
	given := c.Answers()
	if c.Raters > 0 {
		given += " by " + words.Count(c.Raters, "rater")
	}
	if c.MixedPairs == 0 {
		given += " of " + words.Count(c.Rated, "item")
	}
	p.say("From %s, the scores were estimated by %s.", given, c.Method.Meaning())
	if c.Auxiliary != nil {
		p.say("The kernel's distances included %s.", c.AuxiliaryViews())
	}
	if c.Related != nil {
		p.say("The model was a multi-task one that also had %s.", c.Helpers())
	}
	if c.UsesGroups() {
		p.say("Each group had a random effect, which the scores of %s used.", words.Count(c.Informed, "unrated item"))
	}
	if c.LeftOut != nil {
		p.say("Beside these, we left out %s whose answers were random, constant or reversed beside the others' (%s).",
			words.Count(len(c.LeftOut), "rater"), words.Quoted(c.LeftOut))
	}
	if c.Discounted > 0 {
		p.say("As outliers, %s counted less.", words.Count(c.Discounted, "rated item"))
	}
}

func (p *paragraph) describeAgreement(c score.Summary) {
	if a := c.Agreement; a != nil {
		p.say(
			"Absolute agreement among the raters was ICC(2,1) = %.2f, 95%% CI [%.2f, %.2f], and ICC(2,k) = %.2f [%.2f, %.2f], "+
				"for k = %.3g, the harmonic mean of the items' numbers of raters.",
			a.Single,
			a.SingleLow,
			a.SingleHigh,
			a.Mean,
			a.MeanLow,
			a.MeanHigh,
			a.K,
		)
	}
	if a := c.Alpha; a != nil {
		p.say("On the %d questions that several raters answered, Krippendorff's alpha was %.2f, 95%% CI [%.2f, %.2f].",
			a.Units, a.Value, a.Low, a.High)
	}
}

func (p *paragraph) describeAccuracy(c score.Summary) {
	const heldOut = "Leaving out each rated item in turn, with any copies or group,"
	a, unlike := c.Accuracy, false
	switch {
	case c.Classes != nil && c.Classes.Judged > 0:
		unlike = c.Classes.Unlike
		p.say("%s %d of %d were put in the right class.", heldOut, c.Classes.Right, c.Classes.Judged)
	case a == nil:
	case !a.Useful && !a.IsUseless():
		p.say("The answers were too few to tell how accurate the scores of unrated items are.")
	case a.Of == score.OfStrength:
		unlike = a.Unlike
		p.say("From held-out comparisons, the scores' correlation with the Bradley–Terry strengths of items "+
			"that were not compared was estimated at r = %.2f, 95%% CI [%.2f, %.2f]. "+
			"Unless items were compared repeatedly, that assumes raters of the usual consistency.",
			a.ExpectedPC, a.PCLow, a.PCHigh)
	default:
		unlike = a.Unlike
		p.say(
			"%s predictions correlated with the ratings at r = %.2f, 95%% CI [%.2f, %.2f], with a mean absolute error of %.3g. "+
				"The 90%% intervals were calibrated on those residuals.",
			heldOut,
			a.PC,
			a.PCLow,
			a.PCHigh,
			a.MAE,
		)
		p.describeExpected(c)
	}
	if unlike {
		p.say("The rated items were no fair sample of the rest, so these figures may not hold for the others.")
	}
	if c.OfNewGroups {
		p.say("Accuracy was judged for groups of which nothing was rated.")
	}
	if c.Outside > 0 {
		p.say("No accuracy is claimed for the %s unlike any rated one.", words.Count(c.Outside, "item"))
	}
}

// describeExpected says how the summary's correlation differs from the held-out one.
func (p *paragraph) describeExpected(c score.Summary) {
	switch a := c.Accuracy; {
	case a.Unlike || !a.Useful:
	case c.UsesGroups():
		p.say("For the unrated members of rated groups they were calibrated with the rest of each group left in, "+
			"and the model expects r = %.2f on all the unrated items.", a.ExpectedPC)
	case a.Mistakes > 0:
		p.say("Without the %s taken for a mistake, the model expects r = %.2f on unrated items.",
			words.Count(a.Mistakes, "rating"), a.ExpectedPC)
	case a.Of == score.OfPanelMean && c.Ratings < c.Rated*c.Raters:
		p.say("That correlation is with means of a few ratings. With the mean of all %d raters, which the scores estimate "+
			"and the intervals are for, the model expects r = %.2f on unrated items.", c.Raters, a.ExpectedPC)
	case fmt.Sprintf("%.2f", a.PC) != fmt.Sprintf("%.2f", a.ExpectedPC):
		p.say(
			"That correlation is among the rated items. Allowing for tuning, and for how the unrated ones differ from them, "+
				"the model expects r = %.2f on those.",
			a.ExpectedPC,
		)
	}
}
