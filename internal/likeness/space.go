// Package likeness measures how alike items look, with no labels: in a few principal components of their features,
// and by how far each lies from its nearest neighbours.
package likeness

import (
	"context"
	"math"
	"math/rand/v2"

	"facefold/internal/linalg"
	"facefold/internal/parallel"
	"facefold/internal/seq"
	"facefold/matrix"
)

const (
	components  = 64
	sampledRows = 2000
	// embeddingWidth is the fewest columns of a view whose rows are compared by their angle, as embeddings are.
	// A narrower view is taken for measures in several units, and its columns are standardised.
	embeddingWidth = 32
)

// Space has a point for each row. The rows' total variance is 1, so two random ones lie about √2 apart.
type Space struct {
	// Points are the principal components.
	Points matrix.F32
	// Rests holds each row's squared length outside those components.
	Rests []float32
}

// scaledView is a view, and what centres it and gives it its share of the variance.
type scaledView struct {
	matrix.View
	center, scale []float32
}

// scaled is several views side by side.
type scaled struct {
	views []scaledView
	width int
}

func newScaled(views []matrix.View) scaled {
	var s scaled
	sample := seq.Spaced(seq.UpTo(views[0].X.Rows), sampledRows)
	for _, view := range views {
		s.views = append(s.views, newScaledView(view, sample, 1/float64(len(views))))
		s.width += view.X.Cols
	}
	return s
}

func newScaledView(view matrix.View, sample []int, share float64) scaledView {
	width := view.X.Cols
	v := scaledView{View: view, center: make([]float32, width), scale: make([]float32, width)}
	sums, squares := make([]float64, width), make([]float64, width)
	for _, row := range sample {
		factor := v.factor(row)
		for j, value := range view.X.Row(row) {
			x := float64(value * factor)
			sums[j] += x
			squares[j] += x * x
		}
	}
	variances, total := make([]float64, width), 0.0
	for j := range variances {
		mean := sums[j] / float64(len(sample))
		v.center[j] = float32(mean)
		// Less than this is rounding, in a column that is constant.
		if variance := squares[j]/float64(len(sample)) - mean*mean; variance > 1e-12*mean*mean {
			variances[j] = variance
			total += variance
		}
	}
	for j, variance := range variances {
		if width >= embeddingWidth && total > 0 {
			v.scale[j] = float32(math.Sqrt(share / total))
		} else if variance > 0 {
			v.scale[j] = float32(math.Sqrt(share / variance / float64(width)))
		} else {
			v.scale[j] = 1 // a rare row may differ where the sample does not
		}
	}
	return v
}

// factor gives a row of an embedding unit length.
func (v scaledView) factor(row int) float32 {
	x := v.X.Row(row)
	if len(x) < embeddingWidth || v.Origin != nil {
		return 1
	}
	if square := linalg.Dot(x, x); square > 0 {
		return float32(1 / math.Sqrt(float64(square)))
	}
	return 1
}

// read puts one row into dst.
func (s scaled) read(row int, dst []float32) {
	const noLimit = 1e15
	for _, view := range s.views {
		x := view.X.Row(row)
		linalg.Standardize32(dst[:len(x)], view.factor(row), x, view.center, view.scale, noLimit)
		dst = dst[len(x):]
	}
}

func (s scaled) gather(rows []int) matrix.F32 {
	x := matrix.New[float32](len(rows), s.width)
	for i, row := range rows {
		s.read(row, x.Row(i))
	}
	return x
}

// NewSpace gives each view the same weight. The views have at least one row.
func NewSpace(ctx context.Context, views []matrix.View) (Space, error) {
	const rowsPerTask = 256
	s, rows := newScaled(views), seq.UpTo(views[0].X.Rows)
	sample := s.gather(seq.Spaced(rows, sampledRows))
	basis := matrix.New[float32](1, s.width)
	if linalg.Dot(sample.Data, sample.Data) > 0 {
		var err error
		if basis, err = linalg.PrincipalComponents(sample, components, rand.New(rand.NewPCG(0, 0))); err != nil {
			return Space{}, err
		}
	}
	space := Space{Points: matrix.New[float32](len(rows), basis.Rows), Rests: make([]float32, len(rows))}
	return space, parallel.Blocks(ctx, len(rows), rowsPerTask, func(from, to int) {
		x := s.gather(rows[from:to])
		points := linalg.MulT(x, basis)
		copy(space.Points.Slice(from, to).Data, points.Data)
		for i := range x.Rows {
			space.Rests[from+i] = max(linalg.Dot(x.Row(i), x.Row(i))-linalg.Dot(points.Row(i), points.Row(i)), 0)
		}
	})
}

// Pack returns the space as one list, for the cache.
func (s Space) Pack() []float32 {
	return append(s.Points.Data[:len(s.Points.Data):len(s.Points.Data)], s.Rests...)
}

// Unpack is the inverse of [Space.Pack], for a space of that many rows.
func Unpack(packed []float32, rows int) Space {
	end := len(packed) - rows
	return Space{Points: matrix.F32{Rows: rows, Cols: end / rows, Data: packed[:end]}, Rests: packed[end:]}
}
