package tasks

import (
	"context"

	"facefold"
	"facefold/cmd/facefold/internal/chart"
	"facefold/cmd/facefold/internal/outputs"
	"facefold/entropy"
	"facefold/library"
)

// Entropy asks how varied the items are.
type Entropy struct {
	Common
	Request facefold.EntropyRequest
	// Plot is the file for a drawing of the fitted line.
	Plot string
}

// Entropy measures the items.
func (r *Runner) Entropy(ctx context.Context, t Entropy) (result *entropy.Result, err error) {
	if err := t.Request.Settings.Check(); err != nil {
		return nil, Misuse{err}
	}
	plan := t.plan("", t.Request.By.From)
	plan.Files = []outputs.File{plotFile(t.Plot)}
	err = r.carryOut(ctx, t.Common, plan, func(lib *library.Library) error {
		if result, err = facefold.Entropy(ctx, lib, t.Request); err != nil {
			return err
		}
		for _, note := range result.Notes {
			r.Listener.Say(note)
		}
		return r.save(t.Plot, func(staged string) error { return chart.SaveEntropy(staged, result) })
	})
	return result, err
}
