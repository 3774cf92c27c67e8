package tasks

import (
	"context"

	"facefold"
	"facefold/cmd/facefold/internal/outputs"
	"facefold/cmd/facefold/internal/sidecars"
	"facefold/library"
)

// Names asks for people's names to be written as face regions and keywords.
type Names struct {
	Common
	Request facefold.NamesRequest
	// Yes and Undo are as for [Stars].
	Yes, Undo bool
}

// Names writes the sidecars. It lists the faces that have their names even if some failed.
func (r *Runner) Names(ctx context.Context, t Names) error {
	by := t.Request.By
	files := t.plan(outputs.Names, by.From, pathOf(by.Table))
	if t.Undo {
		return r.undoSidecars(ctx, t.Common, files, facefold.UndoNames)
	}
	if by.From == "" && by.Table == nil && len(t.projects()) == 0 {
		return t.missing("--by FILE")
	}
	return r.writeSidecars(ctx, t.Common, files, t.Yes, func(lib *library.Library) (sidecars.Proposal, error) {
		return sidecars.Names(ctx, lib, t.Request)
	})
}
