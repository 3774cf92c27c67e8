package ratings

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"facefold/internal/seq"
	"facefold/internal/testkit"
)

var threeIDs = []string{"a.jpg", "b.jpg", "=c d.jpg"}

func openEditor(path string, q Question, rater string) (*Editor, error) {
	e, err := NewEditor(path, Layout{}, q, rater, NewMatcher(threeIDs))
	if err != nil {
		return nil, err
	}
	return e, e.Refresh()
}

func editorOf(path, rater string) *Editor { return testkit.Must(openEditor(path, Question{}, rater)) }

// set makes the rater's scores of an item the given ones.
func (e *Editor) set(item int, values []float64) error {
	about := Subject{item, item}
	to := seq.Map(values, func(value float64) string { return fmt.Sprint(value) })
	return errors.Join(e.Refresh(), e.Apply(Change{Subject: about, From: e.Answers(about), To: to}))
}

func TestEditorChangesNothingElse(t *testing.T) {
	type sets = [][]float64 // each an item, then its values
	for i, test := range []struct {
		name, before, rater string
		sets                sets
		after               string
	}{
		{"r.csv", "", "", sets{{2, 4}, {0, 1, 2}}, "id,rating\n'=c d.jpg,4\na.jpg,1\na.jpg,2\n"},
		{"r.csv", "", "ann", sets{{0, 4}, {0}, {1, 2}}, "id,rating,rater\nb.jpg,2,ann\n"},
		{
			"r.csv", "\ufeffTitle\r\n\r\nComment;Photo;Rating\r\n\"x\ny\" ;A;3,5\r\n=A1;b.jpg;\r\n;gone.jpg;1", "", sets{{0, 1.5, 2}, {1, 4}, {2, 5}},
			"\ufeffTitle\r\n\r\nComment;Photo;Rating\r\n\"x\ny\" ;A;1,5\r\n=A1;b.jpg;4\r\n;gone.jpg;1\r\n;A;2\r\n;'=c d.jpg;5\r\n",
		},
		{"r.csv", "photo,rating,age\na.jpg,3,30\n", "", sets{{1, 2}, {1}, {0}}, "photo,rating,age\na.jpg,,30\n"},
		{"r.csv", "photo,rating\na.jpg,3\n", "ann", sets{{0, 4}}, "photo,rating,rater\na.jpg,3,\na.jpg,4,ann\n"},
		{"r.csv", "rater,photo,rating\nbob,a.jpg,3\nAnn,a.jpg,1\n", "ann", sets{{0, 2}}, "rater,photo,rating\nbob,a.jpg,3\nAnn,a.jpg,2\n"},
		{"r.csv", "photo\na.jpg\nb.jpg\n", "", sets{{1, 2}}, "photo,rating\na.jpg,\nb.jpg,2\n"},
		{"r.csv", "a.jpg\nb.jpg\n", "", sets{{1, 2}, {0, 1}}, "a.jpg,1\nb.jpg,2\n"},
		{"r.txt", "a.jpg 3\nb.jpg 1\n", "", sets{{2, 4}, {0}}, "a.jpg NA\nb.jpg 1\n\"'=c d.jpg\" 4\n"},
		{"r.txt", utf16("photo\trating\r\na.jpg\t3\r\n"), "", sets{{1, 4}}, utf16("photo\trating\r\na.jpg\t3\r\nb.jpg\t4\r\n")},
		{
			"r.jsonl", `{"n":[1.0], "id":"a.jpg"}` + "\n" + `{"id":"b.jpg","rating":1}`, "", sets{{0, 3}, {2, 5}},
			`{"n": [1.0], "id": "a.jpg", "rating": 3}` + "\n" + `{"id":"b.jpg","rating":1}` + "\n" + `{"id": "=c d.jpg", "rating": 5}` + "\n",
		},
		{"r.csv", "photo,beauty,rating\na.jpg,3,\nb.jpg,,\n", "ann", sets{{0, 4}, {1, 2}}, "photo,beauty,rating,rater\na.jpg,3,,\nb.jpg,,2,ann\na.jpg,,4,ann\n"},
		{"r.csv", "photo,rating,,\na.jpg,3,,mine\n", "ann", sets{{1, 2}},
			"photo,rating,,,rater\na.jpg,3,,mine,\nb.jpg,2,,,ann\n"},
		{"r.csv", "photo,rating,rater\na.jpg,3,J\xfcrgen\n", "Jürgen", nil, "error: save it as UTF-8"},
		{"r.csv", "", "NA", nil, "error: an empty cell"},
		{"r.csv", "a.jpg,3\n", "ann", nil, "error: a header"},
		{"r.csv", "winner,loser\na.jpg,b.jpg\n", "", nil, "error: one of scores"},
		{"r.csv", "photo,age\na.jpg,3\n", "", sets{{0, 4}}, "photo,age,rating\na.jpg,3,4\n"},
		{"r.csv", "a.png,1\n", "", nil, "error: would not fit"},
		{"r.csv", "photo,rating\nz.jpg,1\n", "", nil, "error: no name matches"},
		{"r.parquet", "", "", nil, "error: save it as one of those"},
		{"r.csv", "", "", sets{{0, math.NaN()}}, "error: finite"},
	} {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			path := testkit.File(t, test.name, test.before)
			editor, err := openEditor(path, Question{}, test.rater)
			for _, set := range test.sets {
				err = errors.Join(err, editor.set(int(set[0]), set[1:]))
			}
			testkit.Check(t, test.after, func() string { return contentOf(path) }, err)
		})
	}
}

func TestEditorKeepsAWorkbook(t *testing.T) {
	path := testkit.File(t, "r.xlsx", contentOf("../table/testdata/ratings.xlsx"))
	editor := editorOf(path, "ann")
	err := errors.Join(editor.set(0, []float64{9}), editor.set(2, []float64{4}), editor.set(0, nil), editor.set(1, []float64{2}))
	testkit.Check(t, "a.jpg@=3.5 c.jpg@=-1 =c d.jpg@ann=4 b.jpg@ann=2", testkit.Must(Read(path, Layout{})).brief, err)
	book := testkit.Must(excelize.OpenFile(path))
	defer book.Close()
	comment, err := book.GetCellValue("Data", "D5")
	testkit.Check(t, "[Sheet Data]seen", func() string { return fmt.Sprint(book.GetSheetList(), comment) }, err)
}

func TestEditorsShareAFile(t *testing.T) {
	path, ids := filepath.Join(t.TempDir(), "r.csv"), madeIDs("%d.jpg")[:10]
	var raters sync.WaitGroup
	for _, rater := range []string{"ann", "bob", "cy"} {
		editor := testkit.Must(NewEditor(path, Layout{}, Question{}, rater, NewMatcher(ids)))
		testkit.Must(0, editor.Refresh())
		raters.Go(func() {
			for item := range ids {
				if err := editor.set(item, []float64{1}); err != nil {
					t.Error(err)
				}
			}
		})
	}
	raters.Wait()
	if r := testkit.Must(Read(path, Layout{})); len(r.Rows) != 30 {
		t.Errorf("some of 30 ratings were lost: %s", r.brief())
	}
}

func TestCorrectedCopy(t *testing.T) {
	for _, test := range []struct{ name, content, copyName, want string }{
		{"r.csv", "x;photo;rating\n1;a;3,5\n2;b;\n3;c;1\n", "c.csv", "x;photo;rating\n1;a;\n2;b;\n3;c;2,5\n"},
		{"r.csv", "photo,rater1,rater2\na,1,2\n", "c.csv", "photo,rater1,rater2\na,,2.5\n"},
		{"r.txt", "a 1\nb 2\n", "c.csv", "id,rating\na,\nb,2.5\n"},
		{"ratings.npy", "", "c.tsv", "id\trating\n0\t\n1\t\n2\t2.5\n"},
		{"ratings.npy", "", "c.npy", "error: use .csv"},
		{"r.csv", "winner,loser\na,b\nb,c\n", "c.csv", "error: r.csv"},
	} {
		path := filepath.Join(t.TempDir(), test.copyName)
		r := testkit.Must(Read(input(t, test.name, test.content), Layout{}))
		err := r.WriteCorrected(path, []Correction{{Record: 0, Value: math.NaN()}, {Record: 1, Value: 2.5}})
		testkit.Check(t, test.want, func() string { return contentOf(path) }, err)
	}
}

func TestATrialNeverOverwritesATime(t *testing.T) {
	path := testkit.File(t, "r.csv", "photo,rating,time\na.jpg,,10:20\n")
	editor := editorOf(path, "ann")
	err := editor.Apply(Change{To: []string{"3"}, Trial: &Trial{Number: 1, At: time.Unix(0, 0).UTC(), ResponseMS: 1000}})
	const saved = "photo,rating,time,rater,trial,response_ms\na.jpg,,10:20,,,\na.jpg,3,1970-01-01T00:00:00Z,ann,1,1000\n"
	testkit.Check(t, saved, func() string { return contentOf(path) }, err)
}
