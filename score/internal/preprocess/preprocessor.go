package preprocess

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"facefold/internal/linalg"
	"facefold/internal/parallel"
	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/score/internal/stats"
)

// Preprocessor scales the views, and adds principal components and projections to them.
type Preprocessor struct {
	Views   []ViewShape
	Scalers []Scaler
	// Components projects each scaler's block; the projections add up to the PCA scores.
	Components []matrix.F32
	// LeadingScale gives the leading components a total variance of 1; it is 0 if they are no block.
	LeadingScale float32
	// Words together are one block, and each of the Axes is another.
	Words, Axes []Projection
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
	Words, Axes []Axis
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
	if err := p.learnProjections(options, views, all.PCAScores, sample, sampler.Random("words")); err != nil {
		return nil, Features{}, err
	}
	all.Items, all.Discrete = seq.UpTo(all.Len()), isDiscrete(views, sample)
	return p, p.withProjections(all, views), nil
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
	return p.withProjections(p.withComponents(p.scale(views)), views), nil
}

func (p *Preprocessor) scale(views []matrix.View) Features {
	return Features{Blocks: seq.Map(p.Scalers, func(s Scaler) Block { return Block{ScaledView, s.View, s.apply(views[s.View])} })}
}
