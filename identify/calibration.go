package identify

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// A calibration says what a rule's scores mean in one gallery.
type calibration struct {
	// Strangers holds the best score of each stranger trial, ascending. Without
	// any, nothing is known and nobody is named.
	Strangers []float64
	People    int     // behind those trials
	Growth    float64 // how many times more people a real stranger meets
	Mean      float64
	Spread    float64
	Freedom   float64 // how well Spread is known
	// The log odds that a match is right, as a line in its standardised score.
	Slope     float64
	Intercept float64
	// Alike holds two people who were taken for each other as surely as most are recognised, if any.
	Alike []int
}

func calibrate(ctx context.Context, rule Rule, s sample) (c calibration, err error) {
	strangers, growth, err := strangerTrials(ctx, rule, s)
	if err != nil || len(strangers) < 2 {
		return c, err
	}
	members, err := memberTrials(ctx, rule, s)
	if err != nil {
		return c, err
	}
	byScore := func(a, b trial) int { return cmp.Compare(a.score(), b.score()) }
	slices.SortStableFunc(strangers, byScore)
	slices.SortStableFunc(members, byScore)
	people := map[int]bool{}
	for _, t := range strangers {
		c.Strangers, people[t.person] = append(c.Strangers, t.score()), true
	}
	c.People, c.Growth, c.Freedom = len(people), growth, float64(max(len(people)-1, 1))
	c.Mean, c.Spread = stat.MeanStdDev(c.Strangers, nil)
	if len(members) > 0 {
		typical := members[len(members)/2].score()
		c.steady(typical)
		if worst := strangers[len(strangers)-1]; worst.score() >= typical {
			c.Alike = []int{worst.person, worst.candidates[0].person}
		}
	}
	c.Spread = max(c.Spread, 1e-9)
	c.fitOdds(strangers, members)
	return c, nil
}

// steady helps a gallery of a few people, whose strangers are too few to show
// their own spread: it assumes one from the gap up to a typical member's score.
// The assumption fades as people are added.
func (c *calibration) steady(typical float64) {
	const spreadsInGap, leastFreedom = 7, 8
	assumed := (typical - c.Mean) / spreadsInGap
	c.Spread = math.Sqrt(c.Spread*c.Spread + assumed*assumed/(c.Freedom*c.Freedom))
	c.Freedom = max(c.Freedom, leastFreedom)
}

// falseAccepts returns the share of strangers' photos expected to score this well.
//
// Too few trials reach that far to count them, so they are extrapolated. A
// stranger's score is the best of many, for which Gumbel's law is the model;
// Student's t then widens it for having been fitted to few people. Where more
// trials than that did score so well, as among relatives, their share counts.
func (c calibration) falseAccepts(score float64) float64 {
	if len(c.Strangers) == 0 {
		return 1
	}
	const eulerGamma = 0.5772156649
	reduced := (score-c.Mean)/c.Spread*math.Pi/math.Sqrt(6) + eulerGamma
	gumbel := min(max(-math.Expm1(-math.Exp(-reduced)), 1e-300), 1-1e-12)
	deviations := -distuv.UnitNormal.Quantile(gumbel) / math.Sqrt(1+1/(c.Freedom+1))
	fitted := distuv.StudentsT{Sigma: 1, Nu: c.Freedom}.Survival(deviations)

	below, _ := slices.BinarySearch(c.Strangers, score)
	counted := 1 - float64(below)/float64(len(c.Strangers))
	return min(max(fitted, counted)*c.Growth, 1)
}
