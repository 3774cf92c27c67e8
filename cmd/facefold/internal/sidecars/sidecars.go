// Package sidecars words the plans that write stars and names, for a person to agree to at a prompt or on the page.
package sidecars

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"facefold"
	"facefold/internal/seq"
	"facefold/internal/words"
	"facefold/library"
	"facefold/photo/sidecar"
	"facefold/table"
)

const saveFirst = `A photo manager that reads a new sidecar may drop the edits that it holds only in its catalogue.
So first have it save its metadata to the files:
  darktable  "write sidecar files"
  digiKam    "Write Metadata to Files"
  Lightroom  "Save Metadata to Files"`

// Writing is what a job would write in sidecars, or has written.
type Writing struct {
	Edits    []sidecar.Edit
	Problems []string
	Table    table.Result

	// gift says which photos get what. It follows the verb "give".
	gift string
	// wasThere is set if the files had all of the gift before.
	wasThere bool
}

// Proposal is a writing that has been planned.
type Proposal struct {
	*Writing
	// Apply returns nil if it wrote nothing. If it wrote a part, it returns that with an error.
	Apply func(context.Context) (*Writing, error)
}

// Stars is [facefold.PlanStars].
func Stars(ctx context.Context, lib *library.Library, r facefold.StarsRequest) (Proposal, error) {
	plan, err := facefold.PlanStars(ctx, lib, r)
	if err != nil {
		return Proposal{}, err
	}
	apply := func(ctx context.Context) (*Writing, error) {
		done, err := plan.Apply(ctx)
		return starsWriting(done), err
	}
	return Proposal{starsWriting(&plan.Starring), apply}, nil
}

// Names is [facefold.PlanNames].
func Names(ctx context.Context, lib *library.Library, r facefold.NamesRequest) (Proposal, error) {
	plan, err := facefold.PlanNames(ctx, lib, r)
	if err != nil {
		return Proposal{}, err
	}
	apply := func(ctx context.Context) (*Writing, error) {
		done, err := plan.Apply(ctx)
		return namesWriting(done), err
	}
	return Proposal{namesWriting(&plan.Naming), apply}, nil
}

// Summary says what has been written.
func (w *Writing) Summary() string {
	if w.wasThere {
		return "The files already give " + w.gift
	}
	return "Gave " + w.gift
}

// Preview says what would be written.
func (w *Writing) Preview() string {
	lines := []string{"Will give " + w.gift, describeEdits(w.Edits)}
	if len(w.Problems) > 0 {
		const format = "Will leave %s whose files cannot be read or written, such as %s"
		lines = append(lines, fmt.Sprintf(format, words.Count(len(w.Problems), "photo"), w.Problems[0]))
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

func starsWriting(s *facefold.Starring) *Writing {
	if s == nil {
		return nil
	}
	return &Writing{gift: describeStars(s), Edits: slices.Concat(s.Edits...), Problems: s.Problems, Table: s.Table()}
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

func namesWriting(n *facefold.Naming) *Writing {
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
	return &Writing{gift: gift + ".", Edits: edits, Problems: n.Problems, Table: n.Table(), wasThere: wasThere}
}
