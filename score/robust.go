package score

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// trusted returns the observations with the slips discounted.
func (f *Fit) trusted() observations {
	seen := f.seen
	if f.slips != nil {
		seen.noise = floats.AddTo(make([]float64, seen.len()), seen.noise, f.slips)
	}
	return seen
}

// far is the surprise past which a rating is probably wrong.
const far = 3

// surprises returns the size of each held-out residual, in standard deviations
// of the sound ones. On a coarse scale, a miss by one step is never far.
func (f *Fit) surprises(heldOut []float64) []float64 {
	z, levels := f.standardized(heldOut), distinct(firstColumn(f.seen.y))
	step := 0.0
	if len(levels) > 1 && 2*len(levels) < len(z) {
		step = slices.Min(minus(levels[1:], levels[:len(levels)-1]))
	}
	deviation := mean(tabulate(len(z), f.deviation))
	spread := max(robustSpread(z), 1.25*step/(far*deviation), math.SmallestNonzeroFloat32)
	return each(z, func(z float64) float64 { return math.Abs(z) / spread })
}

// discountSlips gives a rating that is far from its held-out score as much
// noise as would explain it, and learns again. That is kept only if the other
// ratings are then predicted better, so that true extremes and sharp edges stay as they are.
func (f *Fit) discountSlips(ctx context.Context) error {
	const fewest, rounds, worthwhile = 15, 3, 0.2
	for round := 0; round < rounds && f.seen.len() >= fewest; round++ {
		surprises := f.surprises(firstColumn(f.solution.heldOut))
		slips, count, blamed := make([]float64, len(surprises)), 0, 0.0
		for i, surprise := range surprises {
			if surprise > far {
				slips[i] = 4 * (square(surprise) - square(far) + 1) * square(f.deviation(i)) / f.solution.Noise
				count, blamed = count+1, blamed+square(surprise)
			}
		}
		settled := f.slips != nil && count <= f.summary.Discounted && slices.Max(slips) < 2*slices.Max(f.slips)
		if settled || blamed <= worthwhile*floats.Dot(surprises, surprises) {
			return nil
		}
		other := *f
		other.slips, other.summary.Discounted = slips, count
		if err := other.train(ctx); err != nil {
			return err
		}
		if limit := far * robustSpread(f.misses()); other.cappedError(limit) >= f.cappedError(limit) {
			return nil
		}
		*f = other
	}
	return nil
}

func (f *Fit) misses() []float64 {
	return minus(firstColumn(f.seen.y), firstColumn(f.solution.heldOut))
}

func (f *Fit) cappedError(limit float64) float64 {
	return rootMeanSquare(each(f.misses(), Range{-limit, limit}.clamp))
}
