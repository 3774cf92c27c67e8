package facefold

import (
	"go/scanner"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"facefold/encoder"
	"facefold/internal/drawn"
	"facefold/internal/seq"
	"facefold/internal/testkit"
)

func TestTheMainJobFromFiles(t *testing.T) {
	photos, faces := testkit.Photos(t, 80)
	request := Request{Inputs: []string{photos}, Ratings: []string{testkit.File(t, "ratings.csv", string(drawn.Ratings(faces[:50])))}}
	request.Photos.Encoder = encoder.Pixels
	data := testkit.Must(Open(t.Context(), request))
	scores := testkit.Must(data.Score(t.Context()))
	for _, row := range testkit.Must(data.Suggest(t.Context(), SuggestRequest{Count: 5, Avoid: []int{60}})).Singles {
		if row < 50 || row == 60 {
			t.Errorf("row %d was suggested, though rated or to be avoided", row)
		}
	}

	path := filepath.Join(t.TempDir(), "taste.facefold")
	testkit.Must(0, testkit.Must(data.Model(t.Context())).Save(path))
	predicted := &Scores{}
	for batch, err := range Predict(t.Context(), data.Library, PredictRequest{Model: testkit.Must(OpenModel(path))}) {
		predicted.Append(testkit.Must(batch, err))
	}
	of := func(s *Scores) []float64 {
		return seq.Tabulate(80, func(item int) float64 { return s.Columns[0].Estimates[item].Score })[50:]
	}
	if pc := stat.Correlation(of(scores), of(predicted), nil); !(pc > 0.999) {
		t.Errorf("the saved model agrees with the scores at %.4f", pc)
	}
}

// Go and Python users have no flags; the program's adapter adds them.
func TestTheLibraryNamesNoFlag(t *testing.T) {
	flag := regexp.MustCompile(`(^|[ "(])--[a-z]`)
	testkit.Must(0, filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if slices.Contains([]string{"cmd", "bench", "examples", ".tools"}, path) {
			return filepath.SkipDir
		}
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		var s scanner.Scanner
		source := testkit.Must(os.ReadFile(path))
		s.Init(token.NewFileSet().AddFile(entry.Name(), -1, len(source)), source, nil, 0)
		for _, kind, text := s.Scan(); kind != token.EOF; _, kind, text = s.Scan() {
			if kind == token.STRING && flag.MatchString(text) {
				t.Errorf("%s: %s", path, text)
			}
		}
		return nil
	}))
}
