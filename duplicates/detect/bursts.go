package detect

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/neighbors"
)

// BurstRadius returns the squared distance across a burst, or 0 if the rows of x do not come in bursts.
// Several photos of each of many people look the same, so it is only for a caller who would count those once too.
func BurstRadius(ctx context.Context, x matrix.F32, lists neighbors.Lists, seed uint64) (float32, error) {
	const thinning, fewest, most = 10, 100, 3000
	if radius := commonGap(lists); radius > 0 || x.Rows < thinning*fewest {
		return radius, nil
	}
	// A burst that is longer than the lists shows among a tenth of the rows.
	some := rand.New(rand.NewPCG(seed, 0)).Perm(x.Rows)[:min(x.Rows/thinning, most)]
	thinned, err := neighbors.All(ctx, x.Gather(some), min(lists.K, len(some)-1), neighbors.Options{Seed: seed})
	if err != nil {
		return 0, err
	}
	return commonGap(thinned), nil
}

// fewestBursts keeps a few clusters from being taken for bursts.
const fewestBursts = 25

// commonGap looks for a gap too slight to tell copies by in one row, but which many rows have.
// It returns the squared distance inside it.
func commonGap(lists neighbors.Lists) float32 {
	const rare, leastShare = 1e-3, 0.05
	rows, dimension := float64(rowsOf(lists)), gapDimension(lists)
	sure := float64(len(insideGaps(lists, dimension, rare)))
	if sure < max(leastShare*rows, fewestBursts) {
		return 0
	}
	// The more rows have a sure gap, the likelier the others' are real too.
	insides := insideGaps(lists, dimension, sure/rows/4)
	slices.Sort(insides)
	radius := 1.5 * insides[len(insides)*3/4]
	// Where many rows without a gap lie as close, the density only varies.
	near := seq.Where(int(rows), func(i int) bool { return lists.SquaredDistance[i*lists.K] <= radius })
	if len(near) > 2*len(insides) {
		return 0
	}
	return radius
}

// gapDimension is the one by which a gap's chance is judged.
func gapDimension(lists neighbors.Lists) float64 {
	dimension, _ := roughShape(lists)
	nearby := func(j int) float64 {
		ratio := median(seq.Tabulate(rowsOf(lists), func(i int) float64 {
			_, squared := lists.Row(i)
			return float64(squared[j] / max(squared[j-1], math.SmallestNonzeroFloat32))
		}))
		return 2 * math.Ln2 / float64(j) / math.Log(ratio)
	}
	// A coiled curve looks wider from afar, and its gaps would then seem unlikely. A burst spoils only one of these two.
	return min(dimension, max(nearby(1), nearby(2)))
}

// insideGaps lists the squared distance inside each row's widest gap, among those that are less likely than chance.
func insideGaps(lists neighbors.Lists, dimension, chance float64) (insides []float32) {
	const leastJump = 1.5 * 1.5
	rows := rowsOf(lists)
	for i := range rows {
		_, squared := lists.Row(i)
		inside, widest := float32(0), float32(leastJump)
		for j := range min(lists.K-1, rows/fewestBursts-1) {
			jump := squared[j+1] / squared[j]
			if jump > widest && math.Pow(float64(jump), -float64(j+1)*dimension/2) < chance {
				inside, widest = squared[j], jump
			}
		}
		if inside > 0 {
			insides = append(insides, inside)
		}
	}
	return insides
}
