package score

import (
	"context"

	"facefold/internal/linalg"
	"facefold/matrix"
)

// projection is what the posterior covariance needs to know of some items.
type projection struct {
	rows       rows
	scores     []float64
	gain, loss matrix.F64
}

func (g *regressor) project(ctx context.Context, r rows) (projection, error) {
	b, err := g.Basis.expandAll(ctx, r, upTo(r.len()))
	if err != nil {
		return projection{}, err
	}
	p := projection{rows: r, scores: firstColumn(linalg.MulT(b, g.Weights)), gain: g.Gain.times(b)}
	if g.Loss != nil {
		p.loss = g.Loss.times(b)
	}
	return p, nil
}

// covariance returns the posterior covariance between the scores of two sets of items.
func (g *regressor) covariance(a, b projection) matrix.F64 {
	covariance := linalg.MulT(a.gain, b.gain)
	if g.Loss != nil {
		prior := newKernelBasis(b.rows, g.Basis.Kernel.Rates).expand(a.rows)
		linalg.Axpy(1, prior.Columns(1, prior.Cols).Data, covariance.Data)
		linalg.Axpy(-1, linalg.MulT(a.loss, b.loss).Data, covariance.Data)
	}
	return covariance
}
