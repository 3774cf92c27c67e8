package facefold

import (
	"testing"

	"facefold/encoder"
	"facefold/internal/testkit"
	"facefold/matrix"
)

func TestEntropyRescalesOnlyANetworksOutput(t *testing.T) {
	for made, want := range map[*encoder.Settings][]float32{
		nil:                        {3, 4},
		{Encoder: encoder.Pixels}:  {3, 4},
		{Encoder: encoder.SigLIP2}: {0.6, 0.8},
	} {
		views, said := []matrix.View{{Name: "pooled", X: testkit.Rows([][]float32{{3, 4}})}}, false
		request := EntropyRequest{Options: Options{Notify: func(Notice) { said = true }}}
		_, _ = (&Collection{Views: views, Source: sourceOf(views, made)}).Entropy(t.Context(), request) // one row is too few to measure
		if said != (want[0] != 3) {
			t.Errorf("%+v: notice %v", made, said)
		}
		testkit.Close(t, "row", views[0].X.Data, want, 1e-7)
	}
}
