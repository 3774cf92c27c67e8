package likelihood

import (
	"context"
	"math"

	"gonum.org/v1/gonum/stat"

	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/score/internal/calibrate"
	"facefold/score/internal/stats"
)

// trainWarped trains on the ratings, or on a warp of them if that predicts better.
func (p Problem) trainWarped(ctx context.Context, t Training) (_ Training, warp *calibrate.Warp, err error) {
	if t.Prior, err = p.Method.Tune(ctx, p.Collection, t.Observations); err != nil {
		return t, nil, err
	}
	if warp, err = p.chooseWarp(ctx, t); err != nil {
		return t, nil, err
	}
	if warp == nil {
		t, err = p.condition(ctx, t)
		return t, nil, err
	}
	t.Observations.Y = matrix.Column(seq.Map(t.Observations.Y.Data, warp.Apply))
	t, err = p.train(ctx, t)
	return t, warp, err
}

// chooseWarp returns the warp that cuts the held-out error, on the ratings' own
// scale, by clearly more than chance; or nil. It must not raise the squared
// error, or it would win by always giving the commonest rating.
func (p Problem) chooseWarp(ctx context.Context, t Training) (*calibrate.Warp, error) {
	const fewest, fewestLevels, leastSkew, leastGain, leastZ = 20, 8, 0.5, 0.02, 1.5
	sample := p.TuningSets(t.Observations)[0]
	y := sample.Y.Data
	skew := stat.Skew(y, nil)
	if !p.Warp || len(y) < fewest || len(seq.Distinct(y)) < fewestLevels || !(math.Abs(skew) > leastSkew) {
		return nil, nil
	}
	warps := candidateWarps(stats.RangeOf(t.Observations.Y.Data), math.Copysign(stat.StdDev(y, nil), skew))
	columns := seq.Map(warps, func(warp *calibrate.Warp) matrix.F64 { return matrix.Column(seq.Map(y, warp.Apply)) })
	posterior, err := p.Condition(ctx, t.Prior, sample.With(matrix.Beside(columns...)))
	if err != nil {
		return nil, err
	}
	errs := seq.Tabulate(len(warps), func(w int) []float64 {
		return seq.Map(stats.Minus(y, seq.Map(posterior.HeldOut.Col(w), warps[w].Inverse)), math.Abs)
	})
	best, bestGain := 0, leastGain*stats.Mean(errs[0])
	for w := 1; w < len(warps); w++ {
		gain, sd := stat.MeanStdDev(stats.Minus(errs[0], errs[w]), nil)
		if gain > bestGain && gain > leastZ*sd/math.Sqrt(float64(len(y))) && stats.RMS(errs[w]) < 1.02*stats.RMS(errs[0]) {
			best, bestGain = w, gain
		}
	}
	return warps[best], nil
}

// candidateWarps lists the identity first. unit is the standard deviation, with the sign of the skew.
func candidateWarps(given stats.Range, unit float64) []*calibrate.Warp {
	end, span := given.Min, (given.Max-given.Min)/math.Abs(unit)
	if unit < 0 {
		end = given.Max
	}
	warp := func(power, start float64) *calibrate.Warp {
		return &calibrate.Warp{Power: power, Origin: end - start*unit, Unit: unit, Domain: stats.Range{Min: start, Max: start + span}}
	}
	warps := []*calibrate.Warp{nil, warp(0.5, 0.1), warp(0, 0.3), warp(0, 0.1), warp(0, 0.02)}
	if fromZero := end / unit; fromZero > 0 && fromZero < 3 { // a true zero, as for ages and prices
		warps = append(warps, warp(0.5, fromZero), warp(0, fromZero))
	}
	return warps
}
