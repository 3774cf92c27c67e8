package likelihood

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/score/internal/gp"
	"facefold/score/internal/prior"
	"facefold/score/internal/stats"
)

// Related is another column of ratings, as it was learned alone.
type Related struct {
	Name string
	Trained
	// Alike is set for other raters' consensus on the same question.
	Alike bool
}

// relation is a related column beside the predicted one.
type relation struct {
	Related
	// estimates has its centred outputs at the predicted column's items.
	estimates matrix.F64
	// strength is the two columns' squared correlation, over what chance gives.
	strength float64
}

// gain is the multiple of a consensus that a taste is, in standard deviations.
// The errors in a few raters' mean weaken its correlation with the taste, and are no part of what the two share.
func (r relation) gain(taste []float64) float64 {
	const leastReliability = 0.5
	correlation := stats.Correlation(taste, r.estimates.Data)
	if r.Reliability == 0 {
		return correlation
	}
	return correlation / max(r.Reliability, leastReliability)
}

// Together conditions a column on its own ratings and on those of the most related columns, in one Gaussian process.
// It names those columns. If there are none, or they do harm, it returns the training as it is.
func (p Problem) Together(
	ctx context.Context,
	alone Training,
	others []Related,
	grouping gp.Grouping,
) (Training, []string, error) {
	relations, err := p.mostRelated(ctx, alone.Observations, others)
	if err != nil || len(relations) == 0 {
		return alone, nil, err
	}
	y := linalg.Centred(alone.Observations.Y)
	direction := []float64{1}
	if y.Cols > 1 {
		direction = mainDirection(y, relations[0].estimates)
	}
	mix := linalg.Mul(y, matrix.Column(direction))
	var tasks []prior.Task
	for _, r := range relations {
		task := r.task(mainDirection(r.estimates, mix))
		if r.Alike && y.Cols == 1 {
			task.Gain = new(r.gain(mix.Data))
		}
		tasks = append(tasks, task)
	}
	own := alone.task(direction)
	own.Observations = p.Detrended(own.Observations, alone.Posterior.Trend)
	tuned, multiTask, worthwhile := p.TuneTogether(ctx, append(tasks, own), grouping)
	if !worthwhile {
		return alone, nil, ctx.Err()
	}

	multiTask.Direction = direction
	joint, err := p.conditionShared(ctx, alone, tuned, multiTask)
	if err != nil || isClearlyWorse(joint, alone) {
		return alone, nil, err
	}
	return joint, seq.Map(relations, func(r relation) string { return r.Name }), nil
}

// conditionShared conditions a training anew, on a multi-task prior about the trend that it had.
func (p Problem) conditionShared(ctx context.Context, t Training, tuned prior.Tuned, m gp.MultiTask) (Training, error) {
	tuned.Prior = m
	if t.Posterior.Trend != nil {
		tuned.Prior = gp.Trended{Prior: m, Trend: t.Posterior.Trend}
	}
	t.Prior, t.multiTask = tuned, &m
	t.designEffects = nil // its families take their place
	return p.condition(ctx, t)
}

// mostRelated keeps a few columns, so that the time grows only in step with their number.
func (p Problem) mostRelated(ctx context.Context, o gp.Observations, others []Related) ([]relation, error) {
	const mostColumns, mostOutputs, mostItems, fewest = 3, 50, 1000, 20
	const handful = 8
	if o.Y.Cols > mostOutputs {
		return nil, nil
	}
	var relations []relation
	sample := seq.Spaced(seq.UpTo(o.Len()), mostItems)
	y := linalg.Centred(o.Y).Gather(sample)
	independent := float64(len(seq.Distinct(seq.At(o.Groups, sample))))
	for _, other := range others {
		// A few ratings add nothing to many.
		if other.Observations.Y.Cols > mostOutputs || !other.Alike && other.Observations.Len() < min(fewest, o.Len()/2) {
			continue
		}
		estimates, err := other.bestKnown(ctx, p.Inputs, o.Items)
		if err != nil {
			return nil, err
		}
		r := relation{Related: other, estimates: linalg.Centred(estimates)}
		x := r.estimates.Gather(sample)
		mix := linalg.Mul(y, matrix.Column(mainDirection(y, x)))
		correlation := stats.Correlation(mix.Data, linalg.Mul(x, matrix.Column(mainDirection(x, mix))).Data)
		freedom := float64(max(y.Cols-1, 1) * max(x.Cols-1, 1))
		// A handful of ratings can prove no relation, and need one most.
		r.strength = max(independent, handful) * stats.Square(correlation) / (freedom + 3*math.Sqrt(freedom))
		if r.Alike && y.Cols == 1 {
			r.strength = math.Inf(1)
		}
		if r.strength > 1 {
			relations = append(relations, r)
		}
	}
	slices.SortStableFunc(relations, func(a, b relation) int { return cmp.Compare(b.strength, a.strength) })
	return relations[:min(len(relations), mostColumns)], nil
}

// bestKnown returns each item's observation where it has one, and else its posterior mean.
func (t Training) bestKnown(ctx context.Context, in gp.Inputs, items []int) (matrix.F64, error) {
	return t.orMeans(ctx, in, t.Observations.Y, items)
}

// orMeans returns each item's row of known where it was observed, and else its posterior mean.
func (t Training) orMeans(ctx context.Context, in gp.Inputs, known matrix.F64, items []int) (matrix.F64, error) {
	values := matrix.New[float64](len(items), t.Observations.Y.Cols)
	rowOf := seq.Places(t.Observations.Items)
	var unobserved []int
	for i, item := range items {
		if row, observed := rowOf[item]; observed {
			copy(values.Row(i), known.Row(row))
		} else {
			unobserved = append(unobserved, i)
		}
	}
	means, err := t.Posterior.Means(ctx, in.Features, seq.At(items, unobserved))
	for k, i := range unobserved {
		copy(values.Row(i), means.Row(k))
	}
	return values, err
}

// task reduces the outputs to one mix of them.
func (t Training) task(direction []float64) prior.Task {
	o := t.withOutlierVariance()
	mix := matrix.Column(direction)
	heldOut := linalg.Mul(t.Posterior.HeldOut.Columns(0, o.Y.Cols), mix)
	o = o.With(linalg.Mul(o.Y, mix))
	explained := stats.Square(max(stats.Correlation(o.Y.Data, heldOut.Data), 0))
	return prior.Task{Observations: o, Rates: t.Prior.Rates, Explained: explained}
}

// mainDirection returns the mix of a's columns that covaries most with b's. Both are centred.
func mainDirection(a, b matrix.F64) []float64 {
	const steps = 20
	if a.Cols == 1 {
		return []float64{1}
	}
	covariance := linalg.Gram(linalg.TMul(a, b))
	// The rows of classes sum to 1, so a start with equal entries would vanish.
	direction := matrix.Column(seq.Tabulate(a.Cols, func(j int) float64 { return math.Sqrt(float64(j)) }))
	for range steps {
		next := linalg.Mul(covariance, direction)
		if linalg.Dot(next.Data, next.Data) > 0 {
			direction = next
		}
		linalg.Normalize(direction.Data)
	}
	return direction.Data
}

// isClearlyWorse compares the held-out errors of two trainings on the same observations.
// A tie goes to the first, since related ratings also inform their own items, which held-out errors do not show.
func isClearlyWorse(t, other Training) bool {
	const leastZ, leastShare = 1.5, 0.05
	squares := func(t Training) []float64 {
		errs := t.Posterior.HeldOut.Columns(0, t.Observations.Y.Cols).Clone()
		linalg.Axpy(-1, t.Observations.Y.Data, errs.Data)
		return linalg.SquaredNorms(errs)
	}
	theirs := squares(other)
	excess, sd := stat.MeanStdDev(stats.Minus(squares(t), theirs), nil)
	independent := float64(len(seq.Distinct(t.Observations.Groups)))
	return excess > leastShare*stats.Mean(theirs) && excess > leastZ*sd/math.Sqrt(independent)
}
