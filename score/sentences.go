package score

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"facefold/internal/seq"
	"facefold/internal/words"
)

// Sentences puts the summary in plain words, the accuracy first.
func (s Summary) Sentences() []string {
	if s.Method == Description {
		return []string{"This is an uncalibrated ranking from the description alone. " +
			"To calibrate it, rate at least 3 items, and not all alike."}
	}
	lines := []string{s.verdict()}
	say := func(when bool, format string, args ...any) {
		if when {
			lines = append(lines, fmt.Sprintf(format, args...))
		}
	}
	if c := s.Classes; c != nil {
		say(c.AUC > 0, "With each class counting the same, %.0f%% of the labelled were put right, "+
			"and the probabilities rank them with an AUC of %.2f.", 100*c.Balanced, c.AUC)
	}
	if a := s.Accuracy; a != nil {
		say(a.OfNewItems && a.Of == OfStrength, "That is from the features alone. "+
			"The scores and intervals of the %d compared items also use their own comparisons.", s.Rated)
	}
	statesCorrelation := s.Accuracy != nil && !s.IsDoubtful()
	if a := s.Accuracy; statesCorrelation && s.UsesGroups() {
		say(true, "In a group without ratings, the correlation was %.2f. "+
			"There the score missed by %.3g on average, and guessing the mean by %.3g.", a.PC, a.MAE, a.MeanMAE)
	}
	say(s.Outside > 0 && s.Outside < s.Items, "%s", s.OutsideSentence())
	say(true, "Method: %s.", strings.TrimSuffix(fmt.Sprintf("%s, %s", s.Method, s.Parameters), ", "))
	say(s.Auxiliary != nil, "It also used %s.", s.AuxiliaryViews())
	if a := s.Agreement; a != nil {
		mean := "an item's mean"
		if a.K > 0 {
			mean += fmt.Sprintf(" (k = %.3g)", a.K)
		}
		say(
			true,
			"The %d raters agree with an ICC of %.2f for one rating, and %.2f for %s.",
			a.Raters,
			a.Single,
			a.Mean,
			mean,
		)
	}
	if a := s.Alpha; a != nil {
		say(true, "The %d raters agree with a Krippendorff's alpha of %.2f, on the %d questions that several answered.",
			a.Raters, a.Value, a.Units)
	}
	say(s.LeftOut != nil, "Left out, for answers that are random, constant or reversed beside the others': %s.",
		words.Quoted(s.LeftOut))
	say(s.Transform != "", "The ratings are skewed, so their %s was modelled.", s.Transform)
	say(s.Discounted > 0, "Ratings so unexpected that they count less for other items: %d.", s.Discounted)
	if a := s.Accuracy; statesCorrelation {
		say(a.Mistakes > 0, "Of those, taken for mistakes and left out of the correlation to expect: %d.", a.Mistakes)
	}
	say(s.Duplicates > 0, "Rated items that are copies of others, and were left out together with them: %d.", s.Duplicates)
	say(s.Lookalikes > 0, "Rated items that look much like others, as photos of one person do, "+
		"and were left out together with them: %d.", s.Lookalikes)
	say(s.Helped, "It also learned from %s.", s.Helpers())
	if a := s.Accuracy; statesCorrelation {
		say(s.Informed > 0 && s.Helped, "That correlation counts on the related ratings that bear on %s. "+
			"From features alone, as for new items, it was %.2f among the rated.",
			words.Count(s.Informed, "unrated item"), a.PC)
	}
	say(s.Shortcuts != nil, "For speed at this size, it used %s.", strings.Join(s.Shortcuts, " and "))
	return lines
}

// AuxiliaryViews names those that count, each with its share.
func (s Summary) AuxiliaryViews() string {
	describe := func(name string) string { return fmt.Sprintf("the view %s (%.0f%%)", name, 100*s.Auxiliary[name]) }
	return strings.Join(seq.Map(slices.Sorted(maps.Keys(s.Auxiliary)), describe), " and ")
}

// Helpers names the related ratings that were learned from.
func (s Summary) Helpers() string {
	columns := seq.Filter(s.Related, func(name string) bool { return name != OtherRaters })
	switch {
	case len(s.Related) == 0: // older models do not name them
		return "related ratings"
	case len(columns) == 0:
		return "the other raters' ratings"
	case len(columns) < len(s.Related):
		return "the other raters' ratings and those of " + words.Quoted(columns)
	}
	return "the ratings of " + words.Quoted(columns)
}

// OutsideSentence says how many items the stated accuracy does not cover.
func (s Summary) OutsideSentence() string {
	count := humanize.Comma(int64(s.Outside))
	if s.outsideIsRough {
		count = "about " + count
	}
	return fmt.Sprintf(
		"No accuracy is promised for %s of the %s, which the ratings do not reach. Each has a note.",
		count,
		words.Count(s.Items, "item"),
	)
}

// IsDoubtful tells whether the first of the sentences is a warning.
func (s Summary) IsDoubtful() bool {
	if s.Favourites != nil {
		return !s.Favourites.Useful
	}
	if c := s.Classes; c != nil {
		return c.Judged > 0 && (!c.Useful || c.Unlike)
	}
	return s.Accuracy != nil && (!s.Accuracy.Useful || s.Accuracy.Unlike)
}

// Answers counts what was learned from, in words.
func (s Summary) Answers() string {
	// The first format did not count the ratings.
	ratings, comparisons := words.Count(max(s.Ratings, s.Rated), "rating"), words.Count(s.Comparisons, "comparison")
	switch {
	case s.Classes != nil:
		return words.Count(max(s.Ratings, s.Rated), "label")
	case s.OnlyCompares():
		return comparisons
	case s.Comparisons > 0:
		return ratings + " and " + comparisons
	}
	return ratings
}

// verdict says what the scores are worth.
func (s Summary) verdict() string {
	a := s.Accuracy
	switch {
	case s.Outside > 0 && s.Outside == s.Items:
		return s.OutsideSentence()
	case s.Favourites != nil:
		return s.Favourites.sentence()
	case s.Classes != nil:
		return s.classesVerdict()
	case a == nil:
		return "No accuracy is known for these comparisons. A new fit by the default method states one."
	case a.Unlike:
		return s.unlikeVerdict()
	case !a.Useful && !a.IsUseless():
		return "From " + s.Answers() + s.inGroups() + " it is too early to tell what " + s.judged() +
			" are worth, so do not rely on them yet."
	case !a.Useful && a.Of == OfStrength:
		return "These " + s.Answers() + " predict each other no better than a coin would, " + s.doNotRely()
	case !a.Useful:
		return "These " + s.Answers() + " predict no better than their mean, " + s.doNotRely()
	}
	promise := fmt.Sprintf("a correlation of about %.2f between scores and %s", a.ExpectedPC, s.estimand())
	if a.OfNewItems {
		promise += ", on new items like these"
	}
	promise += s.scope() + "."
	if a.Of == OfStrength {
		return "From " + s.Answers() + ", expect " + promise
	}
	if s.UsesGroups() {
		return fmt.Sprintf("From %s%s, expect %s That includes the help that %s get from their own group's ratings.",
			s.Answers(), s.inGroups(), promise, words.Count(s.Informed, "unrated item"))
	}
	missed := fmt.Sprintf("Leaving each of the %d ratings out%s, the score misses it", s.Rated, s.inTurn())
	if s.Ratings > s.Rated {
		missed = fmt.Sprintf("With each of the %d rated items left out%s, its score misses its mean rating",
			s.Rated, s.inTurn())
	}
	return fmt.Sprintf("%s by %.3g on average, where guessing the mean misses by %.3g. Expect %s",
		missed, a.MAE, a.MeanMAE, promise)
}

// inGroups follows a count of answers, since it is the groups that limit what those can show.
func (s Summary) inGroups() string {
	if s.Groups == 0 {
		return ""
	}
	return " in " + words.Count(s.Groups, "group")
}

// inTurn says how the rated items were left out.
func (s Summary) inTurn() string {
	if s.Groups == 0 {
		return " in turn"
	}
	return " with its group"
}

// judged names the scores that the accuracy is about.
func (s Summary) judged() string {
	if s.Accuracy.OfNewItems {
		return "the scores of new items"
	}
	if s.OfNewGroups {
		return "the scores of new groups"
	}
	return "the scores"
}

func (s Summary) doNotRely() string {
	return "allowing for chance, so do not rely on " + s.judged() + ". Rate more items, or try other features."
}

// estimand names what the stated correlation is with.
func (s Summary) estimand() string {
	switch {
	case s.Accuracy.Of == OfStrength:
		return "the strengths that endless comparisons would give"
	case s.Accuracy.Of == OfPanelMean:
		return fmt.Sprintf("the mean that all %d raters would give", s.Raters)
	case s.Raters > 1 && s.Agreement == nil && s.Comparisons == 0:
		return "one person's rating; with the panel's mean it is higher, but no shared items show by how much"
	case s.Ratings > s.Rated:
		return "mean ratings"
	}
	return "ratings"
}

// scope limits a promise, if a noticeable share of the items lies outside it.
func (s Summary) scope() string {
	const oneIn = 20
	var limits []string
	if oneIn*s.Outside > s.Items {
		limits = append(limits, "only among the items without a note")
	}
	if s.OfNewGroups {
		limits = append(limits, "for new groups, while the rest of a rated group may do better")
	}
	if limits == nil {
		return ""
	}
	return " (" + strings.Join(limits, "; ") + ")"
}

func (s Summary) unlikeVerdict() string {
	return fmt.Sprintf("The %d rated items are unlike the rest, as when only the better ones or a few scenes are rated, "+
		"so no accuracy can be promised and the intervals may be too narrow. "+
		"Rate some of the others; suggest chooses them.", s.Rated)
}

func (s Summary) classesVerdict() string {
	c := s.Classes
	if c.Judged == 0 {
		return "With one label a class, or one group, accuracy cannot be checked, and the probabilities are not calibrated."
	}
	if c.Unlike {
		return s.unlikeVerdict()
	}
	verdict := fmt.Sprintf("Leaving each label out%s, %.0f%% of %d were put in the right class of %d.",
		s.inTurn(), 100*float64(c.Right)/float64(c.Judged), c.Judged, c.Classes)
	switch {
	case !c.Useful && s.Groups > 0 && float64(c.Right) > c.Commonest*float64(c.Judged):
		return verdict + " For labels" + s.inGroups() + ", that could still be chance."
	case !c.Useful:
		return verdict + " So far that is no better than always naming the commonest class, allowing for chance."
	case c.Expected > 0:
		return verdict + fmt.Sprintf(" Expect about %.0f%% of the others to be%s.", 100*c.Expected, s.scope())
	}
	return verdict
}
