package tasks

import (
	"context"

	"facefold"
	"facefold/cmd/facefold/internal/outputs"
	"facefold/cmd/facefold/internal/sidecars"
	"facefold/library"
)

// Stars asks for scores to be written as stars.
type Stars struct {
	Common
	Request facefold.StarsRequest
	// Yes writes without asking.
	Yes bool
	// Undo reverts the latest run instead. It ignores the request, so that it can be added to that run's command.
	Undo bool
}

// Stars writes the sidecars. It lists those that it wrote even if some failed.
func (r *Runner) Stars(ctx context.Context, t Stars) error {
	files := t.plan(outputs.Stars, pathOf(t.Request.Scores))
	if t.Undo {
		return r.undoSidecars(ctx, t.Common, files, facefold.UndoStars)
	}
	if err := t.needScores(t.Request.Scored); err != nil {
		return err
	}
	return r.writeSidecars(ctx, t.Common, files, t.Yes, func(lib *library.Library) (sidecars.Proposal, error) {
		return sidecars.Stars(ctx, lib, t.Request)
	})
}
