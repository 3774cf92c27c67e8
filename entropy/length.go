package entropy

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/combin"

	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/neighbors"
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
	sizes := subsetSizes(n, k, steps, shrink)
	return ladder{sizes, seq.Map(sizes, func(p int) []float64 { return edgeWeights(n, p, k, min(depth, n-1)) })}
}

func subsetSizes(n, k, steps int, shrink float64) (sizes []int) {
	spaced := floats.LogSpan(make([]float64, steps), float64(n), max(float64(n)/shrink, float64(k+1)))
	return slices.Compact(seq.Map(spaced, func(size float64) int { return int(math.Round(size)) }))
}

// perRow returns E[L]/p at each size, given the mean d^γ to each neighbour.
func (l ladder) perRow(means []float64) []float64 {
	return seq.Map(l.weights, func(weights []float64) float64 { return floats.Dot(weights, means[:len(weights)]) })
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
	intercept, slope := stat.LinearRegression(seq.Map(sizes, func(p int) float64 { return math.Log(float64(p)) }), seq.Map(lengths, math.Log), nil, false)
	return Line{Sizes: sizes, Lengths: lengths, Slope: slope, Intercept: intercept, Dimension: s.fromGrowth((1 - slope) / s.gamma)}
}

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

// Resampling holds the counts of the published procedure, which draws the
// subsets that [Line] averages over exactly. It costs a search for each.
type Resampling struct {
	Runs    int // M: lines fitted
	Subsets int // N: random subsets averaged at each size
	Sizes   int // Q: sizes, from all rows down to half of them
}

func (r Resampling) check() error {
	const mostSearches = 1e6
	if r != (Resampling{}) && (r.Runs < 1 || r.Subsets < 1 || r.Sizes < 2 || float64(r.Runs)*float64(r.Subsets)*float64(r.Sizes) > mostSearches) {
		return fmt.Errorf("resampling needs M and N of at least 1, Q of at least 2, and a product of at most a million, not %d, %d and %d", r.Runs, r.Subsets, r.Sizes)
	}
	return nil
}

func (s *sample) resample(ctx context.Context, r Resampling, seed uint64) (*Resampled, error) {
	random, sizes := rand.New(rand.NewPCG(seed, 0)), subsetSizes(s.x.Rows, s.k, r.Sizes, lineShrink)
	var mean Resampled
	for range r.Runs {
		lengths := make([]float64, len(sizes))
		for q, p := range sizes {
			for range r.Subsets {
				lists, err := neighbors.All(ctx, s.x.Gather(random.Perm(s.x.Rows)[:p]), s.k, neighbors.Options{Seed: seed})
				if err != nil {
					return nil, err
				}
				for _, squared := range lists.SquaredDistance {
					lengths[q] += math.Pow(float64(squared), s.gamma/2) / float64(r.Subsets)
				}
			}
		}
		line := s.fitLine(sizes, lengths)
		m := float64(rounded(line.Dimension))
		mean.Dimension += line.Dimension / float64(r.Runs)
		mean.RoundedDimension += m / float64(r.Runs)
		mean.EntropyBits += m / s.gamma * (line.Intercept - logBeta(m, s.k, s.gamma)) / math.Ln2 / float64(r.Runs)
	}
	return &mean, nil
}
