package entropy

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"facefold/internal/seq"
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
			radii := nearRadii(lists)
			burst, err := s.burstRadius(ctx, lists, seed)
			if err != nil {
				return lists, err
			}
			kept = firstOfEach(lists, seq.Map(radii, func(radius float32) float32 { return max(radius, burst) }))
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

// burstRadius returns the squared distance across a burst, or 0 if the rows do not come in bursts.
// One that is longer than the lists shows among a tenth of the rows.
func (s *sample) burstRadius(ctx context.Context, lists neighbors.Lists, seed uint64) (float32, error) {
	const thinning, fewest, most = 10, 100, 3000
	if radius := commonGap(lists); radius > 0 || s.x.Rows < thinning*fewest {
		return radius, nil
	}
	some := rand.New(rand.NewPCG(seed, 0)).Perm(s.x.Rows)[:min(s.x.Rows/thinning, most)]
	thinned, err := neighbors.All(ctx, s.x.Gather(some), min(lists.K, len(some)-1), neighbors.Options{Seed: seed})
	if err != nil {
		return 0, err
	}
	return commonGap(thinned), nil
}

// commonGap looks for a gap too slight to tell copies by in one row, but which many rows have. It returns the squared distance inside it.
func commonGap(lists neighbors.Lists) float32 {
	const rare, leastShare = 1e-3, 0.05
	rows, dimension := float64(len(lists.Index)/lists.K), gapDimension(lists)
	sure := float64(len(insideGaps(lists, dimension, rare)))
	if sure < max(leastShare*rows, fewestBursts) {
		return 0
	}
	// The more rows have a sure gap, the likelier the others' are real too.
	insides := slices.Sorted(slices.Values(insideGaps(lists, dimension, sure/rows/4)))
	radius := 1.5 * insides[len(insides)*3/4]
	// Where many rows without a gap lie as close, the density only varies.
	if near := seq.Where(int(rows), func(i int) bool { return lists.SquaredDistance[i*lists.K] <= radius }); len(near) > 2*len(insides) {
		return 0
	}
	return radius
}

// fewestBursts keeps a few clusters from being taken for bursts.
const fewestBursts = 25

// gapDimension is the one by which a gap's chance is judged.
func gapDimension(lists neighbors.Lists) float64 {
	rows := len(lists.Index) / lists.K
	dimension, _ := roughShape(lists)
	// A coiled curve looks wider from afar, and its gaps would then seem unlikely. A burst spoils only one of these two.
	nearby := func(j int) float64 {
		ratio := median(seq.Tabulate(rows, func(i int) float64 {
			return float64(lists.SquaredDistance[i*lists.K+j] / max(lists.SquaredDistance[i*lists.K+j-1], math.SmallestNonzeroFloat32))
		}))
		return 2 * math.Ln2 / float64(j) / math.Log(ratio)
	}
	return min(dimension, max(nearby(1), nearby(2)))
}

// insideGaps lists the squared distance inside each row's widest gap, among those that are less likely than chance.
func insideGaps(lists neighbors.Lists, dimension, chance float64) (insides []float32) {
	const leastJump = 1.5 * 1.5
	rows := len(lists.Index) / lists.K
	for i := range rows {
		_, squared := lists.Row(i)
		inside, widest := float32(0), float32(leastJump)
		for j := range min(lists.K-1, rows/fewestBursts-1) {
			if jump := squared[j+1] / squared[j]; jump > widest && math.Pow(float64(jump), -float64(j+1)*dimension/2) < chance {
				inside, widest = squared[j], jump
			}
		}
		if inside > 0 {
			insides = append(insides, inside)
		}
	}
	return insides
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
