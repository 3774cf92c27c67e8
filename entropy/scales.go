package entropy

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"facefold/neighbors"
)

// scales follows the dimension to ever longer edges. Where the neighbour lists
// end, it goes on with searches in smaller and smaller random subsets.
func (m *measurement) scales(ctx context.Context, seed uint64) ([]Scale, error) {
	const smallest, rowsPerLevel = 40, 600
	scales := m.scalesOf(m.x.Rows, m.depth, m.whole.shares, median(m.reaches))
	order := rand.New(rand.NewPCG(seed, 0)).Perm(m.x.Rows)
	for size := m.x.Rows / listShrink; size >= smallest; size /= listShrink {
		depth, parts := min(m.depth, size-1), max(min(rowsPerLevel, m.x.Rows)/size, 1)
		shares, reaches := make([]float64, depth), []float64(nil)
		for rows := range slices.Chunk(order[:parts*size], size) {
			part := &sample{x: m.x.Gather(rows), gamma: m.gamma}
			lists, err := neighbors.All(ctx, part.x, depth, neighbors.Options{Seed: seed})
			if err != nil {
				return nil, err
			}
			part.keep(lists)
			floats.AddScaled(shares, 1/float64(parts), part.profiles(make([]uint8, size))[0].shares)
			reaches = append(reaches, part.reaches...)
		}
		scales = append(scales, m.scalesOf(size, depth, shares, median(reaches))...)
	}
	return scales, nil
}

func (s *sample) scalesOf(n, depth int, shares []float64, reach float64) (scales []Scale) {
	growths, squares := s.stepGrowths(newLadder(n, s.k, depth, 4, listShrink), profile{shares: shares})
	for q, growth := range growths {
		scales = append(scales, Scale{Distance: math.Sqrt(squares[q]) * math.Pow(reach/float64(s.k), 1/s.gamma), Dimension: s.fromGrowth(growth)})
	}
	return scales
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// plateau finds the first three scales that agree on a dimension well below that of the shortest.
func plateau(scales []Scale) (Scale, bool) {
	for q := 1; q+2 < len(scales); q++ {
		run := []float64{scales[q].Dimension, scales[q+1].Dimension, scales[q+2].Dimension}
		wide := scales[q+2].Distance > 1.2*scales[q].Distance // in high dimensions they lie too close to tell
		if wide && slices.Max(run) < 1.12*slices.Min(run) && 1.6*slices.Max(run) < scales[0].Dimension {
			return Scale{Distance: scales[q].Distance, Dimension: median(run)}, true
		}
	}
	return Scale{}, false
}
