package calibrate

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"facefold/internal/seq"
	"facefold/internal/testkit"
)

// The distributions' own functions give each quantile's exact coverage.
func TestTheQuantileCoversResidualsOfAnyShapeAndVariesLessThanOneRank(t *testing.T) {
	const draws, residuals = 2000, 100
	random := testkit.Random(1)
	type shape interface {
		Quantile(float64) float64
		CDF(float64) float64
	}
	for name, c := range map[string]struct {
		shape
		tolerance float64
	}{
		"normal":     {distuv.UnitNormal, 0.003},
		"uniform":    {distuv.Uniform{Min: -1, Max: 1}, 0.017},
		"Laplace":    {distuv.Laplace{Scale: 1}, 0.017},
		"long tails": {distuv.StudentsT{Sigma: 1, Nu: 2}, 0.017},
	} {
		var steady, plain []float64
		for range draws {
			z := seq.Tabulate(residuals, func(int) float64 { return c.Quantile(random.Float64()) })
			steady = append(steady, 2*c.CDF(ConformalQuantile(z, 0))-1)
			plain = append(plain, 2*c.CDF(conformalSize(z))-1)
		}
		mean, sd := stat.MeanStdDev(steady, nil)
		t.Logf("%s: %.4f, sd %.4f against %.4f", name, mean, sd, stat.StdDev(plain, nil))
		if math.Abs(mean-0.9) > c.tolerance || name == "normal" && sd > 0.95*stat.StdDev(plain, nil) {
			t.Errorf("%s residuals are covered %.3f of the time, with a deviation of %.3f", name, mean, sd)
		}
	}
}
