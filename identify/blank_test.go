package identify

import (
	"math"
	"testing"

	"facefold/encoder"
	"facefold/internal/testkit"
	"facefold/matrix"
)

// drawBlankFace returns a PPM file in ArcFace's crop: an oval, with smudges for eyes, brows, nose and mouth.
func drawBlankFace(halfWidth, light, background float64) []byte {
	const side = 112
	smudges := []struct{ x, y, width, height, depth float64 }{
		{38, 52, 5.85, 4.5, 0.9}, {74, 52, 5.85, 4.5, 0.9},
		{37, 41, 8, 3, 0.2}, {75, 41, 8, 3, 0.2},
		{56, 74, 7, 4, 0.2},
		{56, 92, 10, 4, 0.4},
	}
	file := []byte("P6 112 112 255\n")
	for pixel := range side * side {
		x, y := float64(pixel%side), float64(pixel/side)
		shade := 1.0
		for _, s := range smudges {
			distance := math.Hypot((x-s.x)/s.width, (y-s.y)/s.height)
			shade -= s.depth * math.Exp(-distance*distance/2)
		}
		inside := 1 / (1 + math.Exp(20*(math.Hypot((x-56)/halfWidth, (y-54)/60)-1)))
		for _, skin := range []float64{240, 195, 170} {
			file = append(file, byte(max(inside*shade*light*skin+(1-inside)*background, 0)))
		}
	}
	return file
}

func TestTheBlankFaceIsThatOfItsDrawings(t *testing.T) {
	t.Setenv("FACEFOLD_MODELS", testkit.Shared(t, "models"))
	var drawings [][]byte
	for _, halfWidth := range []float64{36, 44} {
		for _, light := range []float64{0.6, 1} {
			drawings = append(drawings, drawBlankFace(halfWidth, light, 40), drawBlankFace(halfWidth, light, 200))
		}
	}
	settings := encoder.Settings{Encoder: encoder.SFace, Crop: encoder.CropNone}
	sface := testkit.Must(encoder.Open(settings, encoder.Options{})).Encoders[0]
	features := matrix.New[float32](len(drawings), len(blankFace))
	for i, result := range testkit.Must(sface.Embed(t.Context(), drawings)) {
		copy(features.Row(i), result.Views[0].Data)
	}
	mean := columnMeans(unitRows(features))
	normalise(mean)
	testkit.Close(t, "the blank face", blankFace, mean, 2e-3)
}
