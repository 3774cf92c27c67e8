package entropy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"facefold/internal/parallel"
	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/neighbors"
)

// A sample is distinct rows and the distances to their neighbours.
type sample struct {
	x     matrix.F32
	k     int
	gamma float64
	depth int     // neighbours of each row
	index []int32 // of those, row by row
	// d^γ for a neighbour is its share times the row's reach, which is that of the last one.
	shares  []float32
	reaches []float64

	recall                               float64
	constant, duplicates, nearDuplicates int
}

const (
	fewestRows = 5
	// listShrink is how many times smaller a subset can be and still have its edges in the lists.
	listShrink = 6
)

// errTooFew is wrapped by refusals that more rows would mend.
var errTooFew = errors.New("too few distinct items")

// depthFor returns how many neighbours hold the k nearest in all but a few
// thousandths of such subsets.
func depthFor(k int) int { return 26 + 10*k }

func newSample(ctx context.Context, x matrix.F32, options Options) (*sample, error) {
	s := &sample{k: cmp.Or(options.K, 3), gamma: options.Gamma, constant: constantColumns(x)}
	if x.Rows > 1 && s.constant == x.Cols {
		return nil, fmt.Errorf("%w: every column is constant, so all %d are the same", errTooFew, x.Rows)
	}
	lists, err := s.searchDistinct(ctx, x, max(fewestRows, options.K+3), options.Seed)
	if err != nil {
		return nil, err
	}
	s.k = min(s.k, s.x.Rows-3)
	s.keep(lists)
	return s, nil
}

func constantColumns(x matrix.F32) int {
	constant := seq.UpTo(x.Cols)
	for i := 0; i < x.Rows && len(constant) > 0; i++ {
		// The difference is not zero for NaN and infinities either, which the search then names.
		constant = slices.DeleteFunc(constant, func(j int) bool { return x.At(i, j)-x.At(0, j) != 0 })
	}
	return len(constant)
}

// keep takes over the lists' memory.
func (s *sample) keep(lists neighbors.Lists) {
	s.depth, s.index, s.shares, s.recall = lists.K, lists.Index, lists.SquaredDistance, lists.Recall
	s.reaches = make([]float64, s.x.Rows)
	parallel.Range(s.x.Rows, 1024, func(from, to int) {
		for i := from; i < to; i++ {
			row := s.row(i)
			last := float64(row[s.depth-1])
			s.reaches[i] = math.Pow(last, s.gamma/2)
			for j, squared := range row {
				row[j] = max(float32(math.Pow(float64(squared)/last, s.gamma/2)), 1e-30) // its logarithm must exist
			}
		}
	})
}

func (s *sample) row(i int) []float32 { return s.shares[i*s.depth : (i+1)*s.depth] }

// highest returns the largest dimension that the rows could have.
func (s *sample) highest() float64 { return float64(s.x.Cols - s.constant) }

// fromGrowth turns 1/m into m.
func (s *sample) fromGrowth(growth float64) float64 { return 1 / max(growth, 1/s.highest()) }

// searchDistinct sets s.x to the rows of x less their duplicates, and returns their neighbours.
func (s *sample) searchDistinct(ctx context.Context, x matrix.F32, fewest int, seed uint64) (lists neighbors.Lists, err error) {
	const spare = 6 // so that a few duplicates need no second search
	for s.x = x; ; {
		if s.x.Rows < fewest {
			return lists, fmt.Errorf("%w: the estimate needs %d, and there are %d", errTooFew, fewest, s.x.Rows)
		}
		if lists.K < min(depthFor(s.k)-spare, s.x.Rows-1) {
			if lists, err = neighbors.All(ctx, s.x, min(depthFor(s.k), s.x.Rows-1), neighbors.Options{Seed: seed}); err != nil {
				return lists, err
			}
		}
		kept := firstOfEach(lists, make([]float32, s.x.Rows))
		s.duplicates += s.x.Rows - len(kept)
		if len(kept) == s.x.Rows {
			kept = firstOfEach(lists, nearRadii(lists))
			s.nearDuplicates += s.x.Rows - len(kept)
		}
		if len(kept) == s.x.Rows {
			return lists, nil
		}
		s.x, lists = s.x.Gather(kept), restrict(lists, kept)
	}
}

// firstOfEach lists the rows that have no earlier row within their squared radius.
func firstOfEach(lists neighbors.Lists, radii []float32) []int {
	return seq.Where(len(radii), func(i int) bool {
		index, squared := lists.Row(i)
		first := true
		for j := 0; j < lists.K && squared[j] <= radii[i]; j++ {
			first = first && int(index[j]) > i
		}
		return first
	})
}

// nearRadii returns, for each row, the squared distance within which others are
// its near duplicates: those inside a gap too wide for chance, at a false
// discovery rate of 1%.
func nearRadii(lists neighbors.Lists) []float32 {
	const falseRate = 0.01
	rows := len(lists.Index) / lists.K
	dimension, clumpReach := roughShape(lists)
	radii, chances := make([]float32, rows), make([]float64, rows)
	for i := range radii {
		if _, squared := lists.Row(i); float64(squared[lists.K-1]) < clumpReach {
			radii[i] = squared[lists.K-1]
		} else { // a tenth of all rows is a cluster, not copies
			radii[i], chances[i] = widestGap(squared[:min(max(rows/10, 1)+1, lists.K)], dimension)
		}
	}
	threshold := 0.0
	for rank, chance := range slices.Sorted(slices.Values(chances)) {
		if chance <= falseRate*float64(rank+1)/float64(rows) {
			threshold = chance
		}
	}
	for i, chance := range chances {
		if chance > threshold {
			radii[i] = 0
		}
	}
	return radii
}

// widestGap finds the least likely jump by a factor of 4 or more in ascending
// squared distances. In m dimensions, j neighbours lie within ρ times the distance
// of the next with probability ρ^(jm); j counts up to 2, since real data has clusters.
func widestGap(squared []float32, dimension float64) (inside float32, chance float64) {
	chance = 1
	for j := range len(squared) - 1 {
		if 4*4*squared[j] < squared[j+1] {
			if p := math.Pow(float64(squared[j]/squared[j+1]), float64(min(j+1, 2))*dimension/2); p < chance {
				inside, chance = squared[j], p
			}
		}
	}
	return inside, chance
}

// roughShape returns a dimension, from the far half of the lists, which
// duplicates seldom reach. A clump of more duplicates than a list holds shows no
// gap: it is known by a last squared distance below clumpReach.
func roughShape(lists neighbors.Lists) (dimension, clumpReach float64) {
	var ratios, reaches []float64
	rows := len(lists.Index) / lists.K
	far := min(lists.K, max(rows/4, 2)) // among few rows, further ones crowd at the data's diameter
	for i := range rows {
		_, squared := lists.Row(i)
		ratios, reaches = append(ratios, float64(squared[far-1])/float64(squared[far/2-1])), append(reaches, float64(squared[lists.K-1]))
	}
	slices.Sort(ratios)
	slices.Sort(reaches)
	dimension = max(2*math.Ln2/math.Log(ratios[len(ratios)/2]), 1)
	// The clump may hold most rows, so the sparsest tenth is a yardstick too.
	usual := max(reaches[len(reaches)/2], reaches[len(reaches)*9/10]/100)
	return dimension, usual * min(1.0/(50*50), math.Pow(1e-6, 2/dimension)) // 50 times tighter and a million times denser
}

// restrict turns lists, in place, into those among the kept rows. They all become as short as the shortest.
func restrict(lists neighbors.Lists, kept []int) neighbors.Lists {
	place := slices.Repeat([]int32{-1}, len(lists.Index)/lists.K)
	for at, i := range kept {
		place[i] = int32(at)
	}
	depth := lists.K
	for _, i := range kept {
		index, squared := lists.Row(i)
		count := 0
		for j, other := range index {
			if place[other] >= 0 {
				index[count], squared[count] = place[other], squared[j]
				count++
			}
		}
		depth = min(depth, count)
	}
	for at, i := range kept {
		index, squared := lists.Row(i)
		copy(lists.Index[at*depth:], index[:depth])
		copy(lists.SquaredDistance[at*depth:], squared[:depth])
	}
	lists.K, lists.Index, lists.SquaredDistance = depth, lists.Index[:len(kept)*depth], lists.SquaredDistance[:len(kept)*depth]
	return lists
}
