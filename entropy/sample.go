package entropy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"facefold/internal/parallel"
	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/neighbors"
)

// A sample is distinct rows and the distances to their neighbours.
type sample struct {
	x     matrix.F32
	kept  []int // the rows that the last search for duplicates has left
	k     int
	gamma float64
	depth int     // neighbours of each row
	index []int32 // of those, row by row
	// d^γ for a neighbour is its share times the row's reach, which is that of the last one.
	shares  []float32
	reaches []float64

	recall                                         float64
	constant, duplicates, nearDuplicates, outliers int
}

const (
	fewestRows = 5
	// listShrink is how many times smaller a subset can be and still have its edges in the lists.
	listShrink = 6
)

// errTooFew is wrapped by refusals that more rows would mend.
var errTooFew = errors.New("too few distinct items")

// depthFor returns how many neighbours hold the k nearest in all but a few
// thousandths of such subsets.
func depthFor(k int) int { return 26 + 10*k }

func newSample(ctx context.Context, x matrix.F32, options Options) (*sample, error) {
	s := &sample{k: cmp.Or(options.K, 3), gamma: options.Gamma, constant: constantColumns(x)}
	if x.Rows > 1 && s.constant == x.Cols {
		return nil, fmt.Errorf("%w: every column is constant, so all %d are the same", errTooFew, x.Rows)
	}
	lists, err := s.searchDistinct(ctx, x, max(fewestRows, options.K+3), options.Seed)
	if err != nil {
		return nil, err
	}
	if inner := withoutOutliers(s.x); inner.Rows < s.x.Rows {
		s.outliers, s.constant = s.x.Rows-inner.Rows, constantColumns(inner)
		if lists, err = s.searchDistinct(ctx, inner, max(fewestRows, options.K+3), options.Seed); err != nil {
			return nil, err
		}
	}
	s.k = min(s.k, s.x.Rows-3)
	s.keep(lists)
	return s, nil
}

func constantColumns(x matrix.F32) int {
	constant := seq.UpTo(x.Cols)
	for i := 0; i < x.Rows && len(constant) > 0; i++ {
		// The difference is not zero for NaN and infinities either, which the search then names.
		constant = slices.DeleteFunc(constant, func(j int) bool { return x.At(i, j)-x.At(0, j) != 0 })
	}
	return len(constant)
}

// keep takes over the lists' memory.
func (s *sample) keep(lists neighbors.Lists) {
	s.depth, s.index, s.shares, s.recall = lists.K, lists.Index, lists.SquaredDistance, lists.Recall
	s.reaches = make([]float64, s.x.Rows)
	parallel.Range(s.x.Rows, 1024, func(from, to int) {
		for i := from; i < to; i++ {
			row := s.row(i)
			last := float64(row[s.depth-1])
			s.reaches[i] = math.Pow(last, s.gamma/2)
			for j, squared := range row {
				row[j] = max(float32(math.Pow(float64(squared)/last, s.gamma/2)), 1e-30) // its logarithm must exist
			}
		}
	})
}

func (s *sample) row(i int) []float32 { return s.shares[i*s.depth : (i+1)*s.depth] }

// highest returns the largest dimension that the rows could have.
func (s *sample) highest() float64 { return float64(s.x.Cols - s.constant) }

// fromGrowth turns 1/m into m.
func (s *sample) fromGrowth(growth float64) float64 { return 1 / max(growth, 1/s.highest()) }
