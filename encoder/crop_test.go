package encoder

import (
	"image"
	"image/draw"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"facefold/internal/atomicfile"
	"facefold/internal/testkit"
	"facefold/photo"
)

func TestEachFaceGetsARow(t *testing.T) {
	t.Setenv("FACEFOLD_MODELS", testkit.Shared(t, "models"))
	portrait := testkit.Must(photo.Decode(testkit.Must(os.ReadFile(testkit.Shared(t, "data/scut-fbp5500/Images/AF1.jpg"))), 0))
	folder, group := greyPhotos(t, 1), image.NewRGBA(image.Rect(0, 0, 600, 350))
	draw.Draw(group, image.Rect(0, 0, 250, 250), photo.Resize(portrait, 250, 250), image.Point{}, draw.Src)
	draw.Draw(group, image.Rect(250, 0, 600, 350), portrait, image.Point{}, draw.Src)
	for name, img := range map[string]image.Image{"group.png": group, "one.png": portrait} {
		if err := atomicfile.Write(filepath.Join(folder, name), func(w io.Writer) error { return png.Encode(w, img) }); err != nil {
			t.Fatal(err)
		}
	}
	e, files := testkit.Must(Open(t.Context(), Settings{Encoder: Pixels, Crop: CropFace}, Options{})), testkit.Must(photo.Find(t.Context(), folder))
	items := itemsOf(t, e, files)
	var ids []string
	for _, item := range items {
		ids = append(ids, item.ID)
	}
	if want := []string{"000.pgm", "group.png#1", "group.png#2", "one.png"}; !reflect.DeepEqual(ids, want) {
		t.Fatalf("ids %v, want %v", ids, want)
	}
	if items[0].Note != "no face found" || items[0].Views != nil || items[1].Box.Min.X < 250 || items[2].Box.Max.X > 250 || items[2].Box.Empty() {
		t.Errorf("note %q, boxes %v and %v", items[0].Note, items[1].Box, items[2].Box)
	}
	if !reflect.DeepEqual(itemsOf(t, e, files), items) {
		t.Error("the cache gives other items")
	}
}
