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

// Scaler turns one view into one block: (row − Center)·Scale, after scaling the row to length 1 if Unit, and bending it.
type Scaler struct {
	View          int
	Unit          bool
	Bends         []Bend
	Center, Scale []float64
}

// newScalers returns one scaler for the view, or several, each giving a total
// variance of 1. It also returns the total variance before that.
func newScalers(index int, view matrix.View, scaling Scaling, unitRows bool, sample []int) ([]Scaler, float64) {
	plain := Scaler{View: index, Unit: scaling == Unit || scaling == Auto && unitRows}
	center, deviations, extremes := plain.moments(view)
	if scaling != None {
		if plain.Bends = plain.fences(view, extremes, sample); plain.Bends != nil {
			center, deviations, _ = plain.moments(view)
		}
	}
	plain.Center, plain.Scale = center, make([]float64, view.X.Cols)
	varying := seq.Filter(deviations, func(sd float64) bool { return sd > 0 })
	if len(varying) == 0 {
		return []Scaler{plain}, 0
	}
	total := floats.Norm(varying, 2)
	floats.AddConst(1/total, plain.Scale)
	scalers := []Scaler{plain}
	switch {
	case scaling == Standard:
		scalers[0] = plain.standardizing(center, deviations)
	case scaling == Auto && differWidely(varying):
		scalers = []Scaler{plain.standardizing(center, deviations), plain}
	}
	if ranks := plain; scaling == Auto {
		if ranks.Bends = plain.normalScores(view, sample); ranks.Bends != nil {
			center, deviations, _ = ranks.moments(view)
			scalers = append(scalers, ranks.standardizing(center, deviations))
		}
	}
	return scalers, total * total
}

// differWidely tells whether some columns are small. They may be in other units or mere noise, and only the ratings can tell.
func differWidely(deviations []float64) bool {
	smallest, usual := 4*slices.Min(deviations), stats.Quantile(0.5, deviations)
	if len(deviations) > tableColumns { // pixels fade toward a picture's edge, so there a column must stand alone
		smallest, usual = 10*slices.Min(deviations), stats.Quantile(0.02, deviations)
	}
	return slices.Max(deviations) > 10*stats.Quantile(0.25, deviations) || usual > smallest
}

// standardizing returns the scaler that gives all varying columns one variance.
func (s Scaler) standardizing(center, deviations []float64) Scaler {
	varying := float64(floats.Count(func(sd float64) bool { return sd > 0 }, deviations))
	s.Center, s.Scale = center, make([]float64, len(center))
	for j, sd := range deviations {
		if sd > 0 {
			s.Scale[j] = 1 / (sd * math.Sqrt(varying))
		}
	}
	return s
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
	for _, bend := range s.Bends {
		row[bend.Column] = bend.At(row[bend.Column])
	}
}

// moments sums offsets from the first row, so that a constant column has no variance at all.
func (s Scaler) moments(view matrix.View) (means, deviations []float64, extremes []stats.Range) {
	n, d := float64(view.X.Rows), view.X.Cols
	first, row, sums, squares := make([]float64, d), make([]float64, d), make([]float64, d), make([]float64, d)
	s.read(view, 0, first)
	extremes = seq.Map(first, func(value float64) stats.Range { return stats.Range{Min: value, Max: value} })
	for i := range view.X.Rows {
		s.read(view, i, row)
		for j, value := range row {
			offset := value - first[j]
			sums[j] += offset
			squares[j] += offset * offset
			if extreme := &extremes[j]; value < extreme.Min {
				extreme.Min = value
			} else if value > extreme.Max {
				extreme.Max = value
			}
		}
	}
	means = seq.Tabulate(d, func(j int) float64 { return first[j] + sums[j]/n })
	return means, seq.Tabulate(d, func(j int) float64 { return math.Sqrt(max(squares[j]/n-stats.Square(sums[j]/n), 0)) }), extremes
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
