package score

import (
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/stat"

	"facefold/internal/linalg"
	"facefold/matrix"
)

// placedAxis gives an item's place along an axis, standardised over the
// collection: Own times its projection, plus Smooth·sketch, less Mean.
type placedAxis struct {
	Axis
	Own    float64   `json:"own"`
	Smooth []float32 `json:"smooth"`
	Mean   float64   `json:"mean"`
}

// newPlacedAxis mixes the projection with its ridge regression on the sketch.
// A direction from words is partly off the mark, and the part that the
// collection varies along is the more likely to be meant.
func newPlacedAxis(axis Axis, views []matrix.View, sketch matrix.F32) (placedAxis, error) {
	const penalty, ownShare = 0.005, 0.2
	if axis.View < 0 || axis.View >= len(views) || len(axis.Direction) != views[axis.View].X.Cols {
		return placedAxis{}, fmt.Errorf("an axis of %d numbers does not fit view %d", len(axis.Direction), axis.View)
	}
	a := placedAxis{Axis: axis, Own: 1, Smooth: make([]float32, sketch.Cols)}
	projections := a.places(views, sketch)
	center, spread := stat.PopMeanStdDev(projections, nil)
	if !(spread > 0) {
		return a, errors.New("the items do not differ along an axis: are its two descriptions the same?")
	}
	standard := each(projections, func(place float64) float64 { return (place - center) / spread })
	weights, _, err := ridge(matrix.Convert[float64](sketch), standard, slices.Repeat([]float64{penalty * float64(sketch.Rows)}, sketch.Cols))
	if err != nil {
		return a, err
	}
	a.Own, a.Smooth = ownShare/spread, matrix.Convert[float32](matrix.Column(weights)).Data
	center, spread = stat.PopMeanStdDev(a.places(views, sketch), nil)
	a.Own, a.Mean = a.Own/spread, center/spread
	linalg.Scale(float32(1/spread), a.Smooth)
	return a, nil
}

func (a placedAxis) places(views []matrix.View, sketch matrix.F32) []float64 {
	direction, row := matrix.Convert[float64](matrix.Column(a.Direction)).Data, make([]float64, len(a.Direction))
	return tabulate(sketch.Rows, func(i int) float64 {
		views[a.View].ReadRow(i, row)
		toUnitLength(row)
		return a.Own*linalg.Dot(row, direction) + float64(linalg.Dot(sketch.Row(i), a.Smooth)) - a.Mean
	})
}

// fitDescription ranks the items by their mean place along the axes.
func (f *Fit) fitDescription() {
	s := f.items.space
	kernel := &kernelBasis{Linear: true, Lengths: []float64{1}, Rates: make([]float64, s.firstAxis()), Centers: make([]matrix.F32, s.firstAxis())}
	for range s.Axes {
		kernel.Rates, kernel.Centers = append(kernel.Rates, 1/float64(len(s.Axes))), append(kernel.Centers, matrix.Column([]float32{1}))
	}
	f.output.Regressor = &regressor{Basis: basis{Kernel: kernel}, Weights: matrix.F64{Rows: 1, Cols: 2, Data: []float64{0, 1}}}
	f.summary = Summary{Name: f.ratings.Name, Method: Description, Items: f.items.Len()}
}
