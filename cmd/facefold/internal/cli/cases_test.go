package cli

import (
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"facefold/internal/seq"
	"facefold/internal/testkit"
	"facefold/table"
)

// enterCase moves into a copy of a shared case, and returns its command's arguments.
func enterCase(t *testing.T, name string) []string {
	folder := t.TempDir()
	testkit.Must(0, os.CopyFS(folder, os.DirFS(testkit.Shared(t, "cases/"+name))))
	t.Chdir(folder)
	t.Setenv("FACEFOLD_CACHE", t.TempDir())
	return strings.Fields(string(testkit.Must(os.ReadFile("cmd"))))[1:]
}

func TestPublishedLayoutsOfRatings(t *testing.T) {
	// These stop, and say what they need. With the flags, unless there are none, they give the expected values.
	stops := map[string][2]string{
		"cvat-xml": {"XML"}, "labelstudio-json": {"nested JSON"}, "xlsx-date-cell": {`row 6, "rating": "2026-05-04"`},
		"id-in-parts":           {"--name", "--name {image}.{dst_type}.{dst_lev}.png"},
		"long-trait-column":     {"--where attribute=", "--where attribute=trustworthy --trait-column none"},
		"rater-columns-by-name": {"--as raters", "--as raters"},
	}
	for _, entry := range testkit.Must(os.ReadDir(testkit.Shared(t, "cases/ratings"))) {
		t.Run(entry.Name(), func(t *testing.T) {
			args := enterCase(t, "ratings/"+entry.Name())
			if stop, stopped := stops[entry.Name()]; stopped {
				run(t, args...).want(t, statusFailed, stop[0])
				if args = append(args, strings.Fields(stop[1])...); stop[1] == "" {
					return
				}
			} else if entry.Name() == "mturk-rejected-rows" {
				run(t, args...).want(t, statusDone, "Approved, Rejected")
				args = append(args, "--where", "AssignmentStatus!=rejected")
			}
			got, expected := mustRun(t, args...).columns(), string(testkit.Must(os.ReadFile("expected.txt")))
			if !strings.Contains(expected, "id,value") {
				return // see TestTheSameInAnotherForm
			}
			var scores, values []float64
			for line := range strings.Lines(expected[strings.Index(expected, "id,value")+len("id,value\n"):]) {
				id, text, _ := strings.Cut(strings.TrimSpace(line), ",")
				row, value := slices.Index(got["id"], id), testkit.Must(strconv.ParseFloat(text, 64))
				scores, values = append(scores, testkit.Must(strconv.ParseFloat(got["score"][row], 64))), append(values, value)
				if rating, _ := strconv.ParseFloat(got["rating"][row], 64); math.Abs(rating-value) > 1e-4 && !strings.Contains(expected, "comparisons") {
					t.Errorf("%s is rated %q, want %v", id, got["rating"][row], value)
				}
			}
			rated := len(seq.Filter(got["rating"], func(cell string) bool { return cell != "" }))
			if pc := stat.Correlation(scores, values, nil); strings.Contains(expected, "comparisons") && (rated > 0 || pc < 0.3) {
				t.Errorf("%d ratings, and scores that correlate at %.2f", rated, pc)
			} else if rated != 0 && rated != len(values) {
				t.Errorf("%d items are rated, want %d", rated, len(values))
			}
		})
	}
}

func TestLayoutsThatWereMisread(t *testing.T) {
	for name, c := range map[string]struct {
		status int
		said   string
	}{
		"answer-column-not-offered":      {statusDone, `ratings from "val"`},
		"class-votes-as-scale":           {statusFailed, "--as distribution"},
		"hf-class-label":                 {statusDone, "Read 18 ratings"},
		"names-without-blanks":           {statusDone, `names from "theme"`},
		"one-rater-on-another-scale":     {statusFailed, "those of r0"},
		"participants-beside-traits":     {statusDone, "by 4 raters"},
		"rating-beside-numbered-columns": {statusDone, `ratings from "rating"`},
		"reaction-time-beside-answer":    {statusDone, `ratings from "response"`},
		"stray-cell-unnamed-column":      {statusDone, "Read 12 ratings"},
		"survey-with-total-row":          {statusDone, "1 row of totals"},
		"votes-of-three-raters":          {statusFailed, "--as raters"},
		"wide-two-traits":                {statusDone, "arousal:"},
	} {
		t.Run(name, func(t *testing.T) {
			args := enterCase(t, "layouts/"+name)
			if next := slices.Index(args, "facefold"); next >= 0 { // the case has a second command
				args = args[:next]
			}
			run(t, args...).want(t, c.status, c.said)
		})
	}
}

func TestTheSameInAnotherForm(t *testing.T) {
	for _, c := range [][3]string{
		{"ratings/xlsx-formulas", "x_uncached", "x_plain"}, {"ratings/xlsx-merged", "x_merged_rater", "x_long"}, {"ratings/xlsx-merged", "x_merged_rater", "x_merged_photo"},
		{"features/parquet-lz4", "mixed_lz4", "mixed_snappy"}, {"features/xlsx-date-column", "f_date.xlsx", "f_date.csv"},
	} {
		t.Run(c[2], func(t *testing.T) {
			args := enterCase(t, c[0])
			scores := func(args []string) []float64 {
				return seq.Map(mustRun(t, args...).columns()["score"], func(cell string) float64 { return testkit.Must(strconv.ParseFloat(cell, 64)) })
			}
			testkit.Close(t, "scores", scores(args), scores(seq.Map(args, strings.NewReplacer(c[1], c[2]).Replace)), 1e-3)
		})
	}
}

func TestParquetWithEmptyPages(t *testing.T) {
	if got := mustRun(t, enterCase(t, "features/parquet-small-pages")...).stdout; !strings.Contains(got, " 40\n") {
		t.Error(got)
	}
}

func TestOddPhotosAndPreviews(t *testing.T) {
	for name, c := range map[string]struct {
		count int
		alike [][]string
	}{
		"apple-library-previews": {3, nil}, "immich-thumbs": {3, nil},
		"heic-variants":         {6, [][]string{{"h_brand_heic.heic", "h_brand_mif1.heic"}, {"h_limited.heic", "h_vui_limited.heic"}}},
		"jpeg-3x1-sampling":     {2, [][]string{{"odd.jpg", "plain.png"}}},
		"jpeg-orientation":      {4, [][]string{{"j_exif_after_xmp.jpg", "j_exif_after_fill.jpg"}, {"j_exif_after_xmp.jpg", "j_xmp_orientation.jpg"}}},
		"jpeg-samsung-panorama": {2, [][]string{{"panorama.jpg", "plain.jpg"}}},
	} {
		t.Run(name, func(t *testing.T) {
			said := mustRun(t, enterCase(t, "photos/"+name)...).stderr
			f := testkit.Must(table.ReadFeatures(t.Context(), "out.npz", table.FeatureOptions{}))
			if len(f.IDs) != c.count || slices.Contains(f.Missing, true) || strings.Contains(said, "preview files") != (c.alike == nil) {
				t.Fatalf("%q with the notes %q; it said %s", f.IDs, f.Notes, said)
			}
			for _, pair := range c.alike {
				testkit.Close(t, pair[1], f.Views[0].X.Row(slices.Index(f.IDs, pair[1])), f.Views[0].X.Row(slices.Index(f.IDs, pair[0])), 0.04)
			}
		})
	}
}

func TestCasesThatWereWrongInSilence(t *testing.T) {
	run(t, enterCase(t, "features/distance-matrix-as-features")...).want(t, statusFailed, "matrix of distances")
	run(
		t,
		enterCase(t, "features/fractional-dimension-message")...).want(t, statusUsage, "--dimension", "must be an integer")
	got := mustRun(t, enterCase(t, "features/unlike-group-no-note")...).columns()
	for row, id := range got["id"] {
		if strings.HasPrefix(id, "child") != (got["note"][row] != "") {
			t.Errorf("%s has the note %q", id, got["note"][row])
		}
	}
}
