package encoder

import (
	"image"
	"strings"
	"testing"

	"facefold/internal/seq"
	"facefold/internal/testkit"
)

// The expected values are every 16th of OpenCV 4's FaceRecognizerSF.
func TestSFaceAgreesWithOpenCV(t *testing.T) {
	t.Setenv("FACEFOLD_MODELS", testkit.Shared(t, "models"))
	img := image.NewRGBA(image.Rect(0, 0, 112, 112))
	for i := range 112 * 112 * 3 {
		img.Pix[i/3*4+i%3] = uint8(i * i / 97)
	}
	network := testkit.Must(sfaceRunner(Settings{}, Options{}.OrSilent()).load(t.Context()))
	features := testkit.Must(network.embed(t.Context(), []*image.RGBA{img}))[0][0]
	testkit.Close(t, "features", seq.Spaced(features, 8), []float32{-0.21539, -0.50633, 0.08548, 0.76403, 0.26128, 0.05349, 0.38268, 1.51749}, 1e-3)
}

func TestAMissingFaceModelIsNamed(t *testing.T) {
	grey := []byte("P5 2 2 255\n0000")
	t.Setenv("FACEFOLD_MODELS", "")
	t.Setenv("HF_HOME", t.TempDir())
	t.Setenv("HF_HUB_OFFLINE", "1")
	for crop, file := range map[string]string{CropNone: recogniserWeights.File, CropFace: detectorWeights.File} {
		e := testkit.Must(Open(Settings{Encoder: SFace, Crop: crop}, Options{})).Encoders[0]
		if _, err := e.Embed(t.Context(), [][]byte{grey}); err == nil || !strings.Contains(err.Error(), file) {
			t.Errorf("crop %s: %v", crop, err)
		}
	}
}
