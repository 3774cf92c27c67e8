package table

import (
	"math"
	"slices"
	"testing"

	"facefold/internal/testkit"
	"facefold/matrix"
)

func TestAFrameIsReadAsItsFileIs(t *testing.T) {
	nan := float32(math.NaN())
	lists := matrix.F32{Rows: 3, Cols: 2, Data: []float32{1, 2, nan, nan, 5, 6}}
	frame := &Frame{IDs: []string{"a", "b", "c"}}
	frame.Columns = []ResultColumn{
		{Name: "rating", Numbers: []float64{1, 2, 3}},
		{Name: "name", Text: frame.IDs},
		{Name: "embedding", Lists: lists},
	}
	if j := frame.IDColumn(); j != 1 {
		t.Errorf("the ids are in column %d", j)
	}
	path := t.TempDir() + "/frame.parquet"
	if err := frame.WriteFile(path); err != nil {
		t.Fatal(err)
	}
	want := testkit.Must(ReadFeatures(t.Context(), path, FeatureOptions{}))
	got := testkit.Must(frame.Features("frame", FeatureOptions{}))
	if !slices.Equal(got.IDs, want.IDs) || !slices.Equal(got.Missing, want.Missing) ||
		!slices.Equal(got.Ignored, want.Ignored) || !slices.Equal(got.Views[0].X.Data, want.Views[0].X.Data) {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if !math.IsNaN(float64(lists.At(1, 0))) {
		t.Error("reading changed the frame")
	}
}

func TestTheIDsOfAFrameFromEmbedAreNoPaths(t *testing.T) {
	frame := &Frame{IDs: []string{"a.jpg", "b.jpg"}}
	frame.Columns = []ResultColumn{
		{Name: "id", Text: frame.IDs},
		{Name: "sface", Lists: testkit.Normal[float32](testkit.Random(1), 2, 128)},
	}
	if testkit.Must(frame.Images("frame", FeatureOptions{}, true)) == nil {
		t.Error("a frame of one's own has lost its paths")
	}
	record := `{"encoder": "sface"}`
	frame.Columns = append(frame.Columns, ResultColumn{Name: "encoder", Text: []string{record, record}})
	if images := testkit.Must(frame.Images("frame", FeatureOptions{}, true)); images != nil {
		t.Errorf("got %v", images.Images)
	}
}
