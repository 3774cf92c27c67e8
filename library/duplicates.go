package library

import (
	"context"
	"errors"
	"fmt"
	"math"

	"facefold/duplicates"
	"facefold/encoder"
	"facefold/internal/cache"
	"facefold/internal/seq"
	"facefold/photo"
)

// Duplicates returns what finds the rows of [Library.Features] that show one picture.
func (l *Library) Duplicates(ctx context.Context, seed uint64) (*duplicates.Finder, error) {
	items, err := l.Features(ctx)
	if err != nil {
		return nil, err
	}
	var thumbnails duplicates.Thumbnails
	if items.Paths != nil {
		if items.AreFaces() {
			return nil, errors.New("duplicates are whole photos: leave out Settings.Crop face, and any encoder of faces")
		}
		paths := seq.At(items.Paths, items.Usable())
		thumbnails = func(ctx context.Context, rows []int) ([][]float32, error) {
			return l.thumbnails(ctx, seq.At(paths, rows))
		}
	}
	candidates, err := l.candidates(ctx, items, seed)
	return duplicates.NewFinder(candidates, thumbnails), err
}

// candidates keeps the outcome of the neighbour search for features that the catalogue has.
func (l *Library) candidates(ctx context.Context, items *Collection, seed uint64) ([]duplicates.Pair, error) {
	if items.digest == nil {
		return duplicates.Candidates(ctx, items.Views, seed)
	}
	// The number must change whenever the search does.
	entry := cache.Derived.Entry(fmt.Sprint("candidate duplicates 1, seed ", seed), items.digest)
	if packed := entry.Read(); packed != nil {
		return unpackPairs(packed), nil
	}
	pairs, err := duplicates.Candidates(ctx, items.Views, seed)
	if err != nil {
		return nil, err
	}
	_ = entry.Write(packPairs(pairs)) // the catalogue has said if the cache cannot be written
	return pairs, nil
}

// packPairs starts with a 0, since an entry cannot be empty.
func packPairs(pairs []duplicates.Pair) []float32 {
	packed := []float32{0}
	for _, pair := range pairs {
		var isClear float32
		if pair.Clear {
			isClear = 1
		}
		packed = append(packed, math.Float32frombits(uint32(pair.A)), math.Float32frombits(uint32(pair.B)), isClear)
	}
	return packed
}

func unpackPairs(packed []float32) (pairs []duplicates.Pair) {
	for rest := packed[1:]; len(rest) >= 3; rest = rest[3:] {
		a, b := math.Float32bits(rest[0]), math.Float32bits(rest[1])
		pairs = append(pairs, duplicates.Pair{A: int32(a), B: int32(b), Clear: rest[2] == 1})
	}
	return pairs
}

// thumbnails returns what [duplicates.Thumbnails] asks for, through the catalogue.
func (l *Library) thumbnails(ctx context.Context, paths []string) (all [][]float32, err error) {
	embedder, err := encoder.OpenThumbnails()
	if err != nil || len(paths) == 0 {
		return nil, err
	}
	e := newEmbedding(embedder, l.options.Report)
	defer e.close()
	s, err := takeStock(ctx, e.shelves, seq.Map(paths, func(path string) photo.File { return photo.File{Path: path} }))
	if err != nil {
		return nil, err
	}
	items, err := only(e.inBatches(ctx, s, everything))
	if err != nil {
		return nil, err
	}
	return seq.Map(items.Rows, func(row int) []float32 {
		if row < 0 {
			return nil
		}
		return items.Views[0].X.Row(row)
	}), nil
}
