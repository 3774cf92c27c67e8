package library

import (
	"context"
	"slices"

	"facefold/internal/seq"
	"facefold/library/internal/catalogue"
	"facefold/photo"
	"facefold/table"
)

const mostImagesInMemory = 256

// Images returns the input as a table of photos, or nil if it is none. See [table.OpenImages].
func (in Input) Images(options table.FeatureOptions, preferImages bool) (*table.ImageTable, error) {
	if in.Frame != nil {
		return in.Frame.Images(in.Path, options, preferImages)
	}
	return table.OpenImages(in.Path, options, preferImages)
}

// tableBatches reads a feature file, or embeds the photos that a Parquet table holds.
func (l *Library) tableBatches(ctx context.Context, in Input, size int) (batches, error) {
	images, err := in.Images(l.options.Features, l.options.Photos.Encoder != "")
	if err != nil || images == nil {
		return l.featureBatches(ctx, in, size), err
	}
	embedder, err := l.openEmbedder()
	if err != nil {
		return nil, err
	}
	all := func(yield func(*Collection, error) bool) {
		report, before := l.options.Report, 0
		if tell := report.Progress; tell != nil {
			report.Progress = func(done, _ int64) { tell(int64(before)+done, int64(len(images.IDs))) }
		}
		e := newEmbedding(embedder, report)
		defer e.close()
		e.table = catalogue.FolderKey(in.Path)
		isNumbered := slices.Equal(images.IDs, numberedIDs(len(images.IDs)))
		seq.Convert(images.Batches(min(size, mostImagesInMemory)), func(batch []table.Image) (*Collection, error) {
			items, err := e.embedImages(ctx, batch)
			before += len(batch)
			if err == nil {
				items.numbered = isNumbered
			}
			return items, err
		})(yield)
	}
	if size < everything {
		return all, nil
	}
	return func(yield func(*Collection, error) bool) { yield(only(all)) }, nil
}

func (e *embedding) embedImages(ctx context.Context, images []table.Image) (*Collection, error) {
	s, err := takeStock(ctx, e.shelves, filesOfImages(images))
	if err != nil {
		return nil, err
	}
	items, err := only(e.inBatches(ctx, s, everything))
	if err == nil && slices.Contains(items.Paths, "") {
		items.Paths = nil
	}
	return items, err
}

func filesOfImages(images []table.Image) []photo.File {
	return seq.Map(images, func(i table.Image) photo.File { return photo.File{ID: i.ID, Path: i.Path, Data: i.Bytes} })
}
