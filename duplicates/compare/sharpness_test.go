package compare

import (
	"image"
	"image/color"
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

func TestNoiseIsNoSharpness(t *testing.T) {
	// A few edges in a dim room, as in a portrait.
	sharp := image.NewRGBA(image.Rect(0, 0, 800, 600))
	testkit.Fill(sharp, sharp.Rect, color.Gray{Y: 80})
	for x := 0; x < 800; x += 100 {
		testkit.Fill(sharp, image.Rect(x, 0, x+50, 600), color.Gray{Y: 120})
	}
	soft := photo.Resize(photo.Resize(sharp, 160, 120), 800, 600)
	withNoiseOf := func(deviation float64, img *image.RGBA) []byte {
		random, noisy := testkit.Random(1), image.NewRGBA(img.Rect)
		for at := 0; at < len(img.Pix); at += 4 {
			grey := uint8(float64(img.Pix[at]) + deviation*random.NormFloat64())
			copy(noisy.Pix[at:], []uint8{grey, grey, grey, 255})
		}
		return asJPEG(noisy)
	}
	clean := sharpnessOf(withNoiseOf(1, sharp))
	noisy, blurred := sharpnessOf(withNoiseOf(10, sharp)), sharpnessOf(withNoiseOf(10, soft))
	if math.Abs(noisy/clean-1) > 0.2 || blurred > 0.8*noisy {
		t.Errorf("clean: %v, noisy: %v, blurred and noisy: %v", clean, noisy, blurred)
	}
}
