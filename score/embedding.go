package score

import (
	"context"
	"fmt"
	"math"
	"slices"

	"facefold/internal/linalg"
	"facefold/internal/memory"
	"facefold/matrix"
)

// Ridge, FME, NFME and LapRLS share the prior precision B⁻¹ + w·L, and differ
// only in B = Φ·Φᵀ: Φ is the features for ridge and FME, the similarities to the
// landmarks for NFME, and the root of a Gaussian kernel for LapRLS.

// spareLandmarks are added to the rated items, so that the graph has directions to prefer among.
const spareLandmarks = 600

func (it *Items) tuneEmbedding(ctx context.Context, method Method, seen observations) (learner, error) {
	byHand := it.settings.Parameters
	if byHand.Beta != nil {
		return it.published(ctx, method)
	}
	landmarks := it.landmarks(seen, min(seen.len()+spareLandmarks, mostLandmarks))
	widths := candidates(byHand.Width, 1)
	if method == NFME || method == LapRLS {
		widths = candidates(byHand.Width, 1.0/64, 1.0/8, 1, 4)
	}
	sets := it.tuningSets(seen)
	var best *trial
	for _, width := range slices.Backward(widths) {
		e, err := it.newEmbedding(ctx, method, landmarks, width)
		if err != nil {
			return learner{}, err
		}
		t, err := it.newTrial(ctx, e, sets)
		if err != nil {
			return learner{}, err
		}
		if best != nil && t.evidence < best.evidence {
			break
		}
		if best = t; method == NFME || method == LapRLS {
			t.parameters.Width = &width
		}
	}
	plain := best.embedding
	if method != Ridge {
		if err := it.tuneGraphWeight(ctx, best); err != nil {
			return learner{}, err
		}
	}
	l := it.finish(method, best)
	if p := l.parameters; byHand.Flexibility != nil && *byHand.Flexibility > 0 {
		l.parameters.Flexibility = byHand.Flexibility
		return it.flexible(ctx, l, plain, flexibility{*byHand.Flexibility, *p.GraphWeight, *p.Noise, true})
	}
	return l, nil
}

func (it *Items) newEmbedding(ctx context.Context, method Method, landmarks []int, width float64) (embedding, error) {
	switch method {
	case LapRLS:
		return it.nystrom(landmarks, it.viewRates(width), false)
	case NFME:
		e := it.similarities(landmarks, width, 1)
		return e, it.standardize(ctx, &e)
	}
	return it.linear(landmarks, 1)
}

// linear returns Φ = scale·X. Where X has more columns than there are landmarks, it is projected on those.
func (it *Items) linear(landmarks []int, scale float64) (embedding, error) {
	columns := 0
	for _, part := range it.rows.parts[:it.rows.views] {
		columns += part.Cols
	}
	if columns > len(landmarks) {
		e, err := it.nystrom(landmarks, slices.Repeat([]float64{1}, it.rows.views), true)
		if err == nil {
			linalg.Scale(scale, e.mapping.Data[e.mapping.Cols:])
		}
		return e, err
	}
	return embedding{mapping: scaledIdentity(columns, scale)}, nil
}

// similarities returns Φ = scale·G.
func (it *Items) similarities(landmarks []int, width, scale float64) embedding {
	kernel := newKernelBasis(it.rows.gather(landmarks), it.viewRates(width))
	return embedding{basis: basis{Kernel: kernel}, mapping: scaledIdentity(len(landmarks), scale)}
}

func scaledIdentity(n int, scale float64) matrix.F64 {
	return withConstant(scaleRows(matrix.Identity(n), func(int) float64 { return scale }))
}

// standardize centres φ on a sample of the items and gives B a mean diagonal
// of 1. The normalised Laplacian does not ignore constants, so it needs the first.
func (it *Items) standardize(ctx context.Context, e *embedding) error {
	b, err := e.basis.expandAll(ctx, it.rows, it.sample(blockRows))
	if err != nil {
		return err
	}
	phi := newStaircase(e.mapping).times(b)
	center := columnMeans(phi)
	addToRows(phi, -1, center)
	e.mapping = e.mapping.Clone()
	for j := 1; j < e.mapping.Rows; j++ {
		e.mapping.Row(j)[0] -= center[j]
	}
	if variance := mean(squaredLengths(phi)); variance > 0 {
		linalg.Scale(1/math.Sqrt(variance), e.mapping.Data[e.mapping.Cols:])
	}
	return nil
}

// trial is an embedding with its best noise.
type trial struct {
	embedding
	sets       []observations
	expanded   []matrix.F64 // the sets' basis values
	parameters Parameters
	evidence   float64
	shortcuts  []string
}

func (it *Items) newTrial(ctx context.Context, e embedding, sets []observations) (*trial, error) {
	expanded, err := it.expandSets(ctx, e.basis, sets)
	if err != nil {
		return nil, err
	}
	t := trial{embedding: e, sets: sets, expanded: expanded}
	return new(it.retry(t, e.mapping)), nil
}

// retry returns the trial with another mapping.
func (it *Items) retry(t trial, mapping matrix.F64) trial {
	var noise float64
	t.mapping = mapping
	noise, t.evidence = tuneNoise(t.sets, t.covariances(t.expanded), it.settings.Parameters.Noise)
	t.parameters.Noise = &noise
	return t
}

func (it *Items) finish(method Method, t *trial) learner {
	l := learner{method: method, parameters: t.parameters, evidence: t.evidence, shortcuts: t.shortcuts}
	if kernel := t.basis.Kernel; kernel != nil && len(kernel.Lengths) < it.Len() {
		l.shortcuts = append(l.shortcuts, fmt.Sprintf("%d landmark columns", len(kernel.Lengths)))
	}
	l.solve = it.solver(t.embedding, *t.parameters.Noise)
	return l
}

// tuneGraphWeight raises w from zero while the evidence grows. At w, the
// weights' precision is I + w·ΦᵀLΦ, whose inverse root goes into the mapping.
func (it *Items) tuneGraphWeight(ctx context.Context, t *trial) error {
	byHand := it.settings.Parameters.GraphWeight
	if t.parameters.GraphWeight = new(0.0); byHand != nil && *byHand == 0 {
		return nil
	}
	net, g, err := it.paperGraph(ctx, it.nodeLimit())
	if err != nil {
		return err
	}
	phi, err := it.embed(ctx, t.embedding, net.items)
	if err != nil {
		return err
	}
	phi = phi.Columns(1, phi.Cols)
	addToRows(phi, -1, columnMeans(phi))
	roughness, plain := linalg.TMul(phi, g.NormalizedLaplacian().Times(phi)), *t
	// The penalty sums over the nodes, so the weights worth trying shrink with their number.
	unit := 1 / float64(g.Len())
	for _, weight := range candidates(byHand, 100*unit, 1e3*unit, 1e4*unit, 1e5*unit, 1e6*unit, 1e7*unit) {
		precision := matrix.Identity(roughness.Rows)
		linalg.Axpy(weight, roughness.Data, precision.Data)
		factor, err := linalg.NewCholesky(precision)
		if err != nil {
			return err
		}
		next := it.retry(plain, linalg.Mul(withConstant(factor.InverseFactor()), plain.mapping))
		next.parameters.GraphWeight, next.shortcuts = &weight, it.shortcuts(net)
		const hopeless = 1
		if byHand != nil || next.evidence > t.evidence {
			*t = next
		} else if next.evidence < t.evidence-hopeless || ctx.Err() != nil {
			break
		}
	}
	return ctx.Err()
}

// embed returns φ for the listed items, if several copies of that fit in memory.
func (it *Items) embed(ctx context.Context, e embedding, items []int) (matrix.F64, error) {
	const copies = 8
	work := fmt.Sprintf("a graph penalty on %d items × %d columns", len(items), e.mapping.Rows)
	if err := memory.Check(work, copies*8*float64(len(items))*float64(e.mapping.Rows)); err != nil {
		return matrix.F64{}, err
	}
	b, err := e.basis.expandAll(ctx, it.rows, items)
	if err != nil {
		return b, err
	}
	return newStaircase(e.mapping).times(b), nil
}
