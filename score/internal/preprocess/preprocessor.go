package preprocess

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/internal/words"
	"facefold/matrix"
	"facefold/score/internal/stats"
)

// Preprocessor scales the views, and adds principal components and projections to them.
type Preprocessor struct {
	Views []ViewShape
	// Scalers are for the main views, and Standardizers for the auxiliary ones.
	Scalers       []Scaler
	Standardizers []Standardizer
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
	ViewWeights []float64 // unless nil, each main view's share of the variance
	Words, Axes []Axis
}

// CheckViews refuses views that differ in their rows. It reads no values.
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
	}
	return nil
}

// SampleSize is how many rows the principal components are learned from.
const SampleSize = 2000

// Learn returns the preprocessor of a collection that has passed [CheckViews], and its features, which refer to the
// views. It reads those twice, in order: for the columns' moments, and to derive the components and projections.
func Learn(
	ctx context.Context,
	views []matrix.View,
	options Options,
	sampler stats.Sampler,
) (*Preprocessor, Features, error) {
	sample := sampler.Sample(SampleSize)
	p, err := learnScaling(ctx, views, options, sample)
	if err != nil {
		return nil, Features{}, err
	}
	sampleScores, err := p.learnComponents(views, sample, sampler.Random("sketch"))
	if err != nil {
		return nil, Features{}, err
	}
	if len(options.Words) > 0 {
		// Words are many, so their projections are learned from the sample.
		p.Words, err = newWordProjections(options.Words, items{views, sample, sampleScores}, sampler.Random("words"))
		if err != nil {
			return nil, Features{}, err
		}
	}
	f, _, err := p.derive(ctx, views)
	if err != nil {
		return nil, Features{}, err
	}
	f.Items, f.Discrete = seq.UpTo(f.Len()), isDiscrete(views, sample)
	f, err = p.learnAxes(options.Axes, views, f)
	return p, f, err
}

// learnScaling returns a preprocessor that has only its scalers.
func learnScaling(ctx context.Context, views []matrix.View, options Options, sample []int) (*Preprocessor, error) {
	p := &Preprocessor{Units: 1}
	var variances []float64
	// An auxiliary view that is given alone has nothing to defer to.
	hasMain := len(matrix.MainViews(views)) > 0
	for v, view := range views {
		if view.Auxiliary && hasMain {
			seen := lengthsOf(view, seq.UpTo(view.X.Rows))
			if err := seen.checkFinite(view); err != nil {
				return nil, err
			}
			p.Standardizers = append(p.Standardizers, learnStandardizer(views, v, sample))
			p.Views = append(p.Views, ViewShape{Columns: view.X.Cols})
			continue
		}
		learned, err := learnScalers(ctx, view, options.Scaling, sample)
		if err != nil {
			return nil, err
		}
		for _, scaler := range learned.scalers {
			scaler.View = v
			p.Scalers = append(p.Scalers, scaler)
		}
		p.Views = append(p.Views, learned.shape)
		variances = append(variances, learned.variance)
	}
	if slices.Max(variances) == 0 {
		return nil, errors.New("all the items have the same features, so nothing tells them apart")
	}
	return p, p.weighViews(options, variances)
}

// weighViews gives the main views, which have these variances, their shares of a total variance of 1.
func (p *Preprocessor) weighViews(options Options, variances []float64) error {
	weights := options.ViewWeights
	switch {
	case weights != nil && len(weights) != len(variances):
		problem := fmt.Sprintf("%s for %s", words.Count(len(weights), "view weight"), words.Count(len(variances), "view"))
		if len(p.Standardizers) > 0 {
			problem += "; auxiliary views such as that of detail take none"
		}
		return fmt.Errorf("cannot use %s", problem)
	case weights == nil && options.Scaling == None:
		weights, p.Units = variances, math.Sqrt(floats.Sum(variances))
	case weights == nil:
		weights = linalg.Ones(len(variances)).Data
	}
	places, _ := seq.Index(seq.Map(p.Scalers, func(s Scaler) int { return s.View }))
	shares := seq.At(weights, places)
	for s, share := range shares {
		linalg.Scale(math.Sqrt(share/floats.Sum(shares)), p.Scalers[s].Scale)
	}
	return nil
}

// Apply returns the features of new items, which refer to the views. Views unlike the collection's are an error.
func (p *Preprocessor) Apply(ctx context.Context, views []matrix.View) (Features, error) {
	if err := CheckViews(views); err != nil {
		return Features{}, err
	}
	if len(views) != len(p.Views) {
		return Features{}, fmt.Errorf("the model was made from %d views of each item, not %d", len(p.Views), len(views))
	}
	for v, view := range views {
		if want := p.Views[v].Columns; view.X.Cols != want {
			return Features{}, fmt.Errorf("the view %q has %d columns, and the model was made from %d",
				view.Name, view.X.Cols, want)
		}
	}
	f, seen, err := p.derive(ctx, views)
	if err != nil {
		return Features{}, err
	}
	for v, view := range views {
		if err := seen[v].checkFinite(view); err != nil {
			return Features{}, err
		}
	}
	for _, scaler := range p.Scalers {
		if v := scaler.View; !scaler.Unit && f.Len() > 0 {
			if err := p.Views[v].checkLengths(views[v], seen[v].areUnit(views[v])); err != nil {
				return Features{}, err
			}
		}
	}
	return f, nil
}

// checkLengths refuses rows of length 1 where the collection's had others, and the reverse.
func (shape ViewShape) checkLengths(view matrix.View, unit bool) error {
	switch {
	case shape.Unit && !unit:
		return fmt.Errorf("the model was made from rows of length 1, and those of %q have other lengths: "+
			"normalise them the same way", view.Name)
	case unit && !shape.Unit && (view.X.Rows > 1 || shape.Lengths.Clamp(1) != 1):
		return fmt.Errorf("the rows of %q were normalised to length 1, and the model was made from lengths of "+
			"%.3g to %.3g: give it unnormalised features, or make the model with the normalisation \"unit\"",
			view.Name, shape.Lengths.Min, shape.Lengths.Max)
	}
	return nil
}
