package entropy

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/combin"
)

// edgeWeights returns, for each of a row's first depth neighbours among n rows,
// the probability that it is one of the row's k nearest in a random subset of p
// rows. The j-th is the r-th with probability C(j−1, r−1)·C(n−1−j, p−1−r)/C(n−1, p−1).
func edgeWeights(n, p, k, depth int) []float64 {
	choose := func(n, k int) float64 { return combin.LogGeneralizedBinomial(float64(n), float64(k)) }
	weights := make([]float64, depth)
	for r := 1; r <= k; r++ {
		for j := r; j <= min(depth, n-p+r); j++ {
			weights[j-1] += math.Exp(choose(j-1, r-1) + choose(n-1-j, p-1-r) - choose(n-1, p-1))
		}
	}
	weights[depth-1] += float64(k) - floats.Sum(weights) // the last stands in for all beyond it
	return weights
}

// logBeta returns log β, where β = V^(−γ/m)·Σᵣ Γ(r + γ/m)/Γ(r) and V is the volume of the unit m-ball.
func logBeta(m float64, k int, gamma float64) float64 {
	sum := 0.0
	for r := 1.0; r <= float64(k); r++ {
		sum += math.Exp(logGamma(r+gamma/m) - logGamma(r))
	}
	return math.Log(sum) - gamma/m*(m/2*math.Log(math.Pi)-logGamma(m/2+1))
}

func logGamma(x float64) float64 {
	value, _ := math.Lgamma(x)
	return value
}

// A ladder is descending subset sizes, with the edge weights of each.
type ladder struct {
	sizes   []int
	weights [][]float64
}

// newLadder spaces up to steps sizes evenly in ratio, from n down to n/shrink.
func newLadder(n, k, depth, steps int, shrink float64) ladder {
	l := ladder{sizes: subsetSizes(n, k, steps, shrink)}
	for _, p := range l.sizes {
		l.weights = append(l.weights, edgeWeights(n, p, k, min(depth, n-1)))
	}
	return l
}

func subsetSizes(n, k, steps int, shrink float64) (sizes []int) {
	for _, size := range floats.LogSpan(make([]float64, steps), float64(n), max(float64(n)/shrink, float64(k+1))) {
		sizes = append(sizes, int(math.Round(size)))
	}
	return slices.Compact(sizes)
}

// perRow returns E[L]/p at each size, given the mean d^γ to each neighbour.
func (l ladder) perRow(means []float64) []float64 {
	lengths := make([]float64, len(l.sizes))
	for q, weights := range l.weights {
		lengths[q] = floats.Dot(weights, means[:len(weights)])
	}
	return lengths
}

// lineSizes and lineShrink give the subsets of the published line: from all rows to half of them.
const lineSizes, lineShrink = 10, 2

func (m *measurement) line() Line {
	l := newLadder(m.x.Rows, m.k, m.depth, lineSizes, lineShrink)
	lengths := l.perRow(m.whole.lengths)
	for q, p := range l.sizes {
		lengths[q] *= float64(p)
	}
	return m.fitLine(l.sizes, lengths)
}

func (s *sample) fitLine(sizes []int, lengths []float64) Line {
	x, y := make([]float64, len(sizes)), make([]float64, len(sizes))
	for q, p := range sizes {
		x[q], y[q] = math.Log(float64(p)), math.Log(lengths[q])
	}
	intercept, slope := stat.LinearRegression(x, y, nil, false)
	return Line{Sizes: sizes, Lengths: lengths, Slope: slope, Intercept: intercept, Dimension: s.fromGrowth((1 - slope) / s.gamma)}
}
