package library

import (
	"bytes"
	"image"
	"image/draw"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"facefold/encoder"
	"facefold/internal/testkit"
	"facefold/photo"
)

var allAhead = Ahead{Faces: true, Duplicates: true, ThumbnailSide: 200}

// decodingsIn brings the shelves up to date for a folder, and counts the passes over its photos.
func decodingsIn(t *testing.T, folder string, e *embedding) int64 {
	defer e.close()
	s := testkit.Must(takeStock(t.Context(), e.shelves, testkit.Must(photo.Find(t.Context(), folder))))
	for _, err := range e.refresh(t.Context(), s) {
		if err != nil {
			t.Fatal(err)
		}
	}
	return e.decodings.Load()
}

func embeddingFor(encoders string) *embedding {
	embedder := testkit.Must(encoder.Open(encoder.Settings{Encoder: encoders}, encoder.Options{}))
	return newEmbedding(embedder, encoder.Options{})
}

func TestAPhotoIsDecodedOnceForAllThatIsWantedOfIt(t *testing.T) {
	t.Setenv("FACEFOLD_MODELS", testkit.Shared(t, "models"))
	t.Setenv("FACEFOLD_CACHE", t.TempDir())
	file := testkit.Shared(t, "data/scut-fbp5500/Images/AF1.jpg")
	portrait := testkit.Must(photo.Decode(testkit.Must(os.ReadFile(file)), 0))
	scene := photo.Resize(testkit.Scene(1, 160, 120), 1600, 1200)
	draw.Draw(scene, image.Rect(900, 300, 1250, 650), portrait, image.Point{}, draw.Src)
	folder := t.TempDir()
	path := filepath.Join(folder, "scene.jpg")
	testkit.Must(0, os.WriteFile(path, testkit.JPEG(scene, 90), 0o666))

	if count := decodingsIn(t, folder, embeddingFor("pixels,sface").workAhead(allAhead)); count != 1 {
		t.Errorf("the photo was decoded %d times", count)
	}
	faces := decodingsIn(t, folder, embeddingFor("sface"))
	if thumbnails := decodingsIn(t, folder, newLooking(thumbnailer{}, Options{})); faces+thumbnails > 0 {
		t.Errorf("it was decoded %d times more for faces, and %d for duplicates", faces, thumbnails)
	}
	kept, err := cachedThumbnail(path, testkit.Must(FileVersion(path)), image.Rectangle{}, allAhead.ThumbnailSide,
		func() ([]byte, error) { return nil, os.ErrNotExist })
	if !bytes.Equal(kept, testkit.Must(photo.PreviewFile(path, image.Rectangle{}, allAhead.ThumbnailSide))) {
		t.Errorf("the cache has another thumbnail, or none (%v)", err)
	}

	load := func(encoders string) *Collection {
		return testkit.Must(Load(t.Context(), []string{folder}, Options{Photos: encoder.Settings{Encoder: encoders}}))
	}
	together := []*Collection{load("pixels"), load("sface")}
	t.Setenv("FACEFOLD_CACHE", t.TempDir())
	if alone := []*Collection{load("pixels"), load("sface")}; !reflect.DeepEqual(together, alone) {
		t.Error("the features depend on what else was made")
	}
}

func TestWorkingAheadNeedsNoFaceModels(t *testing.T) {
	folder := greyPhotos(t, 4)
	t.Setenv("FACEFOLD_MODELS", "")
	t.Setenv("HF_HOME", t.TempDir())
	t.Setenv("HF_HUB_OFFLINE", "1")
	options := pixels
	options.Ahead = allAhead
	options.Report.Warn = func(message string) { t.Error(message) }
	if items := testkit.Must(Load(t.Context(), []string{folder}, options)); len(items.Usable()) != 4 {
		t.Errorf("the notes are %q", items.Notes)
	}
	if count := decodingsIn(t, folder, newLooking(thumbnailer{}, Options{})); count > 0 {
		t.Errorf("%d photos were decoded again for duplicates", count)
	}
}
