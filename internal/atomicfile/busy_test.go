package atomicfile

import (
	"io/fs"
	"testing"
	"testing/fstest"

	"facefold/internal/testkit"
)

func TestAPlaceholderInTheCloudIsAFile(t *testing.T) {
	for mode, want := range map[fs.FileMode]bool{0: true, fs.ModeIrregular: true, fs.ModeIrregular | fs.ModeDir: false, fs.ModeNamedPipe: false} {
		if got := IsFile(testkit.Must(fstest.MapFS{"a": {Mode: mode}}.Stat("a"))); got != want {
			t.Errorf("%v: %t", mode, got)
		}
	}
}
