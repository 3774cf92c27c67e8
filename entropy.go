package facefold

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"gonum.org/v1/gonum/stat"

	"facefold/encoder"
	"facefold/entropy"
	"facefold/internal/linalg"
	"facefold/library"
	"facefold/matrix"
	"facefold/table"
)

// EntropyRequest says how [Entropy] measures the items.
type EntropyRequest struct {
	// Normalize is "none", "unit" (rows to length 1), "standard" (columns to variance 1) or "auto".
	// Auto changes nothing but the output of a network that facefold ran, which it scales to unit length.
	Normalize string
	// By fills Settings.Groups.
	By       Labels
	Settings entropy.Options
}

// Entropy estimates the intrinsic dimension and the Rényi entropy of some items.
func Entropy(ctx context.Context, lib *library.Library, r EntropyRequest) (*entropy.Result, error) {
	x, err := r.load(ctx, lib)
	if err != nil {
		return nil, err
	}
	return entropy.Estimate(ctx, x, r.Settings)
}

// Divergences is the outcome of [CompareGroups].
type Divergences struct{ entropy.Comparison }

// CompareGroups estimates how far each two of the request's groups differ.
// Of its settings it takes the groups and the seed.
func CompareGroups(ctx context.Context, lib *library.Library, r EntropyRequest) (*Divergences, error) {
	if r.By.From == "" && r.By.Table == nil && r.Settings.Groups == nil {
		return nil, errors.New("there are no groups to compare: give EntropyRequest.By")
	}
	x, err := r.load(ctx, lib)
	if err != nil {
		return nil, err
	}
	comparison, err := entropy.Compare(ctx, x, r.Settings.Groups, r.Settings.Seed)
	if err != nil {
		return nil, err
	}
	return &Divergences{*comparison}, nil
}

// Table has a row for each two groups.
func (d *Divergences) Table() table.Result {
	return table.Result{Columns: []table.ResultColumn{
		table.Texts("a", d.Pairs, func(pair entropy.Divergence) string { return pair.A }),
		table.Texts("b", d.Pairs, func(pair entropy.Divergence) string { return pair.B }),
		table.Numbers("divergence", d.Pairs, func(pair entropy.Divergence) float64 { return pair.Value }),
		table.Numbers("low", d.Pairs, func(pair entropy.Divergence) float64 { return pair.Low }),
		table.Numbers("high", d.Pairs, func(pair entropy.Divergence) float64 { return pair.High }),
	}}
}

// load returns the features to measure, and fills Settings.Groups.
func (r *EntropyRequest) load(ctx context.Context, lib *library.Library) (x matrix.F32, err error) {
	groups, err := r.By.open(LearnRequest{})
	if err != nil {
		return x, err
	}
	// Labels that stand in the table of features would tell the groups apart by themselves.
	items, err := lib.WithoutColumns(r.By.columnNames()).Features(ctx)
	if err != nil {
		return x, err
	}
	notify := lib.Options().Notify
	if groups != nil {
		if r.Settings.Groups, err = groups.of(ctx, items, notify); err != nil {
			return x, err
		}
	}
	return measured(items, r.Normalize, notify)
}

// measured returns the features to measure, rescaled as asked.
func measured(c *library.Collection, normalize string, notify library.Notifier) (x matrix.F32, err error) {
	made := c.Source.Encoder()
	views := matrix.MainViews(c.Views)
	if len(views) == 0 { // an auxiliary view was asked for by name
		views = c.Views
	}
	switch {
	case len(views) == 0:
		return x, errors.New("no item has features")
	case len(views) > 1 && made == nil:
		return x, fmt.Errorf("the input has several views (%s): choose one with FeatureOptions.Var", c.Source)
	}
	view := views[0] // an encoder's pooled output comes first
	switch normalize {
	case "auto", "":
		if made == nil || made.Encoder == encoder.Pixels || strings.HasPrefix(view.Name, "block") {
			return view.X, nil
		}
		notify.Say("Measuring the view %q at unit length.", view.Name)
		return atUnitLength(view), nil
	case "unit":
		return atUnitLength(view), nil
	case "standard":
		return atUnitVariance(view.X), nil
	case "none":
		return view.X, nil
	}
	return x, fmt.Errorf("unknown normalisation %q: use auto, none, unit or standard", normalize)
}

func atUnitLength(view matrix.View) matrix.F32 {
	scaled := matrix.New[float32](view.X.Rows, view.X.Cols)
	row := make([]float64, view.X.Cols)
	for i := range view.X.Rows {
		view.ReadRow(i, row)
		for j, value := range linalg.Normalize(row) {
			scaled.Set(i, j, float32(value))
		}
	}
	return scaled
}

func atUnitVariance(x matrix.F32) matrix.F32 {
	scaled := matrix.New[float32](x.Rows, x.Cols)
	column := make([]float64, x.Rows)
	for j := range x.Cols {
		for i := range column {
			column[i] = float64(x.At(i, j))
		}
		mean, deviation := stat.PopMeanStdDev(column, nil)
		for i, value := range column {
			scaled.Set(i, j, float32((value-mean)/cmp.Or(deviation, 1)))
		}
	}
	return scaled
}
