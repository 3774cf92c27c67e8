package project

import (
	"context"
	"errors"
	"slices"
)

// Change is what one step did to the decisions of one kind.
type Change struct {
	Kind           Kind
	Removed, Added []Decision
}

// ErrChanged is returned for a step that cannot be undone, since it no longer stands.
var ErrChanged = errors.New("that decision has been changed since")

// Undo takes a step back: all of it, or with [ErrChanged] none.
func (p *Project) Undo(ctx context.Context, c Change) error {
	return p.Update(ctx, c.Kind, func(file *File) error {
		// A line's number changes with every line above it.
		withoutLine := func(d Decision) Decision {
			d.Line = 0
			return d
		}
		held := map[Decision]Decision{}
		for _, d := range file.Decisions {
			held[withoutLine(d)] = d
		}
		var added []Decision
		for _, d := range c.Added {
			line, isThere := held[withoutLine(d)]
			if !isThere {
				return ErrChanged
			}
			added = append(added, line)
			delete(held, withoutLine(d))
		}
		file.Remove(added)
		if c.isOverruledIn(file, added) {
			return ErrChanged
		}
		for _, d := range c.Removed {
			if _, isBack := held[withoutLine(d)]; isBack {
				continue
			}
			if err := file.Add(d); err != nil {
				return err
			}
		}
		return nil
	})
}

// isOverruledIn tells whether a removed decision would come back over a later one about the same item.
func (c Change) isOverruledIn(file *File, added []Decision) bool {
	if c.Kind.HasSeveral() {
		return false
	}
	isOurs := map[int]bool{}
	for _, d := range added {
		isOurs[d.Line] = true
	}
	wasRemoved := map[string]bool{}
	for _, d := range c.Removed {
		wasRemoved[d.ID+d.Fingerprint] = true
	}
	return slices.ContainsFunc(file.Decisions, func(d Decision) bool {
		return !isOurs[d.Line] && d.Rater == "" && wasRemoved[d.ID+d.Fingerprint]
	})
}
