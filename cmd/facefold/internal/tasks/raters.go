package tasks

import (
	"context"

	"facefold"
	"facefold/cmd/facefold/internal/outputs"
	"facefold/internal/seq"
	"facefold/internal/words"
	"facefold/score"
)

// Raters lists everyone who rated, and marks the careless ones.
func (r *Runner) Raters(ctx context.Context, t Learning) error {
	if err := t.NeedRatings(); err != nil {
		return err
	}
	return r.learn(ctx, t, t.plan(outputs.Raters), func(data *facefold.Dataset) error {
		raters, err := data.Raters(ctx)
		if err != nil {
			return err
		}
		if err := r.writeTable(t.Common, raters.Table()); err != nil {
			return err
		}
		r.saySummaries(ctx, data)
		r.sayRaters(raters)
		return nil
	})
}

func (r *Runner) sayRaters(raters facefold.Raters) {
	suspects := seq.Filter(raters, func(rater facefold.Rater) bool { return rater.Suspect })
	r.say("Suspect: %d of %s.", len(suspects), words.Count(len(raters), "rater"))
	unjudged := seq.Filter(raters, func(rater facefold.Rater) bool { return rater.Count < score.FewestJudged })
	if len(unjudged) > 0 {
		r.say("Not judged, for giving under %d answers: %d.", score.FewestJudged, len(unjudged))
	}
}
