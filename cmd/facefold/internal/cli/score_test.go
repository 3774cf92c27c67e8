package cli

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"facefold/evaluate"
	"facefold/internal/drawn"
	"facefold/internal/testkit"
	"facefold/score"
)

// slope is 200 items, item0 to item199, whose true score follows their first two features.
type slope struct {
	features string
	truth    []float64
}

func newSlope(t *testing.T) (s slope) {
	x, text := testkit.Normal[float64](testkit.Random(1), 200, 4), "id,a,b,c,d\n"
	for i := range x.Rows {
		text += fmt.Sprintf("item%d,%g,%g,%g,%g\n", i, x.At(i, 0), x.At(i, 1), x.At(i, 2), x.At(i, 3))
		s.truth = append(s.truth, 3+math.Tanh(x.At(i, 0)/2)+math.Tanh(x.At(i, 1)/2))
	}
	s.features = testkit.File(t, "features.csv", text)
	return s
}

// ratings writes a header and a line for each of the first items.
func (s slope) ratings(t *testing.T, header string, count int, line func(i int) string) string {
	for i := range count {
		header += "\n" + line(i)
	}
	return testkit.File(t, "ratings.csv", header+"\n")
}

func (s slope) plainRatings(t *testing.T, count int) string {
	return s.ratings(t, "id,rating", count, func(i int) string { return fmt.Sprintf("item%d,%.1f", i, s.truth[i]) })
}

func numbersIn(cells []string) (values []float64) {
	for _, cell := range cells {
		values = append(values, testkit.Must(strconv.ParseFloat(cell, 64)))
	}
	return values
}

func TestScoreThenPredictOnPhotos(t *testing.T) {
	photos, faces := testkit.Photos(t, 40)
	testkit.Must(0, os.WriteFile(filepath.Join(photos, "broken.jpg"), []byte("\xff\xd8\xff cut"), 0o666))
	ratings, model := testkit.File(t, "ratings.csv", string(drawn.Ratings(faces[:20]))+"broken.jpg,4\nabsent.jpg,2\n"), filepath.Join(t.TempDir(), "m.facefold")
	out := mustRun(t, "score", photos, "--encoder", "pixels", "--ratings", ratings, "--scale", "1,5", "--save", model)
	out.want(t, statusDone, "No features for 1 item", "row 23: absent.jpg")
	scored := out.columns()
	const start = "id,score,low,high,rating,note,count,spread,fingerprint\nbroken.jpg,,,,4,"
	if !strings.HasPrefix(out.stdout, start) || len(scored["id"]) != 41 || scored["rating"][21] != "" {
		t.Fatal(out.stdout)
	}
	if low, high := numbersIn(scored["low"][1:]), numbersIn(scored["high"][1:]); slices.Min(low) < 1 || slices.Max(high) > 5 {
		t.Errorf("the intervals leave the scale: %v, %v", low, high)
	}
	predicted := mustRun(t, "predict", model, photos).columns()
	testkit.Close(t, "predicted", numbersIn(predicted["score"][1:]), numbersIn(scored["score"][1:]), 1e-4)
	run(t, "predict", model, newSlope(t).features).want(t, statusFailed, "do not match")
	run(t, "predict", ratings, photos).want(t, statusFailed, "not a facefold model")
}

func TestScoreSavesItsSummary(t *testing.T) {
	s, path := newSlope(t), filepath.Join(t.TempDir(), "summary.json")
	out := mustRun(t, "score", s.features, "--ratings", s.plainRatings(t, 60), "--summary", path, "--method", "nfme", "--graph-weight", "0.1")
	testkit.Close(t, "scores", numbersIn(out.columns()["score"]), s.truth, 0.1)
	var summary score.Summary
	testkit.Must(0, json.Unmarshal(testkit.Must(os.ReadFile(path)), &summary))
	if summary.Method != score.NFME || *summary.Parameters.GraphWeight != 0.1 || summary.Accuracy.PC < 0.98 {
		t.Errorf("%+v", summary)
	}
}

func TestScoreTakesEveryKindOfLabel(t *testing.T) {
	s := newSlope(t)
	side := func(i int) string { return []string{"low", "high"}[int(s.truth[i]/3)] }
	for name, c := range map[string]struct {
		header string
		line   func(i int) string
		flags  []string
		want   string
	}{
		"classes": {"id,class", func(i int) string { return fmt.Sprintf("item%d,%s", i, side(i)) }, nil, "id,score,low,high,rating,note,probability,p_high,p_low"},
		"distribution": {"id,1,2,3,4,5", func(i int) string {
			return fmt.Sprintf("item%d,%.0f,0,1,0,%.0f", i, 10*(5-s.truth[i]), 10*(s.truth[i]-1))
		}, nil, "id,score,low,high,rating,note,p_1,p_2,p_3,p_4,p_5"},
		"comparisons": {"winner,loser", func(i int) string {
			a, b := i, (7*i+3)%100
			if s.truth[a] < s.truth[b] {
				a, b = b, a
			}
			return fmt.Sprintf("item%d,item%d", a, b)
		}, nil, "id,score,low,high,rating,note"},
		"one rater": {"rater,id,rating", func(i int) string { return fmt.Sprintf("r%d,item%d,%.1f", i%3, i/2, s.truth[i/2]+float64(i%3)) },
			[]string{"--rater", "r1"}, "id,score,low,high,rating,note"},
		"two columns": {"id,age,side", func(i int) string { return fmt.Sprintf("item%d,%.1f,%s", i, s.truth[i], side(i)[:len(side(i))*(i%2)]) },
			[]string{"--column", "age,side"}, "id,age_score,age_low,age_high,age_rating,age_note,age_count,age_spread,side_score,side_low,side_high,side_rating,side_note,side_probability,side_p_high,side_p_low"},
	} {
		out := mustRun(t, append([]string{"score", s.features, "--ratings", s.ratings(t, c.header, 100, c.line)}, c.flags...)...)
		header, _, _ := strings.Cut(out.stdout, "\n")
		scores, best, worst := out.columns()[strings.Split(header, ",")[1]], slices.Index(s.truth, slices.Max(s.truth)), slices.Index(s.truth, slices.Min(s.truth))
		prefix := map[string]string{"two columns": "side_"}[name]
		if ordered := scores[best] == "high" && scores[worst] == "low" || name != "classes" && numbersIn(scores)[best] > numbersIn(scores)[worst]+1; header != c.want+","+prefix+"count,"+prefix+"spread" || !ordered {
			t.Errorf("%s: %s, with %s for the best and %s for the worst", name, header, scores[best], scores[worst])
		}
	}
}

func TestScoreExplainsWhatItCannotUse(t *testing.T) {
	s := newSlope(t)
	base := []string{"score", s.features, "--ratings", s.plainRatings(t, 30)}
	run(t, "score", s.features).want(t, statusUsage, "ratings")
	run(t, "score", s.features, "--ratings", s.plainRatings(t, 2)).want(t, statusFailed, "ratings.csv", "at least 3")
	run(t, append(base, "--scale", "1,3")...).want(t, statusFailed, "row ", "outside --scale")
	run(t, append(base, "--method", "ridge", "--width", "1")...).want(t, statusUsage, "has no width")
	run(t, append(base, "--rater", "ann")...).want(t, statusFailed, "names the raters")
	run(t, append(base, "--describe", "old", "young")...).want(t, statusFailed, "pooled view")
}

func TestSuggestListsUnratedItemsFromNoRatingsOn(t *testing.T) {
	s := newSlope(t)
	for _, rated := range []int{0, 2, 195} {
		ids := mustRun(t, "suggest", s.features, "--ratings", s.plainRatings(t, rated), "-n", "10").columns()["id"]
		isRated := func(id string) bool { return testkit.Must(strconv.Atoi(id[len("item"):])) < rated }
		if len(ids) != min(10, 200-rated) || slices.ContainsFunc(ids, isRated) {
			t.Errorf("after %d ratings: %v", rated, ids)
		}
	}
}

func TestAuditCorrectsACopyOnly(t *testing.T) {
	s, corrected := newSlope(t), filepath.Join(t.TempDir(), "corrected.csv")
	want := s.truth[7]
	s.truth[7] += 2
	ratings := s.plainRatings(t, 80)
	before := testkit.Must(os.ReadFile(ratings))
	out := mustRun(t, "audit", s.features, "--ratings", ratings, "--corrected", corrected)
	if !strings.HasPrefix(out.stdout, "id,rating,expected,surprise,row,similar,suspect\nitem7,") ||
		out.columns()["row"][0] != "9" {
		t.Fatal(out.stdout)
	}
	mended := outcome{stdout: string(testkit.Must(os.ReadFile(corrected)))}.columns()["rating"]
	if testkit.Close(t, "the corrected rating", numbersIn(mended[7:8]), []float64{want}, 0.03); string(testkit.Must(os.ReadFile(ratings))) != string(before) {
		t.Error("the original changed")
	}
	run(t, "audit", s.features, "--ratings", ratings, "--corrected", ratings).want(t, statusUsage, "also an input")
}

func TestEvaluateReportsEachProtocol(t *testing.T) {
	s, plot := newSlope(t), filepath.Join(t.TempDir(), "curve.svg")
	ratings := s.ratings(t, "id,rating,person", 120, func(i int) string { return fmt.Sprintf("item%d,%.2f,p%d", i, s.truth[i], i/4) })
	base := []string{"evaluate", s.features, "--ratings", ratings, "--column", "rating"}
	for flags, want := range map[string]struct{ results, rated int }{
		"--folds 3 --group person":                 {1, 80},
		"--rated 30,60 --repeats 2 --plot " + plot: {2, 30},
		"--method all --unseen --test " + testkit.File(t, "test.txt", "item1\nitem2\nitem3\nitem4\n"): {11, 116},
	} {
		var report evaluate.Report
		testkit.Must(0, json.Unmarshal([]byte(mustRun(t, slices.Concat(base, strings.Fields(flags), []string{"--json"})...).stdout), &report))
		if first := report.Results[0]; len(report.Results) != want.results || first.Rated != want.rated || first.Metrics[evaluate.PC].Mean < 0.95 {
			t.Errorf("%s: %+v", flags, report)
		}
	}
	if out := mustRun(t, base...).stdout; !strings.Contains(out, "spearman") || !strings.Contains(string(testkit.Must(os.ReadFile(plot))), "<svg") {
		t.Error(out)
	}
}

func TestSuggestedPairsBecomeARatingsFile(t *testing.T) {
	inProject(t)
	first := line(t, "suggest photos --pairs -n 15").want(t, statusDone).columns()
	verdicts := "left,right,winner\n"
	for i, left := range first["left"] {
		verdicts += fmt.Sprintf("%s,%s,%s\n", left, first["right"][i], max(left, first["right"][i]))
	}
	write("pairs.csv", verdicts)
	if next := line(t, "suggest photos --ratings pairs.csv -n 3").want(t, statusDone, "15 comparisons").columns(); len(next["left"]) != 3 || len(next["right"]) != 3 {
		t.Errorf("the next pairs are %v", next)
	}
	line(t, "score photos --ratings pairs.csv --scale 1,5").want(t, statusFailed, "--scale does not go with comparisons")
}

func TestScoreStatesItsFigureForTheItemsAndPredictForNewGroups(t *testing.T) {
	s, model := newSlope(t), filepath.Join(t.TempDir(), "m.facefold")
	groups := "id,shoot\n"
	for i := range s.truth {
		groups += fmt.Sprintf("item%d,s%d\n", i, i%8)
	}
	ratings := s.ratings(t, "id,rating", 60, func(i int) string {
		return fmt.Sprintf("item%d,%.2f", i, s.truth[i]+0.2*float64(i%8))
	})
	shoots := testkit.File(t, "shoots.csv", groups)
	scored := run(t, "score", s.features, "--ratings", ratings, "--group", shoots, "--save", model)
	scored.want(t, 0, "from their own group's ratings")
	report := filepath.Join(t.TempDir(), "report.html")
	mustRun(t, "predict", model, s.features, "--report", report)
	if !strings.Contains(string(testkit.Must(os.ReadFile(report))), "for new groups") {
		t.Error("the model's report does not say that its figure is for new groups")
	}
}
