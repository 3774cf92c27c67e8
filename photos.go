package facefold

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"iter"
	"slices"

	"facefold/encoder"
	"facefold/internal/filenames"
	"facefold/internal/memory"
	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/photo"
)

// Embed yields the items of the listed photos, in batches of about the given
// size. It serves callers that choose the photos or their order themselves.
func Embed(ctx context.Context, files []photo.File, options Options, size int) iter.Seq2[*Collection, error] {
	embedder, err := openEmbedder(ctx, options)
	if err != nil {
		return seq.Once[*Collection](nil, err)
	}
	return options.noticed(embedded(ctx, embedder, files, size))
}

// Unembedded returns the items of some photos as far as their names tell: they have no features.
func Unembedded(files []photo.File) *Collection {
	return &Collection{
		IDs: seq.Map(files, func(file photo.File) string { return file.ID }), Paths: seq.Map(files, func(file photo.File) string { return file.Path }),
		Rows: slices.Repeat([]int{-1}, len(files)), Notes: slices.Repeat([]string{"not embedded yet"}, len(files)), Boxes: make([]image.Rectangle, len(files)),
	}
}

// WithFaces adds, after the items, those of the ids that name a face in one of their photos. The result has only IDs and Paths.
func (c *Collection) WithFaces(ids ...string) *Collection {
	more, places := &Collection{IDs: slices.Clip(c.IDs), Paths: slices.Clip(c.Paths)}, seq.Places(c.IDs)
	for _, id := range ids {
		_, known := places[id]
		if at, isFace := places[filenames.PhotoOf(id)]; isFace && !known {
			places[id], more.IDs, more.Paths = len(more.IDs), append(more.IDs, id), append(more.Paths, seq.IfAny(c.Paths, []int{at})...)
		}
	}
	return more
}

// LoadPhotos is [Load] for one or more listed photos.
func LoadPhotos(ctx context.Context, files []photo.File, options Options) (*Collection, error) {
	return whole(Embed(ctx, files, options, everything))
}

func openEmbedder(ctx context.Context, options Options) (*encoder.Embedder, error) {
	if options.Like == nil {
		return encoder.Open(ctx, options.Photos, options.Report)
	}
	recorded := options.Like.Encoder()
	if recorded == nil {
		return nil, fmt.Errorf("%w: expected %v, and nothing says how to make those from photos: %s", ErrMismatch, options.Like, options.Like.remedy())
	}
	settings, given := *recorded, options.Photos
	settings.Encoder = cmp.Or(given.Encoder, settings.Encoder)
	settings.Crop = cmp.Or(given.Crop, settings.Crop)
	settings.Precision = cmp.Or(given.Precision, settings.Precision)
	settings.Revision, settings.Device = cmp.Or(settings.Revision, encoder.FirstRevision), given.Device
	if !settings.IsONNX() {
		settings.ONNX = given.ONNX
	} else {
		settings.ONNX = given.ONNX.Or(settings.ONNX)
	}
	embedder, err := encoder.Open(ctx, settings, options.Report)
	if err != nil {
		return nil, err
	}
	return embedder, sameEncoder(*recorded, embedder.Settings())
}

func embedded(ctx context.Context, embedder *encoder.Embedder, files []photo.File, size int) batches {
	return func(yield func(*Collection, error) bool) {
		batch := &Collection{}
		for item, err := range embedder.Embed(ctx, files) {
			if err == nil && batch.Views == nil && item.Views != nil {
				err = batch.makeRoom(embedder, item, min(size, len(files)-item.File))
			}
			if err != nil {
				yield(nil, err)
				return
			}
			batch.add(item, files[item.File].Path)
			if len(batch.IDs) == size {
				if !yield(batch, nil) {
					return
				}
				batch = &Collection{}
			}
		}
		if len(batch.IDs) > 0 {
			yield(batch, nil)
		}
	}
}

// makeRoom prepares the views for count items like the given one.
func (c *Collection) makeRoom(embedder *encoder.Embedder, like encoder.Item, count int) error {
	columns := len(slices.Concat(like.Views...))
	if err := memory.Check(fmt.Sprintf("holding %d features for each of %d photos", columns, count), 4*float64(columns)*float64(count)); err != nil {
		return err
	}
	for v, name := range embedder.ViewNames() {
		width := len(like.Views[v])
		c.Views = append(c.Views, matrix.View{Name: name, X: matrix.F32{Cols: width, Data: make([]float32, 0, count*width)}})
	}
	c.Source = sourceOf(c.Views, new(embedder.Settings()))
	return nil
}

func (c *Collection) add(item encoder.Item, path string) {
	row := -1
	for v, values := range item.Views {
		x := &c.Views[v].X
		row = x.Rows
		x.Rows, x.Data = row+1, append(x.Data, values...)
	}
	c.IDs, c.Rows, c.Notes = append(c.IDs, item.ID), append(c.Rows, row), append(c.Notes, item.Note)
	c.Paths, c.Boxes = append(c.Paths, path), append(c.Boxes, item.Box)
}
