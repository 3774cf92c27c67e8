package preprocess

import (
	"math"
	"math/rand/v2"

	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/score/internal/stats"
)

// The number of principal components that are kept, and of those that are also a block.
const (
	PCAColumns     = 64
	LeadingColumns = 8
)

func (p *Preprocessor) learnComponents(scaled Features, sample []int, random *rand.Rand) error {
	x := matrix.Beside(seq.Map(scaled.Blocks, func(b Block) matrix.F32 { return b.X.Gather(sample) })...)
	components, err := principalComponents(x, random)
	if err != nil {
		return err
	}
	from := 0
	for _, block := range scaled.Blocks {
		p.Components = append(p.Components, components.Columns(from, from+block.X.Cols))
		from += block.X.Cols
	}
	if components.Rows >= 4*LeadingColumns {
		variance := stats.Mean(linalg.SquaredNorms(linalg.MulT(x, components.Slice(0, LeadingColumns))))
		p.LeadingScale = float32(1 / math.Sqrt(variance))
	}
	return nil
}

func (p *Preprocessor) withComponents(scaled Features) Features {
	scaled.PCAScores = linalg.MulT(scaled.Blocks[0].X, p.Components[0])
	for b := 1; b < len(scaled.Blocks); b++ {
		linalg.Axpy(1, linalg.MulT(scaled.Blocks[b].X, p.Components[b]).Data, scaled.PCAScores.Data)
	}
	if p.LeadingScale <= 0 {
		return scaled
	}
	leading := scaled.PCAScores.Columns(0, LeadingColumns)
	linalg.Scale(p.LeadingScale, leading.Data)
	return scaled.With(LeadingComponents, leading)
}

// principalComponents returns up to PCAColumns orthonormal rows, the one of
// most variance first, by randomised subspace iteration. x is centred.
func principalComponents(x matrix.F32, random *rand.Rand) (matrix.F32, error) {
	const oversampled, rounds = PCAColumns + 16, 2
	basis := matrix.Convert[float32](matrix.Identity(min(x.Cols, 2*oversampled)))
	if x.Cols > basis.Cols {
		mixes := matrix.F32{Rows: x.Rows, Cols: oversampled, Data: seq.Tabulate(x.Rows*oversampled, func(int) float32 { return random.Float32() - 0.5 })}
		for round := range rounds {
			if round > 0 {
				mixes = linalg.MulT(x, basis)
			}
			spanning := matrix.Convert[float64](linalg.TMul(mixes, x))
			values, vectors, err := topEigenpairs(linalg.Gram(spanning))
			if err != nil {
				return basis, err
			}
			basis = matrix.Convert[float32](linalg.Mul(linalg.ScaleRows(vectors, func(i int) float64 { return 1 / math.Sqrt(values[i]) }), spanning))
		}
	}
	_, rotation, err := topEigenpairs(linalg.Scatter(matrix.Convert[float64](linalg.MulT(x, basis))))
	if err != nil {
		return basis, err
	}
	return linalg.Mul(matrix.Convert[float32](rotation.Slice(0, min(rotation.Rows, PCAColumns))), basis), nil
}

// topEigenpairs returns those that stand above rounding, largest first, and always one.
func topEigenpairs(a matrix.F64) ([]float64, matrix.F64, error) {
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
	return seq.At(values, kept), vectors.Gather(kept), nil
}
