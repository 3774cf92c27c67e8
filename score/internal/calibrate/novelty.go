package calibrate

import (
	"context"

	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/neighbors"
	"facefold/score/internal/gp"
	"facefold/score/internal/preprocess"
	"facefold/score/internal/stats"
)

// NoveltyDetector finds the items that are far from all the rated ones, where held-out errors say nothing.
type NoveltyDetector struct {
	Rated matrix.F32 // their PCA scores
	Limit float64    // on the squared distance to the nearest
}

// NewNoveltyDetector sets the limit from the distances between the rated groups.
func NewNoveltyDetector(ctx context.Context, in gp.Inputs, o gp.Observations) (*NoveltyDetector, error) {
	const margin, leastLimit = 2.5, 0.25 // the views have a total variance of 1
	groups := in.ShuffledGroups(o)
	oneOfEach := in.Gather(seq.Tabulate(min(len(groups), gp.MostLandmarks), func(g int) int { return o.Items[groups[g][0]] }))
	lists, err := neighbors.All(ctx, oneOfEach.PCAScores, 1, neighbors.Options{Search: neighbors.Exact})
	if err != nil {
		return nil, err
	}
	rated := in.PCAScores.Gather(in.Landmarks(o, min(o.Len(), gp.MostExactRatings)))
	return &NoveltyDetector{rated, max(margin*stats.Quantile(0.95, fullDistances(oneOfEach, lists)), leastLimit)}, nil
}

// fullDistances adds each row's PCA reconstruction error to its distance among the components.
func fullDistances(f preprocess.Features, nearest neighbors.Lists) []float64 {
	residual := make([]float64, f.Len())
	for _, view := range f.Of(preprocess.ScaledView) {
		linalg.Axpy(1, linalg.SquaredNorms(view), residual)
	}
	linalg.Axpy(-1, linalg.SquaredNorms(f.PCAScores), residual)
	return seq.Tabulate(f.Len(), func(i int) float64 { return float64(nearest.SquaredDistance[i]) + max(residual[i], 0) })
}

// detect marks the novel rows. A nil detector marks none.
func (d *NoveltyDetector) detect(ctx context.Context, f preprocess.Features) ([]bool, error) {
	if d == nil {
		return make([]bool, f.Len()), nil
	}
	lists, err := neighbors.Query(ctx, d.Rated, f.PCAScores, 1)
	if err != nil {
		return nil, err
	}
	distances := fullDistances(f, lists)
	return seq.Tabulate(f.Len(), func(i int) bool { return distances[i] > d.Limit && lists.SquaredDistance[i] > 0 }), nil
}
