package testkit

import (
	"os"
	"path/filepath"
	"testing"

	"facefold/internal/drawn"
)

// File writes a file of this name in a new temporary folder, and returns its path.
func File(t testing.TB, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	Must(0, os.WriteFile(path, []byte(content), 0o666))
	return path
}

// Photos returns a new folder of small drawn faces, and gives the test a cache of its own.
func Photos(t testing.TB, count int) (folder string, faces []drawn.Face) {
	t.Setenv("FACEFOLD_CACHE", t.TempDir())
	folder, faces = t.TempDir(), drawn.Faces(count, 1)
	Must(0, drawn.Save(folder, faces, 64))
	return folder, faces
}
