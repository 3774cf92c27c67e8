package linalg

import (
	"math"
	"math/rand/v2"

	"facefold/internal/seq"
	"facefold/matrix"
)

// PrincipalComponents returns up to count orthonormal rows, the one of
// most variance first, by randomised subspace iteration. x is centred.
func PrincipalComponents(x matrix.F32, count int, random *rand.Rand) (matrix.F32, error) {
	const rounds = 2
	oversampled := count + 16
	basis := matrix.Convert[float32](matrix.Identity(min(x.Cols, 2*oversampled)))
	if x.Cols > basis.Cols {
		mixes := matrix.F32{Rows: x.Rows, Cols: oversampled, Data: seq.Tabulate(x.Rows*oversampled, func(int) float32 { return random.Float32() - 0.5 })}
		for round := range rounds {
			if round > 0 {
				mixes = MulT(x, basis)
			}
			spanning := matrix.Convert[float64](TMul(mixes, x))
			values, vectors, err := topEigenpairs(Gram(spanning))
			if err != nil {
				return basis, err
			}
			basis = matrix.Convert[float32](Mul(ScaleRows(vectors, func(i int) float64 { return 1 / math.Sqrt(values[i]) }), spanning))
		}
	}
	_, rotation, err := topEigenpairs(Scatter(matrix.Convert[float64](MulT(x, basis))))
	if err != nil {
		return basis, err
	}
	return Mul(matrix.Convert[float32](rotation.Slice(0, min(rotation.Rows, count))), basis), nil
}

// MainDirections returns up to count orthonormal rows near which those of x lie, the one of most weight first.
// It keeps the faint directions that [PrincipalComponents] would lose in float32.
func MainDirections(x matrix.F64, count int) (matrix.F64, error) {
	// Each product is made orthonormal, or the faint directions would sink below rounding.
	basis, err := orthonormalRows(x.Gather(seq.Spaced(seq.UpTo(x.Rows), count)))
	if err != nil {
		return basis, err
	}
	mixes, err := orthonormalRows(MulT(basis, x))
	if err != nil {
		return basis, err
	}
	return orthonormalRows(Mul(mixes, x))
}

// orthonormalRows returns the right singular vectors of a that stand above rounding, largest first.
func orthonormalRows(a matrix.F64) (matrix.F64, error) {
	values, vectors, err := topEigenpairs(Gram(a))
	if err != nil {
		return a, err
	}
	return Mul(ScaleRows(vectors, func(i int) float64 { return 1 / math.Sqrt(values[i]) }), a), nil
}

// topEigenpairs returns those that stand above rounding, largest first, and always one.
func topEigenpairs(a matrix.F64) ([]float64, matrix.F64, error) {
	const rounding = 1e-12
	values, vectors, err := EigenSym(a)
	if err != nil {
		return nil, vectors, err
	}
	last := len(values) - 1
	kept := []int{last}
	for i := last - 1; i >= 0 && values[i] > rounding*values[last]; i-- {
		kept = append(kept, i)
	}
	return seq.At(values, kept), vectors.Gather(kept), nil
}
