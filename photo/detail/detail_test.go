package detail_test

import (
	"bytes"
	"image"
	"image/draw"
	"image/png"
	"math"
	"slices"
	"testing"

	"facefold/internal/testkit"
	"facefold/photo"
	"facefold/photo/detail"
)

func measure(data []byte) []float32 {
	img, patches, err := photo.NewSource(data, photo.Needs{}).Examine(224)
	return detail.Measure(testkit.Must(img, err), patches)
}

func asPNG(img image.Image) []byte {
	var data bytes.Buffer
	testkit.Must(0, (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&data, img))
	return data.Bytes()
}

// distance is the root mean square of the differences.
func distance(a, b []float32) float64 {
	sum := 0.0
	for i := range a {
		sum += float64((a[i] - b[i]) * (a[i] - b[i]))
	}
	return math.Sqrt(sum / float64(len(a)))
}

// blurred takes away what is finer than about three pixels.
func blurred(img *image.RGBA) *image.RGBA {
	size := img.Rect.Size()
	return photo.Resize(photo.Resize(img, size.X/5, size.Y/5), size.X, size.Y)
}

// mosaic repeats a tile over a square.
func mosaic(tile *image.RGBA, side int) *image.RGBA {
	img := image.NewRGBA(image.Rect(0, 0, side, side))
	for y := 0; y < side; y += tile.Rect.Dy() {
		for x := 0; x < side; x += tile.Rect.Dx() {
			draw.Draw(img, tile.Rect.Add(image.Pt(x, y)), tile, image.Point{}, draw.Src)
		}
	}
	return img
}

func TestBlurInALargePhotoOutweighsWhatItShows(t *testing.T) {
	const side = 2400
	var sharp, soft [][]float32
	for seed := range uint64(2) {
		tile := testkit.Scene(seed, 470, 470)
		sharp = append(sharp, measure(testkit.JPEG(mosaic(tile, side), 90)))
		soft = append(soft, measure(testkit.JPEG(mosaic(blurred(tile), side), 90)))
	}
	byScene := max(distance(sharp[0], sharp[1]), distance(soft[0], soft[1]))
	if byBlur := distance(sharp[0], soft[0]); byBlur < 2*byScene {
		t.Errorf("blur moves the measures by %.2f, and another scene by %.2f", byBlur, byScene)
	}
}

func TestASmallSharpSubjectShowsAnywhere(t *testing.T) {
	const side, subject = 1000, 170
	tile := testkit.Scene(1, 250, 250)
	background := mosaic(blurred(tile), side)
	soft, sharp := measure(asPNG(background)), measure(asPNG(mosaic(tile, side)))
	for _, corner := range []image.Point{{0, 0}, {415, 415}, {700, 290}} {
		img := mosaic(background, side)
		draw.Draw(img, image.Rect(0, 0, subject, subject).Add(corner), tile, image.Point{}, draw.Src)
		// It has 3% of the area.
		if share := distance(measure(asPNG(img)), soft) / distance(sharp, soft); share < 0.15 {
			t.Errorf("a subject at %v moves the measures by %.2f of what a sharp photo does", corner, share)
		}
	}
}

func TestFormatsAndTurnsMeasureAlike(t *testing.T) {
	img := testkit.Scene(2, 901, 703)
	turned := image.NewRGBA(image.Rect(0, 0, 703, 901))
	for y := range 703 {
		for x := range 901 {
			turned.SetRGBA(702-y, x, img.RGBAAt(x, y))
		}
	}
	want := measure(asPNG(img))
	byBlur := distance(measure(asPNG(blurred(img))), want)
	for name, data := range map[string][]byte{"JPEG": testkit.JPEG(img, 92), "turned": asPNG(turned)} {
		if got := distance(measure(data), want); got > byBlur/10 {
			t.Errorf("%s is off by %.3f, and a blurred copy by %.3f", name, got, byBlur)
		}
	}
}

func TestEveryPhotoHasFiniteMeasures(t *testing.T) {
	isNotFinite := func(value float32) bool { return math.IsNaN(float64(value)) || math.IsInf(float64(value), 0) }
	for _, size := range []image.Point{{1, 1}, {2, 1}, {1, 300}, {3, 3}, {17, 9}, {49, 47}} {
		black := image.NewGray(image.Rectangle{Max: size})
		for _, data := range [][]byte{asPNG(black), testkit.JPEG(testkit.Scene(3, size.X, size.Y), 80)} {
			if got := measure(data); len(got) != detail.Columns || slices.ContainsFunc(got, isNotFinite) {
				t.Errorf("%v: %v", size, got)
			}
		}
	}
}
