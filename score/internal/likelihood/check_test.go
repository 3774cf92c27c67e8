package likelihood

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"facefold/internal/seq"
	"facefold/internal/testkit"
)

// The oracle draws errors from the mixture, and counts those within the margin.
func TestMixtureMarginHoldsNineErrorsInTen(t *testing.T) {
	const draws = 50000
	random := testkit.Random(1)
	for parts := 1; parts <= 8; parts++ {
		sds := seq.Tabulate(parts, func(int) float64 { return math.Exp(2 * random.NormFloat64()) })
		chances := normalized(seq.Tabulate(parts, func(int) float64 { return random.NormFloat64() }))
		margin, part := mixtureMargin(sds, chances), distuv.NewCategorical(chances, random)
		within := 0.0
		for range draws {
			if math.Abs(sds[int(part.Rand())]*random.NormFloat64()) <= margin {
				within++
			}
		}
		if share := within / draws; math.Abs(share-0.9) > 0.005 {
			t.Errorf("the margin %.3f holds %.3f of the errors, for %.3f with chances %.3f", margin, share, sds, chances)
		}
	}
}
