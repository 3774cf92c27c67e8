package score

import (
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"facefold/internal/fisher"
	"facefold/internal/seq"
	"facefold/score/internal/calibrate"
	"facefold/score/internal/likelihood"
	"facefold/score/internal/stats"
)

// Correlator measures how attributes of the items go with their ratings,
// from the scores of all and the ratings of a few.
type Correlator struct {
	// heldOut has the rated items' scores without their own ratings. gain multiplies all the scores.
	heldOut map[int]float64
	gain    float64
	misses  []miss
	// missed is the variance of what the scores miss about one answer, and share is the part of it that is no chance.
	missed, share float64
	// doubt is the relative error of a correlation that comes from not knowing that share.
	doubt float64
	// outside is the share of the items whose scores cannot be trusted.
	outside float64
}

// miss is a held-out residual of one item's rating or, unless other is −1, of its lead over another item.
type miss struct {
	item, other        int
	residual, variance float64
}

// Correlator returns that of the scores, or for classes that of the one with this number.
// The zero Correlator has no ratings, and measures the scores themselves.
func (f *Fit) Correlator(class int) Correlator {
	if !f.isTrained() || f.ratings.OnlyCompares() && f.worth == nil {
		return Correlator{}
	}
	f = f.likeTheRest()
	o := f.fit.Observations
	given, predicted := f.fit.Given, f.fit.Predicted
	if f.summary.Classes != nil {
		given = o.Y.Col(class)
		predicted = seq.Tabulate(o.Len(), func(i int) float64 {
			return f.fit.Link.Estimate(f.fit.Posterior.HeldOut.Row(i), 0, calibrate.Supported).Probabilities[class]
		})
	}
	c := Correlator{heldOut: map[int]float64{}, gain: 1, share: f.fit.EstimandShare()}
	c.outside = float64(f.summary.Outside) / float64(f.summary.Items)
	for i, item := range o.Items {
		c.heldOut[item] = predicted[i]
	}
	if f.worth != nil {
		return f.withComparisons(c)
	}
	residuals := stats.Minus(given, predicted)
	c.missed = stat.Variance(residuals, nil) + math.SmallestNonzeroFloat32
	groupSize := float64(o.Len()) / float64(f.groupCount())
	for i, item := range o.Items {
		c.misses = append(c.misses, miss{item, -1, residuals[i], groupSize * c.missed})
	}
	return c
}

// withComparisons takes the residuals from the held-out comparisons,
// on the scale where what the scores miss has a variance of 1.
func (f *Fit) withComparisons(c Correlator) Correlator {
	c.gain = likelihood.Gain(f.worth.Correlation(likelihood.Whole)*math.Sqrt(f.worth.Reliability), f.worth.Spread)
	explained := stats.Square(c.gain * f.worth.Spread)
	c.missed, c.share, c.doubt = 1, f.worth.Reliability*(1+explained)-explained, 0.08
	for _, pair := range f.fit.Check.HeldOut {
		residual, variance := pair.Residual(c.gain)
		c.misses = append(c.misses, miss{pair.Winner, pair.Loser, residual, variance})
	}
	return c
}

// Attribute is a number that is known of some items.
type Attribute struct {
	// Sample lists items that stand for the collection, and Scores has their scores.
	Sample []int
	Scores []float64
	// Values has those of the sample, and may have those of more rated items.
	Values map[int]float64
}

// Rated lists the items that the ratings are about, ascending.
func (c Correlator) Rated() []int { return slices.Sorted(maps.Keys(c.heldOut)) }

// Correlation returns the one that an attribute would have with the ratings,
// were all the items rated, and its 95% interval.
//
// Scores are smoother than ratings, so they overstate what the features show and miss what those do not.
// The held-out residuals mend both, as in prediction-powered inference (Angelopoulos et al. 2023).
func (c Correlator) Correlation(a Attribute) (r, low, high float64) {
	values := seq.Map(a.Sample, func(item int) float64 { return a.Values[item] })
	if c.heldOut == nil {
		r = stats.Correlation(a.Scores, values)
		low, high = fisher.Interval(r, len(values), 0)
		return r, low, high
	}
	predicted, residuals, ratedShare := c.withoutOwnRatings(a)
	spread := stat.Variance(values, nil) + math.SmallestNonzeroFloat32
	slope, slopeVariance := c.residualSlope(a.Values, spread*(1-ratedShare)/c.missed)
	// Where all the items are rated, this is the ratings' plain variance.
	total := stat.Variance(predicted, nil) + c.share*c.missed + 2*stat.Covariance(predicted, residuals, nil)
	total = max(total, math.SmallestNonzeroFloat32)
	r = stats.Clamp((stat.Covariance(predicted, values, nil)+slope*spread)/math.Sqrt(total*spread), -1, 1)

	// The slope, the total and the share each have an error, beside that of the items being a sample.
	variance := max(1-c.share*ratedShare, 0) * slopeVariance * spread / total
	variance += max(1-ratedShare, 0) * stats.Square(r*c.share*c.missed/total) / float64(2*max(len(c.misses), 1))
	variance += stats.Square(r * c.doubt)
	const amongOutside = 0.35 // how far the correlation may differ among the items that the ratings do not reach
	variance += stats.Square(c.outside * amongOutside)
	margin := 1.96 * math.Sqrt(variance)
	low, high = fisher.Interval(r, len(values), 0)
	return r, max(r-math.Hypot(r-low, margin), -1), min(r+math.Hypot(high-r, margin), 1)
}

// withoutOwnRatings returns the sample's scores from the features alone,
// their residuals or 0, and the share that has one.
func (c Correlator) withoutOwnRatings(a Attribute) (predicted, residuals []float64, ratedShare float64) {
	residualOf := map[int]float64{}
	for _, m := range c.misses {
		if m.other < 0 {
			residualOf[m.item] = m.residual
		}
	}
	predicted, residuals = slices.Clone(a.Scores), make([]float64, len(a.Sample))
	for i, item := range a.Sample {
		if heldOut, has := c.heldOut[item]; has {
			predicted[i] = heldOut
		}
		if residual, has := residualOf[item]; has {
			residuals[i] = residual
			ratedShare += 1 / float64(len(a.Sample))
		}
	}
	floats.Scale(c.gain, predicted)
	return predicted, residuals, ratedShare
}

// residualSlope regresses the residuals on an attribute, and returns the slope and its variance.
// The prior precision keeps both finite where the attribute does not vary among the rated items.
func (c Correlator) residualSlope(values map[int]float64, precision float64) (slope, variance float64) {
	known := seq.Filter(c.misses, func(m miss) bool {
		_, has := values[m.item]
		_, otherHas := values[m.other]
		return has && (m.other < 0 || otherHas)
	})
	center := stats.Mean(seq.Map(known, func(m miss) float64 { return values[m.item] }))
	precision = max(precision, math.SmallestNonzeroFloat32)
	for _, m := range known {
		x := values[m.item] - center
		if m.other >= 0 {
			x = values[m.item] - values[m.other]
		}
		slope += x * m.residual / m.variance
		precision += x * x / m.variance
	}
	return slope / precision, 1 / precision
}
