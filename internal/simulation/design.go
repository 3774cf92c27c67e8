package simulation

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"

	"facefold/internal/seq"
	"facefold/score"
)

// Design is a way of choosing what is rated.
type Design string

// The designs.
const (
	Random    Design = "random"
	Suggested Design = "suggested"
	Top       Design = "`--top`"
	OneGroup  Design = "one group"
	// RepeatedPeople rates all the photos of some people, and does not say who they are.
	RepeatedPeople Design = "repeated people"
	// NamedPeople rates at random among some people with many photos each, and gives all people as groups.
	NamedPeople Design = "named people"
)

// Designs lists the designs.
func Designs() []Design {
	return []Design{Random, Suggested, Top, OneGroup, RepeatedPeople, NamedPeople}
}

// MayDecline tells whether a summary may give a reason in place of a figure.
func (d Design) MayDecline() bool { return d == Top || d == OneGroup }

// trial is one survey of one world.
type trial struct {
	*survey
	world  World
	items  *score.Items
	kind   Kind
	design Design
	random *rand.Rand
	// asked lists the items that the checked column has seen.
	asked []int
}

func (t *trial) fit(ctx context.Context) (*score.Fit, error) {
	fits, err := t.items.FitTogether(ctx, t.columns...)
	if err != nil {
		return nil, err
	}
	return fits[0], nil
}

// gather asks so many questions. Suggestions come in three batches, with a fit before each but the first.
func (t *trial) gather(ctx context.Context, questions int) error {
	if t.design != Suggested && t.design != Top {
		t.answer(t.drawn(questions))
		return nil
	}
	var fit *score.Fit
	for batch, count := range []int{questions / 4, questions / 4, questions - questions/4*2} {
		var err error
		if batch > 0 {
			if fit, err = t.fit(ctx); err != nil && !errors.Is(err, score.ErrTooFewRatings) {
				return err
			}
		}
		items, err := t.suggested(ctx, fit, count)
		if err != nil {
			return err
		}
		t.answer(items)
	}
	return nil
}

// answer takes the items one at a time, or for comparisons two.
func (t *trial) answer(items []int) {
	t.asked = append(t.asked, items...)
	if !t.kind.Compares {
		for _, item := range items {
			t.ask(item)
		}
		return
	}
	for pair := range slices.Chunk(items, 2) {
		t.compare(pair[0], pair[1])
	}
}

// drawn returns the items of so many questions. They repeat only where a pool is too small.
func (t *trial) drawn(questions int) (items []int) {
	if t.kind.Compares {
		questions *= 2
	}
	pool := seq.UpTo(len(t.world.Values))
	switch t.design {
	case OneGroup:
		pool = seq.Filter(pool, func(item int) bool { return t.world.InGroup[item] })
	case RepeatedPeople: // all the photos of the first people
		pool = pool[:questions]
	case NamedPeople: // so that enough people are new
		pool = pool[:len(pool)*2/3]
	}
	pool = seq.At(pool, t.random.Perm(len(pool)))
	pool = pool[:min(len(pool), questions, len(t.world.Values)*2/3)/2*2]
	for len(items) < questions {
		items = append(items, seq.At(pool, t.random.Perm(len(pool)))...)
	}
	return items[:questions]
}

func (t *trial) suggested(ctx context.Context, fit *score.Fit, count int) ([]int, error) {
	switch {
	case t.kind.Compares:
		pairs, err := t.suggestedPairs(ctx, fit, count)
		return slices.Concat(seq.Map(pairs, func(pair [2]int) []int { return pair[:] })...), err
	case fit == nil:
		return t.items.Suggest(ctx, count, t.asked, nil)
	case t.design == Top:
		return fit.SuggestTop(ctx, count, nil)
	}
	return fit.Suggest(ctx, count, nil)
}

func (t *trial) suggestedPairs(ctx context.Context, fit *score.Fit, count int) ([][2]int, error) {
	if fit == nil {
		return t.items.SuggestPairs(ctx, count, t.columns[0].Pairs()...)
	}
	return fit.SuggestPairs(ctx, count)
}
