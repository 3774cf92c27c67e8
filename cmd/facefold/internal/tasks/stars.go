package tasks

import (
	"context"
	"errors"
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
	if t.Undo {
		return r.undoStars(ctx, t)
	}
	if err := t.needScores(t.Request.Scored); err != nil {
		return err
	}
	plan := t.plan(outputs.Stars, pathOf(t.Request.Scores))
	return r.carryOut(ctx, t.Common, plan, func(lib *library.Library) error {
		result, err := r.writeStars(ctx, lib, t)
		if result == nil {
			return err
		}
		r.say("Gave %s", describeStars(result))
		r.sayEdits(slices.Concat(result.Edits...))
		return errors.Join(err, r.writeTable(t.Common, result.Table()))
	})
}

// writeStars asks anew if the files change while it waits, as they do when the person saves their metadata.
func (r *Runner) writeStars(ctx context.Context, lib *library.Library, t Stars) (*facefold.Starring, error) {
	for {
		plan, err := facefold.PlanStars(ctx, lib, t.Request)
		if err != nil {
			return nil, err
		}
		if t.Yes || r.Confirm == nil || len(slices.Concat(plan.Edits...)) == 0 {
			return plan.Apply(ctx)
		}
		if !r.Confirm(ctx, previewOf(plan)) {
			return nil, ErrDeclined
		}
		result, err := plan.Apply(ctx)
		if !errors.Is(err, facefold.ErrOutdated) {
			return result, err
		}
		r.say("Files have changed meanwhile, so here is a new plan.")
	}
}

func previewOf(plan *facefold.StarsPlan) string {
	lines := []string{"Will give " + describeStars(&plan.Starring), describeEdits(slices.Concat(plan.Edits...))}
	if len(plan.Problems) > 0 {
		const format = "Will leave %s whose files cannot be read or written, such as %s"
		lines = append(lines, fmt.Sprintf(format, words.Count(len(plan.Problems), "photo"), plan.Problems[0]))
	}
	return strings.Join(append(lines, "", saveFirst, ""), "\n")
}

func describeStars(s *facefold.Starring) string {
	whose := "the usual"
	if s.Learned {
		whose = "your own"
	}
	shares := seq.Map(s.Shares[:], func(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) })
	return fmt.Sprintf("%s 1 to 5 stars, in %s shares: %s. Skipped %d that a person has starred or cleared.",
		words.Count(len(s.Given), "photo"), whose, strings.Join(shares, ", "), s.Skipped)
}

func (r *Runner) undoStars(ctx context.Context, t Stars) error {
	return r.carryOut(ctx, t.Common, t.plan(outputs.Stars, pathOf(t.Request.Scores)), func(lib *library.Library) error {
		undone, err := facefold.UndoStars(ctx, lib)
		if undone == nil {
			return err
		}
		r.sayUndone(undone)
		return errors.Join(err, r.writeTable(t.Common, undone.Table()))
	})
}
