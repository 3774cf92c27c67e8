package gp

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"facefold/internal/linalg"
	"facefold/internal/memory"
	"facefold/internal/seq"
	"facefold/matrix"
)

// MultiTask is the prior of one task in a process over several. Solving conditions on the
// related tasks' observations too, and holds out all of an item's tasks together.
type MultiTask struct {
	Rates []float64
	// The task itself comes last in TaskCovariance, with a Signal of 1.
	TaskCovariance
	ConstantVariance float64
	// Related are centred, and in the task's own units.
	Related []Observations
	Grouping
	// Direction is the mix of the task's outputs that the others bear on. It has length 1.
	Direction []float64
}

// Solve implements [Prior].
func (p MultiTask) Solve(ctx context.Context, in Inputs, o Observations) (Posterior, error) {
	direction := make([]float64, o.Y.Cols)
	copy(direction, p.Direction)
	posterior, stack, err := p.solveMix(ctx, in, o.With(linalg.Mul(o.Y, matrix.Column(direction))))
	if err != nil || o.Y.Cols == 1 {
		return posterior, err
	}

	// The other mixes of the outputs have only this task's observations.
	alone, err := Exact{p.Rates, posterior.Noise}.Solve(ctx, in, o)
	if err != nil {
		return posterior, err
	}
	weights := matrix.New[float64](posterior.Weights.Cols, o.Y.Cols)
	copy(weights.Row(0), alone.Weights.Col(0))
	for i, task := range stack.Task {
		if task == stack.last {
			copy(weights.Row(1+stack.Place[i]), alone.Weights.Col(1+stack.Row[i]))
		}
	}
	posterior.Weights = withMix(weights, direction, posterior.Weights.Data).Transpose()
	posterior.HeldOut = withMix(alone.HeldOut, direction, posterior.HeldOut.Data)
	for i, informed := range posterior.Informed {
		posterior.Informed[i].Shift = slices.Clone(direction)
		linalg.Scale(informed.Shift[0], posterior.Informed[i].Shift)
	}
	return posterior, nil
}

// withMix sets each row's component along a direction, in place.
func withMix(rows matrix.F64, direction, components []float64) matrix.F64 {
	for i, component := range components {
		linalg.Axpy(component-linalg.Dot(rows.Row(i), direction), direction, rows.Row(i))
	}
	return rows
}

// solveMix takes observations with one output.
func (p MultiTask) solveMix(ctx context.Context, in Inputs, o Observations) (Posterior, Stack, error) {
	const copies = 4
	stack := NewStack(append(slices.Clip(p.Related), o), p.Grouping)
	size := float64(stack.Len())
	if err := memory.Check(fmt.Sprintf("a kernel on %d ratings", stack.Len()), copies*8*size*size); err != nil {
		return Posterior{}, stack, err
	}
	centers := in.Gather(stack.Distinct)
	kernel := NewKernelBasis(centers, p.Rates)
	gram := kernel.Gram(centers)
	usual := p.Own.At(stack.last, stack.last)
	posterior, err := withJitter(usual, func(noise float64) (Posterior, error) {
		c := TaskCovariance{p.Signal, p.Own.Clone(), p.Family}
		linalg.Scale(noise/usual, c.Own.Data)
		system, err := stack.Factorize(gram, c, p.ConstantVariance)
		if err = errors.Join(err, ctx.Err()); err != nil {
			return Posterior{}, err
		}
		solved := newSolvedStack(stack, c, system.invert())
		posterior, err := solved.posterior(ctx, kernel)
		if err != nil {
			return posterior, err
		}
		posterior.Informed = solved.informed(p.FamilyOf, func(items []int) matrix.F64 {
			return stack.similarities(in, kernel, gram, items)
		})
		return posterior, ctx.Err()
	})
	return posterior, stack, err
}

// solvedStack is a stack with the inverse of its covariance.
type solvedStack struct {
	Stack
	covariance TaskCovariance
	// byRow has a column for each observation, and byItem one for each item, as the last task sees it.
	byRow, byItem inverse
}

func newSolvedStack(s Stack, c TaskCovariance, byRow inverse) solvedStack {
	// The last task's covariance with an observation is the kernel at its item, times a loading.
	loadings := seq.At(c.Signal.Row(s.last), s.Task)
	byItem := byRow
	byItem.root = s.sumByItem(byRow.root, loadings)
	byItem.alpha = s.sumByItem(byRow.alpha.Transpose(), loadings).Transpose()
	byItem.beta = s.sumByItem(byRow.beta.Transpose(), loadings).Transpose()
	return solvedStack{s, c, byRow, byItem}
}

// posterior is that of the last task, with its held-out predictions in that task's order.
func (s solvedStack) posterior(ctx context.Context, kernel *KernelBasis) (Posterior, error) {
	regressor := s.byItem.regressor(kernel, s.covariance.Own.At(s.last, s.last))
	precision := s.byRow.precision()
	if s.covariance.Family.Rows > 0 {
		precision.Shared = s.covariance.Family.At(s.last, s.last)
	}
	all, err := LeaveGroupsOut(ctx, regressor, s.Observations, precision)
	if err != nil {
		return all, err
	}
	own := seq.Where(s.Len(), func(i int) bool { return s.Task[i] == s.last })
	slices.SortFunc(own, func(a, b int) int { return s.Row[a] - s.Row[b] })
	return Posterior{Regressor: regressor, HeldOut: all.HeldOut.Gather(own), Variance: seq.At(all.Variance, own)}, nil
}

// sumByItem adds up the columns of each item's observations, each times its loading.
func (s Stack) sumByItem(m matrix.F64, loadings []float64) matrix.F64 {
	sums := matrix.New[float64](m.Rows, len(s.Distinct))
	for i := range m.Rows {
		row := sums.Row(i)
		for j, value := range m.Row(i) {
			row[s.Place[j]] += loadings[j] * value
		}
	}
	return sums
}
