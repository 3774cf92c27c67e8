package tasks

import (
	"context"
	"fmt"
	"slices"

	"facefold"
	"facefold/cmd/facefold/internal/outputs"
	"facefold/internal/seq"
	"facefold/internal/words"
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
		return Misusef("--by FILE is missing")
	}
	return r.writeSidecars(ctx, t.Common, files, t.Yes, func(lib *library.Library) (proposal, error) {
		plan, err := facefold.PlanNames(ctx, lib, t.Request)
		if err != nil {
			return proposal{}, err
		}
		apply := func() (*writing, error) {
			done, err := plan.Apply(ctx)
			return namesWriting(done), err
		}
		return proposal{namesWriting(&plan.Naming), apply}, nil
	})
}

func namesWriting(n *facefold.Naming) *writing {
	if n == nil {
		return nil
	}
	names := seq.Map(slices.Concat(n.Faces...), func(face facefold.NamedFace) string { return face.Name })
	gift := fmt.Sprintf("names to %s in %s", words.Count(len(names), "face"), words.Count(len(n.Faces), "photo"))
	if len(names) > 0 {
		gift += ": " + words.Some(seq.Distinct(names))
	}
	edits := slices.Concat(n.Edits...)
	wasThere := len(names) > 0 && len(edits) == 0
	return &writing{gift: gift + ".", edits: edits, problems: n.Problems, table: n.Table(), wasThere: wasThere}
}
