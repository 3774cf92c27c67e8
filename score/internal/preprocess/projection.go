package preprocess

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"facefold/internal/linalg"
	"facefold/internal/parallel"
	"facefold/internal/seq"
	"facefold/matrix"
)

// Axis is a direction in one view. Items are projected on it at unit length.
type Axis struct {
	View      int
	Direction []float32
}

// Projection gives an item's place along a direction, centred over the
// collection: Own times its projection, plus Smooth·(its PCA scores), less Mean.
type Projection struct {
	View              int
	Direction, Smooth []float32
	Own, Mean         float64
}

// items are some rows of the views, and the PCA scores of those rows alone.
type items struct {
	views     []matrix.View
	rows      []int
	pcaScores matrix.F32
}

// newProjections mixes each projection with its ridge regression on the PCA scores, and standardises it. A direction
// from words is noisy, and its part along the collection's main directions is the more reliable. The axes share a view.
func newProjections(axes []Axis, ownShare float64, of items) ([]Projection, error) {
	const penalty = 0.005
	views, pcaScores := of.views, of.pcaScores
	all := make([]Projection, len(axes))
	for j, axis := range axes {
		if axis.View != axes[0].View || axis.View < 0 || axis.View >= len(views) || len(axis.Direction) != views[axis.View].X.Cols {
			return nil, fmt.Errorf("an axis of %d numbers does not fit view %d", len(axis.Direction), axis.View)
		}
		all[j] = Projection{View: axis.View, Direction: axis.Direction, Own: 1, Smooth: make([]float32, pcaScores.Cols)}
	}
	places, x := project(all, of).Transpose(), matrix.Convert[float64](pcaScores)
	if !standardize(all, places) {
		return nil, errSameAlongAxis
	}
	precision := linalg.Scatter(x)
	linalg.AddToDiagonal(precision, func(int) float64 { return penalty * float64(x.Rows) })
	factor, err := linalg.CholeskyInPlace(precision)
	if err != nil {
		return nil, err
	}
	weights := factor.Solve(linalg.Mul(places, x).Transpose()).Transpose()
	linalg.Scale(ownShare, places.Data)
	linalg.AddMulT(places, 1, weights, x)
	for j := range all {
		all[j].Own, all[j].Mean, all[j].Smooth = ownShare*all[j].Own, ownShare*all[j].Mean, matrix.Convert[float32](weights.Slice(j, j+1)).Data
	}
	standardize(all, places)
	return all, nil
}

var errSameAlongAxis = errors.New("the items do not differ along an axis: are its two descriptions the same?")

// standardize changes the projections, and their rows of places with them. It tells whether they all vary.
func standardize(all []Projection, places matrix.F64) bool {
	for j := range all {
		p, row := &all[j], places.Row(j)
		mean := floats.Sum(row) / float64(len(row))
		floats.AddConst(-mean, row)
		sd := floats.Norm(row, 2) / math.Sqrt(float64(len(row)))
		if !(sd > 1e-12) {
			return false
		}
		p.Own, p.Mean = p.Own/sd, (p.Mean+mean)/sd
		linalg.Scale(float32(1/sd), p.Smooth)
		linalg.Scale(1/sd, row)
	}
	return true
}

// stacked returns each projection's Own·Direction, and its Smooth.
func stacked(all []Projection) (directions, smooth matrix.F64) {
	directions, smooth = matrix.New[float64](len(all), len(all[0].Direction)), matrix.New[float64](len(all), len(all[0].Smooth))
	for j, p := range all {
		linalg.Axpy(p.Own, seq.Map(p.Direction, widen), directions.Row(j))
		copy(smooth.Row(j), seq.Map(p.Smooth, widen))
	}
	return directions, smooth
}

func widen(value float32) float64 { return float64(value) }

// projector makes one block from some projections of one view.
type projector struct {
	kind               Kind
	view               int
	directions, smooth matrix.F64
	means              []float64
}

func newProjector(kind Kind, all []Projection) projector {
	directions, smooth := stacked(all)
	return projector{kind, all[0].View, directions, smooth, seq.Map(all, func(p Projection) float64 { return p.Mean })}
}

// projectors follow the order of their blocks.
func (p *Preprocessor) projectors() (all []projector) {
	if len(p.Words) > 0 {
		all = append(all, newProjector(WordProjections, p.Words))
	}
	for _, axis := range p.Axes {
		all = append(all, newProjector(AxisProjection, []Projection{axis}))
	}
	return all
}

// project returns a column for each projection, for a batch of items.
func (p projector) project(batch items) matrix.F64 {
	view := batch.views[p.view]
	rows, release := linalg.Borrow[float64](len(batch.rows), view.X.Cols)
	defer release()
	for place, i := range batch.rows {
		readRow(view, i, rows.Row(place))
		linalg.Normalize(rows.Row(place))
	}
	places := linalg.MulT(rows, p.directions)
	linalg.AddMulT(places, 1, matrix.Convert[float64](batch.pcaScores), p.smooth)
	linalg.AddToRows(places, -1, p.means)
	return places
}

// project returns a column for each of some projections of one view.
func project(all []Projection, of items) matrix.F64 {
	p := newProjector(AxisProjection, all)
	places := matrix.New[float64](len(of.rows), len(all))
	parallel.Range(places.Rows, BatchRows, func(from, to int) {
		batch := items{of.views, of.rows[from:to], of.pcaScores.Slice(from, to)}
		copy(places.Slice(from, to).Data, p.project(batch).Data)
	})
	return places
}

// newWordProjections returns the main directions among many words' projections, with a total variance of 1. What
// people rate is usually something that words name, and most of all what many words share, so those count for more.
func newWordProjections(words []Axis, of items, random *rand.Rand) ([]Projection, error) {
	const ownShare, kept, emphasis = 0.5, 24, 0.25
	each, err := newProjections(words, ownShare, of)
	if errors.Is(err, errSameAlongAxis) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	places := matrix.Convert[float32](project(each, of))
	components, err := linalg.PrincipalComponents(places, kept, random)
	if err != nil {
		return nil, err
	}
	variances := linalg.SquaredNorms(linalg.MulT(components, places))
	total := floats.Sum(seq.Map(variances, func(variance float64) float64 { return math.Pow(variance, 1+2*emphasis) })) / float64(places.Rows)
	mixes := linalg.ScaleRows(matrix.Convert[float64](components), func(i int) float64 { return math.Pow(variances[i], emphasis) / math.Sqrt(total) })
	directions, smooth := stacked(each)
	mixed, mixedSmooth := matrix.Convert[float32](linalg.Mul(mixes, directions)), matrix.Convert[float32](linalg.Mul(mixes, smooth))
	means := seq.Map(each, func(p Projection) float64 { return p.Mean })
	return seq.Tabulate(mixes.Rows, func(j int) Projection {
		return Projection{words[0].View, mixed.Row(j), mixedSmooth.Row(j), 1, linalg.Dot(mixes.Row(j), means)}
	}), nil
}

// learnAxes returns the collection's features with a block for each axis.
func (p *Preprocessor) learnAxes(axes []Axis, views []matrix.View, f Features) (Features, error) {
	const ownShare = 0.2
	all := items{views, f.Items, f.PCAScores}
	for _, axis := range axes {
		projections, err := newProjections([]Axis{axis}, ownShare, all)
		if err != nil {
			return f, err
		}
		p.Axes = append(p.Axes, projections...)
		f = f.With(AxisProjection, matrix.Convert[float32](project(projections, all)))
	}
	return f, nil
}
