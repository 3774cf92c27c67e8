package table

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"facefold/internal/grid"
	"facefold/internal/testkit"
)

var awkwardNames = []string{
	"=1+1.jpg", "'=already.jpg", "'plain.jpg", "+x", "-x", "@x", "\t=x", " padded ", "-5", "007", "NA", "1e5", "# one", "id",
	`a "b", c;d|e.jpg`, "two\r\nlines", "<b>&amp;</b>", "\x1b[31mred", "_x0041_", "_x005F_", "```", "é 한글 😀", "sep=;", "a;=1",
}

var tableExtensions = []string{".csv", ".tsv", ".txt", ".xlsx", ".jsonl", ".parquet"}

func scoresOf(ids []string, ratings []float64) Result {
	return Result{Columns: []ResultColumn{
		{Name: "id", Text: ids}, {Name: "score", Numbers: ratings}, {Name: "low", Numbers: ratings}, {Name: "high", Numbers: ratings},
		{Name: "rating", Numbers: ratings}, {Name: "note", Text: make([]string, len(ids))},
	}}
}

// reserved are the characters that a worksheet cannot give back.
var reserved = regexp.MustCompile(`[\x{2400}-\x{241f}\x{fffe}\x{ffff}]`)

// readBack returns the ids and the ratings of a table of scores.
func readBack(path string) (ids []string, ratings []float64) {
	g := testkit.Must(grid.Read(path, ""))
	for _, row := range g.Body {
		ids = append(ids, row.Cell(0))
		ratings = append(ratings, testkit.Must(g.NumberAt(row, testkit.Must(g.Column("rating")))))
	}
	return ids, ratings
}

func TestOurTablesReadBack(t *testing.T) {
	folder := t.TempDir()
	name := rapid.OneOf(rapid.SampledFrom(awkwardNames), rapid.String(), rapid.StringOf(rapid.RuneFrom([]rune("='\", \t\n\r;_x0A.-1"))))
	rapid.Check(t, func(t *rapid.T) {
		ids := rapid.SliceOfN(name.Filter(func(id string) bool { return strings.TrimSpace(id) != "" && !reserved.MatchString(id) }), 1, 6).Draw(t, "ids")
		ratings := rapid.SliceOfN(rapid.Float64(), len(ids), len(ids)).Draw(t, "ratings")
		path := filepath.Join(folder, "scores"+rapid.SampledFrom(tableExtensions).Draw(t, "format"))
		if err := scoresOf(append(ids, "unrated"), append(ratings, math.NaN())).WriteFile(path); err != nil {
			t.Fatal(err)
		}
		names, values := readBack(path)
		if !slices.Equal(names, append(ids, "unrated")) {
			t.Fatalf("read %q", names)
		}
		for i, want := range ratings { // a worksheet keeps 15 digits
			if value := values[i]; value != want && (filepath.Ext(path) != ".xlsx" || math.Abs(value/want-1) > 1e-14) {
				t.Fatalf("read %v, want %v", value, want)
			}
		}
	})
}

func TestFormulasAreInert(t *testing.T) {
	var text strings.Builder
	err := Result{Columns: []ResultColumn{
		{Name: "id", Text: []string{"=A1", "+a", "-a", "@a", "a;=A1", "-5"}},
		{Name: "=x", Numbers: []float64{-1, math.NaN(), 1e6, 1e-7, 0.1, 0}},
	}}.WriteCSV(&text)
	testkit.Check(t, "id,'=x\n'=A1,-1\n'+a,\n'-a,1000000\n'@a,1e-07\n\"a;=A1\",0.1\n-5,0\n", text.String, err)
}

func TestResultInParts(t *testing.T) {
	for _, extension := range tableExtensions {
		path := filepath.Join(t.TempDir(), "scores"+extension)
		write := func(last error) error {
			return WriteResultFile(path, func(yield func(Result, error) bool) {
				_ = yield(scoresOf([]string{"a"}, []float64{1}), nil) && yield(scoresOf(nil, []float64{}), nil) && yield(scoresOf([]string{"b"}, []float64{2}), last)
			})
		}
		if err := write(os.ErrClosed); !errors.Is(err, os.ErrClosed) || len(testkit.Must(os.ReadDir(filepath.Dir(path)))) > 0 {
			t.Errorf("%s: a failed stream gave %v, or left a file", extension, err)
		}
		err := write(nil)
		testkit.Check(t, "[a b] [1 2]", func() string { return fmt.Sprint(readBack(path)) }, err)
	}
}

func TestANameThatIsNotUTF8IsSpelledAsInAURL(t *testing.T) {
	for _, extension := range tableExtensions {
		path := filepath.Join(t.TempDir(), "scores"+extension)
		testkit.Must(0, scoresOf([]string{"caf\xe9.jpg"}, []float64{1}).WriteFile(path))
		testkit.Check(t, "[caf%E9.jpg] [1]", func() string { return fmt.Sprint(readBack(path)) }, nil)
	}
}

func TestResultsThatCannotBeWritten(t *testing.T) {
	for _, test := range []struct {
		name   string
		result Result
		want   string
	}{
		{"s.xls", scoresOf([]string{"a"}, []float64{1}), `error: ".xls"…use .csv`},
		{"s.csv", scoresOf([]string{"a"}, []float64{1, 2}), `error: "score" has 2 rows`},
		{"s.csv", scoresOf([]string{"a"}, []float64{math.Inf(1)}), "error: infinite"},
		{"s.xlsx", Result{Columns: []ResultColumn{{Name: "id", Text: make([]string, 1<<20)}}}, "error: 1048576 rows at most"},
	} {
		err := test.result.WriteFile(filepath.Join(t.TempDir(), test.name))
		testkit.Check(t, test.want, func() string { return "a file" }, err)
	}
}

func BenchmarkWriteMillionScores(b *testing.B) {
	result := scoresOf(randomFeatures(1e6, 1).IDs, testkit.Normal[float64](testkit.Random(1), 1e6, 1).Data)
	for _, extension := range []string{".csv", ".jsonl", ".parquet", ".xlsx"} {
		b.Run(extension, func(b *testing.B) {
			for path := filepath.Join(b.TempDir(), "scores"+extension); b.Loop(); {
				if err := result.WriteFile(path); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
