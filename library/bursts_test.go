package library

import (
	"fmt"
	"image"
	"image/draw"
	"os"
	"testing"

	"facefold/encoder"
	"facefold/internal/testkit"
	"facefold/photo"
)

func TestBurstsAndEvents(t *testing.T) {
	t.Setenv("FACEFOLD_CACHE", t.TempDir())
	t.Setenv("HF_HUB_OFFLINE", "1")
	folder, scene := t.TempDir(), testkit.Scene(1, 240, 150)
	times := []string{"01 23:30:00", "01 23:30:01", "02 01:00:00", "02 09:15:00", "02 09:15:00"}
	for i, taken := range times {
		frame := testkit.JPEG(scene.SubImage(image.Rect(4*i, 0, 4*i+200, 150)), 90)
		write(t, folder, fmt.Sprintf("%d.jpg", i), string(testkit.Dated(frame, "2026:06:"+taken)))
	}
	write(t, folder, "undated.jpg", string(testkit.JPEG(testkit.Scene(2, 200, 150), 90)))
	lib := open(t, Options{Photos: encoder.Settings{Encoder: encoder.Pixels}}, folder)
	for name, want := range map[string]string{
		"burst": "[[1] [1] [] [2] [2] []]",
		"event": "[[2026-06-01T23] [2026-06-01T23] [2026-06-01T23] [2026-06-02T09] [2026-06-02T09] []]",
	} {
		if got := fmt.Sprint(testkit.Must(lib.Column(t.Context(), name)).Values()); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestSharpnessIsThatOfTheFace(t *testing.T) {
	t.Setenv("FACEFOLD_CACHE", t.TempDir())
	t.Setenv("FACEFOLD_MODELS", testkit.Shared(t, "models"))
	file := testkit.Must(os.ReadFile(testkit.Shared(t, "data/scut-fbp5500/Images/AF1.jpg")))
	soften := func(img *image.RGBA) *image.RGBA {
		return photo.Resize(photo.Resize(img, img.Rect.Dx()/4, img.Rect.Dy()/4), img.Rect.Dx(), img.Rect.Dy())
	}
	face, foliage := testkit.Must(photo.Decode(file, 0)), testkit.Scene(1, 800, 600)
	folder := t.TempDir()
	photos := map[string][2]*image.RGBA{"a.jpg": {face, soften(foliage)}, "b.jpg": {soften(face), foliage}}
	for name, parts := range photos {
		draw.Draw(parts[1], face.Rect.Add(image.Pt(200, 100)), parts[0], image.Point{}, draw.Src)
		write(t, folder, name, string(testkit.JPEG(parts[1], 92)))
	}
	write(t, folder, "broken.jpg", "no photo")
	got := testkit.Must(open(t, Options{}, folder).Column(t.Context(), "sharpness"))
	if !(got.Number(1) < 0.8*got.Number(0)) || got.Has(2) {
		t.Errorf("got %v", got.Values())
	}
}
