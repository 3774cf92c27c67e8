package tasks

import (
	"context"
	"errors"
	"time"

	"facefold"
	"facefold/cmd/facefold/internal/outputs"
	"facefold/cmd/facefold/internal/sidecars"
	"facefold/internal/seq"
	"facefold/internal/words"
	"facefold/library"
	"facefold/photo/sidecar"
)

// ErrDeclined is returned if the person answers no.
var ErrDeclined = errors.New("nothing was written")

// writeSidecars shows a proposal and asks, unless yes is set or there is nobody to ask, and then carries it out.
// It starts anew if the files change while it waits, as they do when the person saves their metadata.
func (r *Runner) writeSidecars(
	ctx context.Context, t Common, files outputs.Plan, yes bool,
	propose func(*library.Library) (sidecars.Proposal, error),
) error {
	for {
		asked := false
		err := r.carryOut(ctx, t, files, func(lib *library.Library) error {
			p, err := propose(lib)
			if err != nil {
				return err
			}
			asked = !yes && r.Confirm != nil && len(p.Edits) > 0
			if asked && !r.Confirm(ctx, p.Preview()) {
				return ErrDeclined
			}
			done, err := p.Apply(ctx)
			if done == nil {
				return err
			}
			r.Listener.Say(done.Summary())
			r.sayEdits(done.Edits)
			return errors.Join(err, r.writeTable(t, done.Table))
		})
		if !asked || !errors.Is(err, facefold.ErrOutdated) {
			return err
		}
		r.say("Files have changed meanwhile, so here is a new plan.")
	}
}

func (r *Runner) sayEdits(edits []sidecar.Edit) {
	if len(edits) == 0 {
		r.say("No sidecar was changed.")
		return
	}
	made := len(seq.Filter(edits, sidecar.Edit.Creates))
	r.say("Made %s and changed %d; --undo takes that back.", words.Count(made, "sidecar"), len(edits)-made)
}

// undoSidecars lists the sidecars of the run even if some could not be reverted.
func (r *Runner) undoSidecars(
	ctx context.Context, t Common, files outputs.Plan,
	undo func(context.Context, *library.Library) (*facefold.Undoing, error),
) error {
	return r.carryOut(ctx, t, files, func(lib *library.Library) error {
		undone, err := undo(ctx, lib)
		if undone == nil {
			return err
		}
		r.sayUndone(undone)
		return errors.Join(err, r.writeTable(t, undone.Table()))
	})
}

func (r *Runner) sayUndone(undone *facefold.Undoing) {
	if undone.Run.IsZero() {
		r.Listener.Warn("There is nothing to undo: no run on these photos is on record.")
		return
	}
	r.say("Undid the run of %s: removed %s and restored %d.",
		undone.Run.Local().Format(time.DateTime),
		words.Count(len(undone.With(sidecar.Removed)), "sidecar"),
		len(undone.With(sidecar.Restored)))
	if count := len(undone.With(sidecar.Unchanged)); count > 0 {
		r.say("Found nothing of the run in %s: it did not get that far, or they were moved or reverted.",
			words.Count(count, "sidecar"))
	}
	if undone.Earlier {
		r.say("An earlier run is on record: another --undo takes that back.")
	}
}
