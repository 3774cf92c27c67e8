package score

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"facefold/internal/seq"
	"facefold/score/internal/calibrate"
	"facefold/score/internal/likelihood"
	"facefold/score/internal/stats"
)

// judgeSample compares the rated items' held-out scores with those of the other items, less
// any that carry a note. It says what correlation to expect of those, or that none can be promised.
func (it *Items) judgeSample(ctx context.Context, fit likelihood.Fit, novelty *calibrate.NoveltyDetector, a *Accuracy) error {
	const sampled = 500
	a.ExpectedPC = a.PC
	others := it.collection.SampleExcept(fit.Seen.Items, sampled)
	if len(others) < min(fit.Observations.Len()/10, sampled/2)+fewestRatings {
		return nil
	}
	novel, err := novelty.Detect(ctx, it.collection.Gather(others))
	if err != nil {
		return err
	}
	if ordinary := seq.Where(len(others), func(i int) bool { return !novel[i] }); len(ordinary) >= fewestRatings {
		others = seq.At(others, ordinary)
	}
	means, err := fit.Posterior.Means(ctx, it.collection.Features, others)
	if err != nil {
		return err
	}
	theirs, own := means.Col(0), fit.Posterior.HeldOut.Col(0)
	// Thorndike's second case: if the rated items were chosen for variety, the scores of the others vary less.
	if ratio := stat.StdDev(theirs, nil) / stat.StdDev(own, nil); ratio < 1 && a.PC > 0 {
		a.ExpectedPC *= ratio / math.Sqrt(1-stats.Square(a.PC)*(1-stats.Square(ratio)))
	}
	// If the rated items come in groups, so may the others.
	groups, independent := len(seq.Distinct(fit.Observations.Groups)), len(others)
	if 3*groups < 2*fit.Observations.Len() {
		groups, independent = max(groups, fit.Observations.Len()/2), (independent+2)/3
	}
	size := 1 / (1/float64(groups) + 1/float64(independent))
	a.Unlike = differInScore(own, theirs, size) && a.Useful || it.differInFeatures(fit.Observations.Items, others, size)
	return nil
}

// differInScore tests for a shift of the mean, and by Kuiper's test for a hollow middle.
func differInScore(a, b []float64, size float64) bool {
	const leastGap, critical = 0.3, 2.3
	const leastShift, criticalZ = 0.35, 3.5
	if math.Abs(stats.Mean(a)-stats.Mean(b)) > max(leastShift, criticalZ/math.Sqrt(size))*max(stat.StdDev(a, nil), stat.StdDev(b, nil)) {
		return true
	}
	a, b = slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b))
	gaps := seq.Map(slices.Concat(a, b), func(score float64) float64 { return seq.MidRank(a, score) - seq.MidRank(b, score) })
	return slices.Max(gaps)-slices.Min(gaps) > max(leastGap, critical/math.Sqrt(size))
}

// differInFeatures tells whether the means along the main directions lie clearly further apart than chance would put them.
func (it *Items) differInFeatures(a, b []int, size float64) bool {
	const directions, leastShift = 16, 0.25
	x, squares := it.collection.PCAScores, 0.0
	count := float64(min(directions, x.Cols))
	for j := range int(count) {
		of := func(item int) float64 { return float64(x.At(item, j)) }
		own, theirs := seq.Map(a, of), seq.Map(b, of)
		squares += stats.Square(stats.Mean(own)-stats.Mean(theirs)) / (stat.Variance(slices.Concat(theirs, own[:len(own)/4]), nil) + math.SmallestNonzeroFloat32)
	}
	return squares-count/size > max(leastShift, (3*math.Sqrt(2*count)+5)/size)
}
