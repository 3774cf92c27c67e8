package photo

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"facefold/internal/memory"
	"facefold/internal/testkit"
)

func read(name string) []byte { return testkit.Must(os.ReadFile(name)) }

func load(name string) *image.RGBA {
	img, _ := flatten(testkit.Must(png.Decode(bytes.NewReader(read(name)))), onWhite)
	return img
}

func fixtures(t testing.TB, pattern string) []string {
	names := testkit.Must(filepath.Glob("testdata/" + pattern))
	if len(names) == 0 {
		t.Fatalf("no fixture matches %s", pattern)
	}
	return names
}

// difference returns the mean and the largest difference between the values of two images.
func difference(a, b *image.RGBA) (mean, largest float64) {
	if a.Rect != b.Rect {
		return math.Inf(1), math.Inf(1)
	}
	for i := range a.Pix {
		d := math.Abs(float64(a.Pix[i]) - float64(b.Pix[i]))
		mean, largest = mean+d/float64(3*area(a.Rect)), max(largest, d)
	}
	return mean, largest
}

func TestEveryKindOfFileShowsThePicture(t *testing.T) {
	same, grey, halfClear := load("testdata/picture.png"), load("testdata/picture.png"), load("testdata/picture.png")
	for y := range same.Rect.Dy() {
		for x := range same.Rect.Dx() {
			grey.Set(x, y, color.GrayModel.Convert(same.At(x, y)))
			if x >= same.Rect.Dx()/2 {
				halfClear.Set(x, y, color.White)
			}
		}
	}
	for folder, want := range map[string]*image.RGBA{"same": same, "large": Resize(same, 164, 108), "grey": grey, "clear": halfClear} {
		for _, name := range fixtures(t, folder+"/*") {
			got, err := Decode(read(name), 0)
			if err != nil {
				t.Errorf("%s: %v", name, err)
				continue
			}
			if mean, _ := difference(got, want); mean > 5 {
				t.Errorf("%s: size %v, off by %.1f levels", name, got.Rect.Size(), mean)
			}
			if size := testkit.Must(Size(read(name))); size != want.Rect.Size() {
				t.Errorf("%s: Size is %v", name, size)
			}
		}
	}
}

// A decoder's buffer, once freed, has the allocator's notes over its first pixels.
func TestTheFirstRowOfAHEIFPictureIsItsOwn(t *testing.T) {
	want := load("testdata/topline.png")
	for _, name := range fixtures(t, "topline.[ah]*") {
		if _, largest := difference(testkit.Must(Decode(read(name), 0)), want); largest > 24 {
			t.Errorf("%s: off by up to %v", name, largest)
		}
	}
}

func TestJPEGValuesAreLibjpegs(t *testing.T) {
	for _, name := range fixtures(t, "libjpeg/*.jpg") {
		got := testkit.Must(Decode(read(name), 0))
		if mean, largest := difference(got, load(strings.TrimSuffix(name, "jpg")+"png")); largest > 0 {
			t.Errorf("%s: off by %.2f levels, at most %v", name, mean, largest)
		}
	}
}

func TestResizeIsPillows(t *testing.T) {
	for _, name := range fixtures(t, "resized/*") {
		want := load(name)
		if _, largest := difference(Resize(load("testdata/noise.png"), want.Rect.Dx(), want.Rect.Dy()), want); largest != 0 {
			t.Errorf("%s: off by up to %v", name, largest)
		}
	}
}

func TestNetpbmAsPeopleWriteIt(t *testing.T) {
	for name, text := range map[string]string{
		"first pixel is a newline": "P5 2 1 255\n\n\xff",
		"comments":                 "P5\n# scanner\n2 1 # size\n255\n\n\xff",
		"plain":                    "P2\r\n2 1\r\n51\r\n2 51",
		"plain colour":             "P3 2 1 255 10 10 10  255 255 255\n",
	} {
		img, err := Decode([]byte(text), 0)
		if err != nil || !bytes.Equal(img.Pix, []byte{10, 10, 10, 255, 255, 255, 255, 255}) {
			t.Errorf("%s: %v, %v", name, img, err)
		}
	}
}

func TestCutFilesAreRefused(t *testing.T) {
	for _, name := range fixtures(t, "same/plain.*") {
		data := read(name)
		for _, length := range []int{0, 3, 20, len(data) / 2, len(data) - 20} {
			if _, err := Decode(data[:length], 0); err == nil || strings.Contains(err.Error(), "\n") {
				t.Errorf("%s cut to %d bytes: %v", name, length, err)
			}
		}
	}
	large := encodeJPEG(Resize(load("testdata/noise.png"), 800, 600))
	if _, err := Decode(large[:len(large)/2], 32); err == nil || !strings.Contains(err.Error(), "cut short") {
		t.Errorf("half a JPEG, shrunk: %v", err)
	}
}

func TestDamagedAVIFIsNotWhite(t *testing.T) {
	data := read("testdata/same/plain.avif")
	clear(data[bytes.Index(data, []byte("mdat"))+4:])
	if _, err := Decode(data, 0); err == nil {
		t.Error("no error")
	}
}

func TestTooManyPixelsAreRefusedFromTheHeader(t *testing.T) {
	jpg, heic := read("testdata/same/plain.jpg"), read("testdata/same/plain.heic")
	copy(jpg[bytes.Index(jpg, []byte("\xff\xc0"))+5:], "\xf0\x00\xf0\x00")
	copy(heic[bytes.Index(heic, []byte("ispe"))+8:], "\x00\x00\xf0\x00\x00\x00\xf0\x00")
	for _, data := range [][]byte{jpg, heic, []byte("P5 99999999999 99999999999 255 "), []byte("P5 200000000 1 255 ")} {
		if _, err := Decode(data, 224); err == nil || !strings.Contains(err.Error(), "250 megapixels") {
			t.Errorf("%q: %v", data[:12], err)
		}
	}
}

func encodeJPEG(img image.Image) []byte {
	var data bytes.Buffer
	if err := jpeg.Encode(&data, img, nil); err != nil {
		panic(err)
	}
	return data.Bytes()
}

func TestHundredMegapixelsInLittleMemory(t *testing.T) {
	testkit.Slow(t)
	huge := image.NewGray(image.Rect(0, 0, 12000, 8400))
	for i := len(huge.Pix) / 2; i < len(huge.Pix); i++ {
		huge.Pix[i] = 200
	}
	data := encodeJPEG(huge)
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(400 << 20))
	img := testkit.Must(Decode(data, 224))
	if img.Rect.Size() != image.Pt(1500, 1050) || img.RGBAAt(9, 9).G != 0 || img.RGBAAt(9, 1000).G != 200 {
		t.Errorf("size %v, colours %v and %v", img.Rect.Size(), img.At(9, 9), img.At(9, 1000))
	}
	if _, err := Decode(data, 0); !errors.Is(err, memory.ErrTooLarge) {
		t.Errorf("at full size: %v", err)
	}
}

func TestShrinkingKeepsTheSideAndThePicture(t *testing.T) {
	want := Resize(load("testdata/picture.png"), 820, 540)
	data := encodeJPEG(want)
	for minSide, height := range map[int]int{0: 540, 600: 540, 224: 540, 160: 270, 64: 135, 32: 68} {
		img := testkit.Must(Decode(data, minSide))
		if mean, _ := difference(Resize(img, 32, 32), Resize(want, 32, 32)); img.Rect.Dy() != height || mean > 1.5 {
			t.Errorf("minSide %d: size %v, off by %.1f levels", minSide, img.Rect.Size(), mean)
		}
	}
}

func TestPreviewIsAnUprightJPEG(t *testing.T) {
	for maxSide, want := range map[int]image.Point{20: {20, 13}, 1000: {41, 27}} {
		preview := testkit.Must(sourceOf("testdata/same/turned6.tiff").Preview(maxSide))
		if size := testkit.Must(jpeg.Decode(bytes.NewReader(preview))).Bounds().Size(); size != want {
			t.Errorf("within %d: size %v, want %v", maxSide, size, want)
		}
	}
}

// FuzzHeaders covers the parsers of this package; the codecs have their makers' tests.
func FuzzHeaders(f *testing.F) {
	for _, name := range append(fixtures(f, "same/turned6.*"), "testdata/same/animated.webp", "testdata/grey/deep.pgm") {
		f.Add(read(name))
	}
	for _, name := range fixtures(f, "rendered/*") {
		f.Add(read(name))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		untransformed(data)
		if kind := formatOf(data); kind != nil && kind.colorTags != nil {
			newConversion(kind.colorTags(data).space(), image.NewGray(image.Rect(0, 0, 1, 1)))
		}
		size, err := Size(data)
		if err == nil && (min(size.X, size.Y) < 1 || isTooLarge(size)) {
			t.Errorf("accepted the size %v", size)
		}
		if err == nil && isNetpbm(data) {
			if img, err := decodeNetpbm(data); err == nil && img.Bounds().Size() != size {
				t.Errorf("decoded %v, announced %v", img.Bounds(), size)
			}
		}
	})
}

func TestSkimmingShowsThePicture(t *testing.T) {
	for _, name := range slices.Concat(fixtures(t, "large/*.heic"), fixtures(t, "same/*.heic"), fixtures(t, "grey/*.heic")) {
		whole := testkit.Must(Decode(read(name), 0))
		for minSide, width := range map[int]int{0: 164, 20: 48, 50: 96, 70: 164} {
			if !strings.Contains(name, "thumbnails") {
				width = whole.Rect.Dx()
			}
			got := testkit.Must(sourceOf(name).Skim(minSide))
			if mean, _ := difference(got, Resize(whole, width, got.Rect.Dy())); mean > 1+300/float64(width) { // half a pixel of the gradient
				t.Errorf("%s at %d: size %v, off by %.1f levels", name, minSide, got.Rect.Size(), mean)
			}
		}
	}
}

func TestAThumbnailThatAnEditLeftBehindIsPassedOver(t *testing.T) {
	data := read("testdata/large/turned-thumbnails.heic")
	file := openHEIF(data)
	main := file.image(file.primary)
	turned, cropped := main, main
	turned.orientation, cropped.visible.Max.X = orientation{mirrorX: true}, main.visible.Max.X-30
	for i, h := range []heifImage{main, turned, cropped} {
		if _, found := file.thumbnail(h, 20); found != (i == 0) {
			t.Errorf("case %d: found is %t", i, found)
		}
	}
}

func TestGridsAreTakenApart(t *testing.T) {
	file := openHEIF(read("testdata/large/tiles.heic"))
	if tiles := file.tiles(file.image(file.primary)); len(tiles) != 3*2 {
		t.Errorf("%d tiles", len(tiles))
	}
}

func TestChromaFollowsTheEdgesOfLuma(t *testing.T) {
	img := image.NewYCbCr(image.Rect(0, 0, 15, 5), image.YCbCrSubsampleRatio420)
	for y := range 5 {
		for x := range 15 {
			img.Y[img.YOffset(x, y)], img.Cb[img.COffset(x, y)] = uint8(50+x/8*100), uint8(100+x/8*60)
		}
	}
	sharp := guideChroma(img)
	for x := range 15 {
		if got, want := int(sharp.YCbCrAt(x, 4).Cb), 100+x/8*60; max(got-want, want-got) > 1 {
			t.Errorf("column %d has %d, want %d", x, got, want)
		}
	}
}
