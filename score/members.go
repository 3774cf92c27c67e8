package score

import (
	"context"
	"slices"

	"facefold/internal/seq"
	"facefold/score/internal/gp"
)

// Held out with their groups, ratings show what the scores of new groups are worth.
// The unrated members of rated groups do better, so this file gives them scores and a promise of their own.

// finerGroups returns sets of copies and lookalikes among the rated items.
// Holding one out leaves in as much of its group as the unrated members have.
// It returns nil where the members are to be treated as new groups.
func (it *Items) finerGroups(ctx context.Context, c column) ([]int, error) {
	const fewestRepeats = 10
	const mostWork = 1e11 // each member's interval costs the square of the ratings
	rated := c.problem.Rated
	ratings := float64(rated.Len())
	areScores := c.trained.Given != nil && !c.trained.NotGaussian
	canAfford := !it.collection.Large && float64(it.Len())*ratings*ratings <= mostWork
	// Families need a kernel of their own, which would overrule a graph or a parameter that the user gave.
	mayTune := it.settings.uses(Sharing) && len(it.collection.ByHand) == 0 && it.collection.Graph == nil
	if !c.problem.GroupsGoOn || !mayTune || !areScores || !canAfford {
		return nil, nil
	}
	members := seq.Filter(it.sampleOthers(rated.Items), it.inGroupsOf(rated.Items))
	finer, err := it.matchDistances(ctx, rated.Items, slices.Clone(c.copies), members)
	if repeats := len(seq.Distinct(finer)) - len(seq.Distinct(rated.Groups)); err != nil || repeats < fewestRepeats {
		return nil, err
	}
	return finer, nil
}

// judgeMembersApart calibrates the fit a second time, with the finer groups held out.
// It first judges the fit for new groups, since that is what a saved model can promise.
func (f *Fit) judgeMembersApart(ctx context.Context, finer []int) error {
	if err := f.judge(ctx); err != nil {
		return err
	}
	f.ofNewGroups = new(f.summary)
	training, err := f.problem.Regrouped(ctx, f.fit.Training, finer)
	if err != nil {
		return err
	}
	regrouped, err := f.trained.Calibrate(ctx, training)
	regrouped.Posterior.Informed = f.fit.Posterior.Informed
	f.regrouped = &regrouped
	return err
}

// likeTheRest returns the fit whose held-out scores had as much help from their groups as the unrated items have.
func (f *Fit) likeTheRest() *Fit {
	if f.regrouped == nil {
		return f
	}
	other := *f
	other.fit = *f.regrouped
	return &other
}

// heldOutHadToo tells whether those held-out scores had the same kind of help as an informed item.
func (f *Fit) heldOutHadToo(one gp.Informed) bool { return f.regrouped != nil && one.OnlyFamily }
