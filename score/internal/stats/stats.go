// Package stats holds the small numerical tools that the parts of score share.
package stats

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/matrix"
)

// Range is a closed interval.
type Range struct {
	Min float64 `json:"min"`
	Max float64 `json:"max"`
}

// Unbounded is the range of all numbers.
var Unbounded = Range{math.Inf(-1), math.Inf(1)}

// RangeOf returns the least range that holds the values.
func RangeOf(values []float64) Range { return Range{slices.Min(values), slices.Max(values)} }

// Clamp returns the number in the range that is nearest to value.
func (r Range) Clamp(value float64) float64 { return Clamp(value, r.Min, r.Max) }

// Squeeze brings values into the range as Clamp does, but keeps their order. Only those within a hundredth of its ends move.
func (r Range) Squeeze(value float64) float64 {
	margin := (r.Max - r.Min) / 100
	if over := value - (r.Max - margin); over > 0 {
		return r.Max - margin*margin/(margin+over)
	} else if under := r.Min + margin - value; under > 0 {
		return r.Min + margin*margin/(margin+under)
	}
	return value
}

// Clamp returns the number from low to high that is nearest to value.
func Clamp(value, low, high float64) float64 { return min(max(value, low), high) }

// Finite tells whether value is neither NaN nor infinite.
func Finite(value float64) bool { return !math.IsNaN(value) && !math.IsInf(value, 0) }

// Indicator is 1 if the condition holds, and else 0.
func Indicator(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

// Square returns value².
func Square(value float64) float64 { return value * value }

// Minus returns a − b.
func Minus(a, b []float64) []float64 { return floats.SubTo(make([]float64, len(a)), a, b) }

// Mean is the arithmetic mean.
func Mean(values []float64) float64 { return stat.Mean(values, nil) }

// MeanAbs is the mean absolute value.
func MeanAbs(values []float64) float64 { return floats.Norm(values, 1) / float64(len(values)) }

// RMS is the root mean square.
func RMS(values []float64) float64 { return floats.Norm(values, 2) / math.Sqrt(float64(len(values))) }

// MeanSD returns the mean, exact where the values are equal, and the population's standard deviation.
func MeanSD(values, weights []float64) (float64, float64) {
	if slices.Min(values) == slices.Max(values) {
		return values[0], 0
	}
	return stat.PopMeanStdDev(values, weights)
}

// TrimmedSD estimates the standard deviation of normal errors from all but the
// largest tenth. Their median would vanish where most ratings are equal.
func TrimmedSD(errors []float64) float64 {
	const kept, keptSD = 0.9, 0.789
	sizes := slices.Sorted(slices.Values(seq.Map(errors, math.Abs)))
	return RMS(sizes[:max(int(kept*float64(len(sizes))), 1)]) / keptSD
}

// Quantile is the empirical quantile p of unsorted values.
func Quantile(p float64, values []float64) float64 {
	return stat.Quantile(p, stat.Empirical, slices.Sorted(slices.Values(values)), nil)
}

// Correlation is Pearson's, and 0 where one side is constant.
func Correlation(x, y []float64) float64 {
	if r := stat.Correlation(x, y, nil); Finite(r) {
		return r
	}
	return 0
}

// Minimize finds the least of f on [low, high], from a grid of the given
// number of steps and a few halvings around its best point.
func Minimize(f func(float64) float64, low, high float64, steps, halvings int) (at, least float64) {
	at, least = high, math.Inf(1)
	try := func(x float64) bool {
		if x < low || x > high {
			return false
		}
		if value := f(x); value < least {
			at, least = x, value
		}
		return at == x
	}
	step := (high - low) / float64(steps)
	for i := range steps + 1 {
		try(min(low+float64(i)*step, high))
	}
	for range halvings {
		step /= 2
		if !try(at - step) {
			try(at + step)
		}
	}
	return at, least
}

// Ridge returns the w that minimises ‖y − x·w‖² + Σⱼ penaltyⱼ·wⱼ², and the leave-one-out residuals.
func Ridge(x matrix.F64, y, penalty []float64) (weights, heldOut []float64, err error) {
	precision := linalg.Scatter(x)
	linalg.AddToDiagonal(precision, func(j int) float64 { return penalty[j] })
	factor, err := linalg.NewCholesky(precision)
	if err != nil {
		return nil, nil, err
	}
	weights = factor.Solve(linalg.TMul(x, matrix.Column(y))).Data
	leverage := linalg.SquaredNorms(linalg.MulT(x, factor.InverseFactor()))
	return weights, seq.Tabulate(x.Rows, func(i int) float64 { return (y[i] - linalg.Dot(x.Row(i), weights)) / (1 - leverage[i]) }), nil
}

// Sampler makes the random choices among some items. They depend only on the seed.
type Sampler struct {
	Seed     uint64
	shuffled []int // its prefixes are the samples
}

// NewSampler returns the sampler for n items.
func NewSampler(n int, seed uint64) Sampler {
	return Sampler{seed, Sampler{Seed: seed}.Random("samples").Perm(n)}
}

// Random returns a generator of its own for each purpose.
func (s Sampler) Random(purpose string) *rand.Rand {
	stream := uint64(0)
	for _, letter := range purpose {
		stream = stream*31 + uint64(letter)
	}
	return rand.New(rand.NewPCG(s.Seed, stream))
}

// Sample returns count random items, or all of them, ascending.
func (s Sampler) Sample(count int) []int {
	return slices.Sorted(slices.Values(s.shuffled[:min(count, len(s.shuffled))]))
}

// SampleExcept returns up to count random items that are not listed.
func (s Sampler) SampleExcept(listed []int, count int) (items []int) {
	taken := seq.Set(listed)
	for _, item := range s.shuffled {
		if !taken[item] && len(items) < count {
			items = append(items, item)
		}
	}
	return items
}
