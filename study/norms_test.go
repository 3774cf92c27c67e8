package study

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"facefold"
	"facefold/internal/seq"
	"facefold/internal/testkit"
	"facefold/ratings"
	"facefold/table"
)

func column(result table.Result, name string) table.ResultColumn {
	return result.Columns[slices.Index(seq.Map(result.Columns, columnName), name)]
}

// accuracy returns the first trait, and its norms' correlation with the truth.
func (l *lab) accuracy() (Trait, float64) {
	norms := testkit.Must(l.Norms(l.Context()))
	result := testkit.Must(norms.Table())
	truth := seq.Map(column(result, "id").Text, func(id string) float64 { return l.truth[id] })
	return norms.Traits[0], stat.Correlation(column(result, "score").Numbers, truth, nil)
}

func TestTheStatedReliabilityAndItsForecastHold(t *testing.T) {
	// Pairs do not show how consistent a person is, so their figure is on the safe side.
	for question, tooLow := range map[string]float64{"scale = [1, 9]": 0.03, "pairs = true": 0.08} {
		l := newLab(t, 200, "participants = 500\n"+block("warm", question+"; trials = 50"))
		l.panel(0, 10)
		trait, actual := l.accuracy()
		t.Logf("%s: stated %.3f, actual %.3f, needed %v", question, trait.Reliability, actual, trait.Needed)
		if gap := trait.Reliability - actual; !(-tooLow < gap && gap < 0.03) || trait.Needed[1] <= trait.Needed[0] {
			t.Fatalf("%s: it states %.3f and needs %v, and has %.3f", question, trait.Reliability, trait.Needed, actual)
		}
		l.panel(10, 10+trait.Needed[1])
		if _, actual = l.accuracy(); math.Abs(actual-0.95) > 0.03 {
			t.Errorf("%s: %d more participants give %.3f", question, trait.Needed[1], actual)
		}
	}
}

func TestRandomAnswersGetNoReliability(t *testing.T) {
	l, random := newLab(t, 60, block("warm", "scale = [1, 9]; trials = 20")), testkit.Random(1)
	for person := range 10 {
		l.rate(l.join(fmt.Sprint(person)), everyTrial, func(Block, []string) string { return fmt.Sprint(1 + random.IntN(9)) })
	}
	if trait, _ := l.accuracy(); !math.IsNaN(trait.Reliability) || trait.Predicted > 0 {
		t.Errorf("it states %.2f, and %d photos have no rating", trait.Reliability, trait.Predicted)
	}
}

func TestCarelessPeopleAreExcludedAndTheMethodsSaySo(t *testing.T) {
	l := newLab(t, 400, "checks_may_fail = 0\n"+block("warm", "scale = [1, 9]; trials = 30; checks = 1; repeats = 4"))
	l.panel(0, 8)
	honest := l.honest(99)
	l.rate(l.join("reverser"), everyTrial, func(b Block, photos []string) string {
		return fmt.Sprint(10 - ratingOf(honest(b, photos)))
	})
	dozer := l.join("dozer")
	for l.View(dozer).Trials[0].Named == "" {
		l.rate(dozer, 1, honest)
	}
	open := l.View(dozer).Trials[0]
	check(l.Answer(dozer, Answer{open.Number, fmt.Sprint(1 + int(ratingOf(open.Named))%9), 100}))

	norms := testkit.Must(l.Norms(t.Context()))
	excluded := seq.Map(l.Overview().People, func(s Standing) string { return s.Excluded })
	testkit.Check(t, "suspect on warm|failed checks", func() string {
		return strings.TrimLeft(strings.Join(excluded, "|"), "|")
	}, nil)
	trait := norms.Traits[0]
	for _, phrase := range []string{
		"9-point scale", "30 photos of a set of 400", "Of 10 participants who consented, 9 finished",
		"excluded 1 for failing", "reversed answers excluded 1", "by 8 raters", "4 repeated trials",
	} {
		if !strings.Contains(trait.Methods, phrase) || strings.Contains(trait.Methods, "reverser") {
			t.Errorf("the methods lack %q, or name someone:\n%s", phrase, trait.Methods)
		}
	}
	result := testkit.Must(norms.Table())
	for row, source := range column(result, "source").Text {
		if (source == "measured") != (column(result, "count").Numbers[row] > 0) || trait.Predicted == 0 {
			t.Fatalf("row %d is %s, with %v ratings", row, source, column(result, "count").Numbers[row])
		}
	}

	// This run ends before its first fit.
	check(l.mustOpen().Close())
	l.Study = nil
	if row := l.rows("answers.participants.csv")[8]; row["excluded"] != "suspect on warm" {
		t.Errorf("after a short run, the table has %v", row)
	}
}

func TestTheNormsNameTheirTraitWhileAnotherHasNone(t *testing.T) {
	l := newLab(t, 30, "blocks_each = 1\n"+warm+block("tall", "pairs = true; trials = 6"))
	l.panel(0, 1)
	names := seq.Map(testkit.Must(testkit.Must(l.Norms(t.Context())).Table()).Columns, columnName)
	if got := strings.Join(names, " "); !strings.HasPrefix(got, "id warm_score warm_low warm_high warm_source") {
		t.Errorf("the columns are %s", got)
	}
}

func TestConsistency(t *testing.T) {
	s := &Study{plan: Plan{Protocol: Protocol{Blocks: []Block{{Scale: []float64{1, 5}, Repeats: 2}}}}}
	var answers []answered
	for at, value := range []string{"1", "3", "5", "2", "3"} {
		about := subject{at % 3, at % 3}
		answers = append(answers, answered{trial: trial{Kind: Main, About: about}, Answer: Answer{Value: value}})
	}
	// The repeats differ by 1 and 0, and the ratings' variance is 2.2.
	testkit.Close(t, "consistency", []float64{s.consistency(answers)}, []float64{1 - 0.5/2/2.2}, 1e-12)
}

func TestScoreReadsTheAnswersAsTheyAre(t *testing.T) {
	const extras = "; trials = 12; practice = 2; checks = 1; repeats = 2"
	learn := func(l *lab, where ...string) (*facefold.Dataset, error) {
		r := facefold.LearnRequest{Ratings: []string{l.path("answers.csv")}, Layout: ratings.Layout{Where: where}}
		return facefold.Learn(t.Context(), l.library(), r)
	}
	scale := block("warm", "scale = [1, 9]"+extras)
	choices, pairs := block("sort", "choices = [0, 1]"+extras), block("tall", "pairs = true"+extras)
	for _, plan := range []string{scale + block("kind", "scale = [1, 9]"+extras), choices, pairs} {
		l := newLab(t, 30, plan)
		l.panel(0, 3)
		l.rate(l.join("mean"), everyTrial, l.honest(3))
		data := testkit.Must(learn(l))
		got := testkit.Must(data.Score(t.Context())).Table()
		for _, want := range testkit.Must(testkit.Must(l.Norms(t.Context())).Table()).Columns {
			if strings.HasSuffix(want.Name, "count") || want.Name == "rating" {
				testkit.Check(t, fmt.Sprint(want), func() string { return fmt.Sprint(column(got, want.Name)) }, nil)
			}
		}
		for _, rater := range testkit.Must(data.Raters(t.Context())) {
			if rater.Count != 14*len(l.Plan().Blocks) || rater.FailedChecks != 0 || rater.MedianMS != 800 {
				t.Errorf("raters gives %+v", rater)
			}
		}
	}

	l := newLab(t, 30, scale+choices+pairs)
	l.panel(0, 3)
	_, err := learn(l)
	l.wantError(err, "different kinds…Layout.Where trait=")
	for _, trait := range testkit.Must(l.Norms(t.Context())).Traits {
		got := testkit.Must(testkit.Must(learn(l, "trait="+trait.Name)).Summary(t.Context()))
		if got.Ratings+got.Comparisons != trait.Answers || trait.Answers != 42 {
			t.Errorf("%s has %d answers, and score reads %+v", trait.Name, trait.Answers, got)
		}
	}
}
