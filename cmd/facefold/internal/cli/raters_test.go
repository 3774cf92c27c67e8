package cli

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"facefold"
	"facefold/internal/seq"
	"facefold/internal/testkit"
)

// writePanelStudy writes 200 items, and what five raters say of the first 60 on two traits. Rater e reverses one scale.
func writePanelStudy(t *testing.T) (values []float64) {
	random := testkit.Random(1)
	files := map[string]string{
		"x.csv":     "id,a,b\n",
		"far.csv":   "id,a,b\nfar1,30,0\nfar2,0,40\n",
		"ages.csv":  "id,age\n",
		"panel.csv": "rater,id,trait,rating,response_ms\n",
		"pairs.csv": "rater,left,right,winner\n",
		"two.csv":   "id,warmth,side\n",
	}
	for i := range 200 {
		a, b := random.NormFloat64(), random.NormFloat64()
		values = append(values, a)
		files["x.csv"] += fmt.Sprintf("p%d,%f,%f\n", i, a, b)
		files["ages.csv"] += fmt.Sprintf("p%d,%.0f\n", i, []float64{-99, 40 + 10*a}[min(i%10, 1)])
		if i >= 60 {
			continue
		}
		for k, rater := range []string{"a", "b", "c", "d", "e"} {
			sign := []float64{1, 1, 1, 1, -1}[k]
			files["panel.csv"] += fmt.Sprintf("%s,p%d,warm,%.1f,%d\n", rater, i, sign*a+0.4*random.NormFloat64(), 500+k)
			files["panel.csv"] += fmt.Sprintf("%s,p%d,tall,%.1f,%d\n", rater, i, b+0.4*random.NormFloat64(), 700+k)
			winner := []string{"left", "right", "tie"}[int(max(math.Copysign(1, sign*(values[i/2]-a)), 0))]
			if i%20 == 1 {
				winner = "tie"
			}
			if i > 0 {
				files["pairs.csv"] += fmt.Sprintf("%s,p%d,p%d,%s\n", rater, i, i/2, winner)
			}
		}
	}
	for i, a := range values {
		if math.Abs(a) > 0.5 {
			side := []string{"low", "high"}[int(max(math.Copysign(1, a), 0))]
			files["two.csv"] += fmt.Sprintf("p%d,%.2f,%s\n", i, a+0.1*random.NormFloat64(), side)
		}
	}
	inFolder(t, files)
	return values
}

func text(path string) string { return string(testkit.Must(os.ReadFile(path))) }

func TestRatersListsEveryoneOverAllTraits(t *testing.T) {
	writePanelStudy(t)
	got := line(
		t,
		"raters x.csv --ratings panel.csv --trait-column trait",
	).want(t, statusDone, "Suspect: 1 of 5 raters").
		columns()
	if got["rater"][0] != "e" || got["count"][0] != "120" || got["median_ms"][0] != "604" ||
		got["failed_checks"][0] != "" ||
		!slices.Equal(got["suspect"], []string{"true", "false", "false", "false", "false"}) ||
		numbersOf(got["agreement"])[1] < 0.8 {
		t.Errorf("got %v", got)
	}
	if got := line(
		t,
		"raters x.csv --ratings pairs.csv",
	).want(t, statusDone).
		columns(); got["rater"][0] != "e" ||
		got["count"][0] != "59" {
		t.Errorf("from pairs, got %v", got)
	}
	testkit.Must(0, os.WriteFile("typed.csv", []byte(strings.Replace(text("panel.csv"), ",500\n", ",0.5 s\n", 1)), 0o666))
	line(t, "raters x.csv --ratings typed.csv --trait-column trait").want(t, statusFailed, `row 2, "response_ms"`)
	line(t, "raters x.csv --ratings two.csv --column warmth").want(t, statusFailed, "--rater-column")
}

func TestTheReportAndTheSummaryCoverEveryTraitAndNameWhoWasLeftOut(t *testing.T) {
	writePanelStudy(t)
	line(
		t,
		"score x.csv --ratings panel.csv --trait-column trait --report r.html --summary s.json",
	).want(t, statusDone, `others': "e".`)
	page := text("r.html")
	for _, want := range []string{
		"<h1>warm</h1>", "<h1>tall</h1>", `id="methods-2"`, "left out 1 rater whose", "k = 4,", "k = 5,",
	} {
		if !strings.Contains(page, want) {
			t.Errorf("the report lacks %q", want)
		}
	}
	var summary facefold.Summary
	testkit.Must(0, json.Unmarshal([]byte(text("s.json")), &summary))
	if !slices.Equal(summary.Columns[0].LeftOut, []string{"e"}) || summary.Columns[1].LeftOut != nil {
		t.Errorf("got %+v", summary.Columns)
	}
}

func TestOneRatersComparisonsGiveTheirOwnTaste(t *testing.T) {
	values := writePanelStudy(t)
	for rater, sign := range map[string]float64{"A": 1, "e": -1} {
		out := line(t, "score x.csv --ratings pairs.csv --rater "+rater).want(t, statusDone, "From 59 comparisons")
		scores := numbersOf(out.columns()["score"])
		if agreeing := seq.Where(len(values), func(i int) bool { return sign*scores[i]*values[i] > 0 }); len(agreeing) < 160 {
			t.Errorf("%s: %d of 200 scores have the right sign", rater, len(agreeing))
		}
	}
	line(t, "score x.csv --ratings pairs.csv --rater nobody").want(t, statusFailed, `no ratings by "nobody"`)
	line(t, "score x.csv --ratings pairs.csv").want(t, statusDone, "Krippendorff's alpha of 1.00")
}

func TestAuditCorrectsClassesAndScoresTogether(t *testing.T) {
	values := writePanelStudy(t)
	clean := text("two.csv")
	id := fmt.Sprint("p", slices.IndexFunc(values, func(a float64) bool { return a > 1.2 }))
	rows := strings.Split(clean, "\n")
	at := slices.IndexFunc(rows, func(row string) bool { return strings.HasPrefix(row, id+",") })
	rows[at] = strings.Replace(rows[at], "high", "low", 1)
	testkit.Must(0, os.WriteFile("two.csv", []byte(strings.Join(rows, "\n")), 0o666))
	for _, copy := range []string{"fixed.csv", "fixed.jsonl"} {
		got := line(
			t,
			"audit x.csv --ratings two.csv --column warmth,side --corrected "+copy,
		).want(t, statusDone, "Probably wrong: 1 of").
			columns()
		if got["id"][0] != id || got["trait"][0] != "side" || got["expected"][0] != "high" || got["suspect"][0] != "true" {
			t.Errorf("the first finding is %s of %s", got["id"][0], got["trait"][0])
		}
		if strings.Count(text(copy), "high") != strings.Count(clean, "high") {
			t.Errorf("%s is\n%s", copy, text(copy))
		}
	}
}

func TestPredictCountsTheItemsOutsideThePromise(t *testing.T) {
	writePanelStudy(t)
	line(t, "score x.csv --ratings two.csv --column warmth --save m").want(t, statusDone)
	line(t, "predict m far.csv").want(t, statusDone, "No accuracy is promised for 2 of the 2 items")
}

func TestACodeForUnknownStopsAComparisonWithATable(t *testing.T) {
	writePanelStudy(t)
	const explain = "explain x.csv --ratings two.csv --column warmth --by ages.csv"
	line(t, explain).want(t, statusFailed, "--missing=-99")
	line(t, explain+" --missing 77").want(t, statusFailed, "--missing=-99")
	line(t, explain+" --missing NA").want(t, statusDone)
	if got := line(t, explain+" --missing=-99").want(t, statusDone).columns(); numbersOf(got["correlation"])[0] < 0.9 {
		t.Errorf("got %v", got)
	}
	line(t, "score x.csv --ratings two.csv --column warmth -o s.csv").want(t, statusDone)
	line(
		t,
		"select x.csv --scores s.csv --top 5 --bottom 5 --by ages.csv --match age",
	).want(t, statusFailed, "--missing=-99")
}

func TestAnItemsExplanationNamesItsOwnRating(t *testing.T) {
	writePanelStudy(t)
	testkit.Must(0, os.WriteFile("few.csv", []byte("id,rating\np0,1\np1,2\np2,1\np3,2\np4,1\np5,5\n"), 0o666))
	line(t, "explain x.csv --ratings few.csv --item p5").want(t, statusDone, "set most by its own rating of 5")
	line(t, "explain x.csv --ratings few.csv --item p50").want(t, statusDone, "set most by the other items' ratings")
}

func TestACarelessRaterIsNeitherTestedAgainstNorCounted(t *testing.T) {
	writePanelStudy(t)
	const warm = " x.csv --ratings panel.csv --where trait=warm"
	line(t, "evaluate"+warm).want(t, statusDone, "Left out 1 rater")
	if counts := line(t, "score"+warm).want(t, statusDone).columns()["count"]; counts[0] != "4" {
		t.Errorf("the first item has %s ratings", counts[0])
	}
	testkit.Must(0, os.WriteFile("few.csv", []byte("id,rating\np0,1\np1,2\np2,1\np3,2\np4,1\n"), 0o666))
	line(t, "score x.csv --ratings few.csv --ratings pairs.csv").want(t, statusDone, `others': "e".`)
}
