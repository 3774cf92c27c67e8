package library

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"facefold/duplicates"
	"facefold/encoder"
	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/photo"
)

var errFaceDuplicates = errors.New("duplicates are whole photos: " +
	"leave out Settings.Crop face, and any encoder of faces")

// Duplicates returns what finds the rows of [Library.Features] that show one picture.
func (l *Library) Duplicates(ctx context.Context, seed uint64) (*duplicates.Finder, error) {
	unused, err := Keep(l, "duplicates", seed, func() (*duplicates.Finder, error) { return l.newFinder(ctx, seed) })
	if err != nil {
		return nil, err
	}
	faces, err := encoder.NewFaceReader(l.options.Report.OrSilent())
	if err != nil {
		return nil, err
	}
	return unused.Anew(faces), nil
}

func (l *Library) newFinder(ctx context.Context, seed uint64) (*duplicates.Finder, error) {
	items, err := l.Features(ctx)
	if err != nil {
		return nil, err
	}
	var photos *photoReader
	if !items.AreFaces() {
		photos = l.photoReaderOf(items)
	} else if items.Paths != nil {
		return nil, errFaceDuplicates
	}
	candidates, err := candidatesIn(ctx, items, seed)
	if err != nil {
		return nil, err
	}
	if photos == nil {
		return duplicates.NewFeatureFinder(candidates, seq.IfAny(items.Fingerprints, items.Usable())), nil
	}
	report := l.options.Report.OrSilent()
	evidence := duplicates.Evidence{Photos: photos, Progress: report.Looking, Warn: report.Warn}
	if items.digest != nil {
		evidence.Version = fmt.Sprintf("%s, of %x", candidatesRecipe(seed), items.digest)
	}
	if evidence.Times, err = l.timesOfRows(ctx, items); err != nil {
		return nil, err
	}
	return duplicates.NewFinder(candidates, evidence, seed), nil
}

// timesOfRows comes from the catalogue's facts, so that no photo need be read.
func (l *Library) timesOfRows(ctx context.Context, items *Collection) (_ []time.Time, err error) {
	var facts []photo.Facts
	if photos, fault := l.describe(ctx); fault == nil && slices.Equal(photos.items.Paths, items.Paths) {
		facts = photos.facts // the columns share them
	} else {
		files := seq.Map(items.Paths, func(path string) photo.File { return photo.File{Path: path} })
		if facts, err = readFacts(ctx, files, l.options.Report.OrSilent().Warn); err != nil {
			return nil, err
		}
	}
	return seq.Map(items.Usable(), func(item int) time.Time { return facts[item].Taken }), nil
}

// candidatesRecipe has a number that must change whenever the search does.
func candidatesRecipe(seed uint64) string { return fmt.Sprint("candidate duplicates 2, seed ", seed) }

// candidatesIn keeps the outcome of the neighbour search for features that the catalogue has.
func candidatesIn(ctx context.Context, items *Collection, seed uint64) ([]duplicates.Pair, error) {
	packed, err := items.derive(candidatesRecipe(seed), func() ([]float32, error) {
		pairs, err := duplicates.Candidates(ctx, matrix.MainViews(items.Views), seed)
		return packPairs(pairs), err
	})
	if err != nil {
		return nil, err
	}
	return unpackPairs(packed), nil
}

// packPairs starts with a 0, since an entry cannot be empty.
func packPairs(pairs []duplicates.Pair) []float32 {
	packed := []float32{0}
	for _, pair := range pairs {
		var isClear float32
		if pair.Clear {
			isClear = 1
		}
		a, b := math.Float32frombits(uint32(pair.A)), math.Float32frombits(uint32(pair.B))
		packed = append(packed, a, b, pair.Ratio, isClear)
	}
	return packed
}

func unpackPairs(packed []float32) (pairs []duplicates.Pair) {
	for rest := packed[1:]; len(rest) >= 4; rest = rest[4:] {
		a, b := math.Float32bits(rest[0]), math.Float32bits(rest[1])
		pairs = append(pairs, duplicates.Pair{A: int32(a), B: int32(b), Ratio: rest[2], Clear: rest[3] == 1})
	}
	return pairs
}
