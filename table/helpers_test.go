package table

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"facefold/internal/testkit"
)

// input returns a file of the given content or, without content, the fixture of that name.
func input(t testing.TB, name, content string) string {
	if content == "" {
		return filepath.Join("testdata", name)
	}
	return testkit.File(t, name, content)
}

func contentOf(path string) string { return string(testkit.Must(os.ReadFile(path))) }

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
