package score

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"facefold/internal/seq"
	"facefold/score/internal/likelihood"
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
	// LeftOut names the careless raters, whose answers were not learned from.
	LeftOut []string `json:"raters_left_out,omitempty"`
	// Accuracy is for scores and Classes for classes.
	Accuracy *Accuracy      `json:"accuracy,omitempty"`
	Classes  *ClassAccuracy `json:"classes,omitempty"`
	// Favourites is set for a ranking from favourites alone, which has neither.
	Favourites *FavouritesSummary `json:"favourites,omitempty"`
	// Groups counts the sets that the rated items were held out in, if groups were given and joined any.
	Groups int `json:"groups,omitzero"`
	// OfNewGroups is set if the accuracy is for groups of which nothing was rated,
	// although many unrated items are in the given groups of rated ones.
	OfNewGroups bool `json:"of_new_groups,omitzero"`
	// Outside counts the items whose estimates carry a note. No accuracy is promised for them.
	// Until [Summary.WithEstimates], it is estimated from a sample.
	Outside int `json:"outside"`
	// Pairs is the share of the comparisons that the other answers put in the right order.
	// Chosen pairs are toss-ups, so it is no measure of the scores.
	Pairs *float64 `json:"pairs_right,omitempty"`
	// MixedPairs counts the comparisons that were learned from beside ratings.
	MixedPairs int `json:"mixed_pairs,omitzero"`
	// Agreement is for ratings on a scale, and Alpha for classes and comparisons.
	Agreement *Agreement `json:"agreement,omitempty"`
	Alpha     *Alpha     `json:"krippendorff_alpha,omitempty"`
	// Transform names the one that straightened skewed ratings.
	Transform string `json:"transform,omitempty"`
	// Discounted counts the ratings that were taken for outliers.
	Discounted int `json:"discounted"`
	// Duplicates counts the rated items that are copies of other rated items.
	Duplicates int `json:"duplicates"`
	// Lookalikes counts the rated items that were left out together with an earlier one, for lying unusually close to it.
	Lookalikes int `json:"lookalikes"`
	// Auxiliary gives the share of the kernel's distances that each auxiliary view has, if the ratings kept it.
	Auxiliary map[string]float64 `json:"auxiliary_views,omitempty"`
	// LearnedGraph is set if unrated items took part through it.
	LearnedGraph bool `json:"learned_graph"`
	// Helped is set if other columns were learned from too, and Related names them.
	Helped  bool     `json:"helped"`
	Related []string `json:"related,omitempty"`
	// Informed counts the unrated items whose scores use their rating in a related column,
	// or the ratings of their group or lookalikes.
	Informed int `json:"informed,omitzero"`
	// Shortcuts names the approximations that size called for.
	Shortcuts []string `json:"shortcuts,omitempty"`

	outsideIsRough bool
}

// ClassAccuracy counts the Classes, the items that could be Judged because another shows their
// class, and those that the others' labels got Right. Commonest is the share of the largest class.
// Expected is the share to expect right among the unlabelled items that carry no note.
type ClassAccuracy = likelihood.ClassAccuracy

// Agreement gives the number of Raters, and their intraclass correlations of absolute agreement:
// Single is ICC(2,1), for one rating, and Mean is ICC(2,k), for a mean of K. Each has a 95% interval.
type Agreement = likelihood.Agreement

// Alpha is Krippendorff's. Its Value is over the Units that several Raters answered, with a 95% interval.
type Alpha = likelihood.Alpha

// summarize fills in all but the accuracy.
func (f *Fit) summarize(related []string) Summary {
	fit, ratings := f.fit, f.ratings
	s := Summary{
		Name:         ratings.Name,
		Method:       Method(fit.Prior.Method.Traits().Name),
		Parameters:   Parameters{ViewWeights: fit.Prior.ViewWeights},
		Items:        f.items.Len(),
		Rated:        len(f.truths),
		Ratings:      len(ratings.Items),
		Comparisons:  len(ratings.Rankings) + len(ratings.Ties),
		Raters:       len(ratings.RaterNames()),
		LeftOut:      f.leftOut(),
		Classes:      fit.Classes,
		Agreement:    fit.Agreement,
		Alpha:        fit.Alpha,
		Transform:    fit.Warp.Name(),
		Discounted:   fit.Outliers(),
		Duplicates:   len(f.copies) - len(seq.Distinct(f.copies)),
		Lookalikes:   f.lookalikes,
		LearnedGraph: fit.Correction != nil && fit.Correction.Nodes.Rows > 0,
		Auxiliary:    f.auxiliaryShares(),
		Helped:       related != nil,
		Related:      related,
		Shortcuts:    fit.Prior.Shortcuts,
	}
	if total := floats.Sum(ratings.Counts.Data); total >= 2*float64(s.Ratings) { // counts, and not shares
		s.Ratings = int(math.Round(total))
	}
	if f.items.settings.Groups != nil && f.groupCount() < s.Rated {
		s.Groups = f.groupCount()
	}
	if fit.Check != nil {
		s.Pairs = new(fit.Check.Right())
		if !ratings.OnlyCompares() {
			s.MixedPairs = s.Comparisons
		}
	}
	for _, parameter := range s.Parameters.List() {
		if value, has := fit.Prior.Hyperparameters[parameter.Name]; has {
			*parameter.Value = &value
		}
	}
	if s.Parameters.Noise != nil {
		s.Parameters.Noise = new(fit.Posterior.Noise) // solving may have changed it
	}
	return s
}

// auxiliaryShares returns nil if no auxiliary view counts.
func (f *Fit) auxiliaryShares() map[string]float64 {
	rates, shares := f.fit.Prior.Rates, map[string]float64{}
	for b, rate := range rates {
		if block := f.items.collection.Blocks[b]; block.Kind.IsAuxiliary() && rate > 0 {
			shares[f.items.viewNames[block.View]] = rate / floats.Sum(rates)
		}
	}
	if len(shares) == 0 {
		return nil
	}
	return shares
}

// Summary says what was chosen and how well it should do.
func (f *Fit) Summary() Summary { return f.summary }

// OnlyCompares tells whether the scores are strengths, from comparisons alone.
func (s Summary) OnlyCompares() bool { return s.Pairs != nil && s.MixedPairs == 0 }

// UsesGroups tells whether the scores of a lone column use what each given group's ratings have in common.
func (s Summary) UsesGroups() bool { return s.Informed > 0 && !s.Helped }

// IsRanking tells whether the scores only give an order: from a description, or from favourites.
func (s Summary) IsRanking() bool { return s.Method == Description || s.Favourites != nil }

// WithEstimates returns the summary for these items, such as those that a saved model has scored.
func (s Summary) WithEstimates(estimates []Estimate) Summary {
	s.Items, s.Outside, s.outsideIsRough = len(estimates), 0, false
	for _, e := range estimates {
		if e.IsOutside() {
			s.Outside++
		}
	}
	return s
}

// Plus counts the items of another batch too. Both come from [Summary.WithEstimates].
func (s Summary) Plus(batch Summary) Summary {
	s.Items += batch.Items
	s.Outside += batch.Outside
	return s
}

// ForMeanOf returns an estimate with the interval for a mean of so many ratings, where its own is for a panel's mean.
func (s Summary) ForMeanOf(count int, e Estimate) Estimate {
	if s.Accuracy == nil || s.Accuracy.Of != OfPanelMean || count < 1 || count >= s.Raters {
		return e
	}
	sampled := likelihood.Normal90 * s.Accuracy.RatingSD * math.Sqrt(1/float64(count)-1/float64(s.Raters))
	e.Low = e.Score - math.Hypot(e.Score-e.Low, sampled)
	e.High = e.Score + math.Hypot(e.High-e.Score, sampled)
	return e
}

// IsOutside tells whether the item lies outside what the summary promises.
func (e Estimate) IsOutside() bool { return e.Note == NoteUnlike || e.Note == NoteCutOff }

// migrated fills in what a model of format 1 or 2 did not record.
func (s Summary) migrated() Summary {
	if a := s.Accuracy; a != nil && a.Of == "" {
		a.Of = OfRating
		if s.OnlyCompares() { // its figures were about each item's wins, and said nothing of the scores
			s.Accuracy = nil
		}
	}
	if c := s.Classes; c != nil && c.Expected == 0 && c.Judged > 0 {
		c.Useful = float64(c.Right) > c.Commonest*float64(c.Judged) || c.AUC >= 0.65
	}
	return s
}
