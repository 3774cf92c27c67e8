package entropy

import (
	"context"
	"fmt"
	"math"
	"slices"

	"facefold/matrix"
	"facefold/neighbors"
)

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
func firstOfEach(lists neighbors.Lists, radii []float32) (kept []int) {
	for i, radius := range radii {
		index, squared := lists.Row(i)
		first := true
		for j := 0; j < lists.K && squared[j] <= radius; j++ {
			first = first && int(index[j]) > i
		}
		if first {
			kept = append(kept, i)
		}
	}
	return kept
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
