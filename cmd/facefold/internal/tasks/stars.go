package tasks

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"facefold"
	"facefold/cmd/facefold/internal/outputs"
	"facefold/internal/seq"
	"facefold/internal/words"
	"facefold/library"
)

// Stars asks for scores to be written as stars.
type Stars struct {
	Common
	Request facefold.StarsRequest
}

// Stars writes the sidecars. It lists those that it wrote even if some failed.
func (r *Runner) Stars(ctx context.Context, t Stars) error {
	if err := t.needScores(t.Request.Scored); err != nil {
		return err
	}
	plan := t.plan(outputs.Stars, pathOf(t.Request.Scores))
	return r.carryOut(ctx, t.Common, plan, func(lib *library.Library) error {
		result, err := facefold.WriteStars(ctx, lib, t.Request)
		if result == nil {
			return err
		}
		r.sayStars(result)
		return errors.Join(err, r.writeTable(t.Common, result.Table()))
	})
}

func (r *Runner) sayStars(result *facefold.Starring) {
	whose := "the usual"
	if result.Learned {
		whose = "your own"
	}
	shares := seq.Map(result.Shares[:], func(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) })
	r.say("Gave %s 1 to 5 stars, in %s shares: %s. Skipped %d that a person has starred.",
		words.Count(len(result.Given), "photo"), whose, strings.Join(shares, ", "), result.Skipped)
}
