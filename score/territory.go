package score

import (
	"context"

	"facefold/internal/linalg"
	"facefold/matrix"
	"facefold/neighbors"
)

// territory is where the rated items lie. Held-out errors say nothing of what happens outside it.
type territory struct {
	Rated matrix.F32 `json:"rated"` // their sketches
	Limit float64    `json:"limit"` // on the squared distance to the nearest
}

func (it *Items) newTerritory(ctx context.Context, seen observations) (*territory, error) {
	// In a collection of total variance 1, nothing nearer than leastLimit is unlike.
	const margin, leastLimit = 2.5, 0.25
	t := &territory{Rated: it.rows.sketch.Gather(it.landmarks(seen, min(seen.len(), mostExactRatings)))}
	groups := it.shuffledGroups(seen)
	apart := it.rows.gather(tabulate(min(len(groups), mostLandmarks), func(g int) int { return seen.items[groups[g][0]] }))
	lists, err := neighbors.All(ctx, apart.sketch, 1, neighbors.Options{Search: neighbors.Exact})
	if err != nil {
		return nil, err
	}
	t.Limit = max(margin*quantile(0.95, fullDistances(apart, lists)), leastLimit)
	return t, nil
}

// fullDistances adds the part of each row that lies outside the sketch to its distance within it.
func fullDistances(r rows, nearest neighbors.Lists) []float64 {
	outside := make([]float64, r.len())
	for _, part := range r.parts[:r.views] {
		linalg.Axpy(1, squaredLengths(part), outside)
	}
	linalg.Axpy(-1, squaredLengths(r.sketch), outside)
	return tabulate(r.len(), func(i int) float64 { return float64(nearest.SquaredDistance[i]) + max(outside[i], 0) })
}

// outside marks the rows that are unlike all the rated items.
func (t *territory) outside(ctx context.Context, r rows) ([]bool, error) {
	lists, err := neighbors.Query(ctx, t.Rated, r.sketch, 1)
	if err != nil {
		return nil, err
	}
	distances := fullDistances(r, lists)
	return tabulate(r.len(), func(i int) bool { return distances[i] > t.Limit && lists.SquaredDistance[i] > 0 }), nil
}
