package preprocess

import (
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/internal/testkit"
	"facefold/matrix"
	"facefold/score/internal/stats"
)

// The rows are more than the sample, and fill several parts of a survey.
const testRows = 5000

func testView(columns int, unit bool) matrix.View {
	x := testkit.Normal[float32](testkit.Random(1), testRows, columns)
	for i := range x.Data {
		x.Data[i] += 2
	}
	for i := 0; unit && i < x.Rows; i++ {
		linalg.Normalize(x.Row(i))
	}
	return matrix.View{Name: "x", X: x}
}

func learned(t *testing.T, view matrix.View, scaling Scaling) (*Preprocessor, Features, error) {
	view.X = testkit.ReadOnly(t, view.X)
	return Learn(t.Context(), []matrix.View{view}, Options{Scaling: scaling}, stats.NewSampler(testRows, 0))
}

// centred is the oracle: all the rows at once in float64, with a total variance of 1.
func centred(view matrix.View, toUnit bool) *mat.Dense {
	x := mat.NewDense(view.X.Rows, view.X.Cols, matrix.Convert[float64](view.X).Data)
	for i := 0; toUnit && i < view.X.Rows; i++ {
		floats.Scale(1/floats.Norm(x.RawRowView(i), 2), x.RawRowView(i))
	}
	total := 0.0
	for j := range view.X.Cols {
		column := mat.Col(nil, j, x)
		mean, variance := stat.PopMeanVariance(column, nil)
		floats.AddConst(-mean, column)
		x.SetCol(j, column)
		total += variance
	}
	x.Scale(1/math.Sqrt(total), x)
	return x
}

func TestRowsAreScaledByTheMomentsOfAll(t *testing.T) {
	for _, c := range []struct {
		columns       int
		unit          bool
		scaling       Scaling
		scaledToUnits bool
	}{{21, false, Auto, false}, {21, false, Unit, true}, {133, true, Auto, true}, {133, false, Unit, true}} {
		view := testView(c.columns, c.unit)
		p, f, err := learned(t, view, c.scaling)
		if err != nil {
			t.Fatal(err)
		}
		want := centred(view, c.scaledToUnits)
		got := matrix.Convert[float64](f.Select(AllViews, f.Items))
		testkit.Close(t, "scaled rows", got.Data, want.RawMatrix().Data, 1e-6)

		components := matrix.Convert[float64](p.Components[0])
		var scores mat.Dense
		scores.Mul(want, mat.NewDense(components.Rows, components.Cols, components.Data).T())
		testkit.Close(t, "PCA scores", matrix.Convert[float64](f.PCAScores).Data, scores.RawMatrix().Data, 1e-5)
	}
}

func TestARowOutsideTheSampleStillCounts(t *testing.T) {
	sampled := seq.Set(stats.NewSampler(testRows, 0).Sample(SampleSize))
	outside := seq.Where(testRows, func(i int) bool { return !sampled[i] })
	row := outside[len(outside)-1]

	view := testView(133, true)
	linalg.Scale(1.1, view.X.Row(row))
	if p, _, err := learned(t, view, Auto); err != nil || p.Views[0].Unit || p.Scalers[0].Unit {
		t.Errorf("a row of length 1.1 was overlooked, or %v", err)
	}
	view.X.Set(row, 7, float32(math.NaN()))
	if _, _, err := learned(t, view, Auto); err == nil || !strings.Contains(err.Error(), "column 7") {
		t.Errorf("a NaN gave %v", err)
	}
}
