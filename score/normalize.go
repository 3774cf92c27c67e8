package score

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"facefold/internal/linalg"
	"facefold/internal/parallel"
	"facefold/matrix"
)

// scaler turns one view into one part: (row − Center)·Scale, after scaling the row to unit length if Unit.
type scaler struct {
	View   int       `json:"view"`
	Unit   bool      `json:"unit"`
	Center []float64 `json:"center"`
	Scale  []float64 `json:"scale"`

	spread []float64 // each column's standard deviation before scaling
}

const rowsPerTask = 256

// newScalers returns one scaler for the view, or two, each giving a total variance of 1.
func newScalers(index int, view matrix.View, mode Normalization) []scaler {
	plain := scaler{View: index, Unit: mode == NormalizeUnit || mode == NormalizeAuto && unitLength(view)}
	plain.measure(view)
	varying := slices.DeleteFunc(slices.Clone(plain.spread), func(spread float64) bool { return spread == 0 })
	standard := plain
	plain.Scale, standard.Scale = make([]float64, view.X.Cols), make([]float64, view.X.Cols)
	if len(varying) == 0 {
		return []scaler{plain}
	}
	total := floats.Norm(varying, 2)
	for j, spread := range plain.spread {
		plain.Scale[j] = 1 / total
		if spread > 0 {
			standard.Scale[j] = 1 / (spread * math.Sqrt(float64(len(varying))))
		}
	}
	// Small columns may be other units or mere noise, and only the ratings can tell.
	const widelyDifferent = 10
	switch {
	case mode == NormalizeStandard:
		return []scaler{standard}
	case mode == NormalizeAuto && slices.Max(varying) > widelyDifferent*quantile(0.25, varying):
		return []scaler{standard, plain}
	}
	return []scaler{plain}
}

// unitLength tells whether the view is an embedding whose rows were scaled to length 1.
func unitLength(view matrix.View) bool {
	const fewestColumns, halfPrecision = 16, 2e-3
	row := make([]float64, view.X.Cols)
	for i := range view.X.Rows {
		if view.ReadRow(i, row); math.Abs(math.Sqrt(linalg.Dot(row, row))-1) > halfPrecision {
			return false
		}
	}
	return view.X.Cols >= fewestColumns && view.X.Rows > 0
}

func (s *scaler) read(view matrix.View, i int, row []float64) {
	view.ReadRow(i, row)
	if s.Unit {
		toUnitLength(row)
	}
}

func toUnitLength(row []float64) {
	if length := math.Sqrt(linalg.Dot(row, row)); length > 0 {
		linalg.Scale(1/length, row)
	}
}

// measure sums offsets from the first row, so that a constant column has no variance at all.
func (s *scaler) measure(view matrix.View) {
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
	s.Center = tabulate(d, func(j int) float64 { return first[j] + sums[j]/n })
	s.spread = tabulate(d, func(j int) float64 { return math.Sqrt(max(squares[j]/n-square(sums[j]/n), 0)) })
}

func (s *scaler) apply(view matrix.View) matrix.F32 {
	const furthest = 1e9 // keeps a wild new item's squares within float32
	part := matrix.New[float32](view.X.Rows, view.X.Cols)
	parallel.Range(part.Rows, rowsPerTask, func(from, to int) {
		row := make([]float64, part.Cols)
		for i := from; i < to; i++ {
			s.read(view, i, row)
			scaled := part.Row(i)
			for j, value := range row {
				if value = (value - s.Center[j]) * s.Scale[j]; math.Abs(value) > furthest {
					value = math.Copysign(furthest, value)
				}
				scaled[j] = float32(value)
			}
		}
	})
	return part
}
