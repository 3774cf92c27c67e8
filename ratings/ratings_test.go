package ratings

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"facefold/internal/grid"
	"facefold/internal/testkit"
	"facefold/table"
)

func utf16(text string) string {
	return testkit.Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text))
}

func TestEveryWayToSaveTheSameRatings(t *testing.T) {
	for name, content := range map[string]string{
		"plain.csv":            "photo,rating\na.jpg,3.5\nb.jpg,\nc.jpg,-1\n",
		"semicolons.csv":       "Foto;Bewertung\r\na.jpg;3,5\r\nb.jpg;\r\nc.jpg;-1\r\n",
		"semicolons bare.csv":  "a.jpg;3,5\nc.jpg;-1,0",
		"quoted comma.csv":     "photo,rating\na.jpg,\"3,5\"\nc.jpg,\"-1\"\n",
		"mark.csv":             "\ufeffphoto,rating\na.jpg,3.5\nc.jpg,-1\n",
		"unicode.txt":          utf16("Photo\tRating\r\na.jpg\t3,5\r\nb.jpg\tNA\r\nc.jpg\t-1\r\n"),
		"old mac.csv":          "photo,rating\ra.jpg,3.5\rc.jpg,-1\r",
		"title.csv":            "My ratings, spring\n\nphoto,rating\n\na.jpg,3.5\n,\n  \nc.jpg,-1\n,\n",
		"details.csv":          "Exported,today\nRows,3\n\nFile,Score\na.jpg,3.5\nc.jpg,-1\n",
		"title alone.csv":      "My ratings\na.jpg,3.5\nc.jpg,-1\n",
		"title unknown.csv":    "Survey 2024,\nBild,Wert\na.jpg,3.5\nc.jpg,-1\n",
		"hint.csv":             "sep=;\nphoto;rating\na.jpg;3.5\nc.jpg;-1\n",
		"bare.csv":             "a.jpg,3.5\nb.jpg,n/a\nc.jpg,-1\n",
		"blanks.txt":           "a.jpg   3.5\nb.jpg NaN\nc.jpg\t-1\n",
		"blanks comma.txt":     "a.jpg 3,5\nc.jpg -1,0\n",
		"comment.txt":          "# my ratings, by me\n# photo rating\na.jpg 3.5\nc.jpg -1\n",
		"index.csv":            ",photo,smile\n0,a.jpg,3.5\n1,b.jpg,\n2,c.jpg,-1\n",
		"index bare.csv":       "0,a.jpg,3.5\n1,c.jpg,-1\n",
		"series.csv":           ",0\na.jpg,3.5\nc.jpg,-1\n",
		"extra.csv":            "id,AGE,RATING,File Name,comment\n1,30,3.5,a.jpg,\"two\nlines, \"\"quoted\"\"\"\n2,41,-1,c.jpg,5\" tall\n",
		"padded.csv":           " photo , rating \n \"a.jpg\" , 3.5 \n c.jpg\u00a0,\" -1 \"\n",
		"typed.csv":            "photo,rating\na.jpg,３.５\nc.jpg,−1\n",
		"pipes.dat":            "photo|rating\na.jpg|35e-1\nc.jpg|-1\n",
		"tabs.TSV":             "photo\trating\tcomment\na.jpg\t3.5\tgood, very\nc.jpg\t-1\tbad; very, very\n",
		"our scores.csv":       "id,score,low,high,rating,note\na.jpg,3,2,4,3.5,\nb.jpg,2,1,3,,\nc.jpg,0,-1,1,-1,\n",
		"our audit.csv":        "id,rating,expected,surprise\na.jpg,3.5,2,1\nc.jpg,-1,0,0.5\n",
		"lines.jsonl":          "{\"id\":\"a.jpg\",\"rating\":3.5}\n{\"id\":\"b.jpg\",\"rating\":NaN}\n\n{\"rating\":\"-1\",\"id\":\"c.jpg\",\"more\":{\"a\":\"NaN\"}}",
		"rating at last.jsonl": "{\"id\":\"b.jpg\"}\n{\"id\":\"a.jpg\",\"rating\":3.5}\n{\"id\":\"c.jpg\",\"rating\":-1}\n",
		"ratings.xlsx":         "",
		"lists.parquet":        "",
		"compressed.mat":       "",
	} {
		t.Run(name, func(t *testing.T) {
			r, err := Read(input(t, name, content), Layout{})
			testkit.Check(t, "a.jpg=3.5 c.jpg=-1", r.brief, err)
		})
	}
}

func TestKindsOfLabel(t *testing.T) {
	type options = Layout
	for i, test := range []struct {
		name, content string
		options       options
		want          string
	}{
		{"r.csv", "0,1\n5,0\n7,-2\n", options{}, "0=1 5=0 7=-2"},
		{"r.csv", "0,1\n5,2.5\n", options{}, "0=1 5=2.5"},
		{"r.csv", "id,rating\n007,1\nNA,2\n", options{}, "007=1 NA=2"},
		{"r.csv", "rating\n4\n\nNA\n2\n", options{}, "0=4 3=2"},
		{"r.txt", "my photo 1.jpg 3\nb.JPG 4\n", options{}, "my photo 1.jpg=3 b.JPG=4"},
		{"r.csv", "photo,rating\n", options{}, ""},
		{"r.csv", "photo;rating\na;3,125\nb;4\n", options{}, "a=3.125 b=4"},
		{"ratings.npy", "", options{}, "0=3.5 2=-1"},
		{"ratings.npy", "", options{Var: "X", Classes: []string{"digit"}}, "0='3.5' 2='-1'"},

		{"r.csv", "photo,smile,age,sex\na.jpg,1,,f\nb.jpg,,30,\nc.jpg,,,\n", options{Values: []string{"Smile", "age", "4"}},
			"a.jpg=1,NaN,'f' b.jpg=NaN,30,''"},
		{"r.csv", "code,other,v\n5,x,1\n6,y,2\n", options{Items: []string{"code"}, Values: []string{"v"}}, "5=1 6=2"},
		{"r.csv", "photo,kind\na.jpg,Cat\nb.jpg, cat\nc.jpg,NA\nd.jpg,none\n", options{}, "a.jpg='Cat' b.jpg='Cat' d.jpg='none'"},
		{"r.csv", "cat,ann\ncat,bob\n", options{}, "ann='cat' bob='cat'"},
		{"r.txt", "a.jpg cat\nb.jpg dog\n", options{}, "a.jpg='cat' b.jpg='dog'"},
		{"r.csv", "id,class\n4,1.0\n9,2.0\n", options{}, "4='1' 9='2'"},
		{"r.csv", "id,digit\n4,1\n9,2\n", options{Classes: []string{"digit"}}, "4='1' 9='2'"},
		{"r.csv", "id,a_score,a_low,a_high,a_rating,a_probability,b_score,b_low,b_high,b_rating\nx,7,,,7,0.9,1,0,2,1.5\n", options{}, "x='7',1.5"},
		{"plain.mat", "", options{Var: "X"}, "a.jpg='2' b.jpg='1' c.jpg='2'"},
		{"plain.mat", "", options{Values: []string{"Y"}}, "a.jpg=2 b.jpg=1 c.jpg=2"},
		{"own.npz", "", options{}, "a.jpg='2' b.jpg='1' c.jpg='2'"},

		{"r.csv", "Rater,Filename,Rating,original Rating\n1,a.jpg,2,\n2,a.jpg,3,4\n", options{}, "a.jpg@1=2 a.jpg@2=3"},
		{"r.csv", "ann,a.jpg,2\nbob,a.jpg,3\n", options{}, "a.jpg@ann=2 a.jpg@bob=3"},
		{"r.csv", "subject,image,score\n1,a,2\n2,a,3\n", options{}, "a@1=2 a@2=3"},
		{"r.csv", "subject,image,score\n1,a,2\n1,b,3\n", options{}, "a=2 b=3"},
		{"r.csv", "photo,rater 1,rater 2\na.jpg,1,2\nb.jpg,,5\n", options{}, "a.jpg@rater 1=1 a.jpg@rater 2=2 b.jpg@rater 2=5"},

		{"r.csv", ",filename,3,1,2,mean\n0,a.jpg,4,0,1,2.8\n1,b.jpg,0,0,0,\n", options{}, "a.jpg=[1 2 3] [0 1 4]"},
		{"r.csv", "Bild,1,2\na.jpg,0.25,0.75\n", options{}, "a.jpg=[1 2] [0.25 0.75]"},
		{"r.csv", "photo,count_1,count_2\na,1,2\nb,7,\n", options{}, "a=[1 2] [1 2] b=[1 2] [7 0]"},
		{"r.csv", "photo,1,2,mean\na.jpg,1,1,1.5\n", options{Values: []string{"mean"}}, "a.jpg=1.5"},

		{"r.csv", "Loser,Winner,judge\n1,2,ann\n3,1,bob\n", options{}, "2>1@ann 1>3@bob"},
		{"r.csv", "a.jpg,b.jpg\nc.jpg,a.jpg,b.jpg\n", options{}, "a.jpg>b.jpg c.jpg>a.jpg>b.jpg"},
		{"r.txt", "a.jpg b.jpg c.jpg\nc.jpg a.jpg\n", options{}, "a.jpg>b.jpg>c.jpg c.jpg>a.jpg"},
		{"r.csv", "rank1,rank2,rank3\n4,2,9\n2,9,\n", options{}, "4>2>9 2>9"},
		{"r.jsonl", `{"ranking":["a","b"],"rater":1}` + "\n" + `{"ranking":["c","a","b"],"rater":2}`, options{}, "a>b@1 c>a>b@2"},
		{"r.csv", "left,right,winner\na,b,b\na,c,left\nb,c,\n", options{}, "b>a a>c"},
		{"r.csv", "list,photo,rank\n1,a,2\n2,a,1\n1,b,1\n2,c,2\n", options{}, "b>a a>c"},

		{"r.csv", "photo,rating\na.jpg,3\nb.jpg,4o\nc.jpg,2\n", options{}, `error: r.csv: row 3…"4o" is not a number`},
		{"r.csv", "img1,x\nimg2,4\nimg3,2\n", options{}, `error: row 1…"x" is not a number`},
		{"r.csv", "ann,3x\nbob,4\ncy,2\n", options{}, `error: row 1…"3x" is not a number`},
		{"r.csv", strings.Repeat("1\n", grid.MaxRows+1), options{}, "error: more than 20000000 rows"},
		{"r.csv", "photo,rating\na.jpg,3/5\nb.jpg,4/5\n", options{}, "error: row 2…Layout.Classes"},
		{"r.csv", "photo,rating\na.jpg,inf\nb.jpg,4\n", options{}, "error: row 2"},
		{"r.csv", "photo,rating\na.jpg,\"1,234\"\nb.jpg,4\n", options{}, "error: row 2…thousands"},
		{"r.csv", "photo;rating\na.jpg;1.234\nb.jpg;4,5\n", options{}, "error: row 2…thousands"},
		{"r.csv", "photo,rating\na.jpg,4\nb.jpg,3,5\n", options{}, "error: row 3 has 3 cells"},
		{"r.csv", "photo,rating,comment\na.jpg,4,\"nice\nb.jpg,3,\n", options{}, "error: row 2 opens a quote"},
		{"r.csv", "photo,rating,comment\na.jpg,4,\"nice\nb.jpg,3,\"so so\n", options{}, "error: row 2 opens a quote"},
		{"r.csv", "photo,rating\na.jpg,4\n,3\n", options{}, "a.jpg=4"},
		{"r.csv", "photo,smile,age\na.jpg,1,30\n", options{}, "error: Layout.Values smile; or Layout.Values age; or"},
		{"r.csv", "photo,1,2,3\na.jpg,4,5,4\nb.jpg,1,2,1\n", options{}, "error: Layout.Values 1,2,3 Layout.Form raters"},
		{"r.csv", "photo,smile\na.jpg,1\n", options{Values: []string{"age"}}, `error: no column "age"…"smile"`},
		{"r.csv", "a.jpg\nb.jpg\n", options{}, "error: no column of ratings"},
		{"r.csv", "photo,rating\na.jpg,\x1b[2J\nb.jpg,1\n", options{}, `error: "\x1b[2J"`},
		{"r.csv", "winner,loser\na,a\na,b\n", options{}, "a>b"},
		{"r.csv", "photo,rank\na,1\nb,1\n", options{}, "error: rows 2 and 3…Layout.Values"},
		{"r.csv", "photo,n1,n2\na,-1,2\n", options{}, "error: row 2…negative"},
		{"r.csv", "\x00\x00\x01\x02", options{}, "error: not a text table"},
		{"r.xlsx", "photo,rating\n", options{}, "error: r.xlsx…Excel workbook"},
		{"r.parquet", "photo,rating\n", options{}, "error: r.parquet…not a whole Parquet"},
		{"r.jsonl", "{\"id\":1}\n[1]", options{}, "error: row 2…JSON object"},
		{"ratings.xlsx", "", options{Var: "sheet"}, "error: no column of ratings"},
		{"two.mat", "", options{}, `error: needs a vector…"dataY" (4×3)`},
	} {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			r, err := Read(input(t, test.name, test.content), test.options)
			testkit.Check(t, test.want, r.brief, err)
		})
	}
}

func TestRatingsKnowTheirRowsAndItems(t *testing.T) {
	r := testkit.Must(Read(testkit.File(t, "r.csv", "Title\n\nphoto,rating,age\nB,1,\"3\n\"\nc,,\nz,2,4\n"), Layout{}))
	items, err := r.Items([]string{"a.jpg", "b.jpg"})
	testkit.Check(t, "[4 7] [1 -1] [age]", func() string { return fmt.Sprint(r.Rows, items, r.Ignored) }, err)

	r = testkit.Must(Read("../table/testdata/ratings.npy", Layout{}))
	items, err = r.Items([]string{"x", "y", "z"})
	testkit.Check(t, "[0 2]", func() string { return fmt.Sprint(items) }, err)
	_, err = r.Items([]string{"x", "y"})
	testkit.Check(t, "error: has 3 values…2 items", r.brief, err)

	if _, err := Read(testkit.File(t, "r.csv", "\n"), Layout{}); !errors.Is(err, table.ErrEmpty) {
		t.Errorf("an empty file gave %v", err)
	}
}

func TestNamesAndLabels(t *testing.T) {
	for content, want := range map[string]string{
		"a.jpg 3\nb c.jpg 4\n":                    "a.jpg|b c.jpg",
		"my photo.jpg\nx, y.jpg\nb.jpg\n":         "my photo.jpg|x, y.jpg|b.jpg",
		"Ann Lee\nBob Ray\n":                      "Ann Lee|Bob Ray",
		"id\n7\n3\n":                              "7|3",
		"0\n1\n2\n":                               "0|1|2",
		",path,x\n0,a,1\n1,b,1\n":                 "a|b",
		"Bild\na.jpg\nb.jpg\n":                    "a.jpg|b.jpg",
		"first one\n":                             "first one",
		"id\n":                                    "error: lists no names",
		"photo,rating\na.jpg,1\n,2\n":             "error: row 3 has no name",
		"x" + strings.Repeat(",", 1<<21) + "\n\n": "error: row 1…columns, the limit",
	} {
		names, err := table.ReadNames(table.File(testkit.File(t, "names.txt", content)))
		testkit.Check(t, want, func() string { return strings.Join(names, "|") }, err)
	}
	for _, test := range []struct{ name, content, column, want string }{
		{"l.csv", "photo,person,rating\na,7,1\nb,,2\nc,8,3\n", "", "[a c] [7 8]"},
		{"l.csv", "photo,person,sex\na,7,f\n", "Sex", "[a] [f]"},
		{"l.csv", "photo,person,sex\na,7,f\n", "", `error: "person", "sex"`},
		{"plain.mat", "", "", "[a.jpg b.jpg c.jpg] [2 1 2]"},
	} {
		names, labels, err := readLabels(input(t, test.name, test.content), test.column)
		testkit.Check(t, test.want, func() string { return fmt.Sprint(names, labels) }, err)
	}
}

// The three files were tallied independently, so they check each other.
func TestPublishedRatingsAgree(t *testing.T) {
	read := func(name string) *Records {
		return testkit.Must(Read(testkit.Shared(t, "data/scut-fbp5500/"+name), Layout{}))
	}
	means, counts, singles := read("All_labels.txt"), read("distribution.csv"), read("CM_Ratings.xlsx")
	if len(means.Names) != 5500 || len(counts.Names) != 5500 || len(singles.Raters) != 45000 {
		t.Fatalf("%d, %d and %d records", len(means.Names), len(counts.Names), len(singles.Raters))
	}
	fromCounts, fromSingles := make([]float64, 5500), make([]float64, 5500)
	for i, item := range testkit.Must(counts.Items(means.Names)) {
		for k, level := range counts.Distribution.Levels {
			fromCounts[item] += level * counts.Distribution.Counts.At(i, k) / 60
		}
	}
	for i, item := range testkit.Must(singles.Items(means.Names)) {
		fromSingles[item] += singles.Columns[0].Values[i] / 60
	}
	testkit.Close(t, "means of the distributions", fromCounts, means.Columns[0].Values, 1e-6)
	for item, mean := range fromSingles {
		if (mean > 0) != strings.HasPrefix(means.Names[item], "CM") || mean > 0 && math.Abs(mean-fromCounts[item]) > 1e-6 {
			t.Fatalf("%s: its single ratings give %v, want %v", means.Names[item], mean, fromCounts[item])
		}
	}
}

func TestPublishedMATFiles(t *testing.T) {
	for name, want := range map[string]string{"COIL20.mat": "1440 1024 20", "USPS.mat": "11000 256 10"} {
		path := testkit.Shared(t, "data/mat/"+name)
		x := testkit.Must(table.ReadFeatures(t.Context(), path, table.FeatureOptions{})).Views[0].X
		r, err := Read(path, Layout{})
		testkit.Check(t, want, func() string {
			return fmt.Sprint(x.Rows, x.Cols, len(slices.Compact(slices.Sorted(slices.Values(r.Columns[0].Classes)))))
		}, err)
	}
}

func readLabels(path, column string) (names, labels []string, err error) {
	file, err := OpenLabels(table.File(path), column, Layout{})
	if err != nil {
		return nil, nil, err
	}
	r, err := file.Labels(nil)
	if err != nil {
		return nil, nil, err
	}
	return r.Names, r.Columns[0].Classes, nil
}
