package library

import (
	"context"

	"facefold/duplicates"
	"facefold/internal/seq"
	"facefold/photo"
)

// photoReader implements [duplicates.Photos].
type photoReader struct {
	options Options
	// paths has an entry for each row of the features.
	paths []string
}

// photoReaderOf returns nil unless every item has a photo.
func (l *Library) photoReaderOf(items *Collection) *photoReader {
	if items.Paths == nil {
		return nil
	}
	return &photoReader{options: l.options, paths: seq.At(items.Paths, items.Usable())}
}

func (p *photoReader) Look(ctx context.Context, rows []int) ([]duplicates.Seen, error) {
	e := newLooking(thumbnailer{}, p.options)
	defer e.close()
	return e.look(ctx, seq.Map(rows, func(row int) photo.File { return photo.File{Path: p.paths[row]} }))
}

func (p *photoReader) Read(row int) ([]byte, error) { return photo.Read(p.paths[row]) }

func (*photoReader) Remember(key string, compute func() ([]float32, error)) ([]float32, error) {
	return remember(key, nil, compute)
}
