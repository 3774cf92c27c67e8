package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"facefold/internal/testkit"
)

func writeText(path, text string, outcome error) error {
	return Write(path, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return errors.Join(err, outcome)
	})
}

func wantOnly(t *testing.T, path, content string) {
	t.Helper()
	got := string(testkit.Must(os.ReadFile(path)))
	if entries := testkit.Must(os.ReadDir(filepath.Dir(path))); got != content || len(entries) != 1 {
		t.Errorf("content %q among %v, want %q alone", got, entries, content)
	}
}

func TestAStagedFileCountsOnlyOnceItIsAccepted(t *testing.T) {
	path := testkit.File(t, "scores.csv", "old")
	testkit.Must(0, os.Chmod(path, 0o600))
	full := errors.New("disk full")
	err := Stage(path, func(staged string) error { return writeText(staged, "new", full) })
	if !errors.Is(err, full) || err.Error() != "writing "+path+": disk full" {
		t.Errorf("got %v", err)
	}
	wantOnly(t, path, "old")

	testkit.Must(0, Stage(path, func(staged string) error {
		testkit.Must(0, writeText(staged, "new", nil))
		removeAbandonedDrafts(filepath.Dir(path)) // as another process might just now
		if filepath.Base(staged) != "scores.csv" || string(testkit.Must(os.ReadFile(path))) != "old" {
			t.Errorf("%s has another name, or has replaced the file already", staged)
		}
		return nil
	}))
	wantOnly(t, path, "new")
	if mode := testkit.Must(os.Stat(path)).Mode(); mode != 0o600 && runtime.GOOS != "windows" {
		t.Errorf("the permissions became %v", mode)
	}
}

func TestAStagedFileGoesWithItsAbandonedDraft(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a draft must be an hour old there")
	}
	path := testkit.File(t, "scores.csv", "old")
	draft := filepath.Join(filepath.Dir(path), draftPrefix+"KILLED"+draftSuffix)
	testkit.Must(0, os.WriteFile(draft, nil, 0o666))
	testkit.Must(0, os.Mkdir(draft+stagedMark, 0o700))
	testkit.Must(0, os.WriteFile(filepath.Join(draft+stagedMark, "scores.csv"), nil, 0o666))
	removeAbandonedDrafts(filepath.Dir(path))
	wantOnly(t, path, "old")
}
