package prior

import (
	"context"
	"slices"

	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/score/hyperprior"
	"facefold/score/internal/gp"
	"facefold/score/internal/stats"
)

// familyOdds expects a family to have about a third of the noise in common, and allows for anything.
var familyOdds = hyperprior.LogT{Location: 0.5, Scale: 1.5}

// TuneWithFamilies returns the prior of a lone task, with a part of its noise shared within families.
// The observations' groups may be finer than those, so that a family's members also show what the features explain.
func (c *Collection) TuneWithFamilies(ctx context.Context, o gp.Observations, g gp.Grouping) (Tuned, gp.MultiTask) {
	withFamilies := *c
	withFamilies.familyOf = g.FamilyOf
	exact, share, logEvidence := withFamilies.tuneExact(ctx, o)
	prior := loneTask(exact, g)
	prior.Family = matrix.Column([]float64{share * exact.Noise})
	return c.tunedKernel(exact, logEvidence), prior
}

// AddFamilies is [Collection.TuneWithFamilies] for a kernel that is tuned already, and stays as it is.
func (c *Collection) AddFamilies(kernel Tuned, o gp.Observations, g gp.Grouping) gp.MultiTask {
	prior := loneTask(gp.Exact{Rates: kernel.Rates, Noise: kernel.Hyperparameters[Noise]}, g)
	prior.Family = c.tuneFamilies([]gp.Observations{standardize(o)}, prior)
	return prior
}

func loneTask(exact gp.Exact, g gp.Grouping) gp.MultiTask {
	covariance := gp.TaskCovariance{Signal: matrix.Column([]float64{1}), Own: matrix.Column([]float64{exact.Noise})}
	return gp.MultiTask{Rates: exact.Rates, TaskCovariance: covariance, Grouping: g, Direction: []float64{1}}
}

// tuneFamilies returns the [gp.TaskCovariance.Family] with the most evidence, given the rest of the prior.
// If all were tuned at once, equal ratings within families would count against the features.
//
// Each principal direction of Own has its share, since a person may set what two traits have in common,
// and each photo where they differ.
func (c *Collection) tuneFamilies(standard []gp.Observations, prior gp.MultiTask) matrix.F64 {
	const most = 0.95
	sample := c.someOfEachFamily(standard, prior.FamilyOf)
	if sample == nil {
		return matrix.F64{}
	}
	variances, directions, err := linalg.EigenSym(prior.Own)
	if err != nil {
		return matrix.F64{}
	}
	stack := gp.NewStack(takeRows(standard, sample, nil, gp.TuningSetSize), prior.Grouping)
	centers := c.Gather(stack.Distinct)
	kernel := gp.NewKernelBasis(centers, prior.Rates).Gram(centers)

	covariance := prior.TaskCovariance
	family := matrix.New[float64](len(variances), len(variances))
	for k, variance := range slices.Backward(variances) {
		with := func(share float64) matrix.F64 {
			sum := family.Clone()
			linalg.Axpy(share*variance, linalg.Gram(matrix.Column(directions.Row(k))).Data, sum.Data)
			return sum
		}
		best, _ := stats.Minimize(func(share float64) float64 {
			covariance.Family = with(share)
			system, err := stack.Factorize(kernel, covariance, prior.ConstantVariance)
			if err != nil {
				return 1e30
			}
			return -system.LogEvidence()
		}, 0, most, 2, 2)
		family = with(best)
	}
	return family
}

// someOfEachFamily lists a few rated items of each family that has several, family by family.
func (c *Collection) someOfEachFamily(tasks []gp.Observations, familyOf map[int]int) (sample []int) {
	const few = 3
	rated, unrated := c.shuffledItems(tasks)
	items := slices.Concat(rated, unrated)
	_, families := seq.Group(seq.Map(items, func(item int) int { return familyOf[item] }))
	for _, members := range families {
		if len(members) > 1 {
			sample = append(sample, seq.At(items, members[:min(len(members), few)])...)
		}
	}
	return sample
}
