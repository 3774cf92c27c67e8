package tasks

import (
	"context"
	"fmt"
	"slices"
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
	return r.writeSidecars(ctx, t.Common, files, t.Yes, func(lib *library.Library) (proposal, error) {
		plan, err := facefold.PlanStars(ctx, lib, t.Request)
		if err != nil {
			return proposal{}, err
		}
		apply := func() (*writing, error) {
			done, err := plan.Apply(ctx)
			return starsWriting(done), err
		}
		return proposal{starsWriting(&plan.Starring), apply}, nil
	})
}

func starsWriting(s *facefold.Starring) *writing {
	if s == nil {
		return nil
	}
	return &writing{gift: describeStars(s), edits: slices.Concat(s.Edits...), problems: s.Problems, table: s.Table()}
}

func describeStars(s *facefold.Starring) string {
	whose := "the usual"
	if s.Learned {
		whose = "your own"
	}
	shares := seq.Map(s.Shares[:], func(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) })
	return fmt.Sprintf("%s 1 to 5 stars, in %s shares: %s. Skipped %d that a person has starred, cleared or rejected.",
		words.Count(len(s.Given), "photo"), whose, strings.Join(shares, ", "), s.Skipped)
}
