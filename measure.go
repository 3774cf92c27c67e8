package facefold

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"facefold/encoder"
	"facefold/matrix"
)

// ToMeasure returns the features whose entropy stands for the collection, and
// rescales them in place. normalize is "none", "unit" (rows to length 1),
// "standard" (columns to variance 1) or "auto". Auto changes nothing but the
// output of a network that facefold ran, which it scales to unit length and
// says so in note.
func (c *Collection) ToMeasure(normalize string) (x matrix.F32, note string, err error) {
	made := c.Source.Encoder()
	switch {
	case len(c.Views) == 0:
		return x, "", errors.New("no item has features")
	case len(c.Views) > 1 && made == nil:
		return x, "", fmt.Errorf("the input has several views (%s): choose one with --var", c.Source)
	}
	view := c.Views[0] // an encoder's pooled output comes first
	switch normalize {
	case "auto":
		if made != nil && made.Encoder != encoder.Pixels && !strings.HasPrefix(view.Name, "block") {
			rowsToUnitLength(view)
			note = fmt.Sprintf("Measuring the view %q at unit length.", view.Name)
		}
	case "unit":
		rowsToUnitLength(view)
	case "standard":
		columnsToUnitVariance(view.X)
	case "none":
	default:
		return x, "", fmt.Errorf("unknown normalisation %q: use auto, none, unit or standard", normalize)
	}
	return view.X, note, nil
}

func rowsToUnitLength(view matrix.View) {
	row := make([]float64, view.X.Cols)
	for i := range view.X.Rows {
		view.ReadRow(i, row)
		length := cmp.Or(math.Sqrt(floats.Dot(row, row)), 1)
		for j, value := range row {
			view.X.Set(i, j, float32(value/length))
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
