package workspace

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"facefold/internal/condition"
	"facefold/internal/filenames"
	"facefold/library"
	"facefold/library/project"
)

// ruling gives some photos or faces one value, or withdraws it.
type ruling struct {
	kind     project.Kind
	value    string
	keys     []Key
	withdraw bool
}

// decide stores some rulings as one step.
func (w *Workspace) decide(ctx context.Context, action Action, rulings ...ruling) error {
	return w.act(action, func(e *edition) (undoer, error) {
		var changes []project.Change
		undo := func() error {
			for ; len(changes) > 0; changes = changes[:len(changes)-1] {
				if err := e.project.Undo(w.ctx, changes[len(changes)-1]); err != nil {
					return err
				}
			}
			return nil
		}
		for _, kind := range project.Kinds() {
			edits, err := e.editsOf(kind, rulings)
			var change project.Change
			if err == nil && edits != nil {
				change, err = e.libraryOf(kind).Apply(ctx, kind, edits...)
			}
			if err != nil {
				return nil, errors.Join(err, undo())
			}
			if edits != nil {
				changes = append(changes, change)
			}
		}
		return undo, nil
	})
}

func (e *edition) libraryOf(kind project.Kind) *library.Library {
	if kind.IsAboutFaces() {
		return e.faces
	}
	return e.quiet()
}

// editsOf passes over a photo that has gone, unless all have.
func (e *edition) editsOf(kind project.Kind, rulings []ruling) (edits []library.Edit, gone error) {
	for _, r := range rulings {
		for i := 0; i < len(r.keys) && r.kind == kind; i++ {
			file, id, err := e.find(r.keys[i])
			if err != nil {
				gone = err
				continue
			}
			if !kind.IsAboutFaces() && id != e.files[file].ID {
				id = filenames.PhotoOf(id)
			}
			edits = append(edits, library.Edit{ID: id, Value: r.value, Withdraw: r.withdraw})
		}
	}
	if edits != nil {
		return edits, nil
	}
	return nil, gone
}

// Picks says which photos to keep and which to reject, and of which to forget that.
type Picks struct{ Keep, Reject, Clear []Key }

// Pick stores picks. It touches no photo.
func (w *Workspace) Pick(ctx context.Context, action Action, p Picks) error {
	return w.decide(ctx, action,
		ruling{kind: project.Picks, value: project.Keep, keys: p.Keep},
		ruling{kind: project.Picks, value: project.Reject, keys: p.Reject},
		ruling{kind: project.Picks, withdraw: true, keys: p.Clear})
}

// AlbumEdit puts photos into an album, and takes others out.
type AlbumEdit struct {
	Album       string
	Add, Remove []Key
}

// EditAlbum makes the album if it is new.
func (w *Workspace) EditAlbum(ctx context.Context, action Action, edit AlbumEdit) error {
	name, err := w.spelling(ctx, "album", edit.Album)
	if err != nil {
		return err
	}
	return w.decide(ctx, action,
		ruling{kind: project.Albums, value: name, keys: edit.Add},
		ruling{kind: project.Albums, value: name, keys: edit.Remove, withdraw: true})
}

// spelling returns a typed name as a column has it already, in whatever letter case, or else as it was typed.
func (w *Workspace) spelling(ctx context.Context, column, typed string) (string, error) {
	const longest = 200
	typed = strings.Join(strings.Fields(typed), " ")
	if typed == "" || utf8.RuneCountInString(typed) > longest {
		return "", fmt.Errorf("a name has from 1 to %d letters", longest)
	}
	return with(w, func(e *edition) (string, error) {
		values, err := e.library.Column(ctx, column)
		if err != nil {
			return "", err
		}
		known := facetsOf(values)
		isSame := func(f Facet) bool { return condition.Key(f.Value) == condition.Key(typed) }
		if at := slices.IndexFunc(known, isSame); at >= 0 {
			return known[at].Value, nil
		}
		return typed, nil
	})
}
