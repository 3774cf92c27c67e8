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
	"facefold/internal/memory"
)

// result is what one photo gave.
type result struct {
	// values is what the cache stores: the number of crops, then the box and the views of each.
	values []float32
	fault  error // if set, there are no values
}

const boxValues = 4

func (r result) items(id string, file, views int) []Item {
	if r.fault != nil {
		return []Item{{ID: id, File: file, Note: r.fault.Error()}}
	}
	count, crops := int(r.values[0]), r.values[1:]
	if count == 0 {
		return []Item{{ID: id, File: file, Note: "no face found"}}
	}
	var items []Item
	for crop := range slices.Chunk(crops, len(crops)/count) {
		item := Item{ID: id, File: file, Box: image.Rect(int(crop[0]), int(crop[1]), int(crop[2]), int(crop[3]))}
		item.Views = slices.Collect(slices.Chunk(crop[boxValues:], (len(crop)-boxValues)/views))
		if count > 1 {
			item.ID = fmt.Sprintf("%s#%d", id, len(items)+1)
		}
		items = append(items, item)
	}
	return items
}

// unusable is a fault of one photo, which gives a note and does not end the run.
type unusable struct{ error }

func unreadable(cause error) error {
	if inPath, ok := errors.AsType[*fs.PathError](cause); ok {
		cause = inPath.Err // the item's id names the file
	}
	return unusable{fmt.Errorf("unreadable: %w", cause)}
}

func (e *Embedder) resultOf(ctx context.Context, path string) (result, error) {
	values, err := e.throughCache(ctx, path)
	if fault, ok := errors.AsType[unusable](err); ok {
		return result{fault: fault}, nil
	}
	return result{values: values}, err
}

// throughCache looks under the file's stamp, which spares reading the file,
// then under its content, and only then computes.
func (e *Embedder) throughCache(ctx context.Context, path string) ([]float32, error) {
	stamp := cache.Stamp(path)
	alias := cache.Aliases.Entry(e.recipe, stamp) // never made for a nil stamp
	if values := alias.Read(); values != nil {
		return values, nil
	}
	data, err := readPhoto(path)
	if err != nil {
		return nil, unreadable(err)
	}
	entry := cache.Features.Entry(e.recipe, data)
	values := entry.Read()
	if values == nil {
		if values, err = e.compute(ctx, data); err != nil {
			return nil, err
		}
		if err := entry.Write(values); err != nil {
			e.options.Warn(cache.Unwritable(err))
		}
	}
	if stamp != nil {
		alias.Link(entry)
	}
	return values, nil
}

// maxFileSize is more than a photo of [photo.MaxPixels] takes uncompressed.
const maxFileSize = 2 << 30

func readPhoto(path string) ([]byte, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if info.Size() > maxFileSize {
		return nil, errors.New("the file is larger than 2 GiB")
	}
	if err := memory.Check("reading the file", float64(info.Size())); err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

func (e *Embedder) compute(ctx context.Context, data []byte) ([]float32, error) {
	crops, err := e.crops(ctx, data)
	if err != nil {
		return nil, err
	}
	values := []float32{float32(len(crops))}
	for _, crop := range crops {
		network, err := e.network(ctx)
		if err != nil {
			return nil, err
		}
		views, err := network(crop.image)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(views.Data, func(x float32) bool { return !(math.Abs(float64(x)) <= math.MaxFloat32) }) {
			return nil, unusable{errors.New("the encoder gave features that are not finite")}
		}
		box := [boxValues]float32{float32(crop.box.Min.X), float32(crop.box.Min.Y), float32(crop.box.Max.X), float32(crop.box.Max.Y)}
		values = append(append(values, box[:]...), views.Data...)
	}
	return values, nil
}
