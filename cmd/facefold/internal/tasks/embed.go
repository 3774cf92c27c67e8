package tasks

import (
	"cmp"
	"context"

	"facefold/cmd/facefold/internal/outputs"
	"facefold/encoder"
	"facefold/internal/words"
	"facefold/library"
	"facefold/table"
)

// Embed asks for the features of photos. Its output is a file of features.
type Embed struct {
	Common
	Shard Shard
}

// Shard is one of Count shares of the photos. Index 0 is the same share as index Count, so both ways
// of counting cover all photos. The zero value is all of them.
type Shard struct{ Index, Count int }

// Embed returns the features, and saves them if a file is named.
func (r *Runner) Embed(ctx context.Context, t Embed) (items *library.Collection, err error) {
	if len(t.Inputs) == 0 {
		return nil, Misusef("no photos were given")
	}
	if t.Shard.Index < 0 || t.Shard.Index > t.Shard.Count {
		return nil, Misusef("--shard says which share and of how many, as in 1/4")
	}
	images, _ := t.Inputs[0].Images(t.Options.Features, true) // the library reports any error
	if images != nil {
		t.Options.Photos.Encoder = cmp.Or(t.Options.Photos.Encoder, encoder.SigLIP2)
	}
	err = r.carryOut(ctx, t.Common, t.plan(outputs.Features), func(lib *library.Library) error {
		if images == nil || t.Shard.Count > 1 {
			if lib, err = lib.Shard(t.Shard.Index, max(t.Shard.Count, 1)); err != nil {
				return err
			}
		}
		if items, err = lib.Features(ctx); err != nil {
			return err
		}
		return r.saveFeatures(t.Output, items)
	})
	return items, err
}

func (r *Runner) saveFeatures(path string, items *library.Collection) error {
	if path == "" {
		return nil
	}
	err := r.save(path, func(staged string) error { return table.WriteFeatures(staged, items.Features()) })
	if err != nil {
		return err
	}
	r.say("Wrote %s to %s: %v.", words.Count(len(items.IDs), "item"), path, items.Source)
	return nil
}
