package tasks

import (
	"context"

	"facefold"
	"facefold/cmd/facefold/internal/outputs"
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
		sets := words.Count(len(found.Sets), "set")
		items := words.Count(len(found.Items.IDs), "item")
		r.say("Found %s of duplicates among %s; %d could go.", sets, items, len(found.Spare()))
		return r.writeTable(t.Common, found.Table())
	})
}
