package matrix

import (
	"math"
	"slices"

	"facefold/internal/seq"
)

// View is one named set of features, a row for each item. Several views of
// the same items have their rows in the same order.
type View struct {
	Name string
	X    F32
	// Origin, unless nil, was subtracted from every row of X, so that float32
	// keeps the digits that vary. Distances within a view do not depend on it.
	Origin []float64
}

// NewView rounds x to float32. A column that lies far from zero for its
// spread, such as a timestamp, is first moved to zero and noted in Origin.
func NewView(name string, x F64) View {
	view := View{Name: name, X: Convert[float32](x), Origin: farOrigin(x)}
	if view.Origin == nil {
		return view
	}
	for i := range x.Rows {
		for j, value := range x.Row(i) {
			view.X.Set(i, j, float32(value-view.Origin[j]))
		}
	}
	return view
}

// farOrigin returns the lowest value of each column that float32 would
// blur, and zero for the others; nil if there is no such column.
func farOrigin(x F64) []float64 {
	const spreadsAway = 64
	if x.Rows == 0 {
		return nil
	}
	low, high := slices.Clone(x.Row(0)), slices.Clone(x.Row(0))
	rounds := make([]bool, x.Cols)
	for i := range x.Rows {
		for j, value := range x.Row(i) {
			low[j], high[j] = min(low[j], value), max(high[j], value)
			rounds[j] = rounds[j] || float64(float32(value)) != value
		}
	}
	var origin []float64
	for j := range low {
		if rounds[j] && math.Abs(low[j]) > spreadsAway*(high[j]-low[j]) {
			if origin == nil {
				origin = make([]float64, x.Cols)
			}
			origin[j] = low[j]
		}
	}
	return origin
}

// ReadRow stores the true values of row i, origin included, in dst.
func (v View) ReadRow(i int, dst []float64) {
	for j, value := range v.X.Row(i) {
		dst[j] = float64(value)
	}
	for j, offset := range v.Origin {
		dst[j] += offset
	}
}

// Gather returns the view of the listed items, in that order.
func (v View) Gather(rows []int) View {
	v.X = v.X.Gather(rows)
	return v
}

// GatherViews is [View.Gather] for each of the views.
func GatherViews(views []View, rows []int) []View {
	return seq.Map(views, func(v View) View { return v.Gather(rows) })
}
