package ratings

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
		return filepath.Join("../table/testdata", name)
	}
	return testkit.File(t, name, content)
}

func contentOf(path string) string { return string(testkit.Must(os.ReadFile(path))) }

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
