package scaledjpeg

import (
	"bytes"
	"image"
	"reflect"
	"testing"

	"facefold/internal/testkit"
)

var someParts = []image.Rectangle{image.Rect(3, 5, 30, 21), image.Rect(20, 16, 44, 40), image.Rect(130, 70, 147, 83)}

func decodeWithParts(data []byte, shrink int, places []image.Rectangle) (image.Image, []*image.Gray, error) {
	coefficients, err := Read(data, shrink, places)
	if err != nil {
		return nil, nil, err
	} else if places == nil {
		return coefficients.Image(shrink), nil, nil
	}
	parts, err := coefficients.Parts()
	return coefficients.Image(shrink), parts, err
}

func decode(data []byte, shrink int) (image.Image, error) {
	img, _, err := decodeWithParts(data, shrink, nil)
	return img, err
}

func TestOnePassServesEverySmallerSizeEvenOfADamagedFile(t *testing.T) {
	random := testkit.Random(1)
	for _, name := range readable {
		for trial := range 40 {
			data := fixture("shrunk/" + name + ".jpg")
			if at := len(data) - 1 - random.IntN(len(data)*2/3); trial%2 == 1 {
				data[at] = byte(random.Uint32())
			} else if trial > 0 {
				data = data[:at]
			}
			finest := 1 << random.IntN(3)
			coefficients, _ := Read(data, finest, someParts)
			for shrink := 2 * finest; shrink <= 8; shrink *= 2 {
				if !coefficients.Serves(shrink) {
					continue
				}
				alone, parts, _ := decodeWithParts(data, shrink, someParts)
				sharedParts, _ := coefficients.Parts()
				if !reflect.DeepEqual(coefficients.Image(shrink), alone) || !reflect.DeepEqual(sharedParts, parts) {
					t.Errorf("%s, trial %d: 1/%d from 1/%d differs", name, trial, shrink, finest)
				}
			}
		}
	}
}

func TestPartsAreThoseOfTheFullSizeAndChangeNothingElse(t *testing.T) {
	for _, name := range readable {
		data := fixture("shrunk/" + name + ".jpg")
		full := planes(testkit.Must(decode(data, 1)))[0]
		for _, shrink := range []int{1, 2, 4, 8} {
			img, parts, err := decodeWithParts(data, shrink, someParts)
			if err != nil || !reflect.DeepEqual(img, testkit.Must(decode(data, shrink))) {
				t.Fatalf("%s at 1/%d: the picture differs (%v)", name, shrink, err)
			}
			for i, place := range someParts {
				for y := place.Min.Y; y < place.Max.Y; y++ {
					got, want := parts[i].Pix[parts[i].PixOffset(place.Min.X, y):], full.Pix[y*full.Stride+place.Min.X:]
					if !bytes.Equal(got[:place.Dx()], want[:place.Dx()]) {
						t.Fatalf("%s at 1/%d: row %d of part %v differs", name, shrink, y, place)
					}
				}
			}
		}
	}
}

func TestDamageThatOnlyPartsShowLeavesThePicture(t *testing.T) {
	whole := fixture("shrunk/progressive.jpg")
	damaged := bytes.Clone(whole)
	clear(damaged[len(damaged)-200 : len(damaged)-100]) // in the last scan, which refines the luma
	img, _, err := decodeWithParts(damaged, 8, someParts)
	if err != nil || !reflect.DeepEqual(img, testkit.Must(decode(whole, 8))) {
		t.Errorf("the picture differs (%v)", err)
	}
}

func FuzzDecodeWithParts(f *testing.F) {
	for i, name := range readable {
		f.Add(fixture("shrunk/"+name+".jpg"), uint8(i+3))
	}
	f.Fuzz(func(t *testing.T, data []byte, scale uint8) {
		img, _, err := decodeWithParts(data, 1<<(scale%4), someParts)
		if alone, _ := decode(data, 1<<(scale%4)); err == nil && !reflect.DeepEqual(img, alone) {
			t.Error("the parts change the picture")
		}
	})
}
