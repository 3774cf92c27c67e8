package tasks

import (
	"context"
	"encoding/json"
	"io"

	"facefold"
	"facefold/cmd/facefold/internal/flagnames"
	"facefold/cmd/facefold/internal/outputs"
	"facefold/cmd/facefold/internal/web"
)

// Score asks for every item's score.
type Score struct {
	Learning
	// Save, Summary and Report are the files for the model, its summary and the page.
	Save, Summary, Report string
	// Page, unless nil, gets the report too.
	Page io.Writer
}

// Score learns from the ratings, and scores every item.
func (r *Runner) Score(ctx context.Context, t Score) error {
	if err := t.needRatingsOrWords(); err != nil {
		return err
	}
	plan := t.plan(outputs.Scores)
	plan.Files = append(plan.Files,
		outputs.File{Flag: "--save", Path: t.Save, Sort: outputs.Model},
		outputs.File{Flag: "--summary", Path: t.Summary, Sort: outputs.Summary},
		reportFile(t.Report))
	return r.learn(ctx, t.Learning, plan, func(data *facefold.Dataset) error { return r.score(ctx, t, data) })
}

func (r *Runner) score(ctx context.Context, t Score, data *facefold.Dataset) error {
	scores, err := data.Score(ctx)
	if err != nil {
		return err
	}
	if err := r.saveFit(ctx, t, data); err != nil {
		return err
	}
	if err := r.writeTable(t.Common, scores.Table()); err != nil {
		return err
	}
	r.saySummaries(ctx, data)
	if r.Fitted != nil && r.Fitted.Advice() != "" {
		r.Listener.Say(flagnames.In(r.Fitted.Advice()))
	}
	writeReport := func(w io.Writer) error { return web.WriteReport(ctx, w, t.names(), data, scores) }
	if t.Page != nil {
		if err := writeReport(t.Page); err != nil {
			return err
		}
	}
	return r.saveStream(t.Report, writeReport)
}

func (r *Runner) saveFit(ctx context.Context, t Score, data *facefold.Dataset) error {
	if t.Save != "" {
		model, err := data.Model(ctx)
		if err != nil {
			return err
		}
		if err := r.save(t.Save, model.Save); err != nil {
			return err
		}
	}
	return r.saveStream(t.Summary, func(w io.Writer) error {
		summary, err := data.Summary(ctx)
		if err != nil {
			return err
		}
		return WriteJSON(w, summary)
	})
}

func reportFile(path string) outputs.File {
	return outputs.File{Flag: "--report", Path: path, Sort: outputs.Report}
}

// WriteJSON writes a value indented, for a person to read too.
func WriteJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
