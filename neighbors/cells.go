package neighbors

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"facefold/internal/linalg"
	"facefold/internal/parallel"
	"facefold/matrix"
)

// cells groups the rows of a set around k-means centres.
type cells struct {
	centres *set
	of      []int32   // each row's cell
	members [][]int32 // each cell's rows
}

func newCells(ctx context.Context, s *set, random *rand.Rand) (*cells, error) {
	const samplesPerCell, rounds = 32, 4
	count := max(s.x.Rows/max(int(math.Sqrt(float64(s.x.Rows))/2), 2*samplesPerCell), 1)
	sample := sequence(s.x.Rows)
	random.Shuffle(len(sample), func(i, j int) { sample[i], sample[j] = sample[j], sample[i] })
	sample = sample[:min(count*samplesPerCell, len(sample))]
	centres := matrix.New[float32](count, s.x.Cols)
	for cell := range count {
		copy(centres.Row(cell), s.row(sample[cell]))
	}
	for range rounds {
		chosen := s.choose(sample, 1)
		c, err := assign(ctx, chosen, centres)
		if err != nil {
			return nil, err
		}
		c.moveCentres(chosen)
	}
	return assign(ctx, s.withLists(1), centres)
}

// assign puts each row of s, whose lists have one place, in the cell of the nearest centre.
func assign(ctx context.Context, s *set, centres matrix.F32) (*cells, error) {
	c := &cells{centres: newSet(s.grid, centres, 0), of: s.Index}
	if err := searchAmong(ctx, s, c.centres); err != nil {
		return nil, err
	}
	c.members = invert(s.Index, centres.Rows, func(at int) int32 { return int32(at) })
	return c, nil
}

// invert lists, for each cell, value(at) for every place at which it is named.
func invert(named []int32, count int, value func(at int) int32) [][]int32 {
	sizes := make([]int, count)
	for _, cell := range named {
		sizes[cell]++
	}
	lists, memory := make([][]int32, count), make([]int32, len(named))
	for cell, size := range sizes {
		lists[cell], memory = memory[:0:size], memory[size:]
	}
	for at, cell := range named {
		lists[cell] = append(lists[cell], value(at))
	}
	return lists
}

// moveCentres moves each centre to the mean of its members.
func (c *cells) moveCentres(s *set) {
	shift := make([]float32, s.x.Cols) // a sum of differences stays accurate far from the origin
	for cell, members := range c.members {
		centre := c.centres.x.Row(cell)
		clear(shift)
		for _, i := range members {
			for j, value := range s.row(i) {
				shift[j] += value - centre[j]
			}
		}
		linalg.Axpy(1/float32(max(len(members), 1)), shift, centre)
	}
}

// byDistance returns the cells in the order of their centres' distance from a point.
func (c *cells) byDistance(point []float32) []int32 {
	order, squared := sequence(len(c.members)), make([]float32, len(c.members))
	for cell := range squared {
		squared[cell] = linalg.SquaredDistance(point, c.centres.x.Row(cell))
	}
	slices.SortFunc(order, func(a, b int32) int { return cmp.Or(cmp.Compare(squared[a], squared[b]), int(a-b)) })
	return order
}

// rank returns how many centres are nearer to the point than that of the given cell.
func (c *cells) rank(point []float32, cell int32) (nearer int) {
	own := linalg.SquaredDistance(point, c.centres.x.Row(int(cell)))
	for other := range int32(len(c.members)) {
		if squared := linalg.SquaredDistance(point, c.centres.x.Row(int(other))); squared < own || squared == own && other < cell {
			nearer++
		}
	}
	return nearer
}

// nearest returns, for each of rows, the count nearest cells after its own.
// The rows come cell by cell.
func (c *cells) nearest(ctx context.Context, s *set, rows []int32, count int) ([]int32, error) {
	found := make([]int32, len(rows)*count)
	err := parallel.Blocks(ctx, len(rows), 512, func(from, to int) {
		part := s.choose(rows[from:to], count+1)
		for top, bottom := 0, 0; top < to-from; top = bottom {
			cell := c.of[rows[from+top]]
			for bottom < to-from && c.of[rows[from+bottom]] == cell {
				bottom++
			}
			// A row's nearest centres are near its own; with the likely ones first, few others pass the filter.
			likely := c.byDistance(c.centres.x.Row(int(cell)))[:min(64+12*count, len(c.members))]
			compare(part, sequence(bottom)[top:], c.centres, likely)
		}
		for i := range to - from {
			index, _ := part.Row(i)
			copy(found[(from+i)*count:], index[1:])
		}
	})
	return found, err
}
