package photo

import (
	"bytes"
	"image"
	"image/color"
	"slices"
	"testing"

	"facefold/internal/testkit"
)

func TestEveryColourSpaceRendersThePicture(t *testing.T) {
	want := Resize(load("testdata/picture.png"), 164, 108)
	for _, name := range slices.Concat(fixtures(t, "rendered/*"), fixtures(t, "large/*")) {
		got := testkit.Must(sourceOf(name).Render(0))
		if mean, _ := difference(got, want); mean > 2.5 {
			t.Errorf("%s: off by %.1f levels", name, mean)
		}
		examined, _, err := sourceOf(name).Examine(20)
		if err != nil {
			t.Fatal(err)
		}
		if mean, _ := difference(Resize(examined, 41, 27), Resize(got, 41, 27)); mean > 1.5 {
			t.Errorf("%s: examined, it is off by %.1f levels", name, mean)
		}
	}
}

func TestRenderingLeavesSRGBAlone(t *testing.T) {
	for _, name := range slices.Concat(fixtures(t, "same/*"), fixtures(t, "grey/*"), fixtures(t, "clear/*")) {
		if CodingOf(read(name)).Format == "HEIC" {
			continue // its chroma is decoded more finely
		}
		rendered := testkit.Must(sourceOf(name).Render(0))
		if _, largest := difference(rendered, testkit.Must(Decode(read(name), 0))); largest > 0 {
			t.Errorf("%s: changed by up to %v levels", name, largest)
		}
	}
}

func TestRenderedHEICIsNearerItsPictureThanDecoded(t *testing.T) {
	want := load("testdata/picture.png")
	for _, name := range fixtures(t, "same/*.heic") {
		rendered, _ := difference(testkit.Must(sourceOf(name).Render(0)), want)
		decoded, _ := difference(testkit.Must(Decode(read(name), 0)), want)
		if rendered > decoded {
			t.Errorf("%s: off by %.1f levels, and decoded by %.1f", name, rendered, decoded)
		}
	}
}

func TestTheThumbnailOfAnHDRPhotoIsRenderedToo(t *testing.T) {
	got := testkit.Must(sourceOf("testdata/rendered/pq-tiles.heic").RenderQuickly(50))
	if mean, _ := difference(got, Resize(load("testdata/picture.png"), 96, got.Rect.Dy())); mean > 4 {
		t.Errorf("size %v, off by %.1f levels", got.Rect.Size(), mean)
	}
}

func TestDeepHEICWithFullChromaIsNoNoise(t *testing.T) {
	got := testkit.Must(Decode(read("testdata/rendered/pq-444.heic"), 0))
	if mean, _ := difference(got, load("testdata/rendered/pq.png")); mean > 2 {
		t.Errorf("off by %.1f levels", mean)
	}
}

// pqRamp returns the sRGB level of each column of a grey PQ picture, whose signal rises evenly up to a top.
func pqRamp(top float64) (signals []float64, levels []int) {
	ramp := image.NewGray16(image.Rect(0, 0, 400, 1))
	for x := range ramp.Rect.Dx() {
		signals = append(signals, top*float64(x)/float64(ramp.Rect.Dx()-1))
		ramp.SetGray16(x, 0, color.Gray16{Y: uint16(signals[x] * 0xffff)})
	}
	img, _ := flatten(newConversion(colorTags{transfer: transferPQ}.space(), ramp).apply(ramp), onWhite)
	for x := range signals {
		levels = append(levels, int(img.RGBAAt(x, 0).G))
	}
	return signals, levels
}

func TestHighlightsAreKeptAndNothingElseIsDimmed(t *testing.T) {
	const white, thousandNits = 0.5807, 0.7518
	if _, levels := pqRamp(white); levels[len(levels)-1] != 255 {
		t.Errorf("with no highlights, white is %d", levels[len(levels)-1])
	}
	signals, levels := pqRamp(thousandNits)
	if !slices.IsSorted(levels) || levels[len(levels)-1] != 255 {
		t.Errorf("the levels do not rise to white: %v", levels)
	}
	for x, signal := range signals {
		light := pqToLight(signal)
		plain := round(255 * lightToSRGB(light))
		if light < 0.5 && max(levels[x]-plain, plain-levels[x]) > 1 || light > 1 && light < 2 && levels[x] > 248 {
			t.Errorf("%.2f of white has the level %d", light, levels[x])
		}
	}
}

func TestADamagedProfileIsIgnored(t *testing.T) {
	whole := []byte(jpegColorTags(read("testdata/rendered/p3.jpg")).profile)
	if iccSpace(whole) == nil {
		t.Fatal("the sound profile is ignored")
	}
	for length := range bytes.LastIndex(whole, []byte("XYZ ")) {
		if iccSpace(whole[:length]) != nil {
			t.Errorf("cut to %d bytes, it is used", length)
		}
	}
	clear(iccTag(whole, "gXYZ")[8:])
	if iccSpace(whole) != nil {
		t.Error("with no green, it is used")
	}
}

func TestTheQuickConversionGivesTheSameLevels(t *testing.T) {
	img := load("testdata/noise.png")
	c := newConversion(colorTags{primaries: primariesDisplayP3}.space(), img)
	slowly, _ := flatten(c.apply((*image.NRGBA)(img)), onWhite)
	if _, largest := difference(c.applyToBytes(img), slowly); largest > 0 {
		t.Errorf("they differ by %v", largest)
	}
}
