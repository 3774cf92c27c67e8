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
	// Against, unless empty, is another set. Only the duplicates between the two are then listed.
	Against []library.Input
}

// Duplicates lists the sets, and the item to keep of each.
func (r *Runner) Duplicates(ctx context.Context, t Duplicates) error {
	if err := t.Request.Check(); err != nil {
		return Misuse{err}
	}
	if len(t.Against) > 0 {
		return r.leaks(ctx, t)
	}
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

func (r *Runner) leaks(ctx context.Context, t Duplicates) error {
	against := Common{Inputs: t.Against, Options: t.Options}
	// These are about the first set's items.
	against.Options.Project, against.Options.Features.IDs, against.Options.Features.IDTable = "", "", nil
	return r.carryOut(ctx, t.Common, t.plan(outputs.Duplicates, against.names()...), func(lib *library.Library) error {
		other, err := r.Open(ctx, against.Inputs, against.Options)
		if err != nil {
			return err
		}
		found, err := facefold.FindLeaks(ctx, lib, other, t.Request)
		if err != nil {
			return err
		}
		evidence := "features"
		if found.ByPhotos {
			evidence = "photos"
		}
		r.say("Found a duplicate for %d of %s among the %s of %s, by their %s.",
			len(found.Leaked()), words.Count(len(found.Items.IDs), "item"),
			words.Count(len(found.Others.IDs), "item"), words.Some(against.names()), evidence)
		return r.writeTable(t.Common, found.Table())
	})
}
