package preprocess

import (
	"context"
	"fmt"
	"math"
	"slices"

	"facefold/internal/linalg"
	"facefold/internal/parallel"
	"facefold/matrix"
	"facefold/score/internal/stats"
)

// lengths is what the lengths of some rows of a view show.
type lengths struct {
	notUnit   bool // a row's length is not 1
	notFinite bool // a row's length is not finite in float32, though its values may be
}

func lengthsOf(view matrix.View, rows []int) (l lengths) {
	for _, i := range rows {
		l.add(view, i)
	}
	return l
}

// add looks at one more row.
func (l *lengths) add(view matrix.View, i int) {
	const halfPrecision = 2e-3
	row := view.X.Row(i)
	squared := float64(linalg.Dot(row, row))
	l.notFinite = l.notFinite || !stats.Finite(squared)
	if view.Origin != nil && !l.notUnit {
		moved := make([]float64, len(row))
		view.ReadRow(i, moved)
		squared = linalg.Dot(moved, moved)
	}
	l.notUnit = l.notUnit || math.Abs(math.Sqrt(squared)-1) > halfPrecision
}

// include adds what other rows show.
func (l *lengths) include(other lengths) {
	l.notUnit = l.notUnit || other.notUnit
	l.notFinite = l.notFinite || other.notFinite
}

// areUnit tells whether the view is an embedding whose rows were scaled to length 1.
func (l *lengths) areUnit(view matrix.View) bool {
	const fewestColumns = 16
	return !l.notUnit && view.X.Cols >= fewestColumns
}

// checkFinite names the first value of the view that is not finite.
func (l *lengths) checkFinite(view matrix.View) error {
	if !l.notFinite {
		return nil
	}
	x := view.X
	at := slices.IndexFunc(x.Data, func(value float32) bool { return !stats.Finite(float64(value)) })
	if at < 0 {
		return nil
	}
	return fmt.Errorf("the view %q has %v in row %d, column %d, counting from 0",
		view.Name, x.Data[at], at/x.Cols, at%x.Cols)
}

// survey describes the columns of a view, as a scaler reads them.
type survey struct {
	means, deviations []float64
	extremes          []stats.Range
	unitRows          bool // before the scaler read them
}

// survey makes one pass over the view. It sums offsets from the first row, so that a constant column has no variance.
func (s Scaler) survey(ctx context.Context, view matrix.View) (survey, error) {
	// The parts are summed in order, so that the result does not depend on the cores.
	const fewestRows, mostParts = 2048, 256
	n := view.X.Rows
	rowsPerPart := max(fewestRows, n/mostParts+1)
	first := make([]float64, view.X.Cols)
	s.read(view, 0, first)
	tallies := make([]*linalg.Tally, (n+rowsPerPart-1)/rowsPerPart)
	partLengths := make([]lengths, len(tallies))
	err := parallel.Blocks(ctx, n, rowsPerPart, func(from, to int) {
		var seen lengths
		tally := linalg.NewTally(first)
		row := make([]float64, view.X.Cols)
		for i := from; i < to; i++ {
			seen.add(view, i)
			tally.Add(s.readWithFactor(view, i, row), row)
		}
		tallies[from/rowsPerPart], partLengths[from/rowsPerPart] = tally, seen
	})
	if err != nil {
		return survey{}, err
	}

	var seen lengths
	total := linalg.NewTally(first)
	for part, tally := range tallies {
		total.Include(tally)
		seen.include(partLengths[part])
	}
	result := survey{unitRows: seen.areUnit(view)}
	for j, origin := range first {
		offset := total.Sums[j] / float64(n)
		variance := max(total.Squares[j]/float64(n)-offset*offset, 0)
		result.means = append(result.means, origin+offset)
		result.deviations = append(result.deviations, math.Sqrt(variance))
		result.extremes = append(result.extremes, stats.Range{Min: total.Low[j], Max: total.High[j]})
	}
	return result, seen.checkFinite(view)
}
