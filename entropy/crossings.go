package entropy

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat"

	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/neighbors"
)

// crossings is the neighbour graph of two equally large groups. The first half of the rows is one of them.
//
// As its edges become short, the share of them that join the two groups tends to (1 − D)/2, for the divergence D.
type crossings struct {
	lists neighbors.Lists
	// isCrossing is 1 for each entry of the lists that is of the other group.
	isCrossing []byte
	size       int // of a group
	ranks      int // the edges of each row
}

func newCrossings(ctx context.Context, x matrix.F32) (crossings, error) {
	const mostRanks, rowsPerRank = 12, 5
	c := crossings{size: x.Rows / 2}
	c.ranks = min(c.size/rowsPerRank, mostRanks)
	// The lists are long enough to hold a row's edges within any half of the rows, but for a rare few.
	depth := min(3*c.ranks+12, x.Rows-1)
	var err error
	c.lists, err = neighbors.All(ctx, x, depth, neighbors.Options{Search: neighbors.Exact})
	c.isCrossing = make([]byte, len(c.lists.Index))
	for at, other := range c.lists.Index {
		if row := at / depth; (row < c.size) != (int(other) < c.size) {
			c.isCrossing[at] = 1
		}
	}
	return c, err
}

// estimate returns the divergence, and half the width of its 95% interval.
func (c crossings) estimate(random *rand.Rand) (value, margin float64) {
	// The line to length zero misses by up to about this share of its own rise, on Gaussians of up to 5 dimensions.
	const doubtOfLine = 0.3
	byRank := c.byRank(make([]int, 2*c.size))[0]
	value = atLengthZero(byRank)
	rise := value - stat.Mean(byRank, nil)
	// If no edge crosses, all halves agree. Up to three items could still have been expected to mix.
	unseen := 3 / float64(c.size)
	return value, math.Sqrt(1.96*1.96*c.variance(random) + doubtOfLine*doubtOfLine*rise*rise + unseen*unseen)
}

// variance comes from disjoint halves of the rows, which are independent samples however much the edges depend on
// one another. Their difference has four times the variance of the whole's estimate.
func (c crossings) variance(random *rand.Rand) float64 {
	const splits = 200
	halfOf := seq.Tabulate(2*c.size, func(row int) int { return row % 2 })
	sum := 0.0
	for range splits {
		for _, group := range [][]int{halfOf[:c.size], halfOf[c.size:]} {
			random.Shuffle(len(group), func(i, j int) { group[i], group[j] = group[j], group[i] })
		}
		halves := c.byRank(halfOf)
		difference := atLengthZero(halves[0]) - atLengthZero(halves[1])
		sum += difference * difference
	}
	return sum / splits / 4
}

// byRank returns, for the parts 0 and 1 of the rows, the divergence by the edges to the nearest neighbours
// within that part, by those to the second nearest, and so on.
func (c crossings) byRank(partOf []int) (divergences [2][]float64) {
	edges := [2][]int{make([]int, c.ranks), make([]int, c.ranks)}
	crossing := [2][]int{make([]int, c.ranks), make([]int, c.ranks)}
	for row, part := range partOf {
		near, _ := c.lists.Row(row)
		isCrossing := c.isCrossing[row*c.lists.K:]
		for at, rank := 0, 0; at < len(near) && rank < c.ranks; at++ {
			isInPart := 1 ^ part ^ partOf[near[at]] // a branch here would be a coin toss, and take most of the time
			edges[part][rank] += isInPart
			crossing[part][rank] += isInPart & int(isCrossing[at])
			rank += isInPart
		}
	}
	for part := range divergences {
		divergences[part] = seq.Tabulate(c.ranks, func(rank int) float64 {
			return 1 - 2*float64(crossing[part][rank])/float64(edges[part][rank])
		})
	}
	return divergences
}

// atLengthZero follows the divergences by rank back to rank 0, since longer edges cross too often.
// Their bias grows with the squared length, so as rank^(2/m) in m dimensions. The square root serves for all:
// below m = 4 there is little bias, and far above it no sample could be followed further.
func atLengthZero(byRank []float64) float64 {
	roots := seq.Tabulate(len(byRank), func(rank int) float64 { return math.Sqrt(float64(rank + 1)) })
	intercept, _ := stat.LinearRegression(roots, byRank, nil, false)
	return intercept
}
