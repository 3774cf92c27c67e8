package photo_test

import (
	"bytes"
	"image"
	"image/jpeg"
	"testing"

	"facefold/internal/drawn"
	"facefold/internal/testkit"
	"facefold/photo"
)

func TestAFaceIsCutFromItsPhoto(t *testing.T) {
	folder := t.TempDir()
	if err := drawn.Save(folder, drawn.Faces(1, 1), 200); err != nil {
		t.Fatal(err)
	}
	for box, want := range map[image.Rectangle]image.Point{
		{}:                          {120, 120},
		image.Rect(50, 50, 80, 110): {70, 100},
		image.Rect(0, 0, 150, 50):   {120, 60},
	} {
		preview := testkit.Must(photo.PreviewFile(folder+"/face000.jpg", box, 120))
		got := testkit.Must(jpeg.DecodeConfig(bytes.NewReader(preview)))
		if image.Pt(got.Width, got.Height) != want {
			t.Errorf("%v: %d × %d, want %v", box, got.Width, got.Height, want)
		}
	}
}
