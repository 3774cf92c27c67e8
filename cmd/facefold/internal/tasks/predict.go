package tasks

import (
	"bytes"
	"context"
	"io"

	"facefold"
	"facefold/cmd/facefold/internal/outputs"
	"facefold/cmd/facefold/internal/web"
	"facefold/internal/seq"
	"facefold/library"
	"facefold/score"
	"facefold/table"
)

// SavedModel is the path of a model's file, or its content.
type SavedModel struct {
	Path    string
	Content []byte
}

func (m SavedModel) isGiven() bool { return m.Path != "" || m.Content != nil }

func (m SavedModel) open() (*facefold.Model, error) {
	if m.Content != nil {
		return facefold.ReadModel(bytes.NewReader(m.Content))
	}
	return facefold.OpenModel(m.Path)
}

// Predict asks for the scores of new items.
type Predict struct {
	Common
	Model SavedModel
	// Report is the file for the page.
	Report string
}

// Predict scores the items with a saved model, a batch at a time.
func (r *Runner) Predict(ctx context.Context, t Predict) error {
	plan := t.plan(outputs.Scores, t.Model.Path)
	plan.Files = append(plan.Files, reportFile(t.Report))
	return r.carryOut(ctx, t.Common, plan, func(lib *library.Library) error { return r.predict(ctx, t, lib) })
}

func (r *Runner) predict(ctx context.Context, t Predict, lib *library.Library) error {
	model, err := t.Model.open()
	if err != nil {
		return err
	}
	var all facefold.Scores
	summaries := seq.Map(model.Columns(), func(c score.Column) score.Summary { return c.Summary.WithEstimates(nil) })
	batches := facefold.Predict(ctx, lib, facefold.PredictRequest{Model: model})
	err = r.writeParts(t.Common, seq.Convert(batches, func(scores *facefold.Scores) (table.Result, error) {
		if t.Report != "" {
			all.Append(scores)
		}
		for c, column := range scores.Columns {
			summaries[c] = summaries[c].Plus(column.Summary)
		}
		return scores.Table(), nil
	}))
	if err != nil {
		return err
	}
	r.sayOutside(summaries)
	return r.saveStream(t.Report, func(w io.Writer) error { return web.WritePredictionReport(ctx, w, t.names(), &all) })
}

// sayOutside counts the items that a saved model's accuracy does not cover. It is a warning if they are most.
func (r *Runner) sayOutside(columns []score.Summary) {
	for _, s := range columns {
		if s.Outside > 0 {
			r.warnIf(2*s.Outside > s.Items, ofColumn(s.Name, len(columns), s.OutsideSentence()))
		}
	}
}
