package score

import (
	"cmp"
	"context"
	"io"

	"gonum.org/v1/gonum/stat/distuv"

	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/score/internal/calibrate"
	"facefold/score/internal/modelfile"
	"facefold/score/internal/preprocess"
)

// Model scores new items. It holds the preprocessing and the features of the
// rated items, or of the graph's nodes, but no photo. Goroutines may share it.
type Model struct {
	// Source is kept for the caller, to record how the features were made.
	Source string

	preprocessor *preprocess.Preprocessor
	predictors   []calibrate.Predictor
	summaries    []Summary
}

// Model returns the model of this fit alone.
func (f *Fit) Model() *Model { return NewModel(f) }

// NewModel returns one model for the fits that [Items.FitTogether] returned.
func NewModel(fits ...*Fit) *Model {
	predictors := seq.Map(fits, func(f *Fit) calibrate.Predictor { return f.predictor })
	summaries := seq.Map(fits, func(f *Fit) Summary { return *cmp.Or(f.ofNewGroups, &f.summary) })
	return &Model{"", fits[0].items.preprocessor, predictors, summaries}
}

// Column describes one of the quantities that a model estimates.
type Column struct {
	Summary Summary
	// Classes or Levels, unless both are nil, label an estimate's probabilities.
	Classes []string
	Levels  []float64
}

// Columns describes what the model estimates, in order.
func (m *Model) Columns() []Column {
	return seq.Tabulate(len(m.predictors), func(c int) Column {
		classes, _ := m.predictors[c].Link.(calibrate.Softmax)
		distribution, _ := m.predictors[c].Link.(calibrate.Distribution)
		return Column{m.summaries[c], classes.Classes, distribution.Levels}
	})
}

// Widths returns the number of columns in each view that the model takes.
func (m *Model) Widths() []int {
	return seq.Map(m.preprocessor.Views, func(view preprocess.ViewShape) int { return view.Columns })
}

// Predict estimates the first column for new items. Views unlike those that the model was made from are an error.
func (m *Model) Predict(ctx context.Context, views []matrix.View) ([]Estimate, error) {
	estimates, err := m.predict(ctx, views, m.predictors[:1], true)
	return estimates[0], err
}

// PredictAll is Predict for each of the columns.
func (m *Model) PredictAll(ctx context.Context, views []matrix.View) ([][]Estimate, error) {
	return m.predict(ctx, views, m.predictors, true)
}

// PredictScores is PredictAll with NaN for the intervals, which are most of the work after thousands of ratings.
func (m *Model) PredictScores(ctx context.Context, views []matrix.View) ([][]Estimate, error) {
	return m.predict(ctx, views, m.predictors, false)
}

func (m *Model) predict(ctx context.Context, views []matrix.View, predictors []calibrate.Predictor, intervals bool) ([][]Estimate, error) {
	estimates := make([][]Estimate, len(predictors))
	features, err := m.preprocessor.Apply(ctx, views)
	for c := 0; c < len(predictors) && err == nil; c++ {
		var wider preprocess.Features
		if wider, err = predictors[c].WithAuxiliaries(ctx, features); err == nil {
			estimates[c], err = estimate(ctx, predictors[c], wider, seq.UpTo(features.Len()), intervals)
		}
	}
	return estimates, err
}

// AtLevel returns the model with intervals for this share of the ratings, between 0 and 1.
// Only those for 90% are calibrated; others are scaled from them as for a normal distribution.
func (m *Model) AtLevel(level float64) *Model {
	other, factor := *m, distuv.UnitNormal.Quantile((1+level)/2)/distuv.UnitNormal.Quantile(0.95)
	other.predictors = seq.Map(m.predictors, func(p calibrate.Predictor) calibrate.Predictor { return p.Widened(factor) })
	return &other
}

// Knows tells, for each item, whether the model learned from it or from a copy.
func (m *Model) Knows(ctx context.Context, views []matrix.View) ([]bool, error) {
	features, err := m.preprocessor.Apply(ctx, views)
	known := make([]bool, features.Len())
	for c := 0; c < len(m.predictors) && err == nil; c++ {
		err = m.predictors[c].Novelty.MarkRated(ctx, features, known)
	}
	return known, err
}

// Write saves the model in a versioned format that every later release opens.
func (m *Model) Write(w io.Writer) error {
	return modelfile.Write(w, modelfile.Model[Summary]{Source: m.Source, Preprocessor: m.preprocessor, Predictors: m.predictors, Summaries: m.summaries})
}

// ReadModel opens a saved model, and refuses one that is damaged or from a newer release.
func ReadModel(r io.Reader) (*Model, error) {
	m, err := modelfile.Read[Summary](r)
	if err != nil {
		return nil, err
	}
	return &Model{m.Source, m.Preprocessor, m.Predictors, seq.Map(m.Summaries, Summary.migrated)}, nil
}
