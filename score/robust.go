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

// discountSlips gives a rating that is far from its held-out score as much
// noise as would explain it, and learns again. That is kept only if the typical
// error falls, so that true extremes and sharp edges stay as they are.
func (f *Fit) discountSlips(ctx context.Context) error {
	const fewest, rounds, far, worthwhile = 15, 3, 3, 0.2
	for round := 0; round < rounds && f.seen.len() >= fewest; round++ {
		z := f.standardized(firstColumn(f.solution.heldOut))
		spread, slips := robustSpread(z), make([]float64, len(z))
		count, blamed := 0, 0.0
		for i := range z {
			if spread > 0 && math.Abs(z[i]) > far*spread {
				slips[i] = 4 * (square(z[i]/spread) - square(far) + 1) * square(f.deviation(i)) / f.solution.Noise
				count, blamed = count+1, blamed+square(z[i])
			}
		}
		if blamed <= worthwhile*floats.Dot(z, z) || f.slips != nil && slices.Max(slips) < 2*slices.Max(f.slips) && count <= f.summary.Discounted {
			return nil
		}
		other := *f
		other.slips, other.summary.Discounted = slips, count
		if err := other.train(ctx); err != nil {
			return err
		}
		if other.typicalError() >= f.typicalError() {
			return nil
		}
		*f = other
	}
	return nil
}

func (f *Fit) typicalError() float64 {
	return meanAbsolute(minus(firstColumn(f.seen.y), firstColumn(f.solution.heldOut)))
}
