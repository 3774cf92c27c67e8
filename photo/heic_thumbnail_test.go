package photo

import (
	"image"
	"image/color"
	"math"
	"testing"

	"facefold/internal/testkit"
)

// grainy returns a gradient with an edge across it, under noise of a standard deviation.
func grainy(side int, deviation float64) *image.RGBA {
	img, random := image.NewRGBA(image.Rect(0, 0, side, side)), testkit.Random(1)
	for y := range side {
		for x := range side {
			level := 50 + 60*float64(x)/float64(side) + deviation*random.NormFloat64()
			if y >= side/3 {
				level += 80
			}
			img.Set(x, y, color.Gray{Y: uint8(round(level))})
		}
	}
	return img
}

func TestOnlyGrainThatAThumbnailAddsIsRemoved(t *testing.T) {
	const side, shrink, deviation = 576, 6, 5.0
	whole := grainy(side, deviation)
	tiles := []*image.Gray{Grey(whole, image.Rect(100, 100, 400, 400))}
	filtered := Resize(whole, side/shrink, side/shrink)
	if grain := addedGrain(filtered, whole.Rect.Size(), tiles); grain > leastGrain {
		t.Errorf("a filtered thumbnail adds %.1f levels of grain", grain)
	}

	picked := image.NewRGBA(filtered.Rect)
	for y := range side / shrink {
		for x := range side / shrink {
			picked.Set(x, y, whole.At(x*shrink, y*shrink))
		}
	}
	grain := addedGrain(picked, whole.Rect.Size(), tiles)
	if math.Abs(grain-deviation) > 0.6 {
		t.Errorf("a picked thumbnail adds %.1f levels of grain, want %v", grain, deviation)
	}
	denoise(picked, grain)
	if mean, largest := difference(picked, grainy(side/shrink, 0)); mean > 1.5 || largest > 20 {
		t.Errorf("cleared of it, it is off by %.1f levels, at most %v", mean, largest)
	}
}

func TestSharpeningSteepensAnEdgeAndLeavesAGradient(t *testing.T) {
	const side, edge = 30, 10
	before, after := grainy(side, 0), grainy(side, 0)
	sharpen(after, 0.4)
	for y, want := range map[int]int{3: 0, edge - 1: -10, edge: 10, 20: 0} { // 0.4 of 5/16 of the edge's 80 levels
		if got := int(after.RGBAAt(15, y).G) - int(before.RGBAAt(15, y).G); got != want {
			t.Errorf("row %d changed by %d levels, want %d", y, got, want)
		}
	}
}

func TestAnExaminedThumbnailShowsThePicture(t *testing.T) {
	for _, name := range []string{"testdata/large/thumbnails.heic", "testdata/rendered/pq-tiles.heic"} {
		got, parts, ok := examineThumbnail(read(name), 50)
		if !ok {
			t.Fatalf("%s: the thumbnail was passed over", name)
		}
		if mean, _ := difference(got, Resize(load("testdata/picture.png"), 96, got.Rect.Dy())); mean > 4 {
			t.Errorf("%s: size %v, off by %.1f levels", name, got.Rect.Size(), mean)
		}
		var brightest float32
		for _, part := range parts {
			brightest = max(brightest, meanLevel(part, part.Rect))
		}
		if brightest < 150 { // which is above white in PQ
			t.Errorf("%s: the brightest part has the level %.0f", name, brightest)
		}
	}
}
