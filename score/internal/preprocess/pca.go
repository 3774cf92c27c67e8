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
	components, err := linalg.PrincipalComponents(x, PCAColumns, random)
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
