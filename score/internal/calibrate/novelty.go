package calibrate

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"facefold/duplicates/detect"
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
	Rated     matrix.F32 // their PCA scores
	Neighbors int
	Limit     float64 // on the mean squared distance to so many nearest
	// Low and High bound the first components. Among many features, a group that differs along one hardly shows in the distances.
	Low, High []float64
}

// NewNoveltyDetector sets the limit at the loneliest of the rated items, each without its own group.
func NewNoveltyDetector(ctx context.Context, in gp.Inputs, o gp.Observations) (*NoveltyDetector, error) {
	const nearest, mostOfGroup = 3, 8
	const leastLimit = 0.1 // the views have a total variance of 1
	groups := in.ShuffledGroups(o)
	rows := slices.Concat(seq.Map(groups, func(members []int) []int { return members[:min(len(members), mostOfGroup)] })...)
	some := o.Subset(rows[:min(len(rows), gp.MostLandmarks)])
	f, k, largest := in.Gather(some.Items), min(nearest, len(groups)-1), len(slices.MaxFunc(groups, func(a, b []int) int { return len(a) - len(b) }))
	lists, err := neighbors.All(ctx, f.PCAScores, min(k+min(largest, mostOfGroup)-1, some.Len()-1), neighbors.Options{Search: neighbors.Exact})
	if err != nil {
		return nil, err
	}
	outside := neighbors.Lists{K: k}
	for i, group := range some.Groups {
		index, distances := lists.Row(i)
		others := seq.Where(lists.K, func(j int) bool { return some.Groups[index[j]] != group })[:k]
		outside.Index, outside.SquaredDistance = append(outside.Index, seq.At(index, others)...), append(outside.SquaredDistance, seq.At(distances, others)...)
	}
	// The loneliest of a few may be quite ordinary, and one stray must not hide all that are like it.
	logs := seq.Map(fullDistances(f, outside), func(distance float64) float64 { return math.Log(distance + leastLimit/10) })
	median := stats.Quantile(0.5, logs)
	sd := stats.TrimmedSD(seq.Map(logs, func(value float64) float64 { return value - median }))
	fewness := 1 + 7/float64(len(groups))
	limit := math.Exp(stats.Clamp(stats.Quantile(0.995, logs), median+2*fewness*sd, median+4.5*fewness*sd))
	rated := in.PCAScores.Gather(in.Landmarks(o, min(o.Len(), gp.MostExactRatings)))
	d := &NoveltyDetector{Rated: rated, Neighbors: k, Limit: max(limit, leastLimit)}
	for j := range min(rated.Cols, preprocess.LeadingColumns) {
		places := seq.Map(o.Items, func(item int) float64 { return float64(in.PCAScores.At(item, j)) })
		mean, sd := stat.MeanStdDev(places, nil)
		reach := (3 + float64(j)/4) * (1 + 4/float64(len(groups))) * max(sd, leastLimit/2)
		d.Low, d.High = append(d.Low, min(mean-reach, stats.Quantile(0.002, places))), append(d.High, max(mean+reach, stats.Quantile(0.998, places)))
	}
	return d, nil
}

// fullDistances adds each row's PCA reconstruction error to its mean squared distance among the components.
func fullDistances(f preprocess.Features, nearest neighbors.Lists) []float64 {
	residual := make([]float64, f.Len())
	for _, view := range f.Of(preprocess.ScaledView) {
		linalg.Axpy(1, linalg.SquaredNorms(view), residual)
	}
	linalg.Axpy(-1, linalg.SquaredNorms(f.PCAScores), residual)
	return seq.Tabulate(f.Len(), func(i int) float64 {
		_, distances := nearest.Row(i)
		total := max(residual[i], 0)
		for _, distance := range distances {
			total += float64(distance) / float64(nearest.K)
		}
		return total
	})
}

// Detect marks the novel rows. A nil detector marks none.
func (d *NoveltyDetector) Detect(ctx context.Context, f preprocess.Features) ([]bool, error) {
	if d == nil {
		return make([]bool, f.Len()), nil
	}
	lists, err := neighbors.Query(ctx, d.Rated, f.PCAScores, min(d.Neighbors, d.Rated.Rows))
	if err != nil {
		return nil, err
	}
	distances := fullDistances(f, lists)
	return seq.Tabulate(f.Len(), func(i int) bool {
		far := distances[i] > d.Limit
		for j, place := range f.PCAScores.Row(i)[:len(d.Low)] {
			far = far || float64(place) < d.Low[j] || float64(place) > d.High[j]
		}
		return far && lists.SquaredDistance[i*lists.K] > 0
	}), nil
}

// MarkRated marks the rows that are rated items, or copies of them at another size or quality.
// A nil detector marks none.
func (d *NoveltyDetector) MarkRated(ctx context.Context, f preprocess.Features, marks []bool) error {
	const furthest = 10
	if d == nil {
		return nil
	}
	k := max(min(furthest, d.Rated.Rows-1), 1)
	// Among few components, any margin beyond rounding would take in other items.
	margin := 1e-12
	var detector *detect.Detector
	if d.Rated.Cols == preprocess.PCAColumns {
		margin = d.Limit / 200 // for another CPU or precision
		among, err := neighbors.All(ctx, d.Rated, k, neighbors.Options{Search: neighbors.Exact})
		if err != nil {
			return err
		}
		// A copy that is missed flatters a model, and a new item that is left out costs little, so this is lenient.
		detector = detect.New(among, detect.Options{Strictness: detect.Lenient, Columns: d.Rated.Cols})
	}
	lists, err := neighbors.Query(ctx, d.Rated, f.PCAScores, k)
	for i := 0; i < f.Len() && err == nil; i++ {
		_, distances := lists.Row(i)
		marks[i] = marks[i] || float64(distances[0]) <= margin || detector != nil && detector.IsCopy(distances)
	}
	return err
}
