package workspace

import (
	"errors"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"facefold"
	"facefold/encoder"
	"facefold/internal/seq"
	"facefold/internal/testkit"
	"facefold/library"
	"facefold/library/project"
	"facefold/table"
)

func create(t *testing.T, photos int) (*Workspace, string) {
	folder, _ := testkit.Photos(t, photos)
	return createIn(t, folder), folder
}

func createIn(t *testing.T, folder string) *Workspace {
	t.Setenv("FACEFOLD_CACHE", t.TempDir())
	t.Setenv("FACEFOLD_MODELS", "")
	t.Setenv("HF_HUB_OFFLINE", "1")
	r := Request{}
	r.Folder = folder
	r.Options.Photos.Encoder = encoder.Pixels
	w := testkit.Must(Create(t.Context(), r))
	t.Cleanup(func() { _ = w.Close() })
	<-w.current.isIndexed
	return w
}

func answersOf(t *testing.T, w *Workspace, id string) []string {
	return testkit.Must(w.Photos(t.Context(), []Key{{ID: id}})).Photos[0].Answers
}

func TestAKeyKeepsAnyName(t *testing.T) {
	for _, want := range []Key{{ID: "a/b c?.jpg#2", Fingerprint: "p01", Box: image.Rect(-1, 2, 3, 4)}, {ID: "J\xfcrgen"}} {
		var got Key
		if err := got.UnmarshalText(testkit.Must(want.MarshalText())); err != nil || got != want {
			t.Errorf("got %+v and %v, want %+v", got, err, want)
		}
	}
}

func TestAnAnswerGoesToThePictureThatWasSeen(t *testing.T) {
	for name, reopensFirst := range map[string]bool{"before the swap is noticed": false, "after": true} {
		w, folder := create(t, 2)
		card := testkit.Must(w.Deal("tab", nil, 2)).Cards
		seen, other := card[0][0].ID, card[1][0].ID
		for _, move := range [][2]string{{seen, "spare"}, {other, seen}, {"spare", other}} {
			testkit.Must(0, os.Rename(filepath.Join(folder, move[0]), filepath.Join(folder, move[1])))
		}
		if reopensFirst {
			testkit.Must(0, w.Reopen())
		}
		testkit.Must(0, errors.Join(w.Answer(Action{}, card[0], "5"), w.Reopen()))
		if len(answersOf(t, w, other)) != 1 || len(answersOf(t, w, seen)) != 0 {
			t.Errorf("%s: the answer is on the other picture", name)
		}
		if testkit.Must(0, w.Undo(Action{})); len(answersOf(t, w, other)) != 0 {
			t.Errorf("%s: the undo left the answer", name)
		}
	}
}

func TestAProjectOpensWhenAllThatWasRatedIsGone(t *testing.T) {
	w, folder := create(t, 3)
	cards := testkit.Must(w.Deal("tab", nil, 2)).Cards
	testkit.Must(0, w.Answer(Action{Number: 1}, cards[0], "1"))
	testkit.Must(0, errors.Join(os.Remove(filepath.Join(folder, cards[0][0].ID)), w.Reopen()))
	testkit.Must(0, w.Answer(Action{Number: 2}, cards[1], "4"))
	if err := w.Answer(Action{Number: 3}, cards[0], "2"); !errors.Is(err, ErrGone) {
		t.Errorf("an answer about a photo that is gone gave %v", err)
	}
	if status := testkit.Must(w.Status("tab")); status.Given != 1 || status.Photos != 2 {
		t.Errorf("%d answers about %d photos", status.Given, status.Photos)
	}
}

func TestAnswersAboutPhotosThatAreAwayAreNotSetAsideUnasked(t *testing.T) {
	w, folder := create(t, 3)
	card := testkit.Must(w.Deal("tab", nil, 1)).Cards[0]
	testkit.Must(0, errors.Join(w.Answer(Action{}, card, "1"), os.Remove(filepath.Join(folder, card[0].ID)), w.Reopen()))
	err := w.Configure(t.Context(), Action{Number: 1}, project.Settings{Pairs: true}, false)
	if !errors.Is(err, ErrAnswersExist) {
		t.Errorf("another kind of answer gave %v", err)
	}
}

func TestAnUndoRevertsNoOtherRunOfStars(t *testing.T) {
	w, folder := create(t, 12)
	for i := range 8 {
		rated := Key{ID: fmt.Sprintf("face%03d.jpg", 4+i)} // the photos of the second run have no rating
		testkit.Must(0, w.Correct(Action{Number: i}, rated, strconv.Itoa(1+i%5)))
	}
	w.current.await(func() bool { return w.current.session.Status("").Ranking.Complete })
	writing := Action{Tab: "writing"}
	testkit.Must(w.Write(t.Context(), writing, testkit.Must(w.PlanStars(t.Context())).Number))
	scores := testkit.File(t, "scores.csv", "id,score\nface000.jpg,1\nface001.jpg,9\nface002.jpg,5\nface003.jpg,0\n")
	lib := testkit.Must(library.Open(t.Context(), []string{folder}, library.Options{}))
	testkit.Must(facefold.WriteStars(t.Context(), lib, facefold.StarsRequest{Scores: table.File(scores)}))
	if err := w.Undo(writing); !IsChanged(err) {
		t.Errorf("the undo gave %v", err)
	}
}

func dealt(w *Workspace) []string {
	return slices.Sorted(slices.Values(
		seq.Map(testkit.Must(w.Deal("tab", nil, 8)).Cards, func(c Card) string { return c[0].ID }),
	))
}

func TestACopyIsDealtOnlyOnceItIsPicked(t *testing.T) {
	folder, scene := t.TempDir(), testkit.Scene(1, 640, 480)
	for name, file := range map[string][]byte{
		"original.jpg": testkit.JPEG(scene, 95),
		"copy.jpg":     testkit.JPEG(scene, 30),
		"other.jpg":    testkit.JPEG(testkit.Scene(2, 640, 480), 95),
	} {
		testkit.Must(0, os.WriteFile(filepath.Join(folder, name), file, 0o666))
	}
	w := createIn(t, folder)
	w.current.await(func() bool { return testkit.Must(w.Burst(t.Context(), nil, 0)).IsReady })
	if got := dealt(w); !slices.Equal(got, []string{"original.jpg", "other.jpg"}) {
		t.Errorf("dealt %v", got)
	}

	testkit.Must(0, w.Pick(t.Context(), Action{}, Picks{Keep: []Key{{ID: "copy.jpg"}}}))
	w.current.await(func() bool { return !w.current.findBursts().isRunning })
	if got := dealt(w); !slices.Contains(got, "copy.jpg") {
		t.Errorf("dealt %v after the copy was picked", got)
	}
}

func TestOnlyAFileThatIsThereCountsAsDamaged(t *testing.T) {
	sound := testkit.JPEG(testkit.Scene(1, 64, 48), 90)
	for path, want := range map[string]bool{
		testkit.File(t, "sound.jpg", string(sound)):    false,
		testkit.File(t, "cut.jpg", string(sound[:40])): true,
		testkit.File(t, "empty.jpg", ""):               true,
		filepath.Join(t.TempDir(), "away.jpg"):         false,
	} {
		if isDamaged(path) != want {
			t.Errorf("%s: damaged is not %v", path, want)
		}
	}
}
