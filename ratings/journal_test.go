package ratings

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"facefold/internal/testkit"
)

func save(path, content string) { testkit.Must(0, os.WriteFile(path, []byte(content), 0o666)) }

func TestJournal1OpensWhole(t *testing.T) {
	folder := t.TempDir()
	testkit.Must(0, os.CopyFS(folder, os.DirFS("testdata/journal1")))
	path := filepath.Join(folder, "ratings.csv")
	e := editorOf(path, "zoë")
	if blind := e.Blind(Subject{0, 0}); fmt.Sprint(blind) != "[2 3]" || e.Dropped() != 1 {
		t.Errorf("the blind answers are %v, and %d are dropped", blind, e.Dropped())
	}
	want := "id,rating,rater,trial,time,response_ms\na.jpg,4,Zoë,,,\nb.jpg,5,bob,7,2027-01-08T10:01:00Z,850\n"
	testkit.Check(t, want, func() string { return contentOf(path) }, e.Restore())

	save(JournalOf(path), `{"facefold_journal":2}`)
	_, err := openEditor(path, Question{}, "")
	testkit.Check(t, "error: newer release", e.Column, err)
}

func TestAMisKeyThatComesBackIsNoticed(t *testing.T) {
	path := testkit.File(t, "r.csv", "id,rating\nb.jpg,1\n")
	e, misKey := editorOf(path, ""), Change{To: []string{"2"}}
	testkit.Must(0, e.Apply(misKey))
	openCopy := contentOf(path)
	testkit.Must(0, errors.Join(e.Apply(misKey.Undone()), e.Apply(Change{To: []string{"5"}})))
	save(path, openCopy)

	later := editorOf(path, "somebody else")
	if items := func() *Matcher { return NewMatcher(threeIDs) }; later.Dropped() != 1 || CountDropped(path, items) != 1 {
		t.Fatalf("%d answers are dropped", later.Dropped())
	}
	testkit.Must(0, later.Restore())
	testkit.Check(t, "b.jpg@=1 a.jpg@=5", testkit.Must(Read(path, Layout{})).brief, nil)
}

func TestWhatIsDismissedOrEditedIsNotOfferedAgain(t *testing.T) {
	path := testkit.File(t, "r.csv", "")
	e := editorOf(path, "")
	testkit.Must(0, errors.Join(e.set(0, []float64{2}), e.set(1, []float64{3})))
	save(path, "id,rating\na.jpg,4\n")
	testkit.Must(0, e.Refresh())
	if e.Dropped() != 1 || e.Dismiss() != nil || editorOf(path, "").Dropped() != 0 {
		t.Errorf("%d answers are dropped", e.Dropped())
	}
}

func TestAnUndoInAnotherRunIsNoLoss(t *testing.T) {
	path := testkit.File(t, "r.csv", "")
	first, second, answer := editorOf(path, ""), editorOf(path, ""), Change{To: []string{"2"}}
	testkit.Must(0, errors.Join(first.Apply(answer), second.Refresh(), first.Apply(answer.Undone()), second.Refresh()))
	if second.Dropped() != 0 || second.Answers(answer.Subject) != nil {
		t.Errorf("%d answers are dropped", second.Dropped())
	}
}

func TestAnAnswerWaitsForAFileThatIsBeingSaved(t *testing.T) {
	const whole = "id,rating,note\nb.jpg,1.5,mine\n"
	for _, written := range []int{0, len(whole) - 8} {
		path := testkit.File(t, "r.csv", whole)
		e := editorOf(path, "")
		save(path, whole[:written])
		if err := e.Apply(Change{To: []string{"2"}}); err != nil || e.Waiting() != 1 || contentOf(path) != whole[:written] {
			t.Fatalf("%v: the file became %q", err, contentOf(path))
		}
		save(path, whole)
		if killed := editorOf(path, ""); killed.Dropped() != 1 {
			t.Error("a later run would not know of the answer")
		}
		err := e.Refresh()
		testkit.Check(t, whole+"a.jpg,2,\n", func() string { return contentOf(path) }, err)
	}
}

func TestAColumnKeepsItsQuestion(t *testing.T) {
	path, sharp := testkit.File(t, "r.csv", ""), Question{Text: "Is it sharp?", Scale: []float64{1, 5}}
	testkit.Must(0, testkit.Must(openEditor(path, sharp, "ann")).set(0, []float64{2}))
	for want, q := range map[string]Question{
		"rating":                              {Text: "is it sharp", Scale: sharp.Scale},
		`error: "Is it sharp?"…Layout.Values`: {Text: "Is it warm?", Scale: sharp.Scale},
		"error: Settings.Scale 1,5":           {Scale: []float64{1, 7}},
		"class":                               {Text: "Keep it?", Kind: ClassAnswers},
	} {
		e, err := openEditor(path, q, "bob")
		testkit.Check(t, want, e.Column, err)
	}
	save(path, "id,rating\n")
	if e, err := openEditor(path, Question{Text: "Is it warm?"}, ""); err != nil || e.Dropped() > 0 {
		t.Errorf("with the old answers gone, they are offered for another question, or: %v", err)
	}
}

func TestAFileWithoutAJournalKeepsItsScale(t *testing.T) {
	path := testkit.File(t, "r.csv", "id,rating\na.jpg,1\nb.jpg,3\nb.jpg,5\n")
	e, err := openEditor(path, Question{Scale: []float64{0, 100}}, "")
	testkit.Check(t, "error: only from 1 to 5", e.Column, err)
	e, err = openEditor(path, Question{Scale: []float64{1, 7}}, "")
	testkit.Check(t, "rating", e.Column, err)
}

func TestATornJournalLosesOnlyItsLastLine(t *testing.T) {
	path := testkit.File(t, "r.csv", "")
	e := editorOf(path, "")
	testkit.Must(0, errors.Join(e.set(0, []float64{1}), e.set(1, []float64{2})))
	journal := strings.TrimSpace(contentOf(JournalOf(path)))
	save(JournalOf(path), journal[:len(journal)-5])
	testkit.Must(0, editorOf(path, "").set(2, []float64{3}))
	save(path, "id,rating\n")
	if got := editorOf(path, "").Dropped(); got != 2 {
		t.Errorf("%d answers are known", got)
	}
}
