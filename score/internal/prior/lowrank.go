package prior

import (
	"context"
	"fmt"
	"math"
	"slices"

	"facefold/internal/linalg"
	"facefold/internal/memory"
	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/score/internal/gp"
	"facefold/score/internal/preprocess"
	"facefold/score/internal/stats"
)

// Ridge, FME, NFME and LapRLS share the prior precision B⁻¹ + w·L, and differ
// only in the Φ of B = Φ·Φᵀ. This file tunes any such prior.

// candidate is a low-rank prior at its best noise.
type candidate struct {
	gp.LowRankPrior
	sets            []gp.Observations
	designs         []matrix.F64 // of the sets
	hyperparameters Hyperparameters
	logEvidence     float64
	shortcuts       []string
}

func (c *Collection) newCandidate(ctx context.Context, prior gp.LowRankPrior, o gp.Observations) (k candidate, err error) {
	k = candidate{LowRankPrior: prior, sets: c.TuningSets(o)}
	k.designs = make([]matrix.F64, len(k.sets))
	for s, set := range k.sets {
		if k.designs[s], err = c.Design(ctx, prior.Basis, set.Items); err != nil {
			return k, err
		}
	}
	return c.remapped(k, prior.Mapping), nil
}

// remapped returns the candidate with another mapping, and its noise tuned again.
func (c *Collection) remapped(k candidate, mapping matrix.F64) candidate {
	k.Mapping, k.RetuneNoise = mapping, !c.ByHand.has(Noise)
	banded := gp.NewBlockTriangular(mapping)
	evidence := gp.NewEvidence(k.sets, seq.Map(k.designs, banded.Times))
	if k.RetuneNoise {
		k.Noise, k.logEvidence = evidence.BestNoise()
	} else {
		k.Noise, k.logEvidence = c.ByHand[Noise], evidence.At(c.ByHand[Noise])
	}
	return k
}

func (c *Collection) tuned(method Method, k candidate) Tuned {
	return Tuned{
		Prior: k.LowRankPrior, Method: method, Hyperparameters: k.hyperparameters.with(Noise, k.Noise),
		LogEvidence: k.logEvidence, Shortcuts: slices.Concat(k.shortcuts, c.landmarkShortcut(k.Basis)),
	}
}

func (c *Collection) landmarkShortcut(basis gp.Basis) []string {
	if kernel, ok := basis.(*gp.KernelBasis); ok && len(kernel.Norms) < c.Len() {
		return []string{fmt.Sprintf("%d landmark columns", len(kernel.Norms))}
	}
	return nil
}

// landmarks adds unrated items to the rated ones, or a graph penalty would have nothing to act on.
func (c *Collection) landmarks(o gp.Observations) []int {
	const unrated = 600
	return c.Landmarks(o, min(o.Len()+unrated, gp.MostLandmarks))
}

// tuneWidth narrows a kernel while the evidence grows.
func (c *Collection) tuneWidth(ctx context.Context, o gp.Observations, build func(width float64) (gp.LowRankPrior, error)) (best candidate, err error) {
	for tried, width := range c.ByHand.or(Width, 4, 1, 1.0/8, 1.0/64) {
		prior, err := build(width)
		if err != nil {
			return best, err
		}
		next, err := c.newCandidate(ctx, prior, o)
		if err != nil || tried > 0 && next.logEvidence < best.logEvidence {
			return best, err
		}
		best = next
		best.hyperparameters = Hyperparameters{Width: width}
	}
	return best, nil
}

// tuneGraphWeight raises w from zero while the evidence grows. At w, the
// weights' precision is I + w·ΦᵀLΦ, whose inverse root goes into the mapping.
func (c *Collection) tuneGraphWeight(ctx context.Context, plain candidate) (candidate, error) {
	plain.hyperparameters = plain.hyperparameters.with(GraphWeight, 0)
	byHand := c.ByHand.has(GraphWeight)
	if byHand && c.ByHand[GraphWeight] == 0 {
		return plain, nil
	}
	knn, g, err := c.gaussianGraph(ctx, c.nodeLimit())
	if err != nil {
		return plain, err
	}
	phi, err := c.phi(ctx, plain.LowRankPrior, knn.items)
	if err != nil {
		return plain, err
	}
	phi = phi.Columns(1, phi.Cols)
	linalg.AddToRows(phi, -1, linalg.ColumnMeans(phi))
	best, penalty := plain, linalg.TMul(phi, g.NormalizedLaplacian().Times(phi))
	// The penalty sums over the nodes, so the weights worth trying shrink with their number.
	unit := 1 / float64(g.Len())
	for _, weight := range c.ByHand.or(GraphWeight, 100*unit, 1e3*unit, 1e4*unit, 1e5*unit, 1e6*unit, 1e7*unit) {
		precision := matrix.Identity(penalty.Rows)
		linalg.Axpy(weight, penalty.Data, precision.Data)
		factor, err := linalg.NewCholesky(precision)
		if err != nil {
			return best, err
		}
		next := c.remapped(plain, linalg.Mul(gp.WithConstant(factor.InverseFactor()), plain.Mapping))
		next.hyperparameters, next.shortcuts = plain.hyperparameters.with(GraphWeight, weight), knn.shortcuts
		const hopeless = 1
		if byHand || next.logEvidence > best.logEvidence {
			best = next
		} else if next.logEvidence < best.logEvidence-hopeless || ctx.Err() != nil {
			break
		}
	}
	return best, ctx.Err()
}

// phi returns φ for the listed items, if several copies of that fit in memory.
func (c *Collection) phi(ctx context.Context, prior gp.LowRankPrior, items []int) (matrix.F64, error) {
	const copies = 8
	work := fmt.Sprintf("a graph penalty on %d items × %d columns", len(items), prior.Mapping.Rows)
	if err := memory.Check(work, copies*8*float64(len(items))*float64(prior.Mapping.Rows)); err != nil {
		return matrix.F64{}, err
	}
	design, err := c.Design(ctx, prior.Basis, items)
	if err != nil {
		return design, err
	}
	return prior.Phi(design), nil
}

// diagonalPrior returns the prior whose φ is the basis's values times scales.
func diagonalPrior(basis gp.Basis, scales []float64) gp.LowRankPrior {
	diagonal := matrix.New[float64](len(scales), len(scales))
	linalg.AddToDiagonal(diagonal, func(i int) float64 { return scales[i] })
	return gp.LowRankPrior{Basis: basis, Mapping: gp.WithConstant(diagonal)}
}

// standardized centres φ on a sample of the items, and gives B a mean diagonal
// of 1. The normalised Laplacian does not ignore constants, so it needs the first.
func (c *Collection) standardized(ctx context.Context, prior gp.LowRankPrior) (gp.LowRankPrior, error) {
	phi, err := c.phi(ctx, prior, c.Sample(preprocess.BatchRows))
	if err != nil {
		return prior, err
	}
	center := linalg.ColumnMeans(phi)
	linalg.AddToRows(phi, -1, center)
	prior.Mapping = prior.Mapping.Clone()
	for j := 1; j < prior.Mapping.Rows; j++ {
		prior.Mapping.Row(j)[0] -= center[j]
	}
	if variance := stats.Mean(linalg.SquaredNorms(phi)); variance > 0 {
		linalg.Scale(1/math.Sqrt(variance), prior.Mapping.Data[prior.Mapping.Cols:])
	}
	return prior, nil
}
