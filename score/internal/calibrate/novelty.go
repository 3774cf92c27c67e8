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
	distances := fullDistances(reconstructionErrors(f), outside)
	logs := seq.Map(distances, func(distance float64) float64 { return math.Log(distance + leastLimit/10) })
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

// reconstructionErrors returns each row's squared distance from the span of the principal components.
func reconstructionErrors(f preprocess.Features) []float64 {
	residual := make([]float64, f.Len())
	for _, view := range f.Of(preprocess.ScaledView) {
		linalg.Axpy(1, linalg.SquaredNorms(view), residual)
	}
	linalg.Axpy(-1, linalg.SquaredNorms(f.PCAScores), residual)
	return seq.Map(residual, func(squared float64) float64 { return max(squared, 0) })
}

// fullDistances adds each row's reconstruction error to its mean squared distance among the components.
func fullDistances(residual []float64, nearest neighbors.Lists) []float64 {
	return seq.Tabulate(len(residual), func(i int) float64 {
		_, distances := nearest.Row(i)
		total := residual[i]
		for _, distance := range distances {
			total += float64(distance) / float64(nearest.K)
		}
		return total
	})
}

// Detect marks the novel rows. A nil detector marks none.
func (d *NoveltyDetector) Detect(ctx context.Context, f preprocess.Features) ([]bool, error) {
	novel := make([]bool, f.Len())
	if d == nil {
		return novel, nil
	}
	k, residual := min(d.Neighbors, d.Rated.Rows), reconstructionErrors(f)
	doubtful := d.doubtful(f.PCAScores, residual, k)
	if len(doubtful) == 0 {
		return novel, ctx.Err()
	}
	lists, err := neighbors.Query(ctx, d.Rated, f.PCAScores.Gather(doubtful), k)
	if err != nil {
		return nil, err
	}
	for at, distance := range fullDistances(seq.At(residual, doubtful), lists) {
		far := distance > d.Limit || d.isOutside(f.PCAScores.Row(doubtful[at]))
		novel[doubtful[at]] = far && lists.SquaredDistance[at*k] > 0
	}
	return novel, nil
}

func (d *NoveltyDetector) isOutside(scores []float32) bool {
	for j, place := range scores[:len(d.Low)] {
		if float64(place) < d.Low[j] || float64(place) > d.High[j] {
			return true
		}
	}
	return false
}

// doubtful lists the rows whose nearest must be found. Any k rated items within the limit show that a row is not far,
// and most rows meet so many among the first few that are tried.
func (d *NoveltyDetector) doubtful(scores matrix.F32, residual []float64, k int) []int {
	const atOnce, mostTried = 128, 1024
	const margin = 1 + 1e-4 // on the squared lengths, for the rounding of a distance from inner products
	pending, own := seq.UpTo(scores.Rows), linalg.SquaredNorms(scores)
	wanted := slices.Repeat([]int{k}, scores.Rows)
	memory, release := linalg.Borrow[float32](scores.Rows, scores.Cols+atOnce)
	defer release()
	rows, room := memory.Data[:len(scores.Data)], memory.Data[len(scores.Data):]
	for from := 0; from < min(d.Rated.Rows, mostTried) && len(pending) > 0; from += atOnce {
		some := d.Rated.Slice(from, min(from+atOnce, d.Rated.Rows))
		theirs := seq.Map(linalg.SquaredNorms(some), func(squared float64) float32 { return float32(margin * squared) })
		x := matrix.F32{Rows: len(pending), Cols: scores.Cols, Data: rows[:len(pending)*scores.Cols]}
		partial := matrix.F32{Rows: x.Rows, Cols: some.Rows, Data: room[:x.Rows*some.Rows]}
		for at, i := range pending {
			copy(x.Row(at), scores.Row(i))
			copy(partial.Row(at), theirs)
		}
		linalg.Whole(partial).AddMulT(-2, linalg.Whole(x), linalg.Whole(some))
		for at, i := range pending {
			wanted[i] -= countBelow(partial.Row(at), float32(d.Limit/margin-residual[i]-margin*own[i]), wanted[i])
		}
		pending = slices.DeleteFunc(pending, func(i int) bool { return wanted[i] == 0 })
	}
	return seq.Where(scores.Rows, func(i int) bool { return wanted[i] > 0 || d.isOutside(scores.Row(i)) })
}

// countBelow stops counting at most.
func countBelow(values []float32, limit float32, most int) (count int) {
	for _, value := range values {
		if value < limit {
			if count++; count == most {
				break
			}
		}
	}
	return count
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
