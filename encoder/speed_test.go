package encoder

import (
	"image"
	"os"
	"runtime"
	"testing"

	"facefold/internal/testkit"
	"facefold/photo"
)

// BenchmarkTower times one photo on one core.
func BenchmarkTower(b *testing.B) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	img := testkit.Must(photo.Decode(testkit.Must(os.ReadFile(testkit.Shared(b, "data/scut-fbp5500/Images/AF1.jpg"))), 0))
	for _, precision := range []string{Auto, Fast} {
		b.Run(precision, func(b *testing.B) {
			e := testkit.Must(Open(Settings{Precision: precision}, Options{})).Encoders[0]
			network := testkit.Must(e.network(b.Context()))
			input := []*image.RGBA{photo.Resize(img, e.model.width, e.model.height)}
			for b.Loop() {
				testkit.Must(network.embed(b.Context(), input))
			}
		})
	}
}
