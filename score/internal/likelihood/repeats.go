package likelihood

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/score/internal/gp"
	"facefold/score/internal/stats"
)

// The ratings of one person's photos, or of a burst, miss their features alike. Taken for independent,
// they would be fitted too closely, and the scores would spread further than they are worth.

// designEffects returns a factor for each observation's noise, by which its group counts for as many
// independent ratings as it is worth (Kish 1965). It returns nil where that would change little.
func (p Problem) designEffects(ctx context.Context, t Training) ([]float64, error) {
	const nearlyAll = 0.9
	// The unrated items of a rated group gain from what it shares, and parameters that were set by hand stand.
	if p.GroupsGoOn || len(p.ByHand) > 0 {
		return nil, nil
	}
	o := t.Observations
	_, groups := seq.Group(o.Groups)
	if float64(len(groups)) > nearlyAll*float64(o.Len()) {
		return nil, nil
	}
	shared, err := p.sharedNoise(ctx, t)
	if err != nil || shared == 0 {
		return nil, err
	}
	// What sets a group's members apart is learned from their differences, in which the shared noise cancels.
	apart := 1 - ShareOfGroups(matrix.Convert[float64](p.PCAScores.Gather(o.Items)), o.Groups)
	effects := make([]float64, o.Len())
	for _, members := range groups {
		ofMean := DesignEffect(shared, float64(len(members)))
		for _, i := range members {
			effects[i] = 1 / (apart + (1-apart)/ofMean)
		}
	}
	return effects, nil
}

// DesignEffect is the factor by which a correlation within groups of this size raises the variance of a mean.
func DesignEffect(correlation, size float64) float64 { return 1 + (size-1)*correlation }

// sharedNoise estimates the correlation of the noise within groups, from the held-out residuals of a sample.
func (p Problem) sharedNoise(ctx context.Context, t Training) (float64, error) {
	const few = 3
	var sample []int
	for _, members := range p.ShuffledGroups(t.Observations) {
		if len(sample) < gp.TuningSetSize {
			sample = append(sample, members[:min(len(members), few)]...)
		}
	}
	t.Observations, t.extra = t.Observations.Subset(sample), matrix.F64{}
	t, err := p.condition(ctx, t)
	if err != nil {
		return 0, err
	}
	// Standardised residuals give the scale on which the noise is stated.
	scale := stats.Square(stats.RMS(t.standardized(t.Posterior.HeldOut.Col(0))))
	noise := scale * t.Posterior.Noise * stats.Mean(t.Observations.Noise)
	_, groups := seq.Group(t.Observations.Groups)
	if len(groups) == len(sample) || !(noise > 0) {
		return 0, nil
	}
	return max(1-varianceWithin(matrix.Column(t.residuals()), groups)/noise, 0), nil
}

// allowanceForGroups is a factor on the intervals. As far as the standardised residuals of one group are alike,
// they show less of what a new group will do.
func allowanceForGroups(z []float64, groupOf []int) float64 {
	groups := float64(len(seq.Distinct(groupOf)))
	return 1 + 4*ShareOfGroups(matrix.Column(z), groupOf)*(1/groups-1/float64(len(z)))
}

// ShareOfGroups is the share of the rows' variance that lies between their groups: their intraclass correlation.
// It is 0 if no group has two.
func ShareOfGroups(x matrix.F64, groupOf []int) float64 {
	_, groups := seq.Group(groupOf)
	if len(groups) == x.Rows {
		return 0
	}
	total := varianceWithin(x, [][]int{seq.UpTo(x.Rows)}) + math.SmallestNonzeroFloat32
	return max(1-varianceWithin(x, groups)/total, 0)
}

// varianceWithin pools the variance of the rows about their groups' means. Some group must have two.
func varianceWithin(x matrix.F64, groups [][]int) float64 {
	squares := seq.Map(groups, func(members []int) float64 {
		offsets := linalg.Centred(x.Gather(members)).Data
		return linalg.Dot(offsets, offsets)
	})
	return floats.Sum(squares) / float64(len(slices.Concat(groups...))-len(groups))
}
