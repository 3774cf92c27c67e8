package matrix_test

import (
	"math"
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"facefold/matrix"
)

func TestTransposeAndBinaryFormKeepEveryElement(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := matrix.New[float32](rapid.IntRange(0, 40).Draw(t, "rows"), rapid.IntRange(0, 40).Draw(t, "cols"))
		for i := range m.Data {
			m.Data[i] = float32(i)
		}
		flipped := m.Transpose()
		for i := range m.Rows {
			for j := range m.Cols {
				if flipped.At(j, i) != m.At(i, j) {
					t.Fatalf("element %d,%d moved", i, j)
				}
			}
		}
		data, err := m.MarshalBinary()
		if err != nil {
			t.Fatal(err)
		}
		var back matrix.F32
		if err := back.UnmarshalBinary(data); err != nil || !reflect.DeepEqual(back, m) {
			t.Fatalf("read back %v, %v", back, err)
		}
		if back.UnmarshalBinary(data[:len(data)-1]) == nil {
			t.Fatal("accepted a cut matrix")
		}
	})
}

func TestViewKeepsDigitsFarFromZero(t *testing.T) {
	x := matrix.F64{Rows: 2, Cols: 2, Data: []float64{1.7e9 + 0.25, 0.5, 1.7e9 + 1.5, -2}}
	view, row := matrix.NewView("x", x), make([]float64, 2)
	for i := range x.Rows {
		view.ReadRow(i, row)
		for j, got := range row {
			if math.Abs(got-x.At(i, j)) > 1e-6 {
				t.Errorf("element %d,%d is %f, want %f", i, j, got, x.At(i, j))
			}
		}
	}
}
