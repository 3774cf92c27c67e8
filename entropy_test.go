package facefold

import (
	"testing"

	"facefold/encoder"
	"facefold/internal/testkit"
	"facefold/library"
	"facefold/matrix"
)

func TestEntropyRescalesOnlyANetworksOutput(t *testing.T) {
	for made, want := range map[*encoder.Settings][]float32{
		nil:                        {3, 4},
		{Encoder: encoder.Pixels}:  {3, 4},
		{Encoder: encoder.SigLIP2}: {0.6, 0.8},
	} {
		views, said := []matrix.View{{Name: "pooled", X: testkit.Rows([][]float32{{3, 4}})}}, false
		source := library.Source{Views: []library.ViewSource{{Name: "pooled", Columns: 2, Encoder: made}}}
		x := testkit.Must(measured(library.NewCollection(views, source), "auto", func(library.Notice) { said = true }))
		if said != (want[0] != 3) {
			t.Errorf("%+v: notice %v", made, said)
		}
		testkit.Close(t, "row", x.Data, want, 1e-7)
		testkit.Close(t, "the features, which are read-only", views[0].X.Data, []float32{3, 4}, 0)
	}
}
