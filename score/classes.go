package score

import (
	"math"

	"facefold/internal/seq"
	"facefold/score/internal/calibrate"
	"facefold/score/internal/likelihood"
	"facefold/score/internal/stats"
)

// This file says what the estimates of classes are worth.

// judgeClasses moves the held-out share by as much as the rest's probabilities are surer than the held-out ones.
// What that has over chance is believed in full once the AUC is a standard error above a half.
func (f *Fit) judgeClasses(r rest, c *ClassAccuracy) {
	if c.Judged == 0 {
		return
	}
	labels, judged := calibrate.Labels(f.fit.Observations)
	z := (c.AUC - 0.5) / f.chanceSDOfAUC(seq.At(labels, judged))
	c.Expected = float64(c.Right) / float64(c.Judged)
	c.Useful = z > usefulZ || c.Expected > c.Commonest && z > 0 && f.showsWithinGroups()
	if r.items == nil {
		return
	}
	sureness := seq.Map(judged, func(i int) float64 {
		return f.fit.Link.Estimate(f.fit.Posterior.HeldOut.Row(i), 0, calibrate.Supported).Score
	})
	c.Expected = stats.Clamp(c.Expected+stats.Mean(r.scores())-stats.Mean(sureness), 1/float64(c.Classes), 1)
	if !c.Useful {
		chance := f.rightByChance(r)
		c.Expected = chance + stats.Clamp(z, 0, 1)*(c.Expected-chance)
	}
}

// chanceSDOfAUC gives each class's area the variance of the Mann–Whitney statistic,
// times the design effect of the labels' groups.
func (f *Fit) chanceSDOfAUC(labels []int) float64 {
	_, byClass := seq.Group(labels)
	n, variance := float64(len(labels)), 0.0
	for _, members := range byClass {
		own := float64(len(members))
		variance += (n + 1) / (12 * own * max(n-own, 1)) / float64(len(byClass)*max(len(byClass)-1, 1))
	}
	o := f.fit.Observations
	each := float64(o.Len()) / float64(f.groupCount())
	return math.Sqrt(variance * likelihood.DesignEffect(likelihood.ShareOfGroups(o.Y, o.Groups), each))
}

// rightByChance is the share of the rest that would be put right if the features told nothing.
// The class that is commonest by luck is also named most, so the shares are first shrunk
// toward equal ones (James–Stein).
func (f *Fit) rightByChance(r rest) float64 {
	link := f.fit.Link.(calibrate.Softmax)
	classes := float64(len(link.Classes))
	departures := seq.Map(link.Shares, func(share float64) float64 { return share*classes - 1 })
	chiSquared := float64(f.groupCount()) * stats.Square(stats.RMS(departures))
	kept := max(1-(classes-1)/chiSquared, 0)
	placeOf := seq.Places(link.Classes)
	return stats.Mean(seq.Map(r.estimates, func(e calibrate.Estimate) float64 {
		return (1 + kept*departures[placeOf[e.Class]]) / classes
	}))
}
