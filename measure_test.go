package facefold

import (
	"testing"

	"facefold/encoder"
	"facefold/internal/testkit"
	"facefold/matrix"
)

func TestToMeasureRescalesOnlyANetworksOutput(t *testing.T) {
	for made, want := range map[*encoder.Settings][]float32{
		nil:                        {3, 4},
		{Encoder: encoder.Pixels}:  {3, 4},
		{Encoder: encoder.SigLIP2}: {0.6, 0.8},
	} {
		views := []matrix.View{{Name: "pooled", X: testkit.Rows([][]float32{{3, 4}})}}
		x, note, err := (&Collection{Views: views, Source: sourceOf(views, made)}).ToMeasure("auto")
		if err != nil || (note != "") != (want[0] != 3) {
			t.Errorf("%+v: note %q, error %v", made, note, err)
		}
		testkit.Close(t, "row", x.Data, want, 1e-7)
	}
}
