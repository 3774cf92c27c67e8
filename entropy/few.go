package entropy

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"facefold/matrix"
)

// OfFew returns the entropy in nats of a handful of points, given the distances
// between them, by the published fit at γ = 1 with at most k edges a point and
// the dimension rounded. It is for comparing with the literature: at this size
// the dimension is mostly noise. Fewer than three points give 0.
func OfFew(distances matrix.F64, k int) float64 {
	const highestDimension = 100 // for a line that rises as fast as the number of points
	n := distances.Rows
	if n < 3 {
		return 0
	}
	k = min(k, n-2) // a line needs two sizes
	means := make([]float64, n-1)
	for i := range n {
		floats.AddScaled(means, 1/float64(n), slices.Sorted(slices.Values(distances.Row(i)))[1:])
	}
	var logSizes, logLengths []float64
	for _, p := range subsetSizes(n, k, lineSizes, lineShrink) {
		length := max(float64(p)*floats.Dot(edgeWeights(n, p, k, n-1), means), math.SmallestNonzeroFloat64)
		logSizes, logLengths = append(logSizes, math.Log(float64(p))), append(logLengths, math.Log(length))
	}
	intercept, slope := stat.LinearRegression(logSizes, logLengths, nil, false)
	m := float64(rounded(1 / max(1-slope, 1.0/highestDimension)))
	return m * (intercept - logBeta(m, k, 1))
}
