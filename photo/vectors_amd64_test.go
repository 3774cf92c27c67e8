//go:build goexperiment.simd

package photo

import (
	"image"
	"reflect"
	"testing"

	"facefold/internal/lanes"
	"facefold/internal/testkit"
	"facefold/matrix"
)

func TestVectorsGiveTheValuesOfThePlainLoops(t *testing.T) {
	if !lanes.Available {
		t.Skip("this CPU has no AVX2")
	}
	defer func() { lanes.Available = true }()
	work := func(seed uint64) []any {
		random := testkit.Random(seed)
		bounds := image.Rect(0, 0, 8+random.IntN(150), 8+random.IntN(40))
		planes := image.NewYCbCr(bounds, image.YCbCrSubsampleRatio(random.IntN(len(chromaSteps))))
		for _, plane := range [][]uint8{planes.Y, planes.Cb, planes.Cr} {
			for i := range plane {
				plane[i] = uint8(random.Uint32())
			}
		}
		img := newColorMatrix(0.2126, 0.0722, seed%2 == 0).toRGBA(planes)
		resized := Resize(img.SubImage(bounds.Inset(random.IntN(3))).(*image.RGBA), 1+random.IntN(200), 1+random.IntN(50))
		window := bounds.Add(image.Pt(random.IntN(9)-4, 1))
		bgr := matrix.New[float32](area(window), 3)
		fillBGR(bgr, img, window)
		file := testkit.JPEG(img, 10+random.IntN(91))
		return []any{img, resized, bgr, testkit.Must(Decode(file, 0)), testkit.Must(Decode(file, bounds.Dy()/4))}
	}
	for seed := range uint64(200) {
		lanes.Available = true
		inVectors := work(seed)
		lanes.Available = false
		for step, plain := range work(seed) {
			if !reflect.DeepEqual(inVectors[step], plain) {
				t.Fatalf("seed %d: result %d differs", seed, step)
			}
		}
	}
}
