package entropy

import (
	"errors"
	"slices"

	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/matrix"
)

var errDistances = errors.New("this is a matrix of distances or similarities, since it is square and symmetric with one value all down its diagonal: " +
	"give the items' features, or coordinates from multidimensional scaling")

// isPairwise recognises a matrix that compares each item with each.
func isPairwise(x matrix.F32) bool {
	if x.Rows != x.Cols || x.Rows < fewestRows {
		return false
	}
	rounding := 1e-3 * (slices.Max(x.Row(0)) - slices.Min(x.Row(0)))
	differ := func(a, b float32) bool { return !(max(a-b, b-a) <= rounding) }
	for i := range x.Rows {
		for j := range i {
			if differ(x.At(i, j), x.At(j, i)) || differ(x.At(i, i), x.At(0, 0)) {
				return false
			}
		}
	}
	return rounding > 0 && len(seq.Distinct(x.Row(0))) > 2 // one-hot rows are features
}

// withoutOutliers drops the rows that lie many times further out than nearly all others, as -99999 for unknown does.
// A few such edges would be most of the graph's length.
func withoutOutliers(x matrix.F32) matrix.F32 {
	const fewest, sampled, further = 10, 101, 5
	if x.Rows < fewest {
		return x
	}
	columns := x.Gather(seq.Spaced(seq.UpTo(x.Rows), sampled)).Transpose()
	center := seq.Tabulate(x.Cols, func(j int) float32 { slices.Sort(columns.Row(j)); return columns.At(j, columns.Cols/2) })
	squared := seq.Tabulate(x.Rows, func(i int) float32 { return linalg.SquaredDistance(x.Row(i), center) })
	usual := slices.Sorted(slices.Values(squared))[x.Rows*19/20-1]
	if kept := seq.Where(x.Rows, func(i int) bool { return squared[i] <= further*further*usual }); len(kept) < x.Rows {
		return x.Gather(kept)
	}
	return x
}
