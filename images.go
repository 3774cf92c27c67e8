package facefold

import (
	"context"
	"slices"

	"facefold/internal/seq"
	"facefold/photo"
	"facefold/table"
)

// tableBatches reads a feature file, or embeds the photos that a Parquet table holds.
func tableBatches(ctx context.Context, path string, options Options, size int) (batches, error) {
	images, err := table.OpenImages(path, options.Features, options.Photos.Encoder != "")
	if err != nil || images == nil {
		return featureBatches(ctx, path, options, size), err
	}
	var before int64
	if tell := options.Report.Progress; tell != nil {
		options.Report.Progress = func(done, _ int64) { tell(before+done, int64(len(images.IDs))) }
	}
	embedder, err := openEmbedder(ctx, options)
	if err != nil {
		return nil, err
	}
	all := seq.Convert(images.Batches(min(size, photosInBatch)), func(batch []table.Image) (items *Collection, err error) {
		files := seq.Map(batch, func(i table.Image) photo.File { return photo.File{ID: i.ID, Path: i.Path, Data: i.Bytes} })
		items, err = only(embedded(ctx, embedder, files, everything))
		if before += int64(len(batch)); err == nil && slices.Contains(items.Paths, "") {
			items.Paths = nil
		}
		return items, err
	})
	if size < everything {
		return all, nil
	}
	return func(yield func(*Collection, error) bool) {
		var items []place
		for batch, err := range all {
			if err != nil {
				yield(nil, err)
				return
			}
			items = append(items, batch.places()...)
		}
		yield(collect(items), nil)
	}, nil
}
