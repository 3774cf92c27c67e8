package score

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/score/internal/likelihood"
	"facefold/score/internal/stats"
)

// Ratings are what is known about one quantity. They take one of four forms:
// Items with Values, Items with Classes, Items with Levels and Counts, or Rankings.
// Rankings may also go with Values, which then give the scale.
type Ratings struct {
	Name string
	// Items gives the row of each record's item. An item may have several records.
	Items  []int
	Values []float64
	// Weights, unless nil, says how much each record counts beside the others. An item gets the mean of its records',
	// and no outlier is then discounted.
	Weights []float64
	// Raters, unless nil, names who gave each record. Their biases in Values are then allowed for.
	Raters []string
	// Rater, unless empty, asks for that one rater's taste, with the others' ratings as help.
	Rater   string
	Classes []string
	// Counts has a row for each record, of how many raters gave each of the Levels, or what share of them.
	Levels []float64
	Counts matrix.F64
	// Rankings lists items from best to worst; a comparison is a ranking of two.
	Rankings [][]int
	// Ties go with Rankings, and are pairs that were judged equal.
	Ties [][2]int
	// RankedBy and TiedBy, unless both are nil, name who gave each of the Rankings and each of the Ties.
	RankedBy, TiedBy []string
}

// ErrTooFewRatings is wrapped by the error for ratings that are too few, or too alike, to learn from.
var ErrTooFewRatings = errors.New("too little to learn from")

const fewestRatings = 3

// likelihood is the one place where the forms are told apart.
func (r Ratings) likelihood() likelihood.Likelihood {
	switch {
	case r.Classes != nil:
		return likelihood.Classes{Items: r.Items, Labels: r.Classes, Raters: r.Raters}
	case r.Levels != nil:
		return likelihood.Distributions{Items: r.Items, Levels: r.Levels, Counts: r.Counts}
	case r.OnlyCompares():
		return r.comparisons()
	}
	scores := likelihood.Scores{Items: r.Items, Values: r.Values, Raters: r.Raters}
	if r.Rankings != nil {
		return likelihood.Mixed{Scores: scores, Comparisons: r.comparisons()}
	}
	return scores
}

func (r Ratings) comparisons() likelihood.Comparisons {
	return likelihood.NewComparisons(r.Rankings, r.Ties, slices.Concat(r.RankedBy, r.TiedBy))
}

// panels lists the kinds of answer that name their raters.
func (r Ratings) panels() (kinds []likelihood.Panelled) {
	switch {
	case len(r.Raters) == 0:
	case r.Classes != nil:
		kinds = append(kinds, likelihood.Classes{Items: r.Items, Labels: r.Classes, Raters: r.Raters})
	case r.Values != nil:
		kinds = append(kinds, likelihood.Scores{Items: r.Items, Values: r.Values, Raters: r.Raters})
	}
	if len(r.RankedBy)+len(r.TiedBy) > 0 {
		kinds = append(kinds, r.comparisons())
	}
	return kinds
}

// Without returns the ratings and comparisons of all but some raters.
func (r Ratings) Without(raters ...string) Ratings {
	if len(raters) == 0 {
		return r
	}
	leftOut := seq.Set(raters)
	return r.byRaters(func(name string) bool { return !leftOut[name] })
}

// RaterNames lists everyone who gave a rating or a comparison, in order of their first.
func (r Ratings) RaterNames() []string {
	_, names := seq.Index(slices.Concat(r.Raters, r.RankedBy, r.TiedBy))
	return names
}

// OnlyCompares tells whether there are rankings and no ratings, so that the scores are strengths.
func (r Ratings) OnlyCompares() bool { return r.Rankings != nil && len(r.Values) == 0 }

// splitByRater returns all the ratings as own unless Rater is set.
func (r Ratings) splitByRater() (own, others Ratings) {
	rater := r.Rater
	if rater == "" {
		return r, Ratings{}
	}
	r.Rater = ""
	own = r.byRaters(func(name string) bool { return name == rater })
	return own, r.byRaters(func(name string) bool { return name != rater })
}

// byRaters keeps the answers of some raters. An answer without a rater has the name "".
func (r Ratings) byRaters(keep func(name string) bool) Ratings {
	kept := func(count int, names []string) []int {
		return seq.Where(count, func(at int) bool { return names == nil && keep("") || names != nil && keep(names[at]) })
	}
	r = r.answers(kept(len(r.Rankings), r.RankedBy), kept(len(r.Ties), r.TiedBy))
	return r.records(kept(len(r.Items), r.Raters))
}

// answers keeps the listed rankings and ties.
func (r Ratings) answers(rankings, ties []int) Ratings {
	r.Rankings, r.RankedBy = seq.IfAny(r.Rankings, rankings), seq.IfAny(r.RankedBy, rankings)
	r.Ties, r.TiedBy = seq.IfAny(r.Ties, ties), seq.IfAny(r.TiedBy, ties)
	return r
}

// Renumbered returns the ratings with the numbers that place gives their
// items, and without the items that it does not keep.
func (r Ratings) Renumbered(place func(item int) (number int, keep bool)) Ratings {
	renumber := func(items []int) []int {
		kept := []int{}
		for _, item := range items {
			if number, keep := place(item); keep {
				kept = append(kept, number)
			}
		}
		return kept
	}
	if r.Rankings != nil {
		rankings := seq.Map(r.Rankings, renumber)
		ties := seq.Map(r.Ties, func(tie [2]int) []int { return renumber(tie[:]) })
		hasTwo := func(lists [][]int) []int {
			return seq.Where(len(lists), func(at int) bool { return len(lists[at]) > 1 })
		}
		r = r.answers(hasTwo(rankings), hasTwo(ties))
		r.Rankings = seq.At(rankings, hasTwo(rankings))
		r.Ties = seq.Map(hasTwo(ties), func(at int) [2]int { return [2]int(ties[at]) })
	}
	kept := r.records(seq.Where(len(r.Items), func(record int) bool { _, keep := place(r.Items[record]); return keep }))
	kept.Items = renumber(r.Items)
	return kept
}

// records keeps the listed records.
func (r Ratings) records(at []int) Ratings {
	r.Items, r.Values, r.Raters, r.Classes = seq.At(r.Items, at), seq.IfAny(r.Values, at), seq.IfAny(r.Raters, at), seq.IfAny(r.Classes, at)
	if r.Weights = seq.IfAny(r.Weights, at); r.Levels != nil {
		r.Counts = r.Counts.Gather(at)
	}
	return r
}

// Check reports ratings that are malformed, or outside this many items or the scale, which may be nil.
func (r Ratings) Check(items int, scale *Range) error {
	const largest = 1e100 // its square, summed, stays finite
	forms := stats.Indicator(r.Values != nil || r.Rankings != nil) + stats.Indicator(r.Classes != nil) + stats.Indicator(r.Levels != nil)
	switch records := max(len(r.Values), len(r.Classes), r.Counts.Rows); {
	case forms > 1:
		return errors.New("ratings are values, classes, counts or rankings, and only values and rankings go together")
	case records != len(r.Items) || r.Raters != nil && len(r.Raters) != len(r.Items) || r.Counts.Cols != len(r.Levels):
		return fmt.Errorf("the ratings' lists differ in length: there are %d items", len(r.Items))
	case r.Weights != nil && (r.Rankings != nil || len(r.Weights) != len(r.Items) || slices.ContainsFunc(r.Weights, func(w float64) bool { return !(w > 0 && w < largest) })):
		return errors.New("weights go with ratings or classes, a positive one for each")
	case len(r.RankedBy)+len(r.TiedBy) > 0 && (len(r.RankedBy) != len(r.Rankings) || len(r.TiedBy) != len(r.Ties)):
		return errors.New("if any comparison names its rater, each ranking and each tie needs one")
	case r.Rater != "" && !slices.Contains(r.RaterNames(), r.Rater):
		names := seq.Distinct(r.RaterNames())
		return fmt.Errorf("%w: there are no ratings by %q; the raters are %q", ErrTooFewRatings, r.Rater, names[:min(len(names), 10)])
	}
	for _, item := range slices.Concat(r.Items, likelihood.Compared(r.Rankings, r.Ties)) {
		if item < 0 || item >= items {
			return fmt.Errorf("item %d is rated, and there are %d items", item, items)
		}
	}
	for _, value := range slices.Concat(r.Values, r.Levels) {
		if !(math.Abs(value) < largest) {
			return fmt.Errorf("%v cannot be a rating", value)
		} else if scale != nil && scale.Clamp(value) != value {
			return fmt.Errorf("the rating %v lies outside the scale %v to %v", value, scale.Min, scale.Max)
		}
	}
	for record := range r.Counts.Rows {
		if counts := r.Counts.Row(record); !(slices.Min(counts) >= 0 && floats.Sum(counts) > 0 && floats.Sum(counts) < largest) {
			return fmt.Errorf("the counts %v are no distribution", counts)
		}
	}
	return nil
}

// noiseShares returns each truth's variance for its weight, relative to that of a usual one, or nil without weights.
func (r Ratings) noiseShares(truths []Truth) []float64 {
	if r.Weights == nil {
		return nil
	}
	weights := seq.Map(truths, func(t Truth) float64 { return stats.Mean(seq.At(r.Weights, t.Records)) })
	usual := stats.Mean(weights)
	return seq.Map(weights, func(weight float64) float64 { return min(usual/weight, 1e12) })
}

// Truth is what the records say about one Item. Value is its mean rating, or from
// rankings a strength on a logit scale; Count and Spread are its ratings' number and standard deviation;
// Class is the one given most often; and Records lists their places in the ratings.
type Truth = likelihood.Truth

// Truths sums up the records by item, in the items' order. With Rater set, only that rater's count.
func (r Ratings) Truths() []Truth {
	own, _ := r.splitByRater()
	return own.likelihood().Truths()
}
