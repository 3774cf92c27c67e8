package prior

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/score/internal/gp"
	"facefold/score/internal/stats"
)

// Task is one of several things that were rated, as it was learned alone.
type Task struct {
	// Observations have one output.
	gp.Observations
	// Rates are those of its kernel, or nil if it has none.
	Rates []float64
	// Explained is roughly the share of its variance that the features explain.
	Explained float64
	// Gain is nil but for other raters' consensus on the same question. The predicted task is
	// then expected to be this multiple of it, in standard deviations, whether or not the features show why.
	Gain *float64
}

// explained keeps clear of the ends, which a prior should not be centred on.
func (t Task) explained() float64 { return stats.Clamp(t.Explained, 0.3, 0.95) }

// TuneTogether returns the prior of the last task, in one process with the others.
// It returns false if that task has so many ratings that the others would add nothing.
func (c *Collection) TuneTogether(ctx context.Context, tasks []Task, grouping gp.Grouping) (Tuned, gp.MultiTask, bool) {
	last := len(tasks) - 1
	standard := seq.Map(tasks, func(t Task) gp.Observations { return standardize(t.Observations) })
	related, all := c.relatedRows(standard)
	if related == nil {
		return Tuned{}, gp.MultiTask{}, false
	}
	prior := gp.MultiTask{Rates: c.sharedRates(tasks), Grouping: grouping}
	prior.TaskCovariance, prior.ConstantVariance = c.tuneTasks(ctx, tasks, standard, prior)
	prior.Family = c.tuneFamilies(standard, prior)

	// The regressor takes a prior variance of 1, and the task's own units.
	scale := 1 / prior.Signal.At(last, last)
	prior.Scale(scale)
	prior.ConstantVariance *= scale
	_, unit := stats.MeanSD(tasks[last].Y.Data, nil)
	for _, o := range related {
		linalg.Scale(unit, o.Y.Data)
	}
	prior.Related = related

	tuned := c.tunedKernel(gp.Exact{Rates: prior.Rates, Noise: prior.Own.At(last, last)}, 0)
	if used := rowCount(related); used < all {
		tuned.Shortcuts = []string{fmt.Sprintf("%d of the %d related ratings", used, all)}
	}
	return tuned, prior, true
}

func standardize(o gp.Observations) gp.Observations {
	mean, sd := stats.MeanSD(o.Y.Data, nil)
	return o.With(matrix.Column(seq.Map(o.Y.Data, func(y float64) float64 { return (y - mean) / sd })))
}

func rowCount(tasks []gp.Observations) (count int) {
	for _, o := range tasks {
		count += o.Len()
	}
	return count
}

// sharedRates averages the tasks' kernels, each by its number of ratings.
func (c *Collection) sharedRates(tasks []Task) []float64 {
	rates, total := make([]float64, len(c.Blocks)), 0.0
	for _, task := range tasks {
		own := task.Rates
		if own == nil {
			own = c.UntunedKernel().Rates
		}
		linalg.Axpy(float64(task.Len()), own, rates)
		total += float64(task.Len())
	}
	linalg.Scale(1/total, rates)
	return rates
}

// relatedRows returns as many of the other tasks' observations as keep the time near that of the largest task alone.
// It also counts them all.
func (c *Collection) relatedRows(tasks []gp.Observations) (related []gp.Observations, all int) {
	const cheap = 2000
	others, own := tasks[:len(tasks)-1], tasks[len(tasks)-1]
	largest := slices.Max(seq.Map(tasks, gp.Observations.Len))
	room := min(max(cheap, largest*6/5), gp.MostExactRatings) - own.Len()
	rated, unrated := c.shuffledItems(tasks)
	if c.Large || room <= 0 || len(unrated) == 0 && 2*room < own.Len() {
		return nil, 0
	}
	related = takeRows(others, unrated, rated, room)
	if slices.ContainsFunc(related, func(o gp.Observations) bool { return o.Len() == 0 }) {
		return nil, 0
	}
	return related, rowCount(others)
}

// shuffledItems returns the items that the last task has rated, and those that only the others have.
func (c *Collection) shuffledItems(tasks []gp.Observations) (rated, unrated []int) {
	isRated := seq.Set(tasks[len(tasks)-1].Items)
	items := seq.Distinct(slices.Concat(seq.Map(tasks, func(o gp.Observations) []int { return o.Items })...))
	for _, item := range seq.At(items, c.Random("tasks").Perm(len(items))) {
		if isRated[item] {
			rated = append(rated, item)
		} else {
			unrated = append(unrated, item)
		}
	}
	return rated, unrated
}

// takeRows returns about so many of the tasks' observations, a whole item at a time.
// The first list of items gets two thirds of the room, and each list whatever the other leaves.
func takeRows(tasks []gp.Observations, first, second []int, room int) []gp.Observations {
	rowsOf := map[int]int{}
	for _, o := range tasks {
		for _, item := range o.Items {
			rowsOf[item]++
		}
	}
	taken, count := map[int]bool{}, 0
	take := func(items []int, limit int) {
		for _, item := range items {
			if count < limit && !taken[item] {
				taken[item] = true
				count += rowsOf[item]
			}
		}
	}
	take(first, 2*room/3)
	take(second, room)
	take(first, room)
	return seq.Map(tasks, func(o gp.Observations) gp.Observations {
		return o.Subset(seq.Where(o.Len(), func(i int) bool { return taken[o.Items[i]] }))
	})
}

// oneOfEachGroup keeps the first item of each group, since agreement within one would pass for signal.
func oneOfEachGroup(items []int, groupOf map[int]int) []int {
	_, groups := seq.Group(seq.Map(items, func(item int) int { return groupOf[item] }))
	return seq.Map(groups, func(members []int) int { return items[members[0]] })
}

// tuneTasks maximises the posterior of the two covariances, on a sample of the standardised observations.
// It also returns a variance for the constants, which is large beside them.
func (c *Collection) tuneTasks(
	ctx context.Context,
	tasks []Task,
	standard []gp.Observations,
	prior gp.MultiTask,
) (gp.TaskCovariance, float64) {
	const evaluations = 40
	rated, unrated := c.shuffledItems(standard)
	items := oneOfEachGroup(slices.Concat(rated, unrated), prior.GroupOf)
	split := len(oneOfEachGroup(rated, prior.GroupOf))
	stack := gp.NewStack(takeRows(standard, items[:split], items[split:], gp.TuningSetSize), prior.Grouping)
	centers := c.Gather(stack.Distinct)
	kernel := gp.NewKernelBasis(centers, prior.Rates).Gram(centers)
	spread := max(1-stats.Mean(kernel.Data), 1e-6)
	constantVariance := 100 / spread

	signal, own := newFactors(tasks, spread)
	size := len(signal.entries)
	covariance := func(x []float64) gp.TaskCovariance {
		return gp.TaskCovariance{Signal: linalg.Gram(signal.at(x[:size])), Own: linalg.Gram(own.at(x[size:]))}
	}
	cost := func(x, gradient []float64) float64 {
		copy(gradient, x)
		system, err := stack.Factorize(kernel, covariance(x), constantVariance)
		if err != nil {
			return 1e30
		}
		logEvidence := system.LogEvidence()
		g := stack.Gradient(kernel, system.Gradient())
		floats.Sub(gradient[:size], signal.chain(x[:size], g.Signal))
		floats.Sub(gradient[size:], own.chain(x[size:], g.Own))
		return linalg.Dot(x, x)/2 - logEvidence
	}
	return covariance(minimize(ctx, cost, make([]float64, 2*size), evaluations)), constantVariance
}

// factor is the Cholesky factor of a covariance between tasks, as a function of standard normal numbers.
type factor struct {
	tasks   int
	entries []entry
}

// entry is normal with this mean and standard deviation. On the diagonal it is log-normal, and mean is its median.
type entry struct {
	row, column int
	mean, sd    float64
}

// newFactors returns those of Signal and Own. spread is the kernel's variance between items.
func newFactors(tasks []Task, spread float64) (signal, own factor) {
	// The predicted task has been found to be related to the others, so little of its signal is expected to be its own.
	const apart, loadingSD, gainSD, logSD = 0.4, 0.7, 0.15, 0.75
	signal.tasks, own.tasks = len(tasks), len(tasks)
	for row, task := range tasks {
		signalSD, ownSD := math.Sqrt(task.explained()/spread), math.Sqrt(1-task.explained())
		isLast := row == len(tasks)-1
		for column, other := range tasks[:row] {
			loading := entry{row, column, 0, loadingSD / math.Sqrt(spread)}
			if isLast && other.Gain != nil {
				loading.mean = *other.Gain * math.Sqrt(other.explained()/spread)
				loading.sd = gainSD / math.Sqrt(spread)
			}
			signal.entries = append(signal.entries, loading)
			own.entries = append(own.entries, entry{row, column, 0, loadingSD * ownSD})
		}
		if isLast {
			signalSD *= apart
		}
		signal.entries = append(signal.entries, entry{row, row, signalSD, logSD})
		own.entries = append(own.entries, entry{row, row, ownSD, logSD})
	}
	return signal, own
}

func (f factor) at(x []float64) matrix.F64 {
	const furthest = 8
	l := matrix.New[float64](f.tasks, f.tasks)
	for k, e := range f.entries {
		value := e.mean + e.sd*x[k]
		if e.row == e.column {
			value = e.mean * math.Exp(stats.Clamp(e.sd*x[k], -furthest, furthest))
		}
		l.Set(e.row, e.column, value)
	}
	return l
}

// chain turns a symmetric gradient in L·Lᵀ into one in x.
func (f factor) chain(x []float64, gradient matrix.F64) []float64 {
	l := f.at(x)
	inL := linalg.Mul(gradient, l)
	return seq.Map(f.entries, func(e entry) float64 {
		derivative := 2 * inL.At(e.row, e.column) * e.sd
		if e.row == e.column {
			derivative *= l.At(e.row, e.row)
		}
		return derivative
	})
}
