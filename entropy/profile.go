package entropy

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"facefold/internal/parallel"
	"facefold/internal/seq"
	"facefold/neighbors"
)

// A profile holds, for the first, second... neighbour within some set of rows,
// the means over those rows of d^γ and of its share. Both grow alike on a
// manifold, but no outlier can dominate the shares, so the dimension is read from them.
type profile struct {
	lengths, shares []float64
}

// profiles returns the profile of the rows on side 0 and of those on side 1.
func (s *sample) profiles(side []uint8) (out [2]profile) {
	type sum struct{ length, share float64 }
	// Each side has a place for each neighbour, then one for each count of neighbours that the lists ran out at.
	sums, ends := [2][]sum{make([]sum, s.depth+1), make([]sum, s.depth+1)}, [2][]sum{make([]sum, s.depth+1), make([]sum, s.depth+1)}
	var sizes [2]float64
	within := make([]float32, s.depth)
	for i, own := range side {
		if own > 1 {
			continue
		}
		reach, shares, count := s.reaches[i], s.row(i), 0
		for j, other := range s.index[i*s.depth:][:len(shares)] {
			within[count] = shares[j]
			count += int((uint32(side[other]^own) - 1) >> 31) // 1 on the same side, with no branch to mispredict
		}
		total := sums[own][:count]
		for j, share := range within[:count] {
			total[j].length += float64(share) * reach
			total[j].share += float64(share)
		}
		ends[own][count].length += reach
		ends[own][count].share++
		sizes[own]++
	}
	beyond := s.beyond()
	for own, size := range sizes {
		out[own] = profile{make([]float64, s.depth), make([]float64, s.depth)}
		for j := 0; j < s.depth && size > 0; j++ {
			total := sums[own][j]
			for count, end := range ends[own][:j+1] {
				total.length += end.length * beyond[j-count]
				total.share += end.share * beyond[j-count]
			}
			out[own].lengths[j], out[own].shares[j] = total.length/size, total.share/size
		}
	}
	return out
}

// beyond returns the shares expected of a half's first, second... neighbour past
// the end of a list, if the shares go on growing as a power of the rank.
func (s *sample) beyond() []float64 {
	middle, mean, rows := s.depth/2, 0.0, min(s.x.Rows, 1000)
	for i := range rows {
		mean += float64(s.row(i * s.x.Rows / rows)[middle-1]) / float64(rows)
	}
	power := math.Log(mean) / math.Log(float64(middle)/float64(s.depth))
	return seq.Tabulate(s.depth, func(t int) float64 { return math.Pow(1+2*float64(t+1)/float64(s.depth), power) })
}

// replicates are profiles of subsets, from which follows the sampling error of any statistic.
type replicates struct {
	ladder    ladder
	profiles  []profile // pairs of disjoint halves, or else all rows but one, for each row
	jackknife bool
}

func (s *sample) replicate(ctx context.Context, seed uint64) (*replicates, error) {
	n := s.x.Rows
	if n < 6*(s.k+1) { // halves would be too small to have a graph
		r := &replicates{ladder: s.ladder(n - 1), jackknife: true}
		for left := range n {
			side := make([]uint8, n)
			side[left] = 2
			r.profiles = append(r.profiles, s.profiles(side)[0])
		}
		return r, nil
	}
	splits := 64
	if n > 100_000 {
		splits = 24
	}
	r := &replicates{ladder: s.ladder(n / 2), profiles: make([]profile, 2*splits)}
	return r, parallel.Blocks(ctx, splits, 1, func(split, _ int) {
		side := seq.Tabulate(n, func(i int) uint8 { return uint8(i / (n / 2)) }) // an odd row out gets side 2
		rand.New(rand.NewPCG(seed, uint64(split))).Shuffle(n, func(i, j int) { side[i], side[j] = side[j], side[i] })
		halves := s.profiles(side)
		copy(r.profiles[2*split:], halves[:])
	})
}

// variance returns the sampling variance of a statistic of all the rows.
func (r *replicates) variance(statistic func(ladder, profile) float64) float64 {
	values := seq.Map(r.profiles, func(p profile) float64 { return statistic(r.ladder, p) })
	if r.jackknife {
		return float64(len(values)-1) * stat.PopVariance(values, nil)
	}
	// Each half has twice the variance of the whole, and their difference four times.
	differences := seq.Tabulate(len(values)/2, func(i int) float64 { return values[2*i] - values[2*i+1] })
	return floats.Dot(differences, differences) / float64(4*len(differences))
}

// margin returns half the width of a statistic's 95% interval, for n rows.
func (r *replicates) margin(n int, statistic func(ladder, profile) float64) float64 {
	freedom := n - 1
	if !r.jackknife {
		freedom = min(freedom, len(r.profiles)/2)
	}
	return distuv.StudentsT{Sigma: 1, Nu: float64(freedom)}.Quantile(0.975) * math.Sqrt(r.variance(statistic))
}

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
