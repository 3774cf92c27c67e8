package scaledjpeg

import (
	"bytes"
	"image"
	"image/jpeg"
	"math"
	"os"
	"path/filepath"
	"testing"

	"facefold/internal/testkit"
)

func fixture(name string) []byte {
	return testkit.Must(os.ReadFile(filepath.Join("..", "..", "testdata", name)))
}

var readable = []string{"grey", "444-optimised", "422-restarts", "420", "progressive", "progressive-grey"}

func planes(img image.Image) []image.Gray {
	if c, ok := img.(*image.YCbCr); ok {
		return []image.Gray{{Pix: c.Y, Stride: c.YStride}, {Pix: c.Cb, Stride: c.CStride}, {Pix: c.Cr, Stride: c.CStride}}
	}
	return []image.Gray{*img.(*image.Gray)}
}

// lowPass is the definition: the lowest side×side cosines of a block, at the centre of pixel (x, y).
func lowPass(full image.Gray, side, x, y int) (value float64) {
	weight := func(from, to int) (sum float64) {
		for u := range side {
			sum += float64(min(u+1, 2)) / 8 * math.Cos((float64(from)+0.5)*float64(u)*math.Pi/8) * math.Cos((float64(to)+0.5)*float64(u)*math.Pi/float64(side))
		}
		return sum
	}
	for i := range 64 {
		value += weight(i%8, x%side) * weight(i/8, y%side) * float64(full.Pix[(y/side*8+i/8)*full.Stride+x/side*8+i%8])
	}
	return value
}

func TestAgainstTheFullDecoder(t *testing.T) {
	for _, name := range readable {
		data := fixture("shrunk/" + name + ".jpg")
		full := planes(testkit.Must(jpeg.Decode(bytes.NewReader(data))))
		for _, shrink := range []int{1, 2, 4, 8} {
			img := testkit.Must(decode(data, shrink))
			if want := image.Pt((147+shrink/2)/shrink, (83+shrink/2)/shrink); img.Bounds().Size() != want {
				t.Errorf("%s at 1/%d: size %v, want %v", name, shrink, img.Bounds().Size(), want)
			}
			for i, plane := range planes(img) {
				width, height := 144*plane.Stride/planes(img)[0].Stride/shrink, 80*len(plane.Pix)/plane.Stride/(len(planes(img)[0].Pix)/planes(img)[0].Stride)/shrink
				for at := 0; at < width*height; at += 1 + 40/(shrink*shrink) {
					x, y := at%width, at/width
					if got, want := float64(plane.Pix[y*plane.Stride+x]), lowPass(full[i], 8/shrink, x, y); math.Abs(got-want) > 1.5 {
						t.Fatalf("%s at 1/%d: plane %d has %v at (%d, %d), want %.1f", name, shrink, i, got, x, y, want)
					}
				}
			}
		}
	}
}

func TestDeclinesWhatItWouldGetWrong(t *testing.T) {
	whole := fixture("shrunk/420.jpg")
	for name, data := range map[string][]byte{
		"CMYK": fixture("same/cmyk.jpg"), "RGB": fixture("same/rgb.jpg"), "cut": whole[:len(whole)-100],
		"cut and closed": append(bytes.Clone(whole[:len(whole)-100]), 0xff, endOfImage),
	} {
		if _, err := decode(data, 8); err == nil {
			t.Errorf("%s was accepted", name)
		}
	}
}

func TestSloppyEndingsChangeNothing(t *testing.T) {
	whole := fixture("shrunk/grey.jpg")
	want := testkit.Must(decode(whole, 1)).(*image.Gray)
	for name, ending := range map[string]string{"padded": "\xff\x00\xff\xd9", "not closed": "", "with a trailer": "\xff\xff\xd9video"} {
		got, err := decode(append(bytes.Clone(whole[:len(whole)-2]), ending...), 1)
		if err != nil || !bytes.Equal(got.(*image.Gray).Pix, want.Pix) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for i, name := range readable {
		f.Add(fixture("shrunk/"+name+".jpg"), uint8(i))
	}
	f.Fuzz(func(t *testing.T, data []byte, scale uint8) {
		if img, err := decode(data, 1<<(scale%4)); err == nil {
			corner := img.Bounds().Max
			if _, _, _, alpha := img.At(corner.X-1, corner.Y-1).RGBA(); alpha == 0 || img.Bounds().Empty() {
				t.Errorf("the last pixel of %v is missing", img.Bounds())
			}
		}
	})
}
