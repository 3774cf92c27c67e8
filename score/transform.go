package score

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"facefold/matrix"
)

// transform straightens skewed ratings: with x = (rating − Origin)/Unit, it is
// the Box–Cox function of x on Bent, continued by straight lines. Unit is
// negative for ratings whose long tail is the low one. Nil is the identity.
type transform struct {
	Power  float64 `json:"power"`
	Origin float64 `json:"origin"`
	Unit   float64 `json:"unit"`
	Bent   Range   `json:"bent"`
}

func (t *transform) boxCox(x float64) float64 {
	if t.Power == 0 {
		return math.Log(x)
	}
	return math.Pow(x, t.Power) / t.Power
}

func (t *transform) forward(rating float64) float64 {
	if t == nil {
		return rating
	}
	x := (rating - t.Origin) / t.Unit
	bent := t.Bent.clamp(x)
	return t.Unit * (t.boxCox(bent) + (x-bent)*math.Pow(bent, t.Power-1))
}

func (t *transform) back(value float64) float64 {
	if t == nil {
		return value
	}
	value /= t.Unit
	within := Range{t.boxCox(t.Bent.Min), t.boxCox(t.Bent.Max)}.clamp(value)
	bent := math.Exp(within)
	if t.Power != 0 {
		bent = math.Pow(within*t.Power, 1/t.Power)
	}
	return t.Origin + t.Unit*(bent+(value-within)/math.Pow(bent, t.Power-1))
}

func (t *transform) String() string {
	if t.Power == 0 {
		return "logarithm"
	}
	return "square root"
}

func each(values []float64, change func(float64) float64) []float64 {
	return tabulate(len(values), func(i int) float64 { return change(values[i]) })
}

// chooseTransform returns the transform that cuts the held-out error, on the
// ratings' own scale, by clearly more than chance; or nil. It must not raise the
// squared error, or it would win by always giving the commonest rating.
func (f *Fit) chooseTransform(ctx context.Context) (*transform, error) {
	const fewest, fewestLevels, leastSkew, leastGain, leastZ = 20, 8, 0.5, 0.02, 1.5
	sample := f.items.tuningSets(f.seen)[0]
	y := firstColumn(sample.y)
	skew, spread := stat.Skew(y, nil), stat.StdDev(y, nil)
	if len(y) < fewest || len(distinct(y)) < fewestLevels || !(math.Abs(skew) > leastSkew) {
		return nil, nil
	}
	all := firstColumn(f.seen.y)
	end, unit := slices.Min(all), spread
	if skew < 0 {
		end, unit = slices.Max(all), -spread
	}
	span := (slices.Max(all) - slices.Min(all)) / spread
	choices := []*transform{nil}
	type shape struct{ power, start float64 }
	shapes := []shape{{0.5, 0.1}, {0, 0.3}, {0, 0.1}, {0, 0.02}}
	if fromZero := end / unit; fromZero > 0 && fromZero < 3 { // a true zero, as for ages and prices
		shapes = append(shapes, shape{0.5, fromZero}, shape{0, fromZero})
	}
	for _, shape := range shapes {
		choices = append(choices, &transform{shape.power, end - shape.start*unit, unit, Range{shape.start, shape.start + span}})
	}
	columns := tabulate(len(choices), func(c int) matrix.F64 { return matrix.Column(each(y, choices[c].forward)) })
	s, err := f.items.learn(ctx, f.learner, sample.with(matrix.Beside(columns...)))
	if err != nil {
		return nil, err
	}
	misses := func(c int) []float64 {
		return each(minus(y, each(s.heldOut.Columns(c, c+1).Data, choices[c].back)), math.Abs)
	}
	best, bestGain := 0, leastGain*mean(misses(0))
	for c := 1; c < len(choices); c++ {
		gain, deviation := stat.MeanStdDev(minus(misses(0), misses(c)), nil)
		if gain > bestGain && gain > leastZ*deviation/math.Sqrt(float64(len(y))) && rootMeanSquare(misses(c)) < 1.02*rootMeanSquare(misses(0)) {
			best, bestGain = c, gain
		}
	}
	return choices[best], nil
}
