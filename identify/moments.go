package identify

import (
	"math"

	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/matrix"
)

func sumOfSquares(values []float32) (sum float64) {
	for _, value := range values {
		sum += float64(value) * float64(value)
	}
	return sum
}

func normalise(row []float32) {
	if length := math.Sqrt(sumOfSquares(row)); length > 0 {
		linalg.Scale(float32(1/length), row)
	}
}

func columnMeans(x matrix.F32) []float32 {
	sums := matrix.New[float64](1, x.Cols)
	for i := range x.Rows {
		for j, value := range x.Row(i) {
			sums.Data[j] += float64(value) / float64(x.Rows)
		}
	}
	return matrix.Convert[float32](sums).Data
}

func centred(x matrix.F32, mean []float32) matrix.F32 {
	x = x.Clone()
	for i := range x.Rows {
		linalg.Axpy(-1, mean, x.Row(i))
	}
	return x
}

func personMeans(x matrix.F32, members [][]int) matrix.F32 {
	means := matrix.New[float32](len(members), x.Cols)
	for person, rows := range members {
		for _, row := range rows {
			linalg.Axpy(1/float32(len(rows)), x.Row(row), means.Row(person))
		}
	}
	return means
}

// rowsToLearnFrom bounds the eigenproblem of [principalAxes], whose size is the lesser of the rows and the columns.
func rowsToLearnFrom(columns int) int {
	const largestProblem = 600
	if columns > largestProblem {
		return largestProblem
	}
	return 30_000
}

// smallerProduct returns xxᵀ or xᵀx, which have the same nonzero eigenvalues.
func smallerProduct(x matrix.F32) matrix.F32 {
	if x.Rows < x.Cols {
		return linalg.Gram(x)
	}
	return linalg.Scatter(x)
}

// principalAxes returns the eigenvalues of xᵀx that stand above rounding,
// largest first, and a unit eigenvector for each, one a row. There is at least
// one: a row of zeros, if x is all zeros.
func principalAxes(x matrix.F32) (values []float64, axes matrix.F32, err error) {
	all, vectors, err := linalg.EigenSym(matrix.Convert[float64](smallerProduct(x)))
	if err != nil {
		return nil, axes, err
	}
	var order []int
	for i := len(all) - 1; i >= 0 && all[i] > max(1e-6*all[len(all)-1], 0); i-- {
		order = append(order, i)
	}
	if order == nil {
		return []float64{0}, matrix.New[float32](1, x.Cols), nil
	}
	if axes = matrix.Convert[float32](vectors.Gather(order)); x.Rows < x.Cols {
		axes = linalg.Mul(axes, x)
		for i := range axes.Rows {
			normalise(axes.Row(i))
		}
	}
	return seq.At(all, order), axes, nil
}
