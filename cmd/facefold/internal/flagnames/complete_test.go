package flagnames

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"facefold/internal/testkit"
)

// goName matches such as Settings.Scale.
var goName = regexp.MustCompile(`\b[A-Z][A-Za-z]+\.[A-Z][A-Za-z]+\b`)

func TestNoMessageKeepsAGoName(t *testing.T) {
	testkit.Must(0, filepath.WalkDir(testkit.Root(), func(path string, entry fs.DirEntry, err error) error {
		if slices.Contains([]string{"bench", "examples", ".tools", "testdata", "python"}, entry.Name()) {
			return filepath.SkipDir
		}
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		ast.Inspect(testkit.Must(parser.ParseFile(token.NewFileSet(), path, nil, 0)), func(node ast.Node) bool {
			if text, ok := node.(*ast.BasicLit); ok && strings.Contains(text.Value, " ") {
				if name := goName.FindString(In(text.Value)); name != "" {
					t.Errorf("%s shows %s in %s", path, name, text.Value)
				}
			}
			return true
		})
		return nil
	}))
}
