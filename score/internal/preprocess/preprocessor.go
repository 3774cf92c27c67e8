package preprocess

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"facefold/internal/linalg"
	"facefold/internal/parallel"
	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/score/internal/stats"
)

// Preprocessor scales the views, and adds principal components and axes to them.
type Preprocessor struct {
	Views   []ViewShape
	Scalers []Scaler
	// Components projects each scaler's block; the projections add up to the PCA scores.
	Components []matrix.F32
	// LeadingScale gives the leading components a total variance of 1; it is 0 if they are no block.
	LeadingScale float32
	Axes         []Projection
	// Units is the length, in the caller's units, of 1 in the scaled views. Only fitting needs it.
	Units float64
}

// ViewShape is what a view of new items is checked against.
type ViewShape struct {
	Columns int
	Unit    bool        // every row has length 1
	Lengths stats.Range // of the rows, in a sample
}

// Options controls [Learn].
type Options struct {
	Scaling     Scaling
	ViewWeights []float64 // unless nil, each view's share of the variance
	Axes        []Axis
}

// CheckViews refuses views that differ in their rows, or that are not all finite.
func CheckViews(views []matrix.View) error {
	if len(views) == 0 {
		return errors.New("there are no features")
	}
	for _, view := range views {
		x := view.X
		switch {
		case x.Cols < 1 || len(x.Data) != x.Rows*x.Cols || view.Origin != nil && len(view.Origin) != x.Cols:
			return fmt.Errorf("the view %q has no columns, or not the size that it states", view.Name)
		case x.Rows != views[0].X.Rows:
			return fmt.Errorf("the view %q has %d rows, and %q has %d", view.Name, x.Rows, views[0].Name, views[0].X.Rows)
		}
		if at := slices.IndexFunc(x.Data, func(value float32) bool { return value-value != 0 }); at >= 0 {
			return fmt.Errorf("the view %q has %v in row %d, column %d, counting from 0", view.Name, x.Data[at], at/x.Cols, at%x.Cols)
		}
	}
	return nil
}

// Learn returns the preprocessor of a collection that has passed [CheckViews], and its features.
func Learn(views []matrix.View, options Options, sampler stats.Sampler) (*Preprocessor, Features, error) {
	const sampleSize = 2000
	sample := sampler.Sample(sampleSize)
	p := &Preprocessor{Views: make([]ViewShape, len(views)), Units: 1}
	scalers, variances := make([][]Scaler, len(views)), make([]float64, len(views))
	parallel.Range(len(views), 1, func(v, _ int) {
		p.Views[v] = ViewShape{views[v].X.Cols, hasUnitRows(views[v]), stats.RangeOf(rowLengths(views[v].Gather(sample)))}
		scalers[v], variances[v] = newScalers(v, views[v], options.Scaling, p.Views[v].Unit, sample)
	})
	if slices.Max(variances) == 0 {
		return nil, Features{}, errors.New("all the items have the same features, so nothing tells them apart")
	}
	p.Scalers = slices.Concat(scalers...)
	if err := p.weighViews(options, variances); err != nil {
		return nil, Features{}, err
	}
	all := p.scale(views)
	if err := p.learnComponents(all, sample, sampler.Random("sketch")); err != nil {
		return nil, Features{}, err
	}
	all = p.withComponents(all)
	for _, axis := range options.Axes {
		projection, err := newProjection(axis, views, all.PCAScores)
		if err != nil {
			return nil, Features{}, err
		}
		p.Axes = append(p.Axes, projection)
	}
	all.Items, all.Discrete = seq.UpTo(all.Len()), isDiscrete(views, sample)
	return p, p.withAxes(all, views), nil
}

// weighViews gives the scaled views their shares of a total variance of 1.
func (p *Preprocessor) weighViews(options Options, variances []float64) error {
	weights := options.ViewWeights
	switch {
	case weights != nil && len(weights) != len(p.Views):
		return fmt.Errorf("%d view weights were given for %d views", len(weights), len(p.Views))
	case weights == nil && options.Scaling == None:
		weights, p.Units = variances, math.Sqrt(floats.Sum(variances))
	case weights == nil:
		weights = linalg.Ones(len(p.Views)).Data
	}
	shares := seq.Map(p.Scalers, func(s Scaler) float64 { return weights[s.View] })
	for s, share := range shares {
		linalg.Scale(math.Sqrt(share/floats.Sum(shares)), p.Scalers[s].Scale)
	}
	return nil
}

// Apply returns the features of new items. Views unlike the collection's are an error.
func (p *Preprocessor) Apply(views []matrix.View) (Features, error) {
	if err := CheckViews(views); err != nil {
		return Features{}, err
	}
	if len(views) != len(p.Views) {
		return Features{}, fmt.Errorf("the model was made from %d views of each item, not %d", len(p.Views), len(views))
	}
	for _, scaler := range p.Scalers {
		view, shape := views[scaler.View], p.Views[scaler.View]
		switch unit := hasUnitRows(view); {
		case view.X.Cols != shape.Columns:
			return Features{}, fmt.Errorf("the view %q has %d columns, and the model was made from %d", view.Name, view.X.Cols, shape.Columns)
		case scaler.Unit || view.X.Rows == 0:
		case shape.Unit && !unit:
			return Features{}, fmt.Errorf("the model was made from rows of length 1, and those of %q have other lengths: normalise them the same way", view.Name)
		case unit && !shape.Unit && (view.X.Rows > 1 || shape.Lengths.Clamp(1) != 1):
			return Features{}, fmt.Errorf("the rows of %q were normalised to length 1, and the model was made from lengths of %.3g to %.3g: "+
				"give it unnormalised features, or make the model with the normalisation \"unit\"", view.Name, shape.Lengths.Min, shape.Lengths.Max)
		}
	}
	return p.withAxes(p.withComponents(p.scale(views)), views), nil
}

func (p *Preprocessor) scale(views []matrix.View) Features {
	return Features{Blocks: seq.Map(p.Scalers, func(s Scaler) Block { return Block{ScaledView, s.View, s.apply(views[s.View])} })}
}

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
