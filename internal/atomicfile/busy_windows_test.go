package atomicfile

import (
	"errors"
	"io"
	"os"
	"testing"
	"time"

	"facefold/internal/testkit"
)

func fill(w io.Writer) error { _, err := io.WriteString(w, "new"); return err }

func TestASaveOutwaitsReaders(t *testing.T) {
	path, done := testkit.File(t, "a.csv", "old"), make(chan struct{})
	defer close(done)
	go func() {
		for {
			select {
			case <-done:
				return
			case <-time.After(3 * time.Millisecond):
			}
			if file, err := os.Open(path); err == nil {
				time.Sleep(2 * time.Millisecond)
				_ = file.Close()
			}
		}
	}()
	for range 200 {
		testkit.Must(0, Write(path, fill))
	}
}

func TestAFileThatStaysOpenIsRefused(t *testing.T) {
	path := testkit.File(t, "a.csv", "old")
	file := testkit.Must(os.Open(path))
	defer file.Close()
	if before, after := CheckWritable(path), Write(path, fill); !errors.Is(before, ErrInUse) || !errors.Is(after, ErrInUse) {
		t.Errorf("before the work: %v; after it: %v", before, after)
	}
}
