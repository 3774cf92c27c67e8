package tasks

import (
	"context"

	"facefold"
	"facefold/cmd/facefold/internal/outputs"
	"facefold/internal/seq"
	"facefold/internal/words"
	"facefold/library"
)

// Duplicates asks which items show one picture.
type Duplicates struct {
	Common
	Request facefold.DuplicatesRequest
}

// Duplicates lists the sets, and the item to keep of each.
func (r *Runner) Duplicates(ctx context.Context, t Duplicates) error {
	plan := t.plan(outputs.Duplicates, pathOf(t.Request.Scores))
	return r.carryOut(ctx, t.Common, plan, func(lib *library.Library) error {
		found, err := facefold.FindDuplicates(ctx, lib, t.Request)
		if err != nil {
			return err
		}
		r.sayDuplicates(found)
		return r.writeTable(t.Common, found.Table())
	})
}

func (r *Runner) sayDuplicates(found *facefold.Duplicates) {
	bursts := len(seq.Filter(found.Sets, func(set []facefold.Duplicate) bool { return set[0].Kind == facefold.Burst }))
	r.say("Found %s of copies and %s among %s; %d could go.",
		words.Count(len(found.Sets)-bursts, "set"), words.Count(bursts, "burst"),
		words.Count(len(found.Items.IDs), "item"), len(found.Spare()))
}
