package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
)

func TestAFailedWriteLeavesOnlyTheOldFile(t *testing.T) {
	folder := t.TempDir()
	path, full := filepath.Join(folder, "scores.csv"), errors.New("disk full")
	write := func(text string, outcome error) error {
		return Write(path, func(w io.Writer) error {
			_, err := io.WriteString(w, text)
			return errors.Join(err, outcome)
		})
	}
	if err := write("old", nil); err != nil {
		t.Fatal(err)
	}
	if err := write("new", full); !errors.Is(err, full) {
		t.Fatalf("got %v", err)
	}
	content, _ := os.ReadFile(path)
	entries, _ := os.ReadDir(folder)
	if string(content) != "old" || len(entries) != 1 {
		t.Errorf("content %q among %d files", content, len(entries))
	}
}
