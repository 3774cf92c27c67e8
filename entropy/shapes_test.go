package entropy

import (
	"math"
	"math/rand/v2"

	"facefold/internal/linalg"
	"facefold/internal/testkit"
	"facefold/matrix"
)

// A shape draws samples of dimension m, and knows their entropy of order (m − 1)/m.
type shape struct {
	name string
	draw func(random *rand.Rand, n, m int) matrix.F32
	bits func(m float64) float64
}

func filled(n, cols int, fill func(row []float32)) matrix.F32 {
	x := matrix.New[float32](n, cols)
	for i := range n {
		fill(x.Row(i))
	}
	return x
}

var (
	sphere = shape{"sphere", func(random *rand.Rand, n, m int) matrix.F32 {
		return filled(n, m+1, func(row []float32) {
			copy(row, testkit.Normal[float32](random, 1, m+1).Data)
			linalg.Scale(float32(1/math.Sqrt(float64(linalg.Dot(row, row)))), row)
		})
	}, func(m float64) float64 { return math.Log2(2 * math.Pow(math.Pi, (m+1)/2) / math.Gamma((m+1)/2)) }}

	torus = shape{"flat torus", func(random *rand.Rand, n, m int) matrix.F32 {
		return filled(n, 2*m, func(row []float32) {
			for j := range m {
				sin, cos := math.Sincos(2 * math.Pi * random.Float64())
				row[2*j], row[2*j+1] = float32(sin), float32(cos)
			}
		})
	}, func(m float64) float64 { return m * math.Log2(2*math.Pi) }}

	// The cube and the Gaussian get a column to spare, or the count of columns would cap the estimate at the truth.
	cube = shape{"cube", func(random *rand.Rand, n, m int) matrix.F32 {
		return rotated(random, filled(n, m, func(row []float32) {
			for j := range row {
				row[j] = random.Float32()
			}
		}), 2*m)
	}, func(float64) float64 { return 0 }}

	gaussian = shape{"Gaussian", func(random *rand.Rand, n, m int) matrix.F32 {
		return rotated(random, testkit.Normal[float32](random, n, m), 2*m)
	}, func(m float64) float64 { return m/2*math.Log2(2*math.Pi) - m*m/2*math.Log2((m-1)/m) }}
)

// rotated turns x into more columns, keeping its distances.
func rotated(random *rand.Rand, x matrix.F32, cols int) matrix.F32 {
	axes := testkit.Normal[float64](random, x.Cols, cols)
	orthonormal := testkit.Must(linalg.NewCholesky(linalg.Gram(axes))).SolveFactor(axes)
	return matrix.Convert[float32](linalg.Mul(matrix.Convert[float64](x), orthonormal))
}

func swissRoll(random *rand.Rand, n int) matrix.F32 {
	return filled(n, 3, func(row []float32) {
		t := 1.5 * math.Pi * (1 + 2*random.Float64())
		row[0], row[1], row[2] = float32(t*math.Cos(t)), 21*random.Float32(), float32(t*math.Sin(t))
	})
}
