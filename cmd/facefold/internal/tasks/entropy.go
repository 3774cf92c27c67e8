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
	if t.Output != "" {
		return nil, Misusef("--output is for the table of --compare")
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

// CompareGroups writes the divergence between each two groups.
func (r *Runner) CompareGroups(ctx context.Context, t Entropy) error {
	settings := t.Request.Settings
	isMeasuring := settings.K != 0 || settings.Dimension != 0 || settings.Resampling != entropy.Resampling{}
	if isMeasuring || t.Plot != "" || settings.Gamma != 0 && settings.Gamma != 1 {
		return Misusef("--compare takes none of --neighbors, --gamma, --dimension, --resample and --plot")
	}
	if t.Request.By.From == "" && t.Request.By.Table == nil {
		return Misusef("--compare needs groups: give --by with folder, shard or a file of labels")
	}
	return r.carryOut(ctx, t.Common, t.plan(outputs.Divergences, t.Request.By.From), func(lib *library.Library) error {
		found, err := facefold.CompareGroups(ctx, lib, t.Request)
		if err != nil {
			return err
		}
		for _, note := range found.Notes {
			r.Listener.Say(note)
		}
		return r.writeTable(t.Common, found.Table())
	})
}
