package likelihood

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat"

	"facefold/internal/seq"
	"facefold/internal/testkit"
	"facefold/score/internal/stats"
)

// The oracle draws the strengths themselves. Items with middling scores are better known, and make up the part.
func TestWorthOfAPartIsThatOfItsStrengths(t *testing.T) {
	const items, pairs, slope, middling = 20000, 2000, 1.3, 0.8
	for _, partSD := range []float64{0.6, 1, 1.4} {
		random := testkit.Random(1)
		scores := seq.Tabulate(items, func(int) float64 { return random.NormFloat64() })
		inPart := func(item int) bool { return math.Abs(scores[item]) < middling }
		missed := seq.Tabulate(items, func(item int) float64 {
			if inPart(item) {
				return partSD * random.NormFloat64()
			}
			return 1.5 * random.NormFloat64()
		})
		strengths := seq.Tabulate(items, func(item int) float64 { return slope*scores[item] + missed[item] })
		check := Check{variances: []weighted{{variance: stat.Variance(strengths, nil)}}}
		for range pairs {
			a, b := random.IntN(items), random.IntN(items)
			if random.Float64() > 1/(1+math.Exp(strengths[b]-strengths[a])) {
				a, b = b, a
			}
			check.HeldOut = append(check.HeldOut, HeldOutPair{Lead: scores[a] - scores[b], Weight: 1})
		}

		worth, members := check.Worth(stat.StdDev(scores, nil)), seq.Where(items, inPart)
		part := Part{
			Spread: stat.StdDev(seq.At(scores, members), nil) / worth.Spread,
			Doubt:  stat.Variance(seq.At(missed, members), nil) / stat.Variance(missed, nil),
		}
		correlation := stats.Correlation(seq.At(scores, members), seq.At(strengths, members))
		low, high := worth.Interval(part)
		if stated := worth.Correlation(part); math.Abs(stated-correlation) > 0.05 || correlation < low || correlation > high {
			t.Errorf("the correlation is %.3f, and %.3f (%.3f to %.3f) is stated", correlation, stated, low, high)
		}
		errorSD := stats.RMS(seq.At(stats.Minus(strengths, scores), members))
		if stated := worth.ErrorSD(part); math.Abs(stated/errorSD-1) > 0.08 {
			t.Errorf("the error is %.3f, and %.3f is stated", errorSD, stated)
		}
	}
}
