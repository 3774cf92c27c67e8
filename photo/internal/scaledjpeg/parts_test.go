package scaledjpeg

import (
	"bytes"
	"image"
	"reflect"
	"testing"

	"facefold/internal/testkit"
)

var someParts = []image.Rectangle{image.Rect(3, 5, 30, 21), image.Rect(20, 16, 44, 40), image.Rect(130, 70, 147, 83)}

func TestPartsAreThoseOfTheFullSizeAndChangeNothingElse(t *testing.T) {
	for _, name := range readable {
		data := fixture("shrunk/" + name + ".jpg")
		full := planes(testkit.Must(Decode(data, 1)))[0]
		for _, shrink := range []int{1, 2, 4, 8} {
			img, parts, err := DecodeWithParts(data, shrink, someParts)
			if err != nil || !reflect.DeepEqual(img, testkit.Must(Decode(data, shrink))) {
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
	img, _, err := DecodeWithParts(damaged, 8, someParts)
	if err != nil || !reflect.DeepEqual(img, testkit.Must(Decode(whole, 8))) {
		t.Errorf("the picture differs (%v)", err)
	}
}

func FuzzDecodeWithParts(f *testing.F) {
	for i, name := range readable {
		f.Add(fixture("shrunk/"+name+".jpg"), uint8(i+3))
	}
	f.Fuzz(func(t *testing.T, data []byte, scale uint8) {
		img, _, err := DecodeWithParts(data, 1<<(scale%4), someParts)
		if alone, _ := Decode(data, 1<<(scale%4)); err == nil && !reflect.DeepEqual(img, alone) {
			t.Error("the parts change the picture")
		}
	})
}
