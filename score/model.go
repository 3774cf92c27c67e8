package score

import (
	"context"
	"errors"
	"io"
	"slices"

	"facefold/internal/stored"
	"facefold/matrix"
)

// Model scores new items. It holds the preprocessing and the features of the
// rated items, or of the graph's nodes, but no photo. Goroutines may share it.
type Model struct {
	// Source is kept for the caller, to record how the features were made.
	Source string

	space     *space
	outputs   []output
	summaries []Summary
}

// Model returns the model of this fit alone.
func (f *Fit) Model() *Model { return NewModel(f) }

// NewModel returns one model for the fits that [Items.FitTogether] returned.
func NewModel(fits ...*Fit) *Model {
	m := &Model{space: fits[0].items.space}
	for _, f := range fits {
		m.outputs, m.summaries = append(m.outputs, f.output), append(m.summaries, f.summary)
	}
	return m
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
	return tabulate(len(m.outputs), func(c int) Column {
		column := Column{Summary: m.summaries[c], Levels: m.outputs[c].Levels}
		if classifier := m.outputs[c].Classifier; classifier != nil {
			column.Classes = classifier.Classes
		}
		return column
	})
}

// Widths returns the number of columns in each view that the model takes.
func (m *Model) Widths() []int {
	return tabulate(len(m.space.Views), func(v int) int { return m.space.Views[v].Columns })
}

// Predict estimates the first column for new items. Views unlike those that the model was made from are an error.
func (m *Model) Predict(ctx context.Context, views []matrix.View) ([]Estimate, error) {
	first := Model{space: m.space, outputs: m.outputs[:1]}
	estimates, err := first.PredictAll(ctx, views)
	if err != nil {
		return nil, err
	}
	return estimates[0], nil
}

// PredictAll is Predict for each of the columns.
func (m *Model) PredictAll(ctx context.Context, views []matrix.View) ([][]Estimate, error) {
	return m.predict(ctx, views, true)
}

// PredictScores is PredictAll with NaN for the intervals, which are most of the work after thousands of ratings.
func (m *Model) PredictScores(ctx context.Context, views []matrix.View) ([][]Estimate, error) {
	return m.predict(ctx, views, false)
}

func (m *Model) predict(ctx context.Context, views []matrix.View, intervals bool) ([][]Estimate, error) {
	r, err := m.space.place(views)
	if err != nil {
		return nil, err
	}
	estimates := make([][]Estimate, len(m.outputs))
	for c, o := range m.outputs {
		wider, err := helped(ctx, r, o.Helpers)
		if err != nil {
			return nil, err
		}
		if estimates[c], err = o.estimates(ctx, wider, upTo(r.len()), nil, intervals); err != nil {
			return nil, err
		}
	}
	return estimates, nil
}

var modelFormat = stored.Format{Kind: "model", Version: 1}

type modelFile struct {
	Source    string    `json:"source"`
	Space     *space    `json:"space"`
	Outputs   []output  `json:"outputs"`
	Summaries []Summary `json:"summaries"`
}

// Write saves the model in a versioned format that every later release opens.
func (m *Model) Write(w io.Writer) error {
	return modelFormat.Write(w, modelFile{m.Source, m.space, m.outputs, m.summaries})
}

// ReadModel opens a saved model, and refuses one that is damaged or from a newer release.
func ReadModel(r io.Reader) (*Model, error) {
	var file modelFile
	if err := modelFormat.Read(r, &file); err != nil {
		return nil, err
	}
	if err := file.check(); err != nil {
		return nil, modelFormat.Damaged(err.Error())
	}
	return &Model{file.Source, file.Space, file.Outputs, file.Summaries}, nil
}

var errShapes = errors.New("its parts do not fit together")

// check verifies every size that Predict relies on, since a checksum only shows that the file is as it was written.
func (file modelFile) check() error {
	if file.Space == nil || len(file.Outputs) == 0 || len(file.Outputs) != len(file.Summaries) {
		return errShapes
	}
	shape, ok := file.Space.shape()
	if !ok || slices.ContainsFunc(file.Outputs, func(o output) bool { return !o.fits(shape) }) {
		return errShapes
	}
	return nil
}
