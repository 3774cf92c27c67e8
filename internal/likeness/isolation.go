package likeness

import (
	"context"
	"slices"

	"facefold/internal/linalg"
	"facefold/internal/parallel"
	"facefold/matrix"
	"facefold/neighbors"
)

// Isolation returns each row's mean squared distance to its ten nearest others. The space is that of the views.
//
// The neighbours are found among the principal components. Their distances are then measured in all the features,
// since an outlier differs in just the directions that the components leave out.
func Isolation(ctx context.Context, views []matrix.View, space Space) ([]float32, error) {
	const nearest, tried, rowsPerTask = 10, 16, 64
	isolation := make([]float32, space.Points.Rows)
	if len(isolation) < 2 {
		return isolation, nil
	}
	lists, err := neighbors.All(ctx, space.Points, min(tried, len(isolation)-1), neighbors.Options{})
	if err != nil {
		return nil, err
	}
	s := newScaled(views)
	return isolation, parallel.Blocks(ctx, len(isolation), rowsPerTask, func(from, to int) {
		own, other := make([]float32, s.width), make([]float32, s.width)
		distances := make([]float32, lists.K)
		for row := from; row < to; row++ {
			s.read(row, own)
			others, _ := lists.Row(row)
			for k, neighbor := range others {
				s.read(int(neighbor), other)
				distances[k] = linalg.SquaredDistance(own, other)
			}
			slices.Sort(distances)
			counted := distances[:min(nearest, len(distances))]
			for _, distance := range counted {
				isolation[row] += distance / float32(len(counted))
			}
		}
	})
}
