package table

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"facefold/internal/testkit"
)

func tempFile(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

// input returns a file of the given content or, without content, the fixture of that name.
func input(t testing.TB, name, content string) string {
	if content == "" {
		return filepath.Join("testdata", name)
	}
	return tempFile(t, name, content)
}

func contentOf(path string) string { return string(testkit.Must(os.ReadFile(path))) }

// check compares a result with want. A want that starts with "error: " lists phrases of the error, between "…".
func check(t testing.TB, want string, got func() string, err error) {
	t.Helper()
	phrases, wantError := strings.CutPrefix(want, "error: ")
	switch {
	case err == nil && got() != want:
		t.Errorf("got  %s\nwant %s", got(), want)
	case err != nil && !wantError:
		t.Errorf("got  error: %v\nwant %s", err, want)
	case err != nil:
		for phrase := range strings.SplitSeq(phrases, "…") {
			if !strings.Contains(err.Error(), phrase) {
				t.Errorf("the error lacks %q: %v", phrase, err)
			}
		}
	}
}

// brief writes each item as id=values, with "|" between views and "-" for none.
func (f *Features) brief() string {
	var items []string
	for i, id := range f.IDs {
		var views []string
		for _, view := range f.Views {
			row := make([]float64, view.X.Cols)
			view.ReadRow(i, row)
			views = append(views, strings.ReplaceAll(strings.Trim(fmt.Sprint(row), "[]"), " ", ","))
		}
		if f.Missing[i] {
			views = []string{"-"}
		}
		items = append(items, id+"="+strings.Join(views, "|"))
	}
	return strings.Join(items, " ")
}
