package compare

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/color/palette"
	"image/draw"
	"image/gif"
	"image/png"
	"slices"
	"testing"

	xdraw "golang.org/x/image/draw"

	"facefold/duplicates/internal/plane"
	"facefold/internal/linalg"
	"facefold/internal/testkit"
	"facefold/photo"
)

const width, height = 320, 240

func judge(first, second []byte) Verdict {
	match := Glance(thumbnailsOf(first), thumbnailsOf(second))
	switch {
	case match.MayBeCopies:
		return testkit.Must(Inspect(first, second, match))
	case match.AreAlike(false):
		return Verdict{Relation: Alike}
	}
	return Verdict{}
}

func asJPEG(img image.Image) []byte { return testkit.JPEG(img, 92) }

func asPNG(img image.Image) []byte {
	var data bytes.Buffer
	testkit.Must(0, png.Encode(&data, img))
	return data.Bytes()
}

// painted returns a picture of that size whose pixels come from a function.
func painted(width, height int, at func(x, y int) color.Color) *image.RGBA {
	img := image.NewRGBA(image.Rect(0, 0, width, height))
	for y := range height {
		for x := range width {
			img.Set(x, y, at(x, y))
		}
	}
	return img
}

func cut(img *image.RGBA, part image.Rectangle) *image.RGBA {
	return painted(part.Dx(), part.Dy(), func(x, y int) color.Color { return img.At(part.Min.X+x, part.Min.Y+y) })
}

func scaled(img *image.RGBA, zoom float64) *image.RGBA {
	out := image.NewRGBA(image.Rect(0, 0, int(zoom*float64(img.Rect.Dx())), int(zoom*float64(img.Rect.Dy()))))
	xdraw.CatmullRom.Scale(out, out.Rect, img, img.Rect, draw.Src, nil)
	return out
}

func padded(img *image.RGBA, across, down int, paint color.Color) *image.RGBA {
	out := painted(width+2*across, height+2*down, func(int, int) color.Color { return paint })
	draw.Draw(out, img.Rect.Add(image.Pt(across, down)), img, image.Point{}, draw.Src)
	return out
}

func blurred(img *image.RGBA, times int) *image.RGBA {
	return photo.Resize(photo.Resize(img, width/times, height/times), width, height)
}

func sharpened(img *image.RGBA) *image.RGBA {
	out := blurred(img, 2)
	for at, soft := range out.Pix {
		out.Pix[at] = uint8(min(max(2*int(img.Pix[at])-int(soft), 0), 255))
	}
	return out
}

func lettered(img *image.RGBA, baseline int) *image.RGBA {
	out := cut(img, img.Rect)
	testkit.Print(out, 90, baseline, "PROOF-not-for-print", color.White)
	return out
}

func mirrored(img *image.RGBA) *image.RGBA {
	return painted(width, height, func(x, y int) color.Color { return img.At(width-1-x, y) })
}

func turned(img *image.RGBA) *image.RGBA {
	return painted(height, width, func(x, y int) color.Color { return img.At(y, height-1-x) })
}

func grey(img *image.RGBA) *image.RGBA {
	return painted(width, height, func(x, y int) color.Color { return color.GrayModel.Convert(img.At(x, y)) })
}

func dithered(img *image.RGBA) image.Image {
	out := image.NewPaletted(img.Rect, palette.WebSafe)
	draw.FloydSteinberg.Draw(out, out.Rect, img, image.Point{})
	return out
}

func TestTheOriginalIsToldFromEachKindOfCopy(t *testing.T) {
	for seed := range uint64(2) {
		original := testkit.JPEG(testkit.Scene(seed, width, height), 80)
		img := testkit.Must(photo.Decode(original, 0))
		for name, c := range map[string]struct {
			data []byte
			want Edit
		}{
			"cropped":          {asJPEG(cut(img, image.Rect(12, 4, 305, 230))), Cropped},
			"smaller":          {asJPEG(scaled(img, 0.45)), Smaller},
			"for the web":      {asJPEG(scaled(sharpened(img), 0.8)), Smaller},
			"enlarged":         {asJPEG(scaled(img, 1.7)), Enlarged},
			"grey":             {asJPEG(grey(img)), Grey},
			"watermarked":      {asJPEG(lettered(img, 120)), Watermarked},
			"framed":           {asJPEG(padded(img, 15, 15, color.White)), Framed},
			"letterboxed":      {asJPEG(padded(img, 0, 150, color.Black)), Framed},
			"recompressed":     {testkit.JPEG(img, 30), Recompressed},
			"converted":        {asPNG(img), Converted},
			"dithered":         {asPNG(dithered(img)), Dithered},
			"sharpened":        {asJPEG(sharpened(img)), Sharpened},
			"from a thumbnail": {asJPEG(scaled(blurred(img, 4), 1.3)), Enlarged},
			"blurred":          {asJPEG(blurred(img, 3)), Blurred},
		} {
			for _, got := range []Verdict{judge(original, c.data), judge(c.data, original).Swapped()} {
				if got.Relation != Copies || got.Edits != [2]Edit{NoEdit, c.want} {
					t.Errorf("seed %d, %s: %+v", seed, name, got)
				}
			}
		}
	}
}

func TestAJPEGMadeFromALosslessFileIsTheCopy(t *testing.T) {
	img := testkit.Scene(3, width, height)
	if got := judge(asPNG(img), testkit.JPEG(img, 85)); got.Edits != [2]Edit{NoEdit, Converted} {
		t.Errorf("%+v", got)
	}
}

func TestTurnedAndMirroredCopiesKeepTheirOutline(t *testing.T) {
	outline := func(img *image.RGBA) []float32 { return thumbnailsOf(asJPEG(img))[0].Outline() }
	img := testkit.Scene(4, width, height)
	for _, other := range []*image.RGBA{mirrored(img), turned(img), turned(mirrored(grey(img)))} {
		if distance := linalg.SquaredDistance(outline(img), outline(other)); distance > 0.001 {
			t.Errorf("the outlines lie %v apart", distance)
		}
		if got := judge(asJPEG(img), asJPEG(other)); got.Relation != Copies || !got.IsTurned {
			t.Errorf("%+v", got)
		}
	}
	if distance := linalg.SquaredDistance(outline(img), outline(testkit.Scene(5, width, height))); distance < 0.2 {
		t.Errorf("two pictures' outlines lie only %v apart", distance)
	}
}

func bill(amount string) *image.RGBA {
	page := painted(620, 870, func(int, int) color.Color { return color.White })
	testkit.Fill(page, image.Rect(0, 0, 620, 100), color.RGBA{20, 70, 140, 255})
	for line := range 10 {
		testkit.Fill(page, image.Rect(50, 200+30*line, 570, 201+30*line), color.Gray{Y: 128})
		testkit.Print(page, 55, 220+30*line, fmt.Sprint("item number ", line), color.Black)
	}
	testkit.Print(page, 500, 310, amount, color.Black)
	return page
}

func starField(seed uint64) *image.RGBA {
	random := testkit.Random(seed)
	return painted(900, 600, func(int, int) color.Color {
		if random.IntN(2000) == 0 {
			return color.White
		}
		return color.Gray{Y: uint8(10 + random.IntN(4))}
	})
}

func whiteLogo(word string) *image.RGBA {
	logo := image.NewRGBA(image.Rect(0, 0, 60, 30))
	testkit.Print(logo, 15, 20, word, color.White)
	return scaled(logo, 5)
}

func arrow() *image.RGBA {
	return painted(width, height, func(x, y int) color.Color {
		if x > 60 && 2*max(y-120, 120-y) < 260-x {
			return color.Black
		}
		return color.White
	})
}

func birdAt(x, y int) *image.RGBA {
	sky := painted(width, height, func(_, y int) color.Color { return color.RGBA{70, uint8(130 + y/4), 220, 255} })
	testkit.Print(sky, x, y, "v", color.Black)
	return sky
}

func TestPicturesThatDifferOnlyInTheirDetailsAreUnrelated(t *testing.T) {
	tinted := func(paint color.RGBA) []byte {
		out := testkit.Scene(6, width, height)
		testkit.Fill(out, image.Rect(150, 100, 166, 116), paint)
		return asJPEG(out)
	}
	plain := func(level uint8) []byte {
		return asJPEG(painted(width, height, func(int, int) color.Color { return color.Gray{Y: level} }))
	}
	for name, pair := range map[string][2][]byte{
		"one digit of a bill":          {asJPEG(bill("183.20")), asJPEG(bill("188.20"))},
		"a form, filled in":            {asJPEG(bill("")), asJPEG(bill("183.20 paid"))},
		"star fields":                  {asJPEG(starField(1)), asJPEG(starField(2))},
		"white logos":                  {asPNG(whiteLogo("ACME")), asPNG(whiteLogo("Bolt"))},
		"a bird":                       {asJPEG(birdAt(100, 100)), asJPEG(birdAt(130, 110))},
		"a small thing in two colours": {tinted(color.RGBA{200, 60, 60, 255}), tinted(color.RGBA{40, 140, 60, 255})},
		"arrows":                       {asPNG(arrow()), asPNG(mirrored(arrow()))},
		"plain colours":                {plain(0), plain(60)},
	} {
		if got := judge(pair[0], pair[1]); got.Relation != Unrelated {
			t.Errorf("%s: %+v", name, got)
		}
	}
	for name, pair := range map[string][2][]byte{
		"a bill":       {asJPEG(bill("183.20")), testkit.JPEG(bill("183.20"), 50)},
		"a star field": {asPNG(starField(1)), asJPEG(starField(1))},
		"a white logo": {asPNG(whiteLogo("ACME")), asPNG(scaled(whiteLogo("ACME"), 0.6))},
	} {
		if got := judge(pair[0], pair[1]); got.Relation != Copies {
			t.Errorf("a copy of %s: %+v", name, got)
		}
	}
}

func TestPhotosThatEachHaveSomethingOfTheirOwnAreNoCopies(t *testing.T) {
	wide := testkit.Scene(6, width+20, height)
	img := cut(wide, image.Rect(0, 0, width, height))
	moved := cut(img, img.Rect)
	draw.Draw(moved, image.Rect(150, 100, 174, 124), img, image.Pt(20, 20), draw.Src)
	toned := func(change func(c color.RGBA) color.RGBA) []byte {
		return asPNG(painted(width, height, func(x, y int) color.Color { return change(img.RGBAAt(x, y)) }))
	}
	darker := toned(func(c color.RGBA) color.RGBA { return color.RGBA{c.R / 2, c.G / 2, c.B / 2, 255} })
	warmer := toned(func(c color.RGBA) color.RGBA { return color.RGBA{c.R + 12, c.G, c.B - 12, 255} })
	redacted := cut(img, img.Rect)
	draw.Draw(redacted, image.Rect(100, 100, 200, 124), blurred(img, 16), image.Pt(100, 100), draw.Src)
	for name, pair := range map[string][2][]byte{
		"another exposure":               {asPNG(img), darker},
		"another white balance":          {asPNG(img), warmer},
		"a blurred patch":                {asPNG(img), asPNG(redacted)},
		"something has moved":            {asJPEG(img), asJPEG(moved)},
		"the camera has moved":           {asJPEG(img), asJPEG(cut(wide, image.Rect(5, 0, width+5, height)))},
		"two crops":                      {asJPEG(img), asJPEG(cut(wide, image.Rect(10, 0, width+20, height)))},
		"a small whole and a large crop": {asJPEG(scaled(img, 0.5)), asJPEG(cut(img, image.Rect(9, 9, 310, 230)))},
	} {
		if got := judge(pair[0], pair[1]); got.Relation != Alike {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestTwoExposuresAreNoCopiesUnlessTheirPixelsAreEqual(t *testing.T) {
	img := testkit.Scene(7, width, height)
	at := func(quality int, frame int64) []Thumbnail {
		thumbnails := thumbnailsOf(testkit.JPEG(img, quality))
		thumbnails[0].Exposure = photo.Exposure{Second: 1e9, Frame: frame}
		return thumbnails
	}
	if match := Glance(at(90, 10), at(80, 35)); match.MayBeCopies || !match.AreAlike(false) {
		t.Errorf("two frames of one second: %+v", match)
	}
	if !Glance(at(90, 10), at(90, 35)).MayBeCopies || !Glance(at(90, 10), at(80, 0)).MayBeCopies {
		t.Error("a copy whose time was changed or shortened is taken for another frame")
	}
}

func TestAnimationsThatStartAlikeAreNoCopies(t *testing.T) {
	animation := func(seeds ...uint64) []byte {
		var frames gif.GIF
		for _, seed := range seeds {
			frames.Image = append(frames.Image, dithered(testkit.Scene(seed, 100, 100)).(*image.Paletted))
			frames.Delay = append(frames.Delay, 10)
		}
		var data bytes.Buffer
		testkit.Must(0, gif.EncodeAll(&data, &frames))
		return data.Bytes()
	}
	if got := judge(animation(1, 2), animation(1, 3)); got.Relation == Copies {
		t.Errorf("%+v", got)
	}
	if still := animation(1); judge(still, asPNG(testkit.Must(photo.Decode(still, 0)))).Relation != Copies {
		t.Error("a GIF of one frame is taken for an animation")
	}
}

func TestPhotosOfAnyShapeCanBeCompared(t *testing.T) {
	for _, size := range []image.Point{{1, 1}, {1, 300}, {7, 5}, {17, 17}, {900, 9}} {
		img := testkit.Scene(8, size.X, size.Y)
		for _, other := range []*image.RGBA{img, scaled(img, 2), testkit.Scene(9, 40, 40)} {
			if got := judge(asPNG(img), asJPEG(other)); !(got.Likeness >= 0 && got.Likeness <= 1) {
				t.Errorf("%v: %+v", size, got)
			}
		}
	}
}

func TestWhatAFileHoldsBesideItsPixelsCounts(t *testing.T) {
	img := testkit.Scene(10, width, height)
	still := asJPEG(img)
	deep := image.NewRGBA64(img.Rect)
	draw.Draw(deep, deep.Rect, img, image.Point{}, draw.Src)
	const turningTag = "\xff\xe1\x00\x22Exif\x00\x00MM\x00*\x00\x00\x00\x08\x00\x01" +
		"\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06\x00\x00\x00\x00\x00\x00"
	for want, pair := range map[Edit][2][]byte{
		Shallow:  {asPNG(deep), asPNG(img)},
		Bare:     {slices.Concat(still, make([]byte, 50_000)), still},
		Sideways: {slices.Concat(still[:2], []byte(turningTag), still[2:]), still},
	} {
		if got := judge(pair[0], pair[1]); got.Edits != [2]Edit{NoEdit, want} {
			t.Errorf("want %v copy: %+v", want, got)
		}
	}
	damaged := slices.Concat(still[:len(still)*96/100], make([]byte, len(still)))
	if got := judge(still, damaged); got.Edits[0] != NoEdit || sharpnessOf(damaged) > 0 {
		t.Errorf("a damaged file comes first: %+v", got)
	}
}

func TestASmallChangeShowsInALargePhoto(t *testing.T) {
	numbered := func(number string) []byte {
		img := photo.Resize(testkit.Scene(11, width, height), 2400, 1600)
		testkit.Print(img, 1200, 800, number, color.Gray{Y: 170})
		return asJPEG(img)
	}
	if got := judge(numbered("4836"), numbered("1970")); got.Relation == Copies {
		t.Errorf("%+v", got)
	}
}

func TestAFrameWithACaptionIsNoMereFrame(t *testing.T) {
	img := testkit.Scene(12, width, height)
	captioned := padded(img, 8, 14, color.White)
	testkit.Print(captioned, 30, height+26, "Lisbon, 1962", color.Black)
	inside := plane.Into(img.Rect.Add(image.Pt(8, 14)), captioned.Rect.Size())
	if got := testkit.Must(Inspect(asJPEG(img), asJPEG(captioned), Match{warp: inside})); got.Relation != Alike {
		t.Errorf("%+v", got)
	}
}

func TestALargePhotosWatermarkHasThickStrokes(t *testing.T) {
	img := testkit.Scene(13, width, height)
	got := judge(asPNG(photo.Resize(img, 1280, 960)), asPNG(photo.Resize(lettered(img, 120), 1280, 960)))
	if got.Edits != [2]Edit{NoEdit, Watermarked} {
		t.Errorf("%+v", got)
	}
}

func thumbnailsOf(data []byte) []Thumbnail {
	return testkit.Must(Thumbnails(photo.NewSource(data, Needs())))
}
