package cli

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"facefold/internal/drawn"
	"facefold/internal/seq"
	"facefold/internal/testkit"
)

// twoFactors has items on a plane, whose ratings follow a and ignore b. The first 60 are in old.csv, and 30 of those and 100 others in new.csv.
func twoFactors(t *testing.T) (a map[string]float64) {
	random, files := testkit.Random(1), map[string]string{"x.csv": "id,a,b\n", "by.csv": "id,a,b,side\n", "old.csv": "id,rating\n", "new.csv": "id,rating\n"}
	a = map[string]float64{}
	for i := range 300 {
		id, b := fmt.Sprint("p", i), random.NormFloat64()
		a[id] = random.NormFloat64()
		files["x.csv"] += fmt.Sprintf("%s,%f,%f\n", id, a[id], b)
		files["by.csv"] += fmt.Sprintf("%s,%f,%f,%s\n", id, a[id], b, map[bool]string{true: "left", false: "right"}[a[id] < 0])
		rating := fmt.Sprintf("%s,%f\n", id, a[id]+0.5*random.NormFloat64())
		if i < 60 {
			files["old.csv"] += rating
		}
		if i >= 30 && i < 160 {
			files["new.csv"] += rating
		}
	}
	inFolder(t, files)
	return a
}

func TestExplainByColumnsAndByItem(t *testing.T) {
	a := twoFactors(t)
	got := mustRun(t, "explain", "x.csv", "--ratings", "old.csv", "--by", "by.csv").columns()
	low, high := numbersOf(got["low"]), numbersOf(got["high"])
	// The ratings' own correlations follow from their noise, and the side's from the mean of a half normal.
	withA := 1 / math.Sqrt(1.25)
	holds := func(factor string, truth float64) bool {
		at := slices.Index(got["factor"], factor)
		return low[at] <= truth && truth <= high[at] && high[at]-low[at] < 0.4
	}
	if got["factor"][0] != "a" || !holds("a", withA) || !holds("b", 0) ||
		!holds("side=left", -withA*math.Sqrt(2/math.Pi)) {
		t.Errorf("got %v", got)
	}
	run(t, "explain", "x.csv", "--ratings", "old.csv").want(t, statusFailed, "SigLIP 2", "--by")

	high2 := "p100"
	for i := 100; i < 300; i++ {
		if id := fmt.Sprint("p", i); math.Abs(a[id]-1.5) < math.Abs(a[high2]-1.5) {
			high2 = id
		}
	}
	got = mustRun(t, "explain", "x.csv", "--ratings", "old.csv", "--item", high2).columns()
	if effects := numbersOf(got["effect"]); a[got["id"][0]] < 0.5 || effects[0] <= 0 || effects[len(effects)-1] >= 0 {
		t.Errorf("got %v", got)
	}
}

func TestTheBuiltInWordsFindTheSmile(t *testing.T) {
	testkit.Slow(t)
	folder, faces := t.TempDir(), drawn.Faces(48, 1)
	testkit.Must(0, drawn.Save(folder, faces, 224))
	got := mustRun(t, "explain", folder, "--ratings", testkit.File(t, "r.csv", string(drawn.Ratings(faces[:30])))).columns()
	if low, high := numbersOf(got["low"]), numbersOf(got["high"]); low[slices.Index(got["factor"], "smiling")] < 0.3 || high[slices.Index(got["factor"], "sad")] > -0.3 {
		t.Errorf("the strongest are %q", got["factor"][:10])
	}
}

func TestEvaluateASavedModelOnNewRatings(t *testing.T) {
	twoFactors(t)
	mustRun(t, "score", "x.csv", "--ratings", "old.csv", "--save", "m.facefold", "--summary", "s.json", "--seed", "7", "--report", "r.html")
	var report struct {
		Results []struct {
			Items   int
			Metrics map[string]struct{ Mean, Low, High float64 }
		}
	}
	testkit.Must(0, json.Unmarshal([]byte(run(t, "evaluate", "x.csv", "--model", "m.facefold", "--ratings", "new.csv", "--json").want(t, statusDone, "left out: 30").stdout), &report))
	if pc := report.Results[0].Metrics["pc"]; report.Results[0].Items != 100 || pc.Low > 0.894 || pc.High < 0.87 || pc.High > 0.95 {
		t.Errorf("got %+v", report)
	}
	run(t, "evaluate", "x.csv", "--model", "m.facefold", "--ratings", "old.csv").want(t, statusFailed, "learned from all")
	for name, phrases := range map[string][]string{
		"s.json": {`"version": "`, `"seed": 7`, `"ratings": 60`, `"pc_low": 0.`, `"encoder": null`},
		"r.html": {"We scored 300 items", "(seed 7)", "From 60 ratings of 60 items", "95% CI"},
	} {
		if lacking := seq.Filter(phrases, func(phrase string) bool { return !strings.Contains(filesIn(".")[name], phrase) }); len(lacking) > 0 {
			t.Errorf("%s lacks %q", name, lacking)
		}
	}
}

func TestPredictTakesSeveralInputsAsMoreItems(t *testing.T) {
	files := map[string]string{"r.csv": "id,rating\n"}
	for i := range 12 {
		files[fmt.Sprintf("%s/%d.jpg", []string{"old", "may", "june"}[max(i/2-3, 0)], map[bool]int{true: i, false: i % 2}[i < 8])] = asJPEG(texture(uint64(i)), 50)
		files["r.csv"] += fmt.Sprintf("%d.jpg,%d\n", i, i)
	}
	inFolder(t, files)
	mustRun(t, "score", "old", "--encoder", "pixels", "--ratings", "r.csv", "--save", "m.facefold")
	got := mustRun(t, "predict", "m.facefold", "may", "june/1.jpg", "./june", "--report", "r.html").columns()
	wantList(t, got["id"], "may/0.jpg may/1.jpg june/1.jpg june/0.jpg")
	testkit.Close(t, "scores", numbersOf(got["score"][:2]), numbersOf(mustRun(t, "predict", "m.facefold", "may").columns()["score"]), 1e-5)
	if !strings.Contains(filesIn(".")["r.html"], "june/0.jpg") {
		t.Error("the report lacks a photo")
	}
}

func TestASavedModelsClassesMatchInAnyCase(t *testing.T) {
	twoFactors(t)
	rows := strings.SplitAfter(filesIn(".")["by.csv"], "\n")
	mustRun(t, "score", "x.csv", "--ratings", testkit.File(t, "a.csv", strings.Join(rows[:60], "")), "--column", "side", "--save", "m")
	judge := func(old, with string) outcome {
		return run(t, "evaluate", "x.csv", "--model", "m", "--column", "side", "--json", "--ratings", testkit.File(t, "b.csv", strings.ReplaceAll(strings.Join(rows, ""), old, with)))
	}
	if judge("left", "LEFT").want(t, statusDone).stdout != judge("left", "left").stdout {
		t.Error("letter case changed the figures")
	}
	judge("left", "port").want(t, statusFailed, "and not port")
}
