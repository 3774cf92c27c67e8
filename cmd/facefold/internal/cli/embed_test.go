package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"facefold"
	"facefold/encoder"
	"facefold/internal/testkit"
	"facefold/library"
)

func TestEmbeddedFileLoadsAsItsPhotosDo(t *testing.T) {
	photos, _ := testkit.Photos(t, 3)
	if err := os.WriteFile(filepath.Join(photos, "broken.jpg"), nil, 0o666); err != nil {
		t.Fatal(err)
	}
	pixels := library.Options{Photos: encoder.Settings{Encoder: encoder.Pixels}}
	want := testkit.Must(facefold.Load(t.Context(), []string{photos}, pixels))
	for _, name := range []string{"x.npz", "x.parquet", "x.csv"} {
		path := filepath.Join(t.TempDir(), name)
		mustRun(t, "embed", photos, "--encoder", "pixels", "-o", path).want(t, statusDone, "broken.jpg: unreadable", "4 items")
		got := testkit.Must(facefold.Load(t.Context(), []string{path}, library.Options{}))
		if !reflect.DeepEqual([]any{got.IDs, got.Rows, got.Notes, got.Views}, []any{want.IDs, want.Rows, want.Notes, want.Views}) {
			t.Errorf("%s differs from the photos", name)
		}
	}
}

func TestShardsCoverEachPhotoOnceCountedFromZeroOrOne(t *testing.T) {
	photos, _ := testkit.Photos(t, 7)
	for first := range 2 {
		var ids []string
		for i := first; i < first+3; i++ {
			path := filepath.Join(t.TempDir(), "part.npz")
			mustRun(t, "embed", photos, "--encoder", "pixels", "--shard", fmt.Sprintf("%d/3", i), "-o", path)
			ids = append(ids, testkit.Must(facefold.Load(t.Context(), []string{path}, library.Options{})).IDs...)
		}
		if slices.Sort(ids); len(ids) != 7 || len(slices.Compact(ids)) != 7 {
			t.Errorf("counted from %d, the shards hold %v", first, ids)
		}
	}
}

func TestEmbedRefusals(t *testing.T) {
	photos, _ := testkit.Photos(t, 2)
	output := filepath.Join(t.TempDir(), "x.npz")
	run(t, "embed", photos).want(t, statusUsage, "output")
	for _, wrong := range []string{"3/2", "-1/2", "0/0", "1", "1/2x"} {
		run(t, "embed", photos, "-o", output, "--shard="+wrong).want(t, statusUsage, "as in 1/4")
	}
	run(t, "embed", photos, "-o", output, "--shard", "1/3").want(t, statusFailed, "too few")
	run(t, "embed", testkit.File(t, "empty.jpg", ""), "-o", output).want(t, statusFailed, "no item can be used")

	t.Setenv("HF_HUB_OFFLINE", "1")
	t.Setenv("HF_HUB_CACHE", t.TempDir())
	t.Setenv("FACEFOLD_MODELS", "")
	run(t, "embed", photos, "-o", output).want(t, statusFailed, "model.safetensors", "FACEFOLD_MODELS")
	run(t, "embed", photos, "-o", output, "--crop", "face").want(t, statusFailed, "face_detection_yunet_2023mar.onnx", "--crop none")
	if _, err := os.Stat(output); err == nil {
		t.Error("a failed run wrote its output")
	}
}
