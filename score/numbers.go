package score

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"facefold/internal/linalg"
	"facefold/matrix"
)

func sum(values []float64) float64 { return floats.Sum(values) }

func mean(values []float64) float64 { return stat.Mean(values, nil) }

func square(value float64) float64 { return value * value }

func quantile(p float64, values []float64) float64 {
	return stat.Quantile(p, stat.Empirical, slices.Sorted(slices.Values(values)), nil)
}

// correlation is Pearson's, and 0 where one side is constant.
func correlation(x, y []float64) float64 {
	if r := stat.Correlation(x, y, nil); finite(r) {
		return r
	}
	return 0
}

// tabulate returns value(0), …, value(n−1).
func tabulate[T any](n int, value func(i int) T) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = value(i)
	}
	return values
}

func upTo(n int) []int { return tabulate(n, func(i int) int { return i }) }

// number gives equal keys equal numbers, from 0 in order of appearance, and lists where each occurs.
func number[K comparable](keys []K) (numbers []int, members [][]int) {
	numbers, known := make([]int, len(keys)), map[K]int{}
	for i, key := range keys {
		n, ok := known[key]
		if !ok {
			n, known[key], members = len(members), len(members), append(members, nil)
		}
		numbers[i], members[n] = n, append(members[n], i)
	}
	return numbers, members
}

// minimize finds the least of f on [low, high], from a grid of the given
// number of steps and a few halvings around its best point.
func minimize(f func(float64) float64, low, high float64, steps, halvings int) (at, least float64) {
	at, least = high, math.Inf(1)
	try := func(x float64) bool {
		if x < low || x > high {
			return false
		}
		value := f(x)
		if value < least {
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

func firstColumn(m matrix.F64) []float64 { return m.Columns(0, 1).Data }

func ones(n int) matrix.F64 { return matrix.Column(slices.Repeat([]float64{1}, n)) }

func columnMeans(m matrix.F64) []float64 {
	means := make([]float64, m.Cols)
	for i := range m.Rows {
		linalg.Axpy(1/float64(m.Rows), m.Row(i), means)
	}
	return means
}

// addToRows adds scale·offset to every row of m.
func addToRows(m matrix.F64, scale float64, offset []float64) {
	for i := range m.Rows {
		linalg.Axpy(scale, offset, m.Row(i))
	}
}

// scaleRows returns a copy of m with row i multiplied by factor(i).
func scaleRows(m matrix.F64, factor func(i int) float64) matrix.F64 {
	m = m.Clone()
	for i := range m.Rows {
		linalg.Scale(factor(i), m.Row(i))
	}
	return m
}

func addToDiagonal(m matrix.F64, amount func(i int) float64) {
	for i := range m.Rows {
		m.Data[i*m.Cols+i] += amount(i)
	}
}

func squaredLengths[T matrix.Float](m matrix.Dense[T]) []float64 {
	return tabulate(m.Rows, func(i int) float64 { return float64(linalg.Dot(m.Row(i), m.Row(i))) })
}

// meanAndSpread returns the mean, exact where the values are equal, and the population's standard deviation.
func meanAndSpread(values, weights []float64) (float64, float64) {
	if slices.Min(values) == slices.Max(values) {
		return values[0], 0
	}
	return stat.PopMeanStdDev(values, weights)
}

func meanAbsolute(values []float64) float64 { return floats.Norm(values, 1) / float64(len(values)) }

func rootMeanSquare(values []float64) float64 {
	return floats.Norm(values, 2) / math.Sqrt(float64(len(values)))
}

func minus(a, b []float64) []float64 { return floats.SubTo(make([]float64, len(a)), a, b) }

// robustSpread is the standard deviation of normal errors, read from all but
// the largest tenth. Their median would vanish where most ratings are equal.
func robustSpread(errors []float64) float64 {
	const kept, keptSpread = 0.9, 0.789
	sizes := slices.Sorted(slices.Values(each(errors, math.Abs)))
	return rootMeanSquare(sizes[:max(int(kept*float64(len(sizes))), 1)]) / keptSpread
}

func distinct(values []float64) []float64 {
	return slices.Compact(slices.Sorted(slices.Values(values)))
}

// ridge returns the w that minimises ‖y − x·w‖² + Σⱼ penaltyⱼ·wⱼ², and each row's residual were it left out.
func ridge(x matrix.F64, y, penalty []float64) (weights, heldOut []float64, err error) {
	precision := linalg.Scatter(x)
	addToDiagonal(precision, func(j int) float64 { return penalty[j] })
	factor, err := linalg.NewCholesky(precision)
	if err != nil {
		return nil, nil, err
	}
	weights = factor.Solve(linalg.TMul(x, matrix.Column(y))).Data
	leverage := squaredLengths(linalg.MulT(x, factor.InverseFactor()))
	return weights, tabulate(x.Rows, func(i int) float64 { return (y[i] - linalg.Dot(x.Row(i), weights)) / (1 - leverage[i]) }), nil
}
