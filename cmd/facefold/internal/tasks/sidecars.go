package tasks

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"facefold"
	"facefold/internal/seq"
	"facefold/internal/words"
	"facefold/photo/sidecar"
)

// ErrDeclined is returned if the person answers no.
var ErrDeclined = errors.New("nothing was written")

const saveFirst = `A photo manager that reads a new sidecar may drop the edits that it holds only in its catalogue.
So first have it save its metadata to the files:
  darktable  "write sidecar files"
  digiKam    "Write Metadata to Files"
  Lightroom  "Save Metadata to Files"`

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
