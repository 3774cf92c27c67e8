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
	"facefold/matrix"
)

// EntropyRequest names some items, and says how [Entropy] measures them.
type EntropyRequest struct {
	Inputs []string
	Options
	// Normalize is "none", "unit" (rows to length 1), "standard" (columns to variance 1) or "auto".
	// Auto changes nothing but the output of a network that facefold ran, which it scales to unit length.
	Normalize string
	// By fills Settings.Groups.
	By       Labels
	Settings entropy.Options
}

// Entropy estimates the intrinsic dimension and the Rényi entropy of some items.
func Entropy(ctx context.Context, r EntropyRequest) (*entropy.Result, error) {
	groups, err := r.By.open(Request{})
	if err != nil {
		return nil, err
	}
	items, err := Load(ctx, r.Inputs, r.Options)
	if err != nil {
		return nil, err
	}
	if r.Settings.Groups, err = groups.of(items, r.Options); err != nil {
		return nil, err
	}
	return items.Entropy(ctx, r)
}

// Entropy is the function [Entropy] for items that are already loaded. It rescales their features in place.
func (c *Collection) Entropy(ctx context.Context, r EntropyRequest) (*entropy.Result, error) {
	made := c.Source.Encoder()
	switch {
	case len(c.Views) == 0:
		return nil, errors.New("no item has features")
	case len(c.Views) > 1 && made == nil:
		return nil, fmt.Errorf("the input has several views (%s): choose one with FeatureOptions.Var", c.Source)
	}
	view := c.Views[0] // an encoder's pooled output comes first
	switch r.Normalize {
	case "auto", "":
		if made != nil && made.Encoder != encoder.Pixels && !strings.HasPrefix(view.Name, "block") {
			rowsToUnitLength(view)
			r.say("Measuring the view %q at unit length.", view.Name)
		}
	case "unit":
		rowsToUnitLength(view)
	case "standard":
		columnsToUnitVariance(view.X)
	case "none":
	default:
		return nil, fmt.Errorf("unknown normalisation %q: use auto, none, unit or standard", r.Normalize)
	}
	return entropy.Estimate(ctx, view.X, r.Settings)
}

func rowsToUnitLength(view matrix.View) {
	row := make([]float64, view.X.Cols)
	for i := range view.X.Rows {
		view.ReadRow(i, row)
		for j, value := range linalg.Normalize(row) {
			view.X.Set(i, j, float32(value))
		}
	}
}

func columnsToUnitVariance(x matrix.F32) {
	column := make([]float64, x.Rows)
	for j := range x.Cols {
		for i := range column {
			column[i] = float64(x.At(i, j))
		}
		mean, deviation := stat.PopMeanStdDev(column, nil)
		for i, value := range column {
			x.Set(i, j, float32((value-mean)/cmp.Or(deviation, 1)))
		}
	}
}
