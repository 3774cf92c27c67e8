package entropy

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"facefold/internal/linalg"
	"facefold/internal/parallel"
	"facefold/matrix"
)

// likeliest returns Levina and Bickel's maximum-likelihood dimension from k
// neighbours, or 0 if they are all equally far. With two, that is the
// maximum-likelihood fit of TwoNN's Pareto law (Facco et al. 2017).
func (s *sample) likeliest(k int) float64 {
	sum := 0.0
	for i := range s.x.Rows {
		row := s.row(i)
		for _, share := range row[:k-1] {
			sum += math.Log(float64(row[k-1]) / float64(share))
		}
	}
	if sum == 0 {
		return 0
	}
	return s.gamma * float64(s.x.Rows*(k-1)) / sum
}

// dimensionFromAngles uses that independent directions in m dimensions have a
// mean squared cosine of 1/m. Once their common lean is taken out, that holds for
// the directions to a row's neighbours however far off those are, as long as
// the manifold is flat; curvature makes it read high.
func (s *sample) dimensionFromAngles() float64 {
	rows, k := min(s.x.Rows, 1000), min(s.depth, 12)
	spreads, squares := make([]float64, rows), make([]float64, rows)
	parallel.Range(rows, 64, func(from, to int) {
		directions := matrix.New[float32](k, s.x.Cols)
		for at := from; at < to; at++ {
			i := at * s.x.Rows / rows
			for j := range k {
				copy(directions.Row(j), s.x.Row(int(s.index[i*s.depth+j])))
				linalg.Axpy(-1, s.x.Row(i), directions.Row(j))
			}
			spreads[at], squares[at] = cosineMoments(linalg.Gram(directions))
		}
	})
	return s.fromGrowth(floats.Sum(squares) / max(floats.Sum(spreads), 1e-12))
}

// cosineMoments returns unbiased estimates of (tr Σ)² and tr Σ², for Σ the covariance of
// the unit vectors along those with the given products.
func cosineMoments(products matrix.F32) (spread, square float64) {
	k := float64(products.Rows)
	var total, squares, rowSquares float64
	for i := range products.Rows {
		row := 0.0
		for j, product := range products.Row(i) {
			if j != i {
				cosine := float64(product) / math.Sqrt(float64(products.At(i, i))*float64(products.At(j, j)))
				row, squares = row+cosine, squares+cosine*cosine
			}
		}
		total, rowSquares = total+row, rowSquares+row*row
	}
	lean, leanSquared := total/(k*(k-1)), (total*total-4*rowSquares+2*squares)/(k*(k-1)*(k-2)*(k-3))
	return 1 - 2*lean + leanSquared, (squares - 2*rowSquares/(k-2) + total*total/((k-1)*(k-2))) / (k * (k - 3))
}
