package ratings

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
		return filepath.Join("../table/testdata", name)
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

// brief writes each record as name@rater=values, or as a ranked list.
func (r *Records) brief() string {
	var records []string
	for i := range r.Rows {
		var name string
		var values []string
		if r.Comparisons != nil {
			name = strings.Join(r.Comparisons[i], ">")
		} else {
			name = r.Names[i]
		}
		if r.Raters != nil {
			name += "@" + r.Raters[i]
		}
		for _, column := range r.Columns {
			if column.Classes != nil {
				values = append(values, "'"+column.Classes[i]+"'")
			} else {
				values = append(values, fmt.Sprint(column.Values[i]))
			}
		}
		if r.Distribution != nil {
			values = append(values, fmt.Sprint(r.Distribution.Levels, r.Distribution.Counts.Row(i)))
		}
		records = append(records, strings.TrimSuffix(name+"="+strings.Join(values, ","), "="))
	}
	return strings.Join(records, " ")
}
