package tasks

import (
	"context"
	"errors"

	"facefold"
	"facefold/cmd/facefold/internal/outputs"
	"facefold/internal/words"
)

// Suggest asks what to rate next.
type Suggest struct {
	Learning
	Request facefold.SuggestRequest
}

// Suggest lists the items, or the pairs, most worth rating.
func (r *Runner) Suggest(ctx context.Context, t Suggest) error {
	if t.Request.Count < 1 {
		return Misusef("-n must be at least 1")
	}
	if err := (given{"--pairs": t.Request.Pairs, "--top": t.Request.Top}).atMostOne(); err != nil {
		return err
	}
	return r.learn(ctx, t.Learning, t.plan(outputs.Suggestions), func(data *facefold.Dataset) error {
		return r.suggest(ctx, t, data)
	})
}

func (r *Runner) suggest(ctx context.Context, t Suggest, data *facefold.Dataset) error {
	next, err := data.Suggest(ctx, t.Request)
	if errors.Is(err, facefold.ErrTopWithPairs) {
		return Misuse{err}
	} else if err != nil {
		return err
	}
	if t.hasRatings() {
		r.saySummaries(ctx, data)
	}
	result := next.Table()
	switch {
	case result.Len() == t.Request.Count:
	case next.Singles == nil:
		r.say("A list has each item once, so this one has only %s.", words.Count(result.Len(), "pair"))
	case result.Len() == 0:
		r.say("Nothing is left to rate.")
	default:
		r.say("Only %s left to rate.", words.Count(result.Len(), "item"))
	}
	return r.writeTable(t.Common, result)
}
