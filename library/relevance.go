package library

import (
	"context"
	"errors"
	"math"

	"facefold/encoder"
	"facefold/internal/filenames"
	"facefold/internal/linalg"
	"facefold/internal/parallel"
	"facefold/internal/seq"
	"facefold/matrix"
)

// ErrNoWords is returned for features in which words are no directions.
var ErrNoWords = errors.New(
	"words need SigLIP 2's pooled view, from photos, from embed, or as an array or file named pooled")

// RelevanceColumn is the name of the column that [Frame.Search] adds.
const RelevanceColumn = "relevance"

// Search returns the frame with the column relevance: how well each item fits a text, from 0 to 1.
// From [encoder.ClearFit] on, it clearly fits.
func (f *Frame) Search(ctx context.Context, text string) (*Frame, error) {
	l := f.library
	features, err := l.Features(ctx)
	if err != nil {
		return nil, err
	}
	view, describer := features.Source.Describer()
	if view < 0 {
		return nil, ErrNoWords
	}
	byRow, err := Keep(l, "relevance", text, func() ([]float64, error) {
		search, err := encoder.NewSearch(ctx, describer, text, l.options.Report)
		if err != nil {
			return nil, err
		}
		cosines, err := projections(ctx, features.Views[view], search.Direction)
		return seq.Map(cosines, search.Relevance), err
	})
	if err != nil {
		return nil, err
	}
	return f.With(RelevanceColumn, columnOfRows(f.Items, features, byRow)), nil
}

// projections returns the product of a direction with each row, at unit length.
func projections(ctx context.Context, view matrix.View, direction []float32) ([]float64, error) {
	const rowsPerTask = 1024
	all := make([]float64, view.X.Rows)
	origin := matrix.Convert[float32](matrix.Column(view.Origin)).Data
	return all, parallel.Blocks(ctx, len(all), rowsPerTask, func(from, to int) {
		for row := from; row < to; row++ {
			x := view.X.Row(row)
			if len(origin) > 0 {
				x = append([]float32(nil), x...)
				linalg.Axpy(1, origin, x)
			}
			if square := linalg.Dot(x, x); square > 0 {
				all[row] = float64(linalg.Dot(x, direction)) / math.Sqrt(float64(square))
			}
		}
	})
}

// columnOfRows turns a number for each row of the features into a column of the items.
func columnOfRows(items, features *Collection, byRow []float64) Column {
	return NumberColumn(seq.Map(items.RowsIn(features), func(row int) float64 {
		if row < 0 {
			return math.NaN()
		}
		return byRow[row]
	}))
}

// RowsIn returns the row of each item in the features of the same library, or -1.
// If those are of faces and the items are whole photos, a photo goes with its first face, which is its largest.
func (c *Collection) RowsIn(features *Collection) []int {
	if c == features || !features.AreFaces() {
		return features.Rows
	}
	rowOf := map[string]int{}
	for item := len(features.IDs) - 1; item >= 0; item-- {
		rowOf[filenames.PhotoOf(features.IDs[item])] = features.Rows[item]
	}
	return seq.Map(c.IDs, func(id string) int {
		if row, isKnown := rowOf[id]; isKnown {
			return row
		}
		return -1
	})
}
