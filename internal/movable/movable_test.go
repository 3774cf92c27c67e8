package movable

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"testing"

	"facefold/internal/testkit"
)

func TestAFileIsMovedWhileItIsRead(t *testing.T) {
	path := testkit.File(t, "a.jpg", "picture")
	file := testkit.Must(Open(path))
	defer file.Close()
	testkit.Must(0, os.Rename(path, path+".moved"))

	if content := testkit.Must(io.ReadAll(file)); string(content) != "picture" {
		t.Errorf("the open file has %q", content)
	}
	if content := testkit.Must(ReadFile(path + ".moved")); string(content) != "picture" {
		t.Errorf("the moved file has %q", content)
	}
	if _, err := ReadFile(path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the old name gave %v", err)
	}
}
