package encoder

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io/fs"
	"slices"

	"facefold/encoder/internal/cache"
	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/photo"
)

// result is what one photo gave.
type result struct {
	// values is what the cache stores: the number of crops, then the box and the views of each.
	values []float32
	fault  error // if set, there are no values

	// For a photo that is not in the cache yet.
	crops []crop
	entry cache.Entry
	alias *cache.Entry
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

// resultsOf runs the network once, on the crops of all the photos that the cache lacks.
func (e *part) resultsOf(ctx context.Context, files []photo.File) ([]result, error) {
	results := make([]result, len(files))
	var images []*image.RGBA
	for i, file := range files {
		err := e.begin(ctx, file, &results[i])
		if fault, ok := errors.AsType[unusable](err); ok {
			results[i].fault = fault
		} else if err != nil {
			return nil, err
		}
		images = append(images, seq.Map(results[i].crops, func(c crop) *image.RGBA { return c.image })...)
	}
	var views []matrix.F32
	if len(images) > 0 {
		network, err := e.network(ctx)
		if err != nil {
			return nil, err
		}
		if views, err = network.embed(ctx, images); err != nil {
			return nil, err
		}
	}
	for i, r := range results {
		if r.values == nil && r.fault == nil {
			results[i], views = e.finish(r, views), views[len(r.crops):]
		}
	}
	return results, nil
}

// begin looks in the cache under the file's stamp, which spares reading the
// file, and then under its content. Failing that, it cuts out the crops.
func (e *part) begin(ctx context.Context, file photo.File, r *result) error {
	stamp := cache.Stamp(file.Path)
	alias := cache.Aliases.Entry(e.recipe, stamp) // never made for a nil stamp
	if r.values = alias.Read(); r.values != nil {
		return nil
	}
	data, err := file.Data, error(nil)
	if file.Path != "" {
		data, err = photo.Read(file.Path)
	}
	if err != nil {
		return unreadable(err)
	}
	r.entry = cache.Features.Entry(e.recipe, data)
	if stamp != nil {
		r.alias = &alias
	}
	if r.values = r.entry.Read(); r.values == nil {
		r.crops, err = e.crops(ctx, data)
	} else if r.alias != nil {
		r.alias.Link(r.entry)
	}
	return err
}

// finish takes the first of the views for the crops, and caches them.
func (e *part) finish(r result, views []matrix.F32) result {
	values := []float32{float32(len(r.crops))}
	for c, crop := range r.crops {
		box := crop.box
		values = append(append(values, float32(box.Min.X), float32(box.Min.Y), float32(box.Max.X), float32(box.Max.Y)), views[c].Data...)
	}
	if slices.ContainsFunc(values, func(value float32) bool { return !isFinite(value) }) {
		return result{fault: errors.New("the encoder gave NaN or infinity")}
	}
	if err := r.entry.Write(values); err != nil {
		e.options.Warn(cache.Unwritable(err))
	} else if r.alias != nil {
		r.alias.Link(r.entry)
	}
	return result{values: values}
}

// crop is one input of the network, and the face that it shows, if any.
type crop struct {
	image *image.RGBA
	box   image.Rectangle
}

// crops decodes a photo and cuts out what the settings ask for.
func (e *part) crops(ctx context.Context, data []byte) ([]crop, error) {
	e.decoding <- struct{}{}
	defer func() { <-e.decoding }()
	if e.settings.Crop == CropFace {
		return e.faces(ctx, data)
	}
	img, err := e.decode(data, max(e.model.width, e.model.height))
	if err != nil {
		return nil, unreadable(err)
	}
	return []crop{{image: photo.Resize(img, e.model.width, e.model.height)}}, nil
}

func (e *part) decode(data []byte, minSide int) (*image.RGBA, error) {
	if e.settings.Revision == FirstRevision || e.settings.Precision == Exact {
		return photo.Decode(data, minSide)
	}
	return photo.Skim(data, minSide)
}
