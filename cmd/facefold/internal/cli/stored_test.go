package cli

import (
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"facefold"
	"facefold/encoder"
	"facefold/internal/testkit"
	"facefold/library"
	"facefold/ratings"
)

// version1 names a file that release 0.1.0 wrote.
func version1(name string) string { return filepath.Join(testkit.Root(), "testdata", "version1", name) }

func TestVersion1ModelsPredictAsTheyDid(t *testing.T) {
	predictions := testkit.Must(txtar.ParseFile(version1("predictions.txt"))).Files
	if models := testkit.Must(filepath.Glob(version1("models/*"))); len(models) != len(predictions) || len(models) < 70 {
		t.Fatalf("%d models and %d tables", len(models), len(predictions))
	}
	near := func(a, b string) bool {
		got, gotErr := strconv.ParseFloat(a, 64)
		want, wantErr := strconv.ParseFloat(b, 64)
		return a == b || gotErr == nil && wantErr == nil && got-want < 1e-5 && want-got < 1e-5
	}
	for _, file := range predictions {
		got, want := mustRun(t, "predict", version1("models/"+file.Name), version1("new.csv")), outcome{stdout: string(file.Data)}
		if !maps.EqualFunc(got.columns(), want.columns(), func(a, b []string) bool { return slices.EqualFunc(a, b, near) }) {
			t.Errorf("%s gives\n%swant\n%s", file.Name, got.stdout, want.stdout)
		}
	}
}

func TestVersion1FeatureFilesOpen(t *testing.T) {
	want := slices.Concat(make([]float32, 2048), slices.Repeat([]float32{1}, 2048))
	for _, extension := range strings.Fields("npz parquet csv xlsx jsonl") {
		items := testkit.Must(facefold.Load(t.Context(), []string{version1("embedded." + extension)}, library.Options{}))
		if !slices.Equal(items.IDs, []string{"=grey.pgm", "empty.jpg"}) || !slices.Equal(items.Views[0].X.Data, want) ||
			!strings.HasPrefix(items.Notes[1], "unreadable") || items.Source.Encoder().Encoder != encoder.Pixels {
			t.Errorf("%s: %q, %q, %v", extension, items.IDs, items.Notes, items.Source)
		}
	}
}

func TestVersion1RatingsOpen(t *testing.T) {
	for _, extension := range strings.Fields("csv tsv xlsx jsonl") {
		got := testkit.Must(ratings.Read(version1("rated."+extension), ratings.Layout{}))
		if !slices.Equal(got.Names, strings.Fields("é3.pgm é2.pgm é3.pgm é3.pgm")) || !slices.Equal(got.Raters, strings.Fields("ann ann ann bob")) ||
			!slices.Equal(got.Columns[0].Values, []float64{2, 5, 3, 2}) {
			t.Errorf("%s: %+v", extension, got)
		}
	}
}
