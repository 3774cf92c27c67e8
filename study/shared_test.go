package study

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"facefold/internal/drawn"
	"facefold/internal/seq"
	"facefold/internal/testkit"
)

var fourRatings = Block{Scale: []float64{1, 5}, Trials: 4}

// openFor leaves any earlier rater's study open, as in another process.
func (l *lab) openFor(name string, b Block) (v Visitor, err error) {
	l.Study, v, err = OpenFor(l.Context(), l.library(), b, Options{Ratings: l.path("r.csv")}, Rater{Name: name})
	if err == nil {
		l.Cleanup(l.unlock)
	}
	return v, err
}

func (l *lab) ratedBy(name string) (ids []string) {
	for _, row := range l.rows("r.csv") {
		if row["rater"] == name && row["trial"] != "" {
			ids = append(ids, row["id"])
		}
	}
	return seq.Distinct(ids)
}

func TestRatersAtOneMachineGetTheSamePhotos(t *testing.T) {
	l := newPhotoLab(t, 10, "")
	earlier := "id,rating,rater\n"
	for _, face := range drawn.Faces(10, 1) {
		earlier += face.Name + ",2,ann\n"
	}
	l.write("r.csv", earlier)
	ann := testkit.Must(l.openFor("ann", fourRatings))
	annsStudy := l.Study
	l.rate(ann, 1, firstOption)
	_, err := l.openFor("Ann", fourRatings)
	l.wantError(err, "another window")

	check(drawn.Save(filepath.Join(l.photos, "more"), drawn.Faces(10, 9), 64))
	l.rate(testkit.Must(l.openFor("bob", fourRatings)), everyTrial, firstOption)
	l.kill()
	l.Study = annsStudy
	l.rate(ann, everyTrial, firstOption)
	l.kill()
	if got := l.ratedBy("ann"); len(got) != 4 || !slices.Equal(got, l.ratedBy("bob")) || len(l.rows("r.csv")) != 18 {
		t.Errorf("the file has\n%s", l.text("r.csv"))
	}

	_, err = l.openFor("bob", fourRatings)
	l.wantError(err, `"bob" has done all 4 trials`)
	for _, other := range []Block{{Scale: []float64{1, 7}, Trials: 4}, {Scale: []float64{1, 5}, Trials: 5}} {
		if _, err = l.openFor("cy", other); err == nil || strings.Contains(err.Error(), "delete") {
			t.Errorf("%v is pooled, or the advice would lose the file's other ratings: %v", other, err)
		}
	}
	check(os.Remove(filepath.Join(l.photos, l.ratedBy("ann")[0])))
	_, err = l.openFor("cy", fourRatings)
	l.wantError(err, "1 photo…put them back")
}

func TestNoOtherRunAddsToAStudysOwnFile(t *testing.T) {
	l := newPhotoLab(t, 4, warm).mustOpen()
	l.rate(l.join("ann"), 2, firstOption)
	l.write("r.csv", l.text("answers.csv"))
	l.kill()
	_, err := l.openFor("bob", fourRatings)
	l.wantError(err, "answers of a study")
}

func TestAStudyThatRelease020BeganGoesOn(t *testing.T) {
	l := newPhotoLab(t, 10, "")
	l.write("r.csv", "left,right,winner,rater,trial,time,response_ms\n"+
		"face000.jpg,face001.jpg,left,ann,1,2027-01-01T10:00:00Z,900\n"+
		"face002.jpg,face003.jpg,tie,ann,2,2027-01-01T10:00:01Z,900\n"+
		"face002.jpg,face003.jpg,right,bob,1,2027-01-01T11:00:00Z,900\n")
	for _, name := range []string{"ann", "bob"} {
		l.rate(testkit.Must(l.openFor(name, Block{Pairs: true, Trials: 3})), everyTrial, firstOption)
	}
	rows := l.rows("r.csv")
	pairs := seq.Map(rows, func(row map[string]string) string {
		return strings.Join(seq.Distinct([]string{row["left"], row["right"]}), " ")
	})
	trials := seq.Map(rows, func(row map[string]string) string { return row["rater"] + row["trial"] })
	if len(seq.Distinct(pairs)) != 3 || strings.Join(trials, " ") != "ann1 ann2 bob1 ann3 bob2 bob3" {
		t.Errorf("the file has\n%s", l.text("r.csv"))
	}
}

func TestAnswersThatASpreadsheetDroppedAreNotAskedAgain(t *testing.T) {
	l := newPhotoLab(t, 10, "")
	ann := testkit.Must(l.openFor("ann", fourRatings))
	l.rate(ann, 1, firstOption)
	stale := l.text("r.csv")
	l.rate(ann, 2, firstOption)
	l.kill()
	l.write("r.csv", stale)
	ann = testkit.Must(l.openFor("ann", fourRatings))
	l.wantSaid("missing")
	l.rate(ann, everyTrial, firstOption)
	l.wantError(l.shared.checkSaved(), "2 answers…restore")
	check(l.shared.editor.Restore())
	if len(l.ratedBy("ann")) != 4 || len(l.rows("r.csv")) != 4 {
		t.Errorf("the file has\n%s", l.text("r.csv"))
	}
}
