package encoder

import (
	"slices"
	"testing"

	"facefold/internal/seq"
	"facefold/internal/testkit"
	"facefold/photo"
)

func resultsOf(t *testing.T, e *Embedder, files []photo.File) []Result {
	photos := seq.Map(files, func(file photo.File) []byte { return testkit.Must(photo.Read(file.Path)) })
	return testkit.Must(e.Encoders[0].Embed(t.Context(), photos))
}

func TestABrokenPhotoSpoilsNoOtherOfItsBatch(t *testing.T) {
	e := testkit.Must(Open(Settings{Encoder: Pixels}, Options{})).Encoders[0]
	photos := [][]byte{[]byte("P5 1 1 255\n\x00"), []byte("no photo"), []byte("P5 1 1 255\n\xff")}
	results := testkit.Must(e.Embed(t.Context(), photos))
	if results[0].Views[0].Data[0] != 0 || results[1].Fault == nil || results[2].Views[0].Data[0] != 1 {
		t.Errorf("got %+v", results[1])
	}
}

func TestTheViewsOfAListKeepTheirOrderAndHaveDetailOnce(t *testing.T) {
	names := testkit.Must(Open(Settings{Encoder: "siglip2,sface,siglip2-large"}, Options{})).ViewNames()
	want := []string{
		"siglip2_pooled", "siglip2_block10", "siglip2_block11", "siglip2_block12",
		DetailView, FaceView, InnerFaceView, "siglip2-large_pooled",
	}
	if !slices.Equal(names[:len(want)], want) || slices.Contains(names[len(want):], DetailView) {
		t.Errorf("the views are %v", names)
	}
}
