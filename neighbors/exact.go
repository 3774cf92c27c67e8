package neighbors

import (
	"context"
	"slices"

	"facefold/internal/parallel"
)

func sequence(n int) []int32 {
	all := make([]int32, n)
	for i := range all {
		all[i] = int32(i)
	}
	return all
}

// searchExactly compares every pair of rows once. Each block meets itself
// first, so that no list is empty, and open to everything, when the bulk starts.
func searchExactly(ctx context.Context, s *set) error {
	if err := guessLimits(ctx, s); err != nil {
		return err
	}
	all, size := sequence(s.size()), s.blockSize()
	if err := parallel.Blocks(ctx, len(all), size, func(from, to int) { compareWithin(s, all[from:to]) }); err != nil {
		return err
	}
	count := (len(all) + size - 1) / size
	err := parallel.Blocks(ctx, count-1, 1, func(task, _ int) { // the longest tasks come first
		from := task * size
		compare(s, all[from+size:], s, all[from:from+size])
	})
	if err != nil {
		return err
	}
	return completeShortLists(ctx, s)
}

// guessLimits spares long lists most of the entries that would be pushed out
// again, by starting each row's limit at about three times its final rank. For
// the odd row where that is too tight, the list stays short.
func guessLimits(ctx context.Context, s *set) error {
	const rank = 6 // in a sample that holds two of a row's K neighbours
	if s.K < 24 || s.size() < 8*s.K {
		return nil
	}
	sample := make([]int32, 2*s.size()/s.K)
	for at := range sample {
		sample[at] = int32(at * s.size() / len(sample))
	}
	guesses := s.withLists(rank)
	err := searchAmong(ctx, guesses, s.choose(sample, 0))
	for i := range s.state {
		s.tighten(int32(i), guesses.SquaredDistance[(i+1)*rank-1])
	}
	return err
}

// searchAmong fills the lists of s from all rows of among.
func searchAmong(ctx context.Context, s, among *set) error {
	const rowsPerTask, columnsPerTask = 512, 4096
	rows, columns := sequence(s.size()), sequence(among.size())
	bands := (len(rows) + rowsPerTask - 1) / rowsPerTask
	return parallel.Blocks(ctx, bands*((len(columns)+columnsPerTask-1)/columnsPerTask), 1, func(task, _ int) {
		top, left := task%bands*rowsPerTask, task/bands*columnsPerTask
		compare(s, rows[top:min(top+rowsPerTask, len(rows))], among, columns[left:min(left+columnsPerTask, len(columns))])
	})
}

// completeShortLists searches all rows for those whose lists are not full.
func completeShortLists(ctx context.Context, s *set) error {
	short := slices.DeleteFunc(sequence(s.x.Rows), func(i int32) bool { return s.Index[int(i+1)*s.K-1] != nobody })
	if len(short) == 0 {
		return nil
	}
	exact := s.choose(short, s.K+1)
	err := searchAmong(ctx, exact, s.withLists(0))
	for at, j := range exact.Index {
		if i := short[at/exact.K]; i != j {
			s.insert(int(i), j, exact.SquaredDistance[at])
		}
	}
	return err
}
