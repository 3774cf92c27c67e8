package encoder

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"facefold/encoder/internal/cache"
	"facefold/internal/testkit"
	"facefold/matrix"
	"facefold/photo"
)

func writeGrey(t *testing.T, path string, level byte) {
	if err := os.WriteFile(path, append([]byte("P5 2 2 255\n"), level, level, level, level), 0o666); err != nil {
		t.Fatal(err)
	}
}

// greyPhotos returns a folder in which photo i is all of grey level i, and gives the test its own cache.
func greyPhotos(t *testing.T, count int) string {
	t.Setenv("FACEFOLD_CACHE", t.TempDir())
	folder := t.TempDir()
	for i := range count {
		writeGrey(t, filepath.Join(folder, fmt.Sprintf("%03d.pgm", i)), byte(i))
	}
	return folder
}

func itemsOf(t *testing.T, e *Embedder, files []photo.File) (items []Item) {
	for item, err := range e.Embed(t.Context(), files) {
		if err != nil {
			t.Error(err)
		}
		items = append(items, item)
	}
	return items
}

// embedPixels also counts the passes through the network.
func embedPixels(t *testing.T, folder string, options Options) ([]Item, int) {
	var passes atomic.Int32
	e := testkit.Must(Open(t.Context(), Settings{Encoder: Pixels}, options))
	e.parts[0].network = func(context.Context) (network, error) {
		return oneByOne(func(img *image.RGBA) (matrix.F32, error) { passes.Add(1); return greyValues(img) }), nil
	}
	items := itemsOf(t, e, testkit.Must(photo.Find(t.Context(), folder)))
	return items, int(passes.Load())
}

func TestPhotosComeInOrderAndABrokenOneKeepsItsRow(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	folder := greyPhotos(t, 200)
	if err := os.Truncate(filepath.Join(folder, "007.pgm"), 12); err != nil {
		t.Fatal(err)
	}
	var reported int64
	items, _ := embedPixels(t, folder, Options{Progress: func(done, _ int64) { reported = done }})
	if len(items) != 200 || reported != 200 {
		t.Fatalf("%d items, %d reported", len(items), reported)
	}
	for i, item := range items {
		want := Item{ID: fmt.Sprintf("%03d.pgm", i), File: i, Views: [][]float32{slices.Repeat([]float32{float32(i) / 255}, 64*64)}}
		if i == 7 && strings.HasPrefix(item.Note, "unreadable") {
			want.Views, want.Note = nil, item.Note
		}
		if !reflect.DeepEqual(item, want) {
			t.Fatalf("item %d is %s, with note %q", i, item.ID, item.Note)
		}
	}
}

// inBatches notes the size of its largest batch.
type inBatches struct{ largest *atomic.Int32 }

func (b inBatches) embed(ctx context.Context, images []*image.RGBA) ([]matrix.F32, error) {
	b.largest.Store(max(b.largest.Load(), int32(len(images))))
	return oneByOne(greyValues).embed(ctx, images)
}

func TestBatchesGiveTheSameItems(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	folder := greyPhotos(t, 23)
	testkit.Must(0, os.Truncate(filepath.Join(folder, "007.pgm"), 12))
	want, _ := embedPixels(t, folder, Options{})
	t.Setenv("FACEFOLD_CACHE", t.TempDir())
	e, files, batches := testkit.Must(Open(t.Context(), Settings{Encoder: Pixels}, Options{})), testkit.Must(photo.Find(t.Context(), folder)), inBatches{new(atomic.Int32)}
	e.parts[0].model.batch, e.parts[0].network = 5, func(context.Context) (network, error) { return batches, nil }
	itemsOf(t, e, files[2:4]) // so that one batch is partly cached
	if got := itemsOf(t, e, files); !reflect.DeepEqual(got, want) || batches.largest.Load() != 5 {
		t.Errorf("the items differ, or the largest batch was %d", batches.largest.Load())
	}
}

func TestCacheSparesWorkAndRepairsItself(t *testing.T) {
	folder := greyPhotos(t, 5)
	embedPixels(t, folder, Options{})
	if err := os.Rename(filepath.Join(folder, "004.pgm"), filepath.Join(folder, "renamed.pgm")); err != nil {
		t.Fatal(err)
	}
	want, passes := embedPixels(t, folder, Options{})
	if passes != 0 {
		t.Errorf("a rerun made %d passes", passes)
	}
	err := filepath.WalkDir(os.Getenv("FACEFOLD_CACHE"), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		return os.Truncate(path, 100)
	})
	for _, wantPasses := range []int{5, 0} {
		if got, passes := embedPixels(t, folder, Options{}); err != nil || passes != wantPasses || !reflect.DeepEqual(got, want) {
			t.Errorf("after damage: %d passes, want %d and the same items (%v)", passes, wantPasses, err)
		}
	}
}

func TestEditInPlaceIsNoticedDespiteSameSizeAndTime(t *testing.T) {
	folder := greyPhotos(t, 1)
	path := filepath.Join(folder, "000.pgm")
	modified := testkit.Must(os.Stat(path)).ModTime()
	for level := range byte(3) {
		writeGrey(t, path, level)
		if err := os.Chtimes(path, modified, modified); err != nil {
			t.Fatal(err)
		}
		for i := 0; level == 1 && cache.Stamp(path) == nil && i < 50; i++ { // until the shortcut applies
			time.Sleep(100 * time.Millisecond)
		}
		for range 2 {
			if items, _ := embedPixels(t, folder, Options{}); items[0].Views[0][0] != float32(level)/255 {
				t.Fatalf("level %d gave the old features", level)
			}
		}
	}
}

func TestEmbeddersShareACache(t *testing.T) {
	folder := greyPhotos(t, 40)
	var runs sync.WaitGroup
	results := make([][]Item, 4)
	for i := range results {
		runs.Go(func() { results[i], _ = embedPixels(t, folder, Options{Warn: func(m string) { t.Error(m) }}) })
	}
	runs.Wait()
	last, passes := embedPixels(t, folder, Options{})
	if passes != 0 || slices.ContainsFunc(results, func(items []Item) bool { return !reflect.DeepEqual(items, last) }) {
		t.Errorf("the runs disagree, or left %d photos out of the cache", passes)
	}
}

func TestUnwritableCacheGivesOneWarning(t *testing.T) {
	folder := greyPhotos(t, 4)
	t.Setenv("FACEFOLD_CACHE", filepath.Join(folder, "000.pgm"))
	var warnings []string
	items, _ := embedPixels(t, folder, Options{Warn: func(message string) { warnings = append(warnings, message) }})
	if len(items) != 4 || items[3].Views == nil || len(warnings) != 1 {
		t.Errorf("%d items, and the warnings %q", len(items), warnings)
	}
}

func TestInterruptEndsWithAnErrorAndTheEmbedderLivesOn(t *testing.T) {
	files := testkit.Must(photo.Find(t.Context(), greyPhotos(t, 3)))
	e := testkit.Must(Open(t.Context(), Settings{Encoder: Pixels}, Options{}))
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	var last error
	for _, last = range e.Embed(ctx, files) { //nolint:revive // only the last value matters
	}
	if !errors.Is(last, context.Canceled) {
		t.Errorf("ended with %v", last)
	}
	for _, err := range e.Embed(t.Context(), files) {
		if err == nil {
			break // leaving early must not hang
		}
	}
	if items := itemsOf(t, e, files); len(items) != 3 {
		t.Errorf("%d items", len(items))
	}
}
