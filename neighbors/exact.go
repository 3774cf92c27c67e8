package neighbors

import (
	"context"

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
	all, size := sequence(s.size()), s.blockSize()
	if err := parallel.Blocks(ctx, len(all), size, func(from, to int) { compareWithin(s, all[from:to]) }); err != nil {
		return err
	}
	count := (len(all) + size - 1) / size
	return parallel.Blocks(ctx, count-1, 1, func(task, _ int) { // the longest tasks come first
		from := task * size
		compare(s, all[from+size:], s, all[from:from+size])
	})
}

// searchAmong fills the lists of s from all rows of among.
func searchAmong(ctx context.Context, s, among *set) error {
	const rowsPerTask, columnsPerTask = 1024, 4096
	rows, columns := sequence(s.size()), sequence(among.size())
	bands := (len(rows) + rowsPerTask - 1) / rowsPerTask
	return parallel.Blocks(ctx, bands*((len(columns)+columnsPerTask-1)/columnsPerTask), 1, func(task, _ int) {
		top, left := task%bands*rowsPerTask, task/bands*columnsPerTask
		compare(s, rows[top:min(top+rowsPerTask, len(rows))], among, columns[left:min(left+columnsPerTask, len(columns))])
	})
}
