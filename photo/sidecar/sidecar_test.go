package sidecar

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"facefold/internal/testkit"
)

const job Job = "stars"

var photos = []string{filepath.Join("a", "1.jpg"), filepath.Join("a", "2.jpg"), filepath.Join("b", "3.jpg")}

func put(path, content string) {
	testkit.Must(0, os.MkdirAll(filepath.Dir(path), 0o777))
	testkit.Must(0, os.WriteFile(path, []byte(content), 0o666))
}

// enterPhotos has a photo with a sidecar, one with none, and one with an empty sidecar.
func enterPhotos(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, photo := range photos {
		put(photo, "photo")
	}
	put("a/1.jpg.xmp", "start, old\xff, end")
	put("b/3.jpg.xmp", "")
}

// tree has each file's content and each folder.
func tree() map[string]string {
	files := map[string]string{}
	testkit.Must(0, filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		content, _ := os.ReadFile(path)
		files[filepath.ToSlash(path)] = string(content)
		return err
	}))
	return files
}

func wantTree(t *testing.T, want map[string]string) {
	t.Helper()
	if got := tree(); !maps.Equal(got, want) {
		t.Errorf("the files are %q, want %q", got, want)
	}
}

func plan(word string, photos ...string) (edits []Edit) {
	for _, photo := range photos {
		old := testkit.Must(Read(photo + ".xmp"))
		edits = append(edits, testkit.Must(Change(photo, old, []byte("start, "+word+", end"))))
	}
	return edits
}

func apply(t *testing.T, edits []Edit) {
	t.Helper()
	for _, failure := range testkit.Must(Apply(t.Context(), job, edits)) {
		if failure != nil {
			t.Fatal(failure)
		}
	}
}

func undo(t *testing.T, photos []string, want ...Outcome) *Undone {
	t.Helper()
	undone := testkit.Must(Undo(t.Context(), job, photos))
	var got []Outcome
	for _, reversal := range undone.Sidecars {
		got = append(got, reversal.Outcome)
	}
	if !slices.Equal(got, want) {
		t.Fatalf("got %v, want %v", undone.Sidecars, want)
	}
	return undone
}

func TestEachUndoGoesOneRunBack(t *testing.T) {
	enterPhotos(t)
	long := time.Unix(1e9, 0)
	testkit.Must(0, os.Chtimes("a/1.jpg.xmp", long, long))
	original := tree()
	apply(t, plan("first", photos...))
	afterFirst := tree()
	apply(t, plan("second", photos[2]))

	if !undo(t, photos, Restored).Earlier {
		t.Error("the first run was not mentioned")
	}
	wantTree(t, afterFirst)
	if undo(t, photos, Restored, Removed, Restored).Earlier {
		t.Error("there is no run before the first")
	}
	wantTree(t, original)
	if got := testkit.Must(Read("a/1.jpg.xmp")).Modified; !got.Equal(long) {
		t.Errorf("the time is %v", got)
	}
	if !undo(t, photos).Run.IsZero() {
		t.Error("a run is still on record")
	}
}

func TestWhatOthersChangedStays(t *testing.T) {
	enterPhotos(t)
	edits := plan("ours", photos...)
	put("a/2.jpg.xmp", "made meanwhile")
	failures := testkit.Must(Apply(t.Context(), job, edits))
	if failures[0] != nil || failures[1] == nil {
		t.Fatal(failures)
	}
	put("a/1.jpg.xmp", "edited afterwards")
	undo(t, photos, Kept, Kept, Restored)
	if now := tree(); now["a/1.jpg.xmp"] != "edited afterwards" || now["a/2.jpg.xmp"] != "made meanwhile" {
		t.Error(now)
	}
}

func TestAKilledRunAndItsRerunAreUndone(t *testing.T) {
	enterPhotos(t)
	original := tree()
	apply(t, plan("ours", photos...))
	// This is the state after a kill that came before the second sidecar.
	testkit.Must(0, os.Remove("a/2.jpg.xmp"))
	put("b/3.jpg.xmp", "")
	afterKill := tree()

	apply(t, plan("ours", photos[1:]...))
	undo(t, photos, Removed, Restored)
	wantTree(t, afterKill)
	undo(t, photos, Restored, Unchanged, Unchanged)
	wantTree(t, original)
}

func TestNothingChangesWithoutItsRecord(t *testing.T) {
	enterPhotos(t)
	put(filepath.Join("a", RecordFolder), "a file in the way")
	failures := testkit.Must(Apply(t.Context(), job, plan("ours", photos...)))
	if failures[0] == nil || failures[1] == nil || failures[2] != nil {
		t.Fatal(failures)
	}
	if _, made := tree()["a/2.jpg.xmp"]; made {
		t.Error("a sidecar was made that cannot be undone")
	}
	undo(t, photos, Restored)
}

func TestARecordMovesWithItsFolderAndServesPartOfIt(t *testing.T) {
	enterPhotos(t)
	apply(t, plan("ours", photos...))
	testkit.Must(0, os.Rename("a", filepath.Join("b", "moved")))
	moved := []string{filepath.Join("b", "moved", "1.jpg"), filepath.Join("b", "moved", "2.jpg")}
	undo(t, moved[1:], Removed)
	undo(t, moved[1:])
	testkit.Must(0, os.Remove(moved[0]))
	undo(t, moved[1:], Restored)
	undo(t, photos, Restored)
}

func TestAFailedUndoCanBeRepeated(t *testing.T) {
	enterPhotos(t)
	original := tree()
	apply(t, plan("ours", photos...))
	testkit.Must(0, os.Chmod("a/1.jpg.xmp", 0o444))
	undo(t, photos, Failed, Removed, Restored)
	testkit.Must(0, os.Chmod("a/1.jpg.xmp", 0o666))
	undo(t, photos, Restored)
	wantTree(t, original)
}

func TestRunsKeepTheirOrderWhenTheClockGoesBack(t *testing.T) {
	enterPhotos(t)
	apply(t, plan("first", photos[0]))
	first := testkit.Must(recordsIn("a"))[0]
	future := record{job: job, run: first.run.AddDate(1, 0, 0), folder: "a"}
	testkit.Must(0, os.Rename(first.path(), future.path()))
	apply(t, plan("second", photos[0]))
	undo(t, photos, Restored)
	undo(t, photos, Restored)
}

func TestJobsAreUndoneApart(t *testing.T) {
	enterPhotos(t)
	apply(t, plan("ours", photos[0]))
	testkit.Must(Apply(t.Context(), "other", plan("theirs", photos[1])))
	undo(t, photos, Restored)
	undo(t, photos)
}

func TestABadRecordChangesNothing(t *testing.T) {
	enterPhotos(t)
	apply(t, plan("ours", photos...))
	r := testkit.Must(recordsIn("a"))[0]
	whole := testkit.Must(os.ReadFile(r.path()))
	outside := change{Sidecar: "../b/3.jpg.xmp", Photo: "1.jpg", After: testkit.Must(Read("b/3.jpg.xmp")).digest()}
	for want, spoil := range map[string]func(){
		"damaged":    func() { put(r.path(), string(whole[:len(whole)-9])) },
		"newer":      func() { put(r.path(), strings.Replace(string(whole), " 1\n", " 2\n", 1)) },
		"no sidecar": func() { testkit.Must(0, r.write([]change{outside})) },
	} {
		spoil()
		before := tree()
		if _, err := Undo(t.Context(), job, photos); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		wantTree(t, before)
	}
}

// The fixture is a folder after a run. It is never made anew.
func TestVersion1IsUndone(t *testing.T) {
	folder := t.TempDir()
	testkit.Must(0, os.CopyFS(folder, os.DirFS("testdata/version1")))
	t.Chdir(folder)
	undo(t, []string{"1.jpg", "2.jpg"}, Restored, Removed)
	wantTree(t, map[string]string{".": "", "1.jpg.xmp": "start, old\xff, end"})
}

func TestUndoingInTheWrongOrderLosesNothing(t *testing.T) {
	enterPhotos(t)
	before := tree()
	testkit.Must(Apply(t.Context(), "names", plan("named", photos...)))
	testkit.Must(Apply(t.Context(), job, plan("starred", photos[2])))
	written := tree()
	if _, err := Undo(t.Context(), "names", photos); err == nil || !strings.Contains(err.Error(), "the stars first") {
		t.Errorf("the error is %v", err)
	}
	wantTree(t, written)
	testkit.Must(Undo(t.Context(), job, photos))
	testkit.Must(Undo(t.Context(), "names", photos))
	wantTree(t, before)
}
