package library

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"facefold/internal/seq"
	"facefold/internal/testkit"
	"facefold/matrix"
	"facefold/table"
)

func TestSeveralInputsAreViewsOrMoreItems(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, content := range map[string]string{
		"pq.csv":     "id,x\np,1\nq,2\n",
		"qp.csv":     "id,y\nq,4\np,3\n",
		"rs.csv":     "id,x\nr,5\ns,6\n",
		"qr.csv":     "id,x\nq,5\nr,6\n",
		"wide.csv":   "id,x,y\nr,5,5\ns,6,6\n",
		"jpg.csv":    "id,y\nP.jpg,7\nQ.jpg,8\n",
		"card1.csv":  "id,x\ncard1/p.jpg,1\ncard1/q.jpg,2\n",
		"card2.csv":  "id,x\ncard2/p.jpg,3\ncard2/q.jpg,4\n",
		"plain1.csv": "1.5\n2.5\n",
		"plain2.csv": "3.5\n4.5\n",
	} {
		write(t, ".", name, content)
	}
	for name, column := range map[string]string{"a.parquet": "emb", "b.parquet": "emb", "c.parquet": "other"} {
		lists := table.ResultColumn{Name: column, Lists: matrix.F32{Rows: 2, Cols: 2, Data: []float32{0.5, 1.5, 2.5, 3.5}}}
		testkit.Must(0, table.Result{Columns: []table.ResultColumn{lists}}.WriteFile(name))
	}
	for inputs, want := range map[string]string{
		"pq.csv qp.csv":         "views: [p q] [[1 2] [3 4]]",
		"pq.csv jpg.csv":        "views: [p q] [[1 2] [7 8]]",
		"plain1.csv plain2.csv": "views: [0 1] [[1.5 2.5] [3.5 4.5]]",
		"a.parquet c.parquet":   "views: [0 1] ",
		"pq.csv rs.csv":         "more: [p q r s] [[1 2 5 6]]",
		"card1.csv card2.csv":   "more: [card1/p.jpg card1/q.jpg card2/p.jpg card2/q.jpg] [[1 2 3 4]]",
		"a.parquet b.parquet":   "more: [a.parquet/0 a.parquet/1 b.parquet/0 b.parquet/1] ",
		"pq.csv qr.csv":         `pq.csv has an item "p", and qr.csv has none`,
		"pq.csv wide.csv":       "wide.csv names other items than pq.csv",
		"pq.csv rs.csv rs.csv":  `both have an item "r"`,
	} {
		how := ""
		options := Options{Notify: func(n Notice) { how = strings.Fields(n.Text)[4] }}
		items, err := Load(t.Context(), strings.Fields(inputs), options)
		got := fmt.Sprint(err)
		if err == nil {
			values := seq.Map(items.Views, func(v matrix.View) []float32 { return v.X.Data })
			got = fmt.Sprintf("%s: %v %v", how, items.IDs, values)
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", inputs, got, want)
		}
	}
}

func TestTwoFoldersWithTheSameNamesAreMoreItems(t *testing.T) {
	a, b := greyPhotos(t, 2), greyPhotos(t, 2)
	writeGrey(t, filepath.Join(b, "000.pgm"), 255)
	t.Chdir(filepath.Dir(a))
	a, b = filepath.Base(a), filepath.Base(b)
	lib := open(t, pixels, a+"/", "./"+b, filepath.Join(a, "001.pgm"))
	items := testkit.Must(lib.Features(t.Context()))
	want := []string{a + "/000.pgm", a + "/001.pgm", b + "/000.pgm", b + "/001.pgm"}
	if fmt.Sprint(items.IDs) != fmt.Sprint(want) || len(items.Views) != 1 || items.Views[0].X.At(2, 0) != 1 {
		t.Errorf("the ids are %q, with %d views", items.IDs, len(items.Views))
	}
	if input, id := lib.Locate(items.IDs[2]); input != "./"+b || id != "000.pgm" {
		t.Errorf("the third photo is %s of %s", id, input)
	}
}

// Release 0.2.0 took two folders for views, and its models record that.
func TestARecordOfTwoFoldersStillJoinsThem(t *testing.T) {
	a, b := greyPhotos(t, 2), greyPhotos(t, 2)
	writeGrey(t, filepath.Join(b, "000.pgm"), 255)
	record := testkit.Must(Load(t.Context(), []string{a}, pixels)).Source
	record.Views = append(record.Views, record.Views[0])
	record.Views[1].Name += " 2"
	items := testkit.Must(open(t, Options{}, a, b).Like(&record).Features(t.Context()))
	if fmt.Sprint(items.IDs) != "[000.pgm 001.pgm]" || items.Views[0].X.At(0, 0) != 0 || items.Views[1].X.At(0, 0) != 1 {
		t.Errorf("the ids are %q", items.IDs)
	}
}
