package preprocess

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"facefold/internal/linalg"
	"facefold/internal/parallel"
	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/score/internal/stats"
)

// Scaling is one of score's normalisations.
type Scaling string

// The scalings.
const (
	Auto     Scaling = "auto"
	None     Scaling = "none"
	Unit     Scaling = "unit"
	Standard Scaling = "standard"
)

// Scaler turns one view into one block: (row − Center)·Scale, after scaling the row to length 1 if Unit.
type Scaler struct {
	View          int
	Unit          bool
	Center, Scale []float64
}

// newScalers returns one scaler for the view, or two, each giving a total
// variance of 1. It also returns the total variance before that.
func newScalers(index int, view matrix.View, scaling Scaling, unitRows bool) ([]Scaler, float64) {
	plain := Scaler{View: index, Unit: scaling == Unit || scaling == Auto && unitRows}
	var deviations []float64
	plain.Center, deviations = plain.moments(view)
	varying := seq.Filter(deviations, func(sd float64) bool { return sd > 0 })
	standard := plain
	plain.Scale, standard.Scale = make([]float64, view.X.Cols), make([]float64, view.X.Cols)
	if len(varying) == 0 {
		return []Scaler{plain}, 0
	}
	total := floats.Norm(varying, 2)
	for j, sd := range deviations {
		plain.Scale[j] = 1 / total
		if sd > 0 {
			standard.Scale[j] = 1 / (sd * math.Sqrt(float64(len(varying))))
		}
	}
	// Small columns may be other units or mere noise, and only the ratings can tell.
	const widelyDifferent = 10
	switch {
	case scaling == Standard:
		return []Scaler{standard}, total * total
	case scaling == Auto && slices.Max(varying) > widelyDifferent*stats.Quantile(0.25, varying):
		return []Scaler{standard, plain}, total * total
	}
	return []Scaler{plain}, total * total
}

func rowLengths(view matrix.View) []float64 {
	row := make([]float64, view.X.Cols)
	return seq.Tabulate(view.X.Rows, func(i int) float64 {
		view.ReadRow(i, row)
		return floats.Norm(row, 2)
	})
}

// hasUnitRows tells whether the view is an embedding whose rows were scaled to length 1.
func hasUnitRows(view matrix.View) bool {
	const fewestColumns, halfPrecision = 16, 2e-3
	row := make([]float64, view.X.Cols)
	for i := range view.X.Rows {
		view.ReadRow(i, row)
		if math.Abs(math.Sqrt(linalg.Dot(row, row))-1) > halfPrecision {
			return false
		}
	}
	return view.X.Cols >= fewestColumns && view.X.Rows > 0
}

func (s Scaler) read(view matrix.View, i int, row []float64) {
	view.ReadRow(i, row)
	if s.Unit {
		linalg.Normalize(row)
	}
}

// moments sums offsets from the first row, so that a constant column has no variance at all.
func (s Scaler) moments(view matrix.View) (means, deviations []float64) {
	n, d := float64(view.X.Rows), view.X.Cols
	first, row, sums, squares := make([]float64, d), make([]float64, d), make([]float64, d), make([]float64, d)
	s.read(view, 0, first)
	for i := range view.X.Rows {
		s.read(view, i, row)
		for j, value := range row {
			offset := value - first[j]
			sums[j] += offset
			squares[j] += offset * offset
		}
	}
	means = seq.Tabulate(d, func(j int) float64 { return first[j] + sums[j]/n })
	return means, seq.Tabulate(d, func(j int) float64 { return math.Sqrt(max(squares[j]/n-stats.Square(sums[j]/n), 0)) })
}

func (s Scaler) apply(view matrix.View) matrix.F32 {
	const rowsPerTask = 256
	const furthest = 1e9 // keeps a wild new item's squares within float32
	block := matrix.New[float32](view.X.Rows, view.X.Cols)
	parallel.Range(block.Rows, rowsPerTask, func(from, to int) {
		row := make([]float64, block.Cols)
		for i := from; i < to; i++ {
			s.read(view, i, row)
			scaled := block.Row(i)
			for j, value := range row {
				value = (value - s.Center[j]) * s.Scale[j]
				if math.Abs(value) > furthest {
					value = math.Copysign(furthest, value)
				}
				scaled[j] = float32(value)
			}
		}
	})
	return block
}
