package library

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"facefold/internal/condition"
	"facefold/internal/seq"
	"facefold/library/project"
)

// Edit is a person's decision about the photo with that id, or for a name the face.
// It replaces their earlier one, but a photo may be in any number of albums.
type Edit struct {
	ID, Value string
	// Withdraw takes a decision back instead. The value then matters only where there may be several, and says which.
	Withdraw bool
}

// Decide stores one decision.
func (l *Library) Decide(ctx context.Context, kind project.Kind, id, value string) error {
	_, err := l.Apply(ctx, kind, Edit{ID: id, Value: value})
	return err
}

// Withdraw takes one back.
func (l *Library) Withdraw(ctx context.Context, kind project.Kind, id, value string) error {
	_, err := l.Apply(ctx, kind, Edit{ID: id, Value: value, Withdraw: true})
	return err
}

// Apply stores some edits of one project at once: all of them, or none. [project.Project.Undo] takes the result.
func (l *Library) Apply(ctx context.Context, kind project.Kind, edits ...Edit) (c project.Change, err error) {
	at := slices.IndexFunc(l.projects, func(a attached) bool {
		return !slices.ContainsFunc(edits, func(e Edit) bool { return !strings.HasPrefix(e.ID, a.prefix) })
	})
	if at < 0 {
		return c, errors.New("these photos have no project to keep the decision")
	}
	var items *Collection
	if kind.IsAboutFaces() {
		items, err = l.ForFaces().Features(ctx)
	} else {
		items, err = l.Photos(ctx)
	}
	if err != nil {
		return c, err
	}
	a := l.projects[at]
	err = a.Update(ctx, kind, func(file *project.File) (err error) {
		c, err = a.edit(items, file, edits)
		return err
	})
	return c, err
}

func (a attached) edit(items *Collection, file *project.File, edits []Edit) (project.Change, error) {
	// A slot is what one decision is about. A second one there replaces the first.
	type slot struct {
		item  int
		value string
	}
	slotOf := func(item int, value string) slot {
		if file.Kind.HasSeveral() {
			return slot{item, condition.Key(value)}
		}
		return slot{item: item}
	}
	c := project.Change{Kind: file.Kind}
	itemOf := seq.Places(items.IDs)
	isEdited := map[slot]bool{}
	for _, e := range edits {
		item, isKnown := itemOf[e.ID]
		if !isKnown {
			return c, fmt.Errorf("there is no item %q", e.ID)
		}
		if !e.Withdraw && !isEdited[slotOf(item, e.Value)] {
			c.Added = append(c.Added, items.decision(item, strings.TrimPrefix(e.ID, a.prefix), strings.TrimSpace(e.Value)))
		}
		isEdited[slotOf(item, e.Value)] = true
	}
	places, err := a.follow(items, file)
	if err != nil {
		return c, err
	}
	for i, earlier := range file.Decisions {
		if earlier.Rater == "" && isEdited[slotOf(places[i], earlier.Value)] {
			c.Removed = append(c.Removed, earlier)
		}
	}
	file.Remove(c.Removed)
	for _, d := range c.Added {
		if err := file.Add(d); err != nil {
			return c, err
		}
	}
	return c, nil
}

func (c *Collection) decision(item int, id, value string) project.Decision {
	d := project.Decision{ID: id, Value: value}
	if c.Fingerprints != nil {
		d.Fingerprint = c.Fingerprints[item]
	}
	if c.Boxes != nil {
		d.Box = c.Boxes[item]
	}
	if c.Orientations != nil {
		d.Orientation = c.Orientations[item]
	}
	return d
}
