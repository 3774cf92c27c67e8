package atomicfile

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"facefold/internal/testkit"
)

func TestOnlyAbandonedDraftsAreRemoved(t *testing.T) {
	folder := t.TempDir()
	live, release, err := newDraft(folder)
	if err != nil {
		t.Fatal(err)
	}
	defer release()
	defer live.Close()
	wantKept := map[string]bool{draftPrefix + "KILLED" + draftSuffix: runtime.GOOS == "windows", "mine.partial": true} // there it must be old
	for name := range wantKept {
		if err := os.WriteFile(filepath.Join(folder, name), nil, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	wantKept[filepath.Base(live.Name())] = true

	removeAbandonedDrafts(folder)

	for name, want := range wantKept {
		if _, err := os.Stat(filepath.Join(folder, name)); (err == nil) != want {
			t.Errorf("%s: kept is %v, want %v", name, err == nil, want)
		}
	}
}

func TestCheckWritable(t *testing.T) {
	folder := t.TempDir()
	if err := CheckWritable(filepath.Join(folder, "new.csv")); err != nil {
		t.Error(err)
	}
	if left := testkit.Must(os.ReadDir(folder)); len(left) > 0 {
		t.Errorf("the check left %v", left)
	}
	for path, want := range map[string]string{folder: "is a folder", filepath.Join(folder, "absent", "new.csv"): "does not exist"} {
		if err := CheckWritable(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", path, err, want)
		}
	}
}
