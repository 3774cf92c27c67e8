package catalogue

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"facefold/internal/seq"
	"facefold/internal/testkit"
	"facefold/matrix"
)

// featuresOf gives photo n two views, and n%3 rows in each.
func featuresOf(n int) (views []matrix.F32) {
	for v := 0; v < 2 && n%3 > 0; v++ {
		views = append(views, testkit.Normal[float32](testkit.Random(uint64(2*n+v)), n%3, 5))
	}
	return views
}

func keyOf(n int) Key { return Key{Folder: fmt.Sprint("folder", n%2), Name: fmt.Sprint(n)} }

// entriesOf stores the photos that the shelf lacks, and counts them.
func entriesOf(t *testing.T, shelf *Shelf, photos []int) (entries []*Entry, missed int) {
	for i, entry := range shelf.Recall(t.Context(), seq.Map(photos, keyOf)) {
		if !entry.IsWhole() {
			entry = NewEntry(keyOf(photos[i]), 1, DigestOf([]byte{byte(photos[i])}), nil, featuresOf(photos[i]))
			shelf.Store(&entry)
			missed++
		}
		entries = append(entries, &entry)
	}
	return entries, missed
}

// Whatever was lent or forgotten before, a run gets its photos' rows, and computes only those that it never had.
func TestMappedRowsAreThePhotosOwn(t *testing.T) {
	defer func(before int) { mostCopied = before }(mostCopied)
	mostCopied = 0
	rapid.Check(t, func(r *rapid.T) {
		t.Setenv("FACEFOLD_CACHE", t.TempDir())
		known := map[int]bool{}
		for range 3 {
			photos := rapid.SliceOfNDistinct(rapid.IntRange(0, 11), 1, 12, rapid.ID).Draw(r, "photos")
			shelf := Open("recipe", false, func(message string) { r.Error(message) })
			entries, missed := entriesOf(t, shelf, photos)
			views, release, err := shelf.Lend(t.Context(), entries)
			shelf.Close()
			if err != nil || missed != len(seq.Filter(photos, func(n int) bool { return !known[n] })) {
				r.Fatalf("%d were computed: %v", missed, err)
			}
			holds := func(x matrix.F32, want []float32) bool { return slices.Equal(x.Data, want) }
			if !slices.EqualFunc(views, stacked(photos), holds) {
				r.Fatalf("got the rows %v", views)
			}
			release()
			for _, n := range photos {
				known[n] = true
			}
			gone := rapid.IntRange(0, 23).Draw(r, "forgotten")
			testkit.Must(0, Forget(t.Context(), func(e Listed) bool { return e.Key == keyOf(gone) }))
			delete(known, gone)
		}
	})
}

func stacked(photos []int) (views [][]float32) {
	for _, n := range photos {
		for v, view := range featuresOf(n) {
			if v == len(views) {
				views = append(views, nil)
			}
			views[v] = append(views[v], view.Data...)
		}
	}
	return views
}

func TestLayingRowsOutAgainLeavesNoOldCopies(t *testing.T) {
	defer func(before int) { mostCopied = before }(mostCopied)
	mostCopied = 0
	t.Setenv("FACEFOLD_CACHE", t.TempDir())
	for first := 20; first > 0; first-- { // each run has one more photo, before the others
		shelf := Open("recipe", false, func(message string) { t.Error(message) })
		entries, _ := entriesOf(t, shelf, seq.UpTo(30)[first:])
		_, release, err := shelf.Lend(t.Context(), entries)
		shelf.Close()
		testkit.Must(release, err)()
	}
	if segments := testkit.Must(os.ReadDir(testkit.Must(segmentPath()))); len(segments) != 1 {
		t.Errorf("%d segments are left", len(segments))
	}
}
