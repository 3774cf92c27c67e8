package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"facefold/internal/testkit"
)

func TestTheReportOfAFeatureFileNamesASlip(t *testing.T) {
	features, ratings, classes, random := "id,x,y\n", "id,rating\n", "id,kind\n", testkit.Random(1)
	for i := range 80 {
		x := random.Float64()
		features += fmt.Sprintf("item%d,%g,%g\n", i, x, random.Float64())
		classes += fmt.Sprintf("item%d,%s\n", i, []string{"left", "right"}[int(2*x)])
		if i == 7 {
			x += 2
		}
		if i < 60 {
			ratings += fmt.Sprintf("item%d,%.2f\n", i, x+0.02*random.NormFloat64())
		}
	}
	input, report := testkit.File(t, "points.csv", features), filepath.Join(t.TempDir(), "report.html")
	mustRun(t, "score", input, "--ratings", testkit.File(t, "ratings.csv", ratings), "--report", report)
	page := string(testkit.Must(os.ReadFile(report)))
	_, suspects, _ := strings.Cut(page, `id="suspects"`)
	_, first, _ := strings.Cut(suspects, "<figure")
	if !strings.HasPrefix(first, ` class="tile" title="item7 `) || !strings.Contains(page, "correlation of about") {
		t.Errorf("the suspects are %.600s", suspects)
	}
	if strings.Contains(page, filepath.Dir(input)) || strings.Contains(page, "NaN") {
		t.Error("the report shows the input's folder, or NaN")
	}
	mustRun(t, "score", input, "--ratings", testkit.File(t, "classes.csv", classes), "--report", report)
	if page = string(testkit.Must(os.ReadFile(report))); !strings.Contains(page, "<h2>right</h2>") || !strings.Contains(page, "Rated left") || strings.Contains(page, "NaN") || strings.Contains(page, "ZgotmplZ") {
		t.Error("the report of classes lacks a class, or has NaN")
	}
}
