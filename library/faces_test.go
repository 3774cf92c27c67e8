package library

import (
	"image"
	"image/draw"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"facefold/encoder"
	"facefold/internal/atomicfile"
	"facefold/internal/linalg"
	"facefold/internal/testkit"
	"facefold/matrix"
	"facefold/photo"
)

// withFaces returns a folder with a photo of nobody, one of two faces, and one of the larger of those alone.
func withFaces(t *testing.T) string {
	t.Setenv("FACEFOLD_MODELS", testkit.Shared(t, "models"))
	file := testkit.Shared(t, "data/scut-fbp5500/Images/AF1.jpg")
	portrait := testkit.Must(photo.Decode(testkit.Must(os.ReadFile(file)), 0))
	folder, group := greyPhotos(t, 1), image.NewRGBA(image.Rect(0, 0, 600, 350))
	draw.Draw(group, image.Rect(0, 0, 250, 250), photo.Resize(portrait, 250, 250), image.Point{}, draw.Src)
	draw.Draw(group, image.Rect(250, 0, 600, 350), portrait, image.Point{}, draw.Src)
	for name, img := range map[string]image.Image{"group.png": group, "one.png": portrait} {
		encode := func(w io.Writer) error { return png.Encode(w, img) }
		if err := atomicfile.Write(filepath.Join(folder, name), encode); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func TestBesideWholePhotosTheRecogniserSeesTheLargestFace(t *testing.T) {
	folder := withFaces(t)
	alone := testkit.Must(Load(t.Context(), []string{folder}, Options{Photos: encoder.Settings{Encoder: "pixels"}}))
	options := Options{Photos: encoder.Settings{Encoder: "sface,pixels"}}
	for range 2 { // the second comes from the catalogue
		items := testkit.Must(Load(t.Context(), []string{folder}, options))
		if !reflect.DeepEqual(items.IDs, alone.IDs) || len(items.Usable()) != 3 || items.AreFaces() {
			t.Fatalf("the items are %v, with the notes %q", items.IDs, items.Notes)
		}
		if main := matrix.MainViews(items.Views); !reflect.DeepEqual(main, alone.Views) || len(items.Views) != 3 {
			t.Fatalf("the views are %v", items.Source)
		}
		for _, view := range items.Views[:2] {
			nobody, group, one := view.X.Row(0), view.X.Row(1), view.X.Row(2)
			if linalg.Dot(nobody, nobody) != 0 || linalg.Dot(group, one) < 0.95 {
				t.Errorf("%s: the largest face has a cosine of %v with itself", view.Name, linalg.Dot(group, one))
			}
		}
	}
	faces := testkit.Must(open(t, options, folder).ForFaces().Features(t.Context()))
	if len(faces.IDs) != 4 || len(faces.Views) != 2 {
		t.Errorf("for naming people, the items are %v with %v", faces.IDs, faces.Source)
	}
}

func TestEachFaceGetsARow(t *testing.T) {
	folder := withFaces(t)
	options := Options{Photos: encoder.Settings{Encoder: encoder.Pixels, Crop: encoder.CropFace}}
	items := testkit.Must(Load(t.Context(), []string{folder}, options))
	if want := []string{"000.pgm", "group.png#1", "group.png#2", "one.png"}; !reflect.DeepEqual(items.IDs, want) {
		t.Fatalf("ids %v, want %v", items.IDs, want)
	}
	boxes := items.Boxes
	if items.Notes[0] != "no face found" || items.Rows[0] >= 0 || boxes[1].Min.X < 250 || boxes[2].Max.X > 250 ||
		boxes[2].Empty() {
		t.Errorf("note %q, boxes %v", items.Notes[0], boxes)
	}
	if scores := items.FaceScores; scores[0] != 0 || min(scores[1], scores[2]) < 0.85 || scores[1] == scores[2] {
		t.Errorf("the faces' scores are %v", scores)
	}
	if !reflect.DeepEqual(testkit.Must(Load(t.Context(), []string{folder}, options)), items) {
		t.Error("the catalogue gives other items")
	}
	counts := testkit.Must(open(t, Options{}, folder).Column(t.Context(), "faces")).Values()
	if want := [][]string{{"0"}, {"2"}, {"1"}}; !reflect.DeepEqual(counts, want) {
		t.Errorf("the column faces is %v", counts)
	}
}
