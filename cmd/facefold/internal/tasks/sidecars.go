package tasks

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"facefold"
	"facefold/cmd/facefold/internal/outputs"
	"facefold/internal/seq"
	"facefold/internal/words"
	"facefold/library"
	"facefold/photo/sidecar"
	"facefold/table"
)

// ErrDeclined is returned if the person answers no.
var ErrDeclined = errors.New("nothing was written")

const saveFirst = `A photo manager that reads a new sidecar may drop the edits that it holds only in its catalogue.
So first have it save its metadata to the files:
  darktable  "write sidecar files"
  digiKam    "Write Metadata to Files"
  Lightroom  "Save Metadata to Files"`

// writing is what a job would write in sidecars, or has written.
type writing struct {
	// gift says which photos get what. It follows the verb "give".
	gift     string
	edits    []sidecar.Edit
	problems []string
	table    table.Result
	// wasThere is set if the files had all of the gift before.
	wasThere bool
}

// proposal is a writing that has been planned.
type proposal struct {
	*writing
	// apply returns nil if it wrote nothing. If it wrote a part, it returns that with an error.
	apply func() (*writing, error)
}

// writeSidecars shows a proposal and asks, unless yes is set or there is nobody to ask, and then carries it out.
// It starts anew if the files change while it waits, as they do when the person saves their metadata.
func (r *Runner) writeSidecars(
	ctx context.Context, t Common, files outputs.Plan, yes bool, propose func(*library.Library) (proposal, error),
) error {
	for {
		asked := false
		err := r.carryOut(ctx, t, files, func(lib *library.Library) error {
			p, err := propose(lib)
			if err != nil {
				return err
			}
			asked = !yes && r.Confirm != nil && len(p.edits) > 0
			if asked && !r.Confirm(ctx, p.preview()) {
				return ErrDeclined
			}
			done, err := p.apply()
			if done == nil {
				return err
			}
			if done.wasThere {
				r.say("The files already give %s", done.gift)
			} else {
				r.say("Gave %s", done.gift)
			}
			r.sayEdits(done.edits)
			return errors.Join(err, r.writeTable(t, done.table))
		})
		if !asked || !errors.Is(err, facefold.ErrOutdated) {
			return err
		}
		r.say("Files have changed meanwhile, so here is a new plan.")
	}
}

func (w *writing) preview() string {
	lines := []string{"Will give " + w.gift, describeEdits(w.edits)}
	if len(w.problems) > 0 {
		const format = "Will leave %s whose files cannot be read or written, such as %s"
		lines = append(lines, fmt.Sprintf(format, words.Count(len(w.problems), "photo"), w.problems[0]))
	}
	return strings.Join(append(lines, "", saveFirst, ""), "\n")
}

// describeEdits counts the sidecars that would be made and changed, and names a few of each.
func describeEdits(edits []sidecar.Edit) string {
	var made, changed []string
	for _, edit := range edits {
		if edit.Creates() {
			made = append(made, edit.Path)
		} else {
			changed = append(changed, edit.Path)
		}
	}
	var lines []string
	if made != nil {
		lines = append(lines, fmt.Sprintf("Will make %s: %s", words.Count(len(made), "sidecar"), words.Some(made)))
	}
	if changed != nil {
		lines = append(lines, fmt.Sprintf("Will change %s: %s", words.Count(len(changed), "sidecar"), words.Some(changed)))
	}
	return strings.Join(lines, "\n")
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
