package compare

import (
	"math"
	"testing"

	"facefold/internal/testkit"
	"facefold/photo"
)

func sharpnessOf(data []byte) float64 {
	return FocusOf(data, testkit.Must(photo.Decode(data, photo.FaceSide))).OfSharpestPart()
}

func TestSharpnessIsThatOfThePictureAndNotOfItsFile(t *testing.T) {
	img := testkit.Scene(1, 1600, 1200)
	want := sharpnessOf(asJPEG(img))
	for name, data := range map[string][]byte{
		"compressed": testkit.JPEG(img, 60),
		"larger":     asJPEG(photo.Resize(img, 2400, 1800)),
	} {
		if got := sharpnessOf(data); math.Abs(got/want-1) > 0.07 {
			t.Errorf("%s: %v, want %v", name, got, want)
		}
	}
	soft := photo.Resize(photo.Resize(img, 400, 300), 1600, 1200)
	if got := sharpnessOf(asJPEG(soft)); got > 0.7*want {
		t.Errorf("soft: %v, and sharp: %v", got, want)
	}
}
