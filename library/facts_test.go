package library

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"facefold/internal/testkit"
)

func TestTheFactsOfAllThePhotosServeUntilOneChanges(t *testing.T) {
	folder := greyPhotos(t, 3)
	last := filepath.Join(folder, "002.pgm")
	if !awaitStamp(last) {
		t.Skip("files have no stamps here")
	}
	fingerprints := func(afterFeatures bool) []string {
		lib := open(t, pixels, folder)
		if afterFeatures {
			testkit.Must(lib.Features(t.Context()))
		}
		return testkit.Must(lib.Photos(t.Context())).Fingerprints
	}
	before := fingerprints(false)
	testkit.Must(0, os.Remove(cachedFiles(".sqlite")[0]))
	if again := fingerprints(false); !slices.Equal(again, before) || cachedFiles(".sqlite") != nil {
		t.Errorf("the second run needed the catalogue, or gave %q for %q", again, before)
	}

	writeGrey(t, last, 0)
	awaitStamp(last)
	want := []string{before[0], before[1], before[0]}
	for _, afterFeatures := range []bool{true, false} {
		if got := fingerprints(afterFeatures); !slices.Equal(got, want) {
			t.Errorf("after an edit: got %q, want %q", got, want)
		}
	}
}
