package library

import (
	"context"
	"fmt"
	"math"

	"facefold/internal/linalg"
	"facefold/internal/parallel"
	"facefold/matrix"
)

// DistanceColumn is the name of the column that [Frame.Near] adds.
const DistanceColumn = "distance"

// Near returns the frame with the column distance: how far each item's first view lies from that of the named one.
func (f *Frame) Near(ctx context.Context, name string) (*Frame, error) {
	features, err := f.library.Features(ctx)
	if err != nil {
		return nil, err
	}
	item, err := features.Find(name)
	if err != nil {
		return nil, err
	}
	if features.Rows[item] < 0 {
		return nil, fmt.Errorf("%s has no features: %s", name, features.Notes[item])
	}
	const rowsPerTask = 1024
	x := matrix.MainViews(features.Views)[0].X
	own := x.Row(features.Rows[item])
	distances := make([]float64, x.Rows)
	err = parallel.Blocks(ctx, x.Rows, rowsPerTask, func(from, to int) {
		for row := from; row < to; row++ {
			distances[row] = math.Sqrt(float64(linalg.SquaredDistance(own, x.Row(row))))
		}
	})
	return f.With(DistanceColumn, columnOfRows(f.Items, features, distances)), err
}
