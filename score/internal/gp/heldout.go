package gp

import (
	"context"
	"slices"

	"facefold/internal/linalg"
	"facefold/internal/parallel"
	"facefold/internal/seq"
	"facefold/matrix"
)

// Precision gives Ã a few observations at a time, so that it is never held whole.
type Precision struct {
	// Rows returns, for each listed observation, a row of whatever Block needs, and its row of Ãy.
	Rows func(at []int) (rows, alpha matrix.F64, err error)
	// Block returns the listed rows and columns of Ã.
	Block func(at []int, rows matrix.F64) matrix.F64
	// Shared is the part of a usual noise that other observations may tell.
	Shared float64
}

// LeaveGroupsOut adds the held-out predictions to a regressor in closed form:
// a group's residuals are Ã_gg⁻¹·(Ãy)_g, with covariance Ã_gg⁻¹.
func LeaveGroupsOut(ctx context.Context, r *Regressor, o Observations, precision Precision) (Posterior, error) {
	const groupsPerTask = 256
	const largestGroup = 3000 // larger groups are cut up: leaving one out costs O(size³)
	_, whole := seq.Group(o.Groups)
	var groups [][]int
	for _, members := range whole {
		groups = slices.AppendSeq(groups, slices.Chunk(members, largestGroup))
	}
	p := Posterior{Regressor: r, HeldOut: o.Y.Clone(), Variance: make([]float64, o.Len())}
	return p, parallel.Try(ctx, len(groups), groupsPerTask, func(from, to int) error {
		rows, alpha, err := precision.Rows(slices.Concat(groups[from:to]...))
		if err != nil {
			return err
		}
		top := 0
		for _, members := range groups[from:to] {
			bottom := top + len(members)
			factor, err := linalg.NewCholesky(precision.Block(members, rows.Slice(top, bottom)))
			if err != nil {
				return err
			}
			covariance := factor.Inverse()
			residuals := linalg.Mul(covariance, alpha.Slice(top, bottom))
			for m, at := range members {
				linalg.Axpy(-1, residuals.Row(m), p.HeldOut.Row(at))
				least := -precision.Shared * min(o.Noise[at], 1)
				p.Variance[at] = max(covariance.At(m, m)-r.Noise*o.Noise[at], least)
			}
			top = bottom
		}
		return nil
	})
}

// Condition returns the posterior, and cross-validates if the prior has no formula for its held-out predictions.
func (in Inputs) Condition(ctx context.Context, prior Prior, o Observations) (Posterior, error) {
	p, err := prior.Solve(ctx, in, o)
	if p.Smoother == nil {
		p.Smoother = func(ctx context.Context, y matrix.F64) (matrix.F64, error) {
			other, err := in.Condition(ctx, prior, o.With(y))
			return other.HeldOut, err
		}
	}
	if err != nil || p.HeldOut.Rows > 0 {
		return p, err
	}
	// Fewer folds train on less, and so overstate the error.
	folds := 10
	if in.Len() > MostNodes {
		folds = 3
	} else if o.Len() > 200 {
		folds = 5
	}
	p.Variance = make([]float64, o.Len())
	p.HeldOut, err = in.CrossValidate(ctx, prior, o, folds)
	return p, err
}

// CrossValidate returns each observation's prediction from the other folds.
func (in Inputs) CrossValidate(ctx context.Context, prior Prior, o Observations, folds int) (matrix.F64, error) {
	heldOut, groups := matrix.New[float64](o.Len(), o.Y.Cols), in.ShuffledGroups(o)
	folds = min(folds, len(groups))
	return heldOut, parallel.Try(ctx, folds, 1, func(fold, _ int) error {
		var train, test []int
		for g, members := range groups {
			if g%folds == fold {
				test = append(test, members...)
			} else {
				train = append(train, members...)
			}
		}
		p, err := prior.Solve(ctx, in, o.Subset(train))
		if err != nil {
			return err
		}
		means, err := p.Means(ctx, in.Features, seq.At(o.Items, test))
		for i, at := range test {
			copy(heldOut.Row(at), means.Row(i))
		}
		return err
	})
}
