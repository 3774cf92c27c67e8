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
	"facefold/score/internal/stats"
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
	// GroupOf numbers the items that are held out together, over all the tasks.
	GroupOf map[int]int
	// Direction is the mix of the task's outputs that the others bear on. It has length 1.
	Direction []float64
}

// Informed is what a related task's rating of an item tells of the part that the features miss.
type Informed struct {
	Item int
	// Shift is added to each of the regressor's means.
	Shift []float64
	// Variance is that of a rating of the item, noise included.
	Variance float64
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
	stack := NewStack(append(slices.Clip(p.Related), o))
	stack.Groups = seq.Map(stack.Items, func(item int) int { return p.GroupOf[item] })
	size := float64(stack.Len())
	if err := memory.Check(fmt.Sprintf("a kernel on %d ratings", stack.Len()), copies*8*size*size); err != nil {
		return Posterior{}, stack, err
	}
	centers := in.Gather(stack.Distinct)
	kernel := NewKernelBasis(centers, p.Rates)
	gram := kernel.Gram(centers)
	usual := p.Own.At(stack.last, stack.last)
	posterior, err := withJitter(usual, func(noise float64) (Posterior, error) {
		c := TaskCovariance{p.Signal, p.Own.Clone()}
		linalg.Scale(noise/usual, c.Own.Data)
		system, err := stack.Factorize(gram, c, p.ConstantVariance)
		if err = errors.Join(err, ctx.Err()); err != nil {
			return Posterior{}, err
		}
		return stack.posterior(ctx, system.invert(), kernel, gram, c)
	})
	return posterior, stack, err
}

// posterior is that of the last task, with its held-out predictions in that task's order.
func (s Stack) posterior(
	ctx context.Context,
	solved inverse,
	kernel *KernelBasis,
	gram matrix.F64,
	c TaskCovariance,
) (Posterior, error) {
	// The last task's covariance with an observation is the kernel at its item, times a loading.
	loadings := seq.At(c.Signal.Row(s.last), s.Task)
	byItem := solved
	byItem.root = s.sumByItem(solved.root, loadings)
	byItem.alpha = s.sumByItem(solved.alpha.Transpose(), loadings).Transpose()
	byItem.beta = s.sumByItem(solved.beta.Transpose(), loadings).Transpose()
	regressor := byItem.regressor(kernel, c.Own.At(s.last, s.last))

	all, err := LeaveGroupsOut(ctx, regressor, s.Observations, solved.precision())
	if err != nil {
		return all, err
	}
	own := seq.Where(s.Len(), func(i int) bool { return s.Task[i] == s.last })
	slices.SortFunc(own, func(a, b int) int { return s.Row[a] - s.Row[b] })
	return Posterior{
		Regressor: regressor,
		HeldOut:   all.HeldOut.Gather(own),
		Variance:  seq.At(all.Variance, own),
		Informed:  s.informed(solved, byItem, gram, c),
	}, nil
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

// informed predicts a rating in the last task, for each item that has none there.
// Its covariance with that item's observations has a term from Own, which the regressor lacks.
func (s Stack) informed(solved, byItem inverse, gram matrix.F64, c TaskCovariance) (all []Informed) {
	const batch = 256
	_, byPlace := seq.Group(s.Place)
	lacking := seq.Filter(byPlace, func(rows []int) bool { return s.Task[rows[len(rows)-1]] != s.last })
	if len(lacking) == 0 {
		return nil
	}
	loss := NewBlockTriangular(byItem.root)
	for items := range slices.Chunk(lacking, batch) {
		similarities := gram.Gather(seq.Map(items, func(rows []int) int { return s.Place[rows[0]] }))
		whitened := loss.Times(similarities)
		for k, rows := range items {
			shift := 0.0
			ofConstant := linalg.Dot(byItem.beta.Data, similarities.Row(k)) - solved.constantSD
			for _, j := range rows {
				covariance := c.Own.At(s.last, s.Task[j]) * s.sharedSD(j)
				shift += covariance * solved.alpha.Data[j]
				ofConstant += covariance * solved.beta.Data[j]
				linalg.Axpy(covariance, solved.root.Col(j), whitened.Row(k))
			}
			explained := linalg.Dot(whitened.Row(k), whitened.Row(k))
			variance := 1 + c.Own.At(s.last, s.last) - explained + stats.Square(ofConstant)
			all = append(all, Informed{s.Items[rows[0]], []float64{shift}, max(variance, 0)})
		}
	}
	return all
}
