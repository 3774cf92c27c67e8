package cli

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"facefold/internal/testkit"
)

func TestCacheIsShownAndCleared(t *testing.T) {
	photos, _ := testkit.Photos(t, 3)
	t.Setenv("FACEFOLD_CACHE", photos) // a folder that holds the user's files too
	mustRun(t, "embed", photos, "--encoder", "pixels", "-o", filepath.Join(t.TempDir(), "x.npz"))
	weights := filepath.Join(photos, "facefold-weights")
	testkit.Must(0, errors.Join(os.Mkdir(weights, 0o700), os.WriteFile(filepath.Join(weights, "some"), []byte("weights"), 0o600)))
	for _, step := range [][]string{
		{"cache", "3 photo", "1 file"},
		{"cache clear", "0 photo", "1 file"},
		{"cache clear --weights", "0 photo", "0 files"},
	} {
		shown := mustRun(t, strings.Fields(step[0])...).stdout
		if !strings.HasPrefix(shown, photos) || !strings.Contains(shown, step[1]) || !strings.Contains(shown, step[2]) {
			t.Errorf("%s showed:\n%s", step[0], shown)
		}
	}
	if left, _ := os.ReadDir(photos); len(left) != 4 {
		t.Errorf("left in the folder: %v, want the 3 photos and the record of results", left)
	}
}
