package likelihood

import (
	"context"

	"facefold/internal/seq"
	"facefold/score/internal/gp"
	"facefold/score/internal/prior"
)

// Where the rated items' groups have unrated members too, those gain from what a group has in common.
// Finer groups of the rated items leave in as much of a family as those members have.

// WithFamilies conditions a lone column on what its families have in common.
// It does no harm to new groups, and may return the training as it is for their sake.
func (p Problem) WithFamilies(ctx context.Context, alone Training, g gp.Grouping, finer []int) (Training, error) {
	o := p.Detrended(alone.withOutlierVariance(), alone.Posterior.Trend)
	o.Groups = finer
	tuned, multiTask := p.TuneWithFamilies(ctx, o, g)
	joint, err := p.conditionShared(ctx, alone, tuned, multiTask)
	if err != nil || !isClearlyWorse(joint, alone) {
		return joint, err
	}
	// A person's photos may vary where their ratings do not, which counts against features that do tell people apart.
	if alone.Prior.Method != prior.Named("kernel") {
		return alone, nil
	}
	return p.conditionShared(ctx, alone, alone.Prior, p.AddFamilies(alone.Prior, o, g))
}

// Regrouped returns a shared training whose held-out predictions leave out only the finer groups.
func (p Problem) Regrouped(ctx context.Context, t Training, finer []int) (Training, error) {
	multiTask := *t.multiTask
	whole := multiTask.Grouping
	// The unrated items are left out, since the training has informed them already.
	multiTask.Grouping = gp.Grouping{GroupOf: map[int]int{}, FamilyOf: map[int]int{}}
	for item := range whole.GroupOf {
		multiTask.GroupOf[item], multiTask.FamilyOf[item] = -1-item, whole.FamilyOf[item]
	}
	for item, row := range seq.Places(t.Observations.Items) {
		multiTask.GroupOf[item] = finer[row]
	}
	t.Observations.Groups = finer
	return p.conditionShared(ctx, t, t.Prior, multiTask)
}

// HarmsMembers tells whether one shared training is clearly worse than another for the members of rated groups.
func (p Problem) HarmsMembers(ctx context.Context, t, other Training, finer []int) (_ bool, err error) {
	if t, err = p.Regrouped(ctx, t, finer); err != nil {
		return false, err
	}
	other, err = p.Regrouped(ctx, other, finer)
	return err == nil && isClearlyWorse(t, other), err
}

// FamilyShifts splits a member's [gp.Informed] shift among the observations, for a lone column with families.
func (t Training) FamilyShifts(member int) []float64 {
	o, m := t.Discounted(), t.multiTask
	shifts := make([]float64, o.Len())
	for i, item := range o.Items {
		if m.Family.Rows > 0 && m.FamilyOf[item] == m.FamilyOf[member] {
			shifts[i] = m.Family.At(0, 0) * o.SharedSD(i) * t.Posterior.Weights.At(0, 1+i)
		}
	}
	return shifts
}
