package identify

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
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
	// Gallery counts the people, if the rule is a recogniser's. Mean and Spread are then those of a [strangerLaw], and there is no line.
	Gallery int
}

func calibrate(ctx context.Context, rule Rule, s sample) (c calibration, err error) {
	strangers, growth, err := strangerTrials(ctx, rule, s)
	if err == nil && rule == Auto && s.Recogniser {
		return calibrateRecogniser(len(s.members), strangers), nil
	} else if err != nil || len(strangers) < 2 {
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
	below, _ := slices.BinarySearch(c.Strangers, score)
	reached := len(c.Strangers) - below
	if c.Gallery > 0 {
		const onePair = 2 // the trials of two lookalikes, which the law allows for
		counted := float64(reached-onePair) / float64(max(len(c.Strangers), 1))
		return max(newStrangerLaw(c.Mean, c.Spread).bestExceeds(score, c.Gallery), counted)
	} else if len(c.Strangers) == 0 {
		return 1
	}
	counted := float64(reached) / float64(len(c.Strangers))
	const eulerGamma = 0.5772156649
	reduced := (score-c.Mean)/c.Spread*math.Pi/math.Sqrt(6) + eulerGamma
	gumbel := min(max(-math.Expm1(-math.Exp(-reduced)), 1e-300), 1-1e-12)
	deviations := -distuv.UnitNormal.Quantile(gumbel) / math.Sqrt(1+1/(c.Freedom+1))
	fitted := distuv.StudentsT{Sigma: 1, Nu: c.Freedom}.Survival(deviations)
	return min(max(fitted, counted)*c.Growth, 1)
}

// fitOdds fits the line of log odds to the trials by maximum likelihood, with
// strangers weighing as much in all as members.
func (c *calibration) fitOdds(strangers, members []trial) {
	if len(members) == 0 {
		// With one photo a person nothing shows how members score. The odds are then
		// taken to be even where about one stranger in fifty gets.
		c.Slope, c.Intercept = 1.5, -4
		return
	}
	const ridge = 1e-4 // keeps the line finite when the two groups do not overlap
	for range 40 {
		n := newton{bySlope: -ridge * c.Slope, slopeCurve: ridge, interceptCurve: ridge}
		for _, group := range [][]trial{strangers, members} {
			for _, t := range group {
				n.add(*c, t, 1/float64(len(group)))
			}
		}
		slope, intercept := n.step()
		c.Slope, c.Intercept = max(c.Slope+slope, 0), c.Intercept+intercept
	}
}

// newton holds the gradient and the curvature of the log likelihood.
type newton struct{ bySlope, byIntercept, slopeCurve, mixedCurve, interceptCurve float64 }

func (n *newton) add(c calibration, t trial, weight float64) {
	var chance, mean, square float64 // sums over the candidates, of p, p·z and p·z²
	for i, p := range c.confidences(t.candidates) {
		z := c.standardised(t.candidates[i].score)
		chance, mean, square = chance+p, mean+p*z, square+p*z*z
		if t.candidates[i].person == t.person {
			n.bySlope, n.byIntercept = n.bySlope+weight*z, n.byIntercept+weight
		}
	}
	n.bySlope -= weight * mean
	n.byIntercept -= weight * chance
	n.slopeCurve += weight * max(square-mean*mean, 0)
	n.mixedCurve += weight * mean * (1 - chance)
	n.interceptCurve += weight * chance * (1 - chance)
}

// step is at most 1 long, which keeps it from overshooting.
func (n newton) step() (slope, intercept float64) {
	slope, intercept = n.interceptCurve*n.bySlope-n.mixedCurve*n.byIntercept, n.slopeCurve*n.byIntercept-n.mixedCurve*n.bySlope
	divisor := max(n.slopeCurve*n.interceptCurve-n.mixedCurve*n.mixedCurve, math.Hypot(slope, intercept), math.SmallestNonzeroFloat64)
	return slope / divisor, intercept / divisor
}

func (c calibration) standardised(score float64) float64 { return (score - c.Mean) / c.Spread }

// confidences returns the chance that each candidate is right, or NaN if nothing
// is known. The candidates and "someone else" share one chance, so twins get half each.
func (c calibration) confidences(candidates []candidate) []float64 {
	logOdds := make([]float64, len(candidates)+1) // the last is someone else
	for i, one := range candidates {
		logOdds[i] = math.NaN()
		if c.Gallery > 0 {
			logOdds[i] = newStrangerLaw(c.Mean, c.Spread).logOdds(one.score, c.Gallery)
		} else if len(c.Strangers) > 0 {
			logOdds[i] = c.Slope*c.standardised(one.score) + c.Intercept
		}
	}
	total := floats.LogSumExp(logOdds)
	chances := logOdds[:len(candidates)]
	for i := range chances {
		chances[i] = math.Exp(chances[i] - total)
	}
	return chances
}
