package preprocess

import (
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/stat"

	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/score/internal/stats"
)

// Axis is a direction in one view. Items are projected on it at unit length.
type Axis struct {
	View      int
	Direction []float32
}

// Projection gives an item's place along an axis, standardised over the
// collection: Own times its projection, plus Smooth·(its PCA scores), less Mean.
type Projection struct {
	View              int
	Direction, Smooth []float32
	Own, Mean         float64
}

// newProjection mixes the projection with its ridge regression on the PCA scores.
// A direction from words is noisy, and its part along the collection's main directions is the more reliable.
func newProjection(axis Axis, views []matrix.View, pcaScores matrix.F32) (Projection, error) {
	const penalty, ownShare = 0.005, 0.2
	if axis.View < 0 || axis.View >= len(views) || len(axis.Direction) != views[axis.View].X.Cols {
		return Projection{}, fmt.Errorf("an axis of %d numbers does not fit view %d", len(axis.Direction), axis.View)
	}
	p := Projection{View: axis.View, Direction: axis.Direction, Own: 1, Smooth: make([]float32, pcaScores.Cols)}
	places := p.apply(views, pcaScores)
	mean, sd := stat.PopMeanStdDev(places, nil)
	if !(sd > 0) {
		return p, errors.New("the items do not differ along an axis: are its two descriptions the same?")
	}
	standard := seq.Map(places, func(place float64) float64 { return (place - mean) / sd })
	weights, _, err := stats.Ridge(matrix.Convert[float64](pcaScores), standard, slices.Repeat([]float64{penalty * float64(pcaScores.Rows)}, pcaScores.Cols))
	if err != nil {
		return p, err
	}
	p.Own, p.Smooth = ownShare/sd, matrix.Convert[float32](matrix.Column(weights)).Data
	mean, sd = stat.PopMeanStdDev(p.apply(views, pcaScores), nil)
	p.Own, p.Mean = p.Own/sd, mean/sd
	linalg.Scale(float32(1/sd), p.Smooth)
	return p, nil
}

func (p Projection) apply(views []matrix.View, pcaScores matrix.F32) []float64 {
	direction, row := matrix.Convert[float64](matrix.Column(p.Direction)).Data, make([]float64, len(p.Direction))
	return seq.Tabulate(pcaScores.Rows, func(i int) float64 {
		views[p.View].ReadRow(i, row)
		return p.Own*linalg.Dot(linalg.Normalize(row), direction) + float64(linalg.Dot(pcaScores.Row(i), p.Smooth)) - p.Mean
	})
}

func (p *Preprocessor) withAxes(f Features, views []matrix.View) Features {
	for _, axis := range p.Axes {
		f = f.With(AxisProjection, matrix.Convert[float32](matrix.Column(axis.apply(views, f.PCAScores))))
	}
	return f
}
