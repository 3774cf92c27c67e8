package detect

import (
	"math"
	"slices"

	"facefold/neighbors"
)

// leastGap is the least factor between the squared distances on the two sides of a gap.
const leastGap = 4 * 4

// gapRadii returns, for each row, a squared distance that lies in a gap too wide for chance, or 0.
// The false discovery rate is 1% (Benjamini and Hochberg 1995).
func gapRadii(lists neighbors.Lists) []float32 {
	const falseRate = 0.01
	rows := rowsOf(lists)
	dimension, clumpReach := roughShape(lists)
	// A tenth of all rows is a cluster, and no set of copies.
	searched := min(max(rows/10, 1)+1, lists.K)
	radii, chances := make([]float32, rows), make([]float64, rows)
	for i := range radii {
		_, squared := lists.Row(i)
		inside := squared[lists.K-1]
		if !(float64(inside) < clumpReach) {
			inside, chances[i] = widestGap(squared[:searched], dimension)
		}
		// The room is for a fuller distance than the search's.
		radii[i] = inside * float32(math.Sqrt(leastGap))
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

// widestGap finds the least likely gap in ascending squared distances. In m dimensions, j neighbours lie within
// ρ times the distance of the next with probability ρ^(jm); j counts up to 2, since real data has clusters.
func widestGap(squared []float32, dimension float64) (inside float32, chance float64) {
	chance = 1
	for j := range len(squared) - 1 {
		if leastGap*squared[j] >= squared[j+1] {
			continue
		}
		p := math.Pow(float64(squared[j]/squared[j+1]), float64(min(j+1, 2))*dimension/2)
		if p < chance {
			inside, chance = squared[j], p
		}
	}
	return inside, chance
}

// roughShape returns a dimension, from the far half of the lists, which duplicates seldom reach. A clump of more
// duplicates than a list holds shows no gap: it is known by a last squared distance below clumpReach.
func roughShape(lists neighbors.Lists) (dimension, clumpReach float64) {
	const tighter, denser = 50, 1e6 // than the usual list
	rows := rowsOf(lists)
	far := min(lists.K, max(rows/4, 2)) // among few rows, further ones crowd at the data's diameter
	ratios, reaches := make([]float64, rows), make([]float64, rows)
	for i := range rows {
		_, squared := lists.Row(i)
		ratios[i] = float64(squared[far-1]) / float64(squared[far/2-1])
		reaches[i] = float64(squared[lists.K-1])
	}
	dimension = max(2*math.Ln2/math.Log(median(ratios)), 1)
	slices.Sort(reaches)
	// The clump may hold most rows, so the sparsest tenth is a yardstick too.
	usual := max(reaches[rows/2], reaches[rows*9/10]/100)
	return dimension, usual * min(1.0/(tighter*tighter), math.Pow(1/denser, 2/dimension))
}
