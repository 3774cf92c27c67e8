package encoder

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io/fs"
	"math"
	"os"
	"slices"

	"facefold/internal/cache"
	"facefold/matrix"
	"facefold/photo"
)

// result is what one photo gave, as the cache stores it.
type result struct {
	Parts []part
	Note  string // why there are no parts
}

// part is the whole photo, or one face.
type part struct {
	Box   image.Rectangle
	Views matrix.F32
}

func (r result) items(id string, file int) []Item {
	if len(r.Parts) == 0 {
		return []Item{{ID: id, File: file, Note: r.Note}}
	}
	items := make([]Item, len(r.Parts))
	for i, part := range r.Parts {
		items[i] = Item{ID: id, File: file, Box: part.Box}
		if len(r.Parts) > 1 {
			items[i].ID = fmt.Sprintf("%s#%d", id, i+1)
		}
		for view := range part.Views.Rows {
			items[i].Views = append(items[i].Views, part.Views.Row(view))
		}
	}
	return items
}

// unusable is a fault of one photo, which gives a note and does not end the run.
type unusable struct{ error }

func unreadable(cause error) error { return unusable{fmt.Errorf("unreadable: %w", cause)} }

// resultOf looks in the cache under the file's stamp, which spares reading the
// file, then under its content, and only then computes.
func (e *Embedder) resultOf(ctx context.Context, file photo.File) (result, error) {
	var found result
	stamp := cache.Stamp(file.Path)
	alias := cache.Aliases.Entry(e.recipe, stamp)
	if stamp != nil && alias.Read(&found) {
		return found, nil
	}
	data, err := os.ReadFile(file.Path)
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err // the item's id names the file
	}
	if err != nil {
		return result{Note: unreadable(err).Error()}, nil
	}
	entry := cache.Features.Entry(e.recipe, data)
	if !entry.Read(&found) {
		found, err = e.compute(ctx, data)
		if fault, ok := errors.AsType[unusable](err); ok {
			return result{Note: fault.Error()}, nil
		} else if err != nil {
			return result{}, err
		}
		if err := entry.Write(found); err != nil {
			e.options.Warn(cache.Unwritable(err))
		}
	}
	if stamp != nil {
		alias.Link(entry)
	}
	return found, nil
}

func (e *Embedder) compute(ctx context.Context, data []byte) (result, error) {
	crops, err := e.crops(ctx, data)
	if err != nil {
		return result{}, err
	}
	if len(crops) == 0 {
		return result{Note: "no face found"}, nil
	}
	network, err := e.network(ctx)
	if err != nil {
		return result{}, err
	}
	var made result
	for _, crop := range crops {
		views, err := network(crop.image)
		if err != nil {
			return result{}, err
		}
		if slices.ContainsFunc(views.Data, func(x float32) bool { return !(math.Abs(float64(x)) <= math.MaxFloat32) }) {
			return result{}, unusable{errors.New("the encoder gave features that are not finite")}
		}
		made.Parts = append(made.Parts, part{crop.box, views})
	}
	return made, nil
}
