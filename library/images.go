package library

import (
	"context"
	"fmt"
	"slices"

	"facefold/internal/seq"
	"facefold/internal/shard"
	"facefold/photo"
	"facefold/table"
)

// Images returns the input as a table of photos, or nil if it is none. See [table.OpenImages].
func (in Input) Images(options table.FeatureOptions, preferImages bool) (*table.ImageTable, error) {
	if in.Frame != nil {
		return in.Frame.Images(in.Path, options, preferImages)
	}
	return table.OpenImages(in.Path, options, preferImages)
}

// tablePhotos returns nil unless the input is a table of photos.
func (in Input) tablePhotos(options table.FeatureOptions, preferImages bool) ([]photo.File, error) {
	images, err := in.Images(options, preferImages)
	if err != nil || images == nil {
		return nil, err
	}
	rows, err := in.rows()
	if err != nil {
		return nil, err
	}
	return seq.Map(images.Images, func(image table.Image) photo.File {
		return photo.File{ID: image.ID, Path: image.Path, Data: image.Bytes, Origin: rows.next()}
	}), nil
}

// findTablePhotos takes the rows of a Parquet table for photos, unless its embeddings are to serve.
func (in *input) findTablePhotos(options Options) (err error) {
	in.Photos, err = in.tablePhotos(options.Features, options.Photos.Encoder != "")
	if err == nil && in.Photos == nil {
		return ErrNoPhotos
	}
	in.isWholeTable = true
	return err
}

// joinPhotos takes the photos of a table in place of its embeddings, if its rows have no names.
// Beside other photos, such rows can only be more of them.
func (in *input) joinPhotos(options table.FeatureOptions) {
	if files, _ := in.tablePhotos(options, true); areNumbered(files) { // reading the features reports any error
		in.Photos, in.isWholeTable = files, true
	}
}

// areNumbered tells whether there are photos, whose ids only count them.
func areNumbered(files []photo.File) bool {
	ids := seq.Map(files, func(file photo.File) string { return file.ID })
	return len(ids) > 0 && slices.Equal(ids, numberedIDs(len(ids)))
}

// withPaths gives the photos that lie in memory paths, until the library is closed.
func (l *Library) withPaths(files []photo.File) []photo.File {
	pathless := seq.Where(len(files), func(i int) bool { return files[i].Path == "" })
	if len(pathless) == 0 {
		return files
	}
	contents := seq.Map(pathless, func(i int) []byte { return files[i].Data })
	paths, release := shard.Mount(contents, seq.Map(pathless, func(i int) string { return files[i].ID }))
	l.onClose(release)
	files = slices.Clone(files)
	for k, i := range pathless {
		files[i].Path, files[i].Data = paths[k], nil
	}
	return files
}

// tableBatches reads a table's features. It embeds the photos of a frame, or of a table whose embeddings
// are of no use to the job.
func (l *Library) tableBatches(ctx context.Context, in input, size int) (batches, error) {
	files, err := in.tablePhotos(l.options.Features, l.options.Photos.Encoder != "")
	if err != nil {
		return nil, err
	}
	if files == nil {
		return l.locatedFeatures(ctx, in, size), nil
	}
	embedded, err := l.photoBatches(ctx, l.withPaths(files), size, nil)
	isNumbered := areNumbered(files)
	return seq.Convert(embedded, func(items *Collection) (*Collection, error) {
		items.numbered = isNumbered
		return items, nil
	}), err
}

// locatedFeatures tells each row of features its origin, and its photo if the table holds that too.
func (l *Library) locatedFeatures(ctx context.Context, in input, size int) batches {
	return func(yield func(*Collection, error) bool) {
		rows, err := in.rows()
		if err != nil {
			yield(nil, err)
			return
		}
		photos := l.photosBesideFeatures(in)
		seq.Convert(l.featureBatches(ctx, in.Input, size), func(items *Collection) (*Collection, error) {
			count := len(items.IDs)
			items.origins = seq.Tabulate(count, func(int) photo.Origin { return rows.next() })
			if photos == nil {
				return items, nil
			}
			if len(photos) < count {
				return nil, fmt.Errorf("%s changed while it was read", in.Path)
			}
			items.Paths = seq.Map(photos[:count], func(file photo.File) string { return file.Path })
			photos = photos[count:]
			return items, nil
		})(yield)
	}
}

// photosBesideFeatures returns nil if the table has none, or if no one column of photos can be told.
func (l *Library) photosBesideFeatures(in input) []photo.File {
	options := l.options.Features
	files, _ := in.tablePhotos(options, true)
	if files == nil && options.Var != "" {
		options.Var = "" // it has named the embeddings
		files, _ = in.tablePhotos(options, true)
	}
	if len(files) == 0 {
		return nil
	}
	files = l.withPaths(files)
	if _, err := shard.Stat(files[0].Path); err != nil { // the table only names them
		return nil
	}
	return files
}

// tableRows counts through the rows of a table, which may have several parts.
type tableRows struct {
	at photo.Origin
	// parts are those from the present one on. A single file has none.
	parts []table.Part
}

func (in Input) rows() (*tableRows, error) {
	rows := &tableRows{at: photo.Origin{Shard: in.Path}}
	if in.Frame != nil {
		return rows, nil
	}
	var err error
	if rows.parts, err = table.ParquetParts(in.Path); len(rows.parts) > 0 {
		rows.at.Shard = rows.parts[0].Path
	}
	return rows, err
}

func (r *tableRows) next() photo.Origin {
	for len(r.parts) > 1 && r.at.Row == r.parts[0].Rows {
		r.parts = r.parts[1:]
		r.at = photo.Origin{Shard: r.parts[0].Path}
	}
	origin := r.at
	r.at.Row++
	return origin
}
