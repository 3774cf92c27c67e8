package library

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"facefold/encoder"
	"facefold/internal/testkit"
	"facefold/library/internal/catalogue"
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

func open(t *testing.T, options Options, paths ...string) *Library {
	lib := testkit.Must(Open(t.Context(), paths, options))
	t.Cleanup(lib.Close)
	return lib
}

func loadPixels(t *testing.T, folder string, report encoder.Options) *Collection {
	return testkit.Must(Load(t.Context(), []string{folder}, Options{Photos: pixels.Photos, Report: report}))
}

// cachedFiles lists those whose path under the cache has this in it.
func cachedFiles(part string) (paths []string) {
	root := os.Getenv("FACEFOLD_CACHE")
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && strings.Contains(path[len(root):], part) {
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}

// storedRows counts those of the pixel encoder on disk. Each photo that is embedded adds one.
func storedRows() (rows int) {
	for _, path := range cachedFiles("x4096") {
		rows += int(testkit.Must(os.Stat(path)).Size()) / (4 * 64 * 64)
	}
	return rows
}

// awaitStamp waits until a file is old enough for its times to stand for its content, on systems where they can.
func awaitStamp(path string) bool {
	for i := 0; i < 50 && runtime.GOOS != "windows" && catalogue.StampOf(path) == 0; i++ {
		time.Sleep(100 * time.Millisecond)
	}
	return catalogue.StampOf(path) != 0
}

func TestPhotosComeInOrderAndABrokenOneKeepsItsRow(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	folder := greyPhotos(t, 200)
	testkit.Must(0, os.Truncate(filepath.Join(folder, "007.pgm"), 12))
	var reported int64
	items := loadPixels(t, folder, encoder.Options{Progress: func(done, _ int64) { reported = done }})
	if len(items.IDs) != 200 || reported != 200 || items.Rows[7] != -1 ||
		!strings.HasPrefix(items.Notes[7], "unreadable") {
		t.Fatalf("%d items, %d reported, note %q", len(items.IDs), reported, items.Notes[7])
	}
	for row, item := range items.Usable() {
		want := slices.Repeat([]float32{float32(item) / 255}, 64*64)
		if items.IDs[item] != fmt.Sprintf("%03d.pgm", item) || !slices.Equal(items.Views[0].X.Row(row), want) {
			t.Fatalf("item %d is %s, or has other features", item, items.IDs[item])
		}
	}
}

func TestTheCatalogueSparesWorkAndRepairsItself(t *testing.T) {
	folder := greyPhotos(t, 5)
	loadPixels(t, folder, encoder.Options{})
	testkit.Must(0, os.Rename(filepath.Join(folder, "004.pgm"), filepath.Join(folder, "renamed.pgm")))
	want := loadPixels(t, folder, encoder.Options{})
	if storedRows() != 5 {
		t.Errorf("a rename left %d rows", storedRows())
	}
	random := testkit.Random(1)
	overwrite := func(path string) error {
		content := testkit.Must(os.ReadFile(path))
		for i := 0; i < len(content)/20; i++ {
			content[random.IntN(len(content))] = byte(random.Uint32())
		}
		return os.WriteFile(path, content, 0o600)
	}
	cut := func(path string) error { return os.Truncate(path, 100) }
	for _, part := range []string{"sqlite", "segments", ""} {
		for _, damage := range []func(string) error{cut, overwrite, overwrite, overwrite, os.Remove} {
			for _, path := range cachedFiles(part) {
				testkit.Must(0, damage(path))
			}
			repaired := loadPixels(t, folder, encoder.Options{})
			rows := storedRows()
			again := loadPixels(t, folder, encoder.Options{})
			if !reflect.DeepEqual(repaired, want) || !reflect.DeepEqual(again, want) {
				t.Fatalf("damage to %q changed the items", part)
			} else if storedRows() != rows {
				t.Errorf("after damage to %q, the second run embedded again", part)
			}
		}
	}
}

func TestARerunReadsOnlyWhatChanged(t *testing.T) {
	folder := greyPhotos(t, 4)
	path := filepath.Join(folder, "003.pgm")
	modified := testkit.Must(os.Stat(path)).ModTime()
	hasStamps := awaitStamp(path)
	loadPixels(t, folder, encoder.Options{})

	writeGrey(t, path, 255) // with the same size, and then the same time
	testkit.Must(0, os.Chtimes(path, modified, modified))
	e := newEmbedding(testkit.Must(encoder.Open(pixels.Photos, encoder.Options{})), encoder.Options{})
	stale := testkit.Must(takeStock(t.Context(), e.shelves, testkit.Must(photo.Find(t.Context(), folder)))).stale
	e.close()
	if hasStamps && !slices.Equal(stale, []int{3}) {
		t.Errorf("the photos %v would be read", stale)
	}
	if got := loadPixels(t, folder, encoder.Options{}).Views[0].X.At(3, 0); got != 1 || storedRows() != 5 {
		t.Errorf("the edited photo has the grey %v, and %d were embedded", got, storedRows())
	}
}

func TestLibrariesShareACatalogue(t *testing.T) {
	folder := greyPhotos(t, 40)
	var runs sync.WaitGroup
	results := make([]*Collection, 4)
	for i := range results {
		runs.Go(func() { results[i] = loadPixels(t, folder, encoder.Options{Warn: func(m string) { t.Error(m) }}) })
	}
	runs.Wait()
	rows := storedRows()
	last := loadPixels(t, folder, encoder.Options{})
	if storedRows() != rows ||
		slices.ContainsFunc(results, func(c *Collection) bool { return !reflect.DeepEqual(c, last) }) {
		t.Errorf("the runs disagree, or left %d photos out of the catalogue", storedRows()-rows)
	}
}

func TestAnUnwritableCacheGivesOneWarning(t *testing.T) {
	folder := greyPhotos(t, 4)
	t.Setenv("FACEFOLD_CACHE", filepath.Join(folder, "000.pgm"))
	var warnings []string
	items := loadPixels(t, folder, encoder.Options{Warn: func(message string) { warnings = append(warnings, message) }})
	if items.Views[0].X.Rows != 4 || len(warnings) != 1 {
		t.Errorf("%d rows, and the warnings %q", items.Views[0].X.Rows, warnings)
	}
}

func TestAnInterruptEndsWithAnErrorAndTheLibraryLivesOn(t *testing.T) {
	lib := open(t, pixels, greyPhotos(t, 3))
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	if _, err := lib.Features(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("ended with %v", err)
	}
	for _, err := range lib.Stream(t.Context(), 1) {
		if err == nil {
			break // leaving early must not hang
		}
	}
	if items := testkit.Must(lib.Features(t.Context())); len(items.IDs) != 3 {
		t.Errorf("%d items", len(items.IDs))
	}
}

func TestForgettingAFolderLeavesNothingOfItAndKeepsTheRest(t *testing.T) {
	root := greyPhotos(t, 0)
	for level, name := range []string{"trip/a.pgm", "trip/day/b.pgm", "trip2/c.pgm"} {
		testkit.Must(0, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o777))
		writeGrey(t, filepath.Join(root, name), byte(100+level))
	}
	loadPixels(t, root, encoder.Options{})
	testkit.Must(open(t, pixels, root).Photos(t.Context()))
	if count := testkit.Must(Forget(t.Context(), []string{filepath.Join(root, "trip")})); count != 2 || storedRows() != 1 {
		t.Errorf("%d photos were forgotten, and %d rows are left", count, storedRows())
	}
	for _, path := range cachedFiles("") {
		if content := string(testkit.Must(os.ReadFile(path))); strings.Contains(content, "b.pgm") {
			t.Errorf("%s still names a photo", path)
		}
	}
	kept := loadPixels(t, filepath.Join(root, "trip2"), encoder.Options{})
	if storedRows() != 1 || kept.Views[0].X.At(0, 0) != float32(102)/255 {
		t.Errorf("the other folder was embedded again, or changed")
	}
}
