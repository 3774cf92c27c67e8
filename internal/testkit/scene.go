package testkit

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"math"
	"slices"

	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"
)

// Scene returns a picture that has details at every scale, as a photograph does: discs of all sizes, one over another.
func Scene(seed uint64, width, height int) *image.RGBA {
	random := Random(seed)
	img := image.NewRGBA(image.Rect(0, 0, width, height))
	Fill(img, img.Rect, color.Gray{Y: 120})
	for i := range width * height / 60 {
		radius := 70 / math.Sqrt(1+float64(i)/6)
		x, y := random.Float64()*float64(width), random.Float64()*float64(height)
		grey := 50 + 150*random.Float64()
		var paint [3]float64
		for c := range paint {
			paint[c] = grey + 40*random.Float64() - 20
		}
		addDisc(img, x, y, radius, paint)
	}
	return img
}

// addDisc paints one that is half transparent, and has a soft edge.
func addDisc(img *image.RGBA, x, y, radius float64, paint [3]float64) {
	box := image.Rect(int(x-radius), int(y-radius), int(x+radius)+1, int(y+radius)+1).Intersect(img.Rect)
	for row := box.Min.Y; row < box.Max.Y; row++ {
		for column := box.Min.X; column < box.Max.X; column++ {
			cover := 0.5 * min(max(radius-math.Hypot(float64(column)-x, float64(row)-y), 0), 1)
			pixel := img.Pix[img.PixOffset(column, row):]
			for c, value := range paint {
				pixel[c] = uint8(cover*value + (1-cover)*float64(pixel[c]) + 0.5)
			}
		}
	}
}

// Fill paints a rectangle.
func Fill(img draw.Image, r image.Rectangle, paint color.Color) {
	draw.Draw(img, r, image.NewUniform(paint), image.Point{}, draw.Src)
}

// Print writes a line in letters of 7×13 pixels.
func Print(img draw.Image, x, baseline int, text string, paint color.Color) {
	pen := font.Drawer{Dst: img, Src: image.NewUniform(paint), Face: basicfont.Face7x13, Dot: fixed.P(x, baseline)}
	pen.DrawString(text)
}

// JPEG returns a picture's file.
func JPEG(img image.Image, quality int) []byte {
	var data bytes.Buffer
	Must(0, jpeg.Encode(&data, img, &jpeg.Options{Quality: quality}))
	return data.Bytes()
}

// Dated returns a JPEG file with a capture time, which is spelled as in "2026:06:01 14:30:05".
func Dated(file []byte, taken string) []byte {
	// The first directory points to Exif's, which has only DateTimeOriginal.
	exif := "Exif\x00\x00MM\x00\x2a\x00\x00\x00\x08" +
		"\x00\x01\x87\x69\x00\x04\x00\x00\x00\x01\x00\x00\x00\x1a\x00\x00\x00\x00" +
		"\x00\x01\x90\x03\x00\x02\x00\x00\x00\x14\x00\x00\x00\x2c\x00\x00\x00\x00" + taken + "\x00"
	return slices.Concat(file[:2], []byte{0xff, 0xe1, 0, byte(len(exif) + 2)}, []byte(exif), file[2:])
}
