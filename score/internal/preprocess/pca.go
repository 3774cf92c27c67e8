package preprocess

import (
	"math"
	"math/rand/v2"

	"facefold/internal/linalg"
	"facefold/matrix"
	"facefold/score/internal/stats"
)

// The number of principal components that are kept, and of those that are also a block.
const (
	PCAColumns     = 64
	LeadingColumns = 8
)

// learnComponents returns the sample's PCA scores.
func (p *Preprocessor) learnComponents(views []matrix.View, sample []int, random *rand.Rand) (matrix.F32, error) {
	blocks := p.scaledViews(views)
	x := beside(blocks, sample)
	components, err := linalg.PrincipalComponents(x, PCAColumns, random)
	if err != nil {
		return matrix.F32{}, err
	}
	from := 0
	for _, block := range blocks {
		p.Components = append(p.Components, components.Columns(from, from+block.X.Cols))
		from += block.X.Cols
	}
	scores := linalg.MulT(x, components)
	if components.Rows >= 4*LeadingColumns {
		variance := stats.Mean(linalg.SquaredNorms(scores.Columns(0, LeadingColumns)))
		p.LeadingScale = float32(1 / math.Sqrt(variance))
	}
	return scores, nil
}
