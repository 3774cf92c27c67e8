package entropy

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"facefold/neighbors"
)

// Resampling holds the counts of the published procedure, which draws the
// subsets that [Line] averages over exactly. It costs a search for each.
type Resampling struct {
	Runs    int // M: lines fitted
	Subsets int // N: random subsets averaged at each size
	Sizes   int // Q: sizes, from all rows down to half of them
}

func (r Resampling) check() error {
	const mostSearches = 1e6
	if r != (Resampling{}) && (r.Runs < 1 || r.Subsets < 1 || r.Sizes < 2 || float64(r.Runs)*float64(r.Subsets)*float64(r.Sizes) > mostSearches) {
		return fmt.Errorf("resampling needs M and N of at least 1, Q of at least 2, and a product of at most a million, not %d, %d and %d", r.Runs, r.Subsets, r.Sizes)
	}
	return nil
}

func (s *sample) resample(ctx context.Context, r Resampling, seed uint64) (*Resampled, error) {
	random, sizes := rand.New(rand.NewPCG(seed, 0)), subsetSizes(s.x.Rows, s.k, r.Sizes, lineShrink)
	var mean Resampled
	for range r.Runs {
		lengths := make([]float64, len(sizes))
		for q, p := range sizes {
			for range r.Subsets {
				lists, err := neighbors.All(ctx, s.x.Gather(random.Perm(s.x.Rows)[:p]), s.k, neighbors.Options{Seed: seed})
				if err != nil {
					return nil, err
				}
				for _, squared := range lists.SquaredDistance {
					lengths[q] += math.Pow(float64(squared), s.gamma/2) / float64(r.Subsets)
				}
			}
		}
		line := s.fitLine(sizes, lengths)
		m := float64(rounded(line.Dimension))
		mean.Dimension += line.Dimension / float64(r.Runs)
		mean.RoundedDimension += m / float64(r.Runs)
		mean.EntropyBits += m / s.gamma * (line.Intercept - logBeta(m, s.k, s.gamma)) / math.Ln2 / float64(r.Runs)
	}
	return &mean, nil
}
