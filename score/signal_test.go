package score

import (
	"testing"

	"gonum.org/v1/gonum/stat"

	"facefold/internal/seq"
	"facefold/internal/testkit"
)

func TestTheScoreTestIsStandardNormalOnNoiseAndFindsASlope(t *testing.T) {
	const draws, rows = 600, 20
	random := testkit.Random(1)
	deviates := func(columns int, slope float64) []float64 {
		return seq.Tabulate(draws, func(int) float64 {
			x := testkit.Normal[float64](random, rows, columns)
			y := seq.Tabulate(rows, func(i int) float64 { return slope*x.At(i, 0) + random.NormFloat64() })
			return scoreTest(x, y)
		})
	}
	for _, columns := range []int{3, 40} {
		mean, sd := stat.MeanStdDev(deviates(columns, 0), nil)
		testkit.Close(t, "on noise", []float64{mean, sd}, []float64{0, 1}, 0.12)
	}
	if mean := stat.Mean(deviates(3, 1), nil); mean < 2 {
		t.Errorf("a slope gives a mean deviate of %.2f", mean)
	}
}
