package neighbors

import (
	"context"
	"fmt"
	"hash/maphash"
	"slices"
	"unsafe"

	"facefold/internal/linalg"
	"facefold/internal/memory"
	"facefold/internal/parallel"
	"facefold/internal/seq"
	"facefold/matrix"
)

// Lists holds K neighbours for each row. Those of row i are at [i*K, (i+1)*K),
// nearest first, and in the order of their indices where distances are equal.
type Lists struct {
	K               int
	Index           []int32
	SquaredDistance []float32
	// Approximate is set if some true neighbours may have been missed. The
	// distances are true ones all the same.
	Approximate bool
	// Recall is the share of the true neighbours found, estimated on a sample; 1 if the search was exact.
	Recall float64
}

// Row returns the neighbours of row i and their squared distances.
func (l Lists) Row(i int) ([]int32, []float32) {
	return l.Index[i*l.K : (i+1)*l.K], l.SquaredDistance[i*l.K : (i+1)*l.K]
}

// Search chooses between exact and approximate neighbours.
type Search int

const (
	// Auto is Exact while that takes a few seconds at most, and Approximate beyond.
	Auto Search = iota
	// Exact takes time that grows with the square of the rows.
	Exact
	// Approximate finds at least 95% of the true neighbours. Where that would be
	// no quicker than finding them all, it finds them all. It compares a row with
	// at most 100,000 others: on several hundred thousand rows of high-dimensional
	// noise it therefore finds fewer, as Lists.Recall then shows.
	Approximate
)

// Options controls [All]. The zero value is usable.
type Options struct {
	Search Search
	Seed   uint64 // for the approximate search
}

// All returns the k nearest other rows of each row of x.
func All(ctx context.Context, x matrix.F32, k int, options Options) (Lists, error) {
	if k < 1 || k >= x.Rows {
		return Lists{}, fmt.Errorf("cannot find %d neighbours for each of %d rows", k, x.Rows)
	}
	if err := checkMemory(x, x.Rows, k); err != nil {
		return Lists{}, err
	}
	grid, err := newGrid(x)
	if err != nil {
		return Lists{}, err
	}
	groups := groupCopies(x)
	if len(groups) == x.Rows {
		return searchDistinct(ctx, newSet(grid, x, k), options)
	}
	lists, err := searchDistinct(ctx, newSet(grid, groups.distinct(x), min(k, len(groups)-1)), options)
	if err != nil {
		return Lists{}, err
	}
	return groups.expand(lists, x.Rows, k), nil
}

func searchDistinct(ctx context.Context, s *set, options Options) (Lists, error) {
	if s.K == 0 {
		return s.Lists, nil
	}
	// The exact search takes as long for each pair as for 30 more columns.
	const quickWork = 3e10
	work := float64(s.x.Rows) * float64(s.x.Rows) / 2 * float64(s.x.Cols+30)
	if options.Search == Exact || options.Search == Auto && (work < quickWork || s.x.Rows <= 20_000) {
		return s.Lists, searchExactly(ctx, s)
	}
	err := searchApproximately(ctx, s, options.Seed)
	return s.Lists, err
}

// Query returns the k nearest rows of x for each row of queries, exactly.
func Query(ctx context.Context, x, queries matrix.F32, k int) (Lists, error) {
	if k < 1 || k > x.Rows {
		return Lists{}, fmt.Errorf("cannot find %d neighbours among %d rows", k, x.Rows)
	}
	if queries.Cols != x.Cols {
		return Lists{}, fmt.Errorf("the queries have %d columns, and the rows to search have %d", queries.Cols, x.Cols)
	}
	if err := checkMemory(x, queries.Rows, k); err != nil {
		return Lists{}, err
	}
	grid, err := newGrid(x)
	if err != nil {
		return Lists{}, err
	}
	if _, err := grid.radii(queries); err != nil {
		return Lists{}, fmt.Errorf("queries: %w", err)
	}
	if queries.Rows <= fewQueries {
		return measureAll(x, queries, k), ctx.Err()
	}
	s := newSet(grid, queries, k)
	err = searchAmong(ctx, s, newSet(grid, x, 0))
	return s.Lists, err
}

// With so few queries, measuring all their distances is quicker than encoding the rows to search.
const fewQueries = 12

func measureAll(x, queries matrix.F32, k int) Lists {
	const cellsPerTask = 1 << 20
	lists := newLists(queries.Rows, k)
	parallel.Range(queries.Rows, 1+cellsPerTask/(1+len(x.Data)), func(from, to int) {
		for i := from; i < to; i++ {
			for j := range x.Rows {
				lists.insert(i, int32(j), linalg.SquaredDistance(queries.Row(i), x.Row(j)))
			}
		}
	})
	return lists
}

func checkMemory(x matrix.F32, lists, k int) error {
	bytes := float64(x.Rows)*float64(2*x.Cols+100) + 8*float64(lists)*float64(k)
	return memory.Check(fmt.Sprintf("finding %d neighbours among %d × %d features", k, x.Rows, x.Cols), bytes)
}

// copies lists, for each distinct row in order of appearance, the rows equal
// to it. Searching for one of each keeps m copies from costing m² distances.
type copies [][]int32

func groupCopies(x matrix.F32) copies {
	seed, hashes := maphash.MakeSeed(), make([]uint64, x.Rows)
	parallel.Range(x.Rows, 1024, func(from, to int) {
		for i := from; i < to; i++ {
			hashes[i] = maphash.Bytes(seed, unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(x.Row(i)))), 4*x.Cols))
		}
	})
	all, groups := sequence(x.Rows), make(copies, 0, x.Rows)
	byHash := make(map[uint64]int32, x.Rows)
	for i, hash := range hashes {
		if g, seen := byHash[hash]; seen && slices.Equal(x.Row(i), x.Row(int(groups[g][0]))) {
			groups[g] = append(groups[g], int32(i))
		} else {
			byHash[hash] = int32(len(groups))
			groups = append(groups, all[i:i+1:i+1])
		}
	}
	return groups
}

func (c copies) distinct(x matrix.F32) matrix.F32 {
	return x.Gather(seq.Map(c, func(group []int32) int { return int(group[0]) }))
}

// expand turns the lists of the distinct rows into lists of k for all rows.
func (c copies) expand(distinct Lists, rows, k int) Lists {
	lists := newLists(rows, k)
	lists.Approximate, lists.Recall = distinct.Approximate, distinct.Recall
	parallel.Range(len(c), 1024, func(from, to int) {
		for g := from; g < to; g++ {
			near, squared := distinct.Row(g)
			for _, i := range c[g] {
				lists.insertGroup(i, c[g], 0)
				for r, other := range near {
					lists.insertGroup(i, c[other], squared[r])
				}
			}
		}
	})
	return lists
}

func (l *Lists) insertGroup(i int32, group []int32, squared float32) {
	for _, j := range group {
		if j != i && !l.insert(int(i), j, squared) {
			return
		}
	}
}
