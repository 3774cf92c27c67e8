package score

import (
	"math"
	"math/rand/v2"

	"facefold/internal/linalg"
	"facefold/internal/pick"
	"facefold/matrix"
)

const (
	// The sketch, the items' principal components, stands in for the features
	// wherever only neighbourhoods matter.
	sketchColumns = 64
	// The leading few are also a part of their own for the kernel.
	leadingColumns = 8
)

// principalDirections returns up to sketchColumns orthonormal rows, the one of
// most variance first, by subspace iteration. x is centred.
func principalDirections(x matrix.F32, random *rand.Rand) (matrix.F32, error) {
	const tried, rounds = sketchColumns + 16, 2
	directions, err := matrix.Convert[float32](matrix.Identity(min(x.Cols, 2*tried))), error(nil)
	if x.Cols > directions.Cols {
		mixes := matrix.F32{Rows: x.Rows, Cols: tried, Data: tabulate(x.Rows*tried, func(int) float32 { return random.Float32() - 0.5 })}
		for round := range rounds {
			if round > 0 {
				mixes = linalg.MulT(x, directions)
			}
			if directions, err = orthonormal(linalg.TMul(mixes, x)); err != nil {
				return directions, err
			}
		}
	}
	_, rotation, err := strongest(linalg.Scatter(matrix.Convert[float64](linalg.MulT(x, directions))))
	if err != nil {
		return directions, err
	}
	return linalg.Mul(matrix.Convert[float32](rotation.Slice(0, min(rotation.Rows, sketchColumns))), directions), nil
}

func orthonormal(rows matrix.F32) (matrix.F32, error) {
	wide := matrix.Convert[float64](rows)
	values, vectors, err := strongest(linalg.Gram(wide))
	if err != nil {
		return rows, err
	}
	return matrix.Convert[float32](linalg.Mul(scaleRows(vectors, func(i int) float64 { return 1 / math.Sqrt(values[i]) }), wide)), nil
}

// strongest returns the eigenpairs that stand above rounding, largest first, and always one.
func strongest(a matrix.F64) ([]float64, matrix.F64, error) {
	const rounding = 1e-12
	values, vectors, err := linalg.EigenSym(a)
	if err != nil {
		return nil, vectors, err
	}
	last := len(values) - 1
	kept := []int{last}
	for i := last - 1; i >= 0 && values[i] > rounding*values[last]; i-- {
		kept = append(kept, i)
	}
	return pick.At(values, kept), vectors.Gather(kept), nil
}
