package identify

import (
	"bytes"
	"errors"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"facefold/internal/testkit"
)

func saved(t *testing.T, g *Gallery) []byte {
	var data bytes.Buffer
	if err := g.Write(&data); err != nil {
		t.Fatal(err)
	}
	return data.Bytes()
}

func TestRemovalLeavesNoTrace(t *testing.T) {
	w := newWorld(5, 12, 20, 0.3)
	first, second, leaving := w.photos(0, 5, 3), w.photos(5, 11, 2), w.photos(11, 12, 4)
	g := galleryOf(t, leaving, second, first)
	if err := g.Remove(t.Context(), "person 11", "nobody"); !errors.Is(err, ErrNotEnrolled) {
		t.Errorf("an unknown name: %v", err)
	}
	if err := g.Remove(t.Context(), "person 11"); err != nil {
		t.Fatal(err)
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	if !bytes.Equal(saved(t, g), saved(t, galleryOf(t, first, second))) {
		t.Error("the file differs from one that never held the person")
	}
}

func TestWhatAnAddedPhotoReplaces(t *testing.T) {
	w := newWorld(6, 2, 8, 0.3)
	first, edited, namesake := w.photos(0, 2, 1), w.photos(0, 1, 1), w.photos(0, 1, 1)
	first.Keys, edited.Keys, namesake.Keys = []string{"a", "b"}, []string{"a"}, []string{"elsewhere"}
	moved := namesake
	moved.People, moved.Keys = []string{"person 1"}, nil
	g := galleryOf(t, first)
	for i, step := range []struct {
		photos   Photos
		replaced int
		counts   []int
	}{{first, 2, []int{1, 1}}, {edited, 1, []int{1, 1}}, {namesake, 0, []int{2, 1}}, {moved, 1, []int{1, 2}}} {
		replaced := testkit.Must(g.Add(t.Context(), step.photos))
		if _, counts := g.People(); replaced != step.replaced || !slices.Equal(counts, step.counts) {
			t.Errorf("step %d replaced %d and left %v", i, replaced, counts)
		}
	}
}

func TestOnePersonUnderTwoNames(t *testing.T) {
	w := newWorld(7, 20, 32, 0.3)
	g, again := galleryOf(t, w.photos(0, 20, 4)), w.photos(3, 4, 4)
	if g.Alike() != nil {
		t.Errorf("alike among different people: %v", g.Alike())
	}
	again.People = slices.Repeat([]string{"twin"}, 4)
	testkit.Must(g.Add(t.Context(), again))
	if alike := slices.Sorted(slices.Values(g.Alike())); !slices.Equal(alike, []string{"person 3", "twin"}) {
		t.Errorf("alike: %v", alike)
	}
}

func TestRefusals(t *testing.T) {
	w := newWorld(8, 4, 8, 0.3)
	g, broken := galleryOf(t, w.photos(0, 4, 2)), w.photos(0, 1, 1)
	before := saved(t, g)
	broken.Views[0].X.Data[3] = float32(math.NaN())
	torn := *g
	torn.content.Rule.Centres = torn.content.Rule.Centres.Slice(0, 2)
	errorOf := func(_ any, err error) error { return err }
	for want, err := range map[string]error{
		"row 1 has the value NaN": errorOf(g.Add(t.Context(), broken)),
		"[9] columns":             errorOf(g.Add(t.Context(), newWorld(8, 1, 9, 1).photos(0, 1, 1))),
		"square images":           errorOf(g.Identifier(t.Context(), Settings{Rule: TwoDPCA})),
		"unknown rule":            errorOf(g.Identifier(t.Context(), Settings{Rule: "best"})),
		"between 0 and 1":         errorOf(g.Identifier(t.Context(), Settings{FalseAccept: 5})),
		"nobody is enrolled":      errorOf(new(Gallery).Identifier(t.Context(), Settings{})),
		"damaged":                 errorOf(ReadGallery(bytes.NewReader(before[:len(before)/2]))),
		"do not fit together":     errorOf(ReadGallery(bytes.NewReader(saved(t, &torn)))),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v, want %q", err, want)
		}
	}
	if !bytes.Equal(before, saved(t, g)) {
		t.Error("a refused update changed the gallery")
	}
}
