package prior

import (
	"slices"

	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/score/internal/gp"
	"facefold/score/internal/stats"
)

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
