package simulation

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"facefold"
	"facefold/internal/seq"
	"facefold/internal/testkit"
	"facefold/ratings"
	"facefold/score"
)

// hold fails unless a result keeps to the bounds, allowing for its few draws.
func hold(t *testing.T, name string, r Result) {
	t.Helper()
	holdWithin(t, name, r, 0)
}

// holdWithin also allows for an error in the coverage that all the draws share.
func holdWithin(t *testing.T, name string, r Result, shared float64) {
	t.Helper()
	declined := r.Share(func(o Outcome) bool { return o.Declined })
	t.Logf("%s: gap %+.3f, coverage %.3f, declined %.2f", name, r.Gap(), r.Coverage(), declined)
	if !r.Design.MayDecline() && declined > 0.1 {
		t.Errorf("%s: %.2f of the draws state no figure", name, declined)
	}
	if len(r.Promised().Outcomes) < 4 {
		return
	}
	if math.Abs(r.Gap()) > r.MostGap()+2*r.StandardError(Outcome.Gap) {
		t.Errorf("%s: the stated figure is off by %+.3f", name, r.Gap())
	}
	allowed := shared + 2*r.StandardError(Outcome.Covered)
	if r.Coverage() < LeastCoverage-allowed || r.Coverage() > MostCoverage+allowed {
		t.Errorf("%s: the intervals cover %.3f", name, r.Coverage())
	}
}

// The quick cut makes a few draws in every cell, and pools the features' strengths. `make paper` makes the whole.
func TestStatedFiguresHoldOnGeneratedFeatures(t *testing.T) {
	testkit.Slow(t)
	results := seq.Map(Cross(Generated(), 100), func(c Cell) Result { return testkit.Must(c.Run(t.Context(), 4, 1)) })
	_, pooled := seq.Group(seq.Map(results, func(r Result) string { return r.Kind.Name + string(r.Design) }))
	for _, members := range pooled {
		r := Merged(seq.At(results, members))
		hold(t, r.Kind.Name+", "+string(r.Design), r)
	}
	_, byStrength := seq.Group(seq.Map(results, func(r Result) string { return r.Source.Name }))
	for _, members := range byStrength {
		r := Merged(seq.At(results, members))
		r.Cell = Cell{Design: Top, Source: r.Source}
		hold(t, r.Source.Name, r)
	}

	noise := Merged(seq.Filter(results, Result.IsNoise))
	if useful := noise.Share(func(o Outcome) bool { return o.Useful }); useful > MostMisjudged+0.02 {
		t.Errorf("noise was called useful in %.3f of the draws", useful)
	}
	all := Merged(seq.Filter(results, func(r Result) bool { return !r.Kind.Classes }))
	good := all.Where(func(o Outcome) bool { return o.Real > Good })
	if useless := good.Share(func(o Outcome) bool { return !o.Useful }); useless > MostMisjudged {
		t.Errorf("good scores were not called useful in %.3f of the draws", useless)
	}
	if held := all.Share(func(o Outcome) bool { return o.FactorHeld }); held < 0.92 {
		t.Errorf("an attribute's interval held its correlation in %.3f of the draws", held)
	}
}

func TestStatedFiguresHoldInTheCommonestCells(t *testing.T) {
	for _, c := range Cross(Generated()[1:2], 100) {
		if c.Design == Random && slices.Contains([]string{"ratings", "two traits", "a panel, two", "pairs"}, c.Kind.Name) {
			hold(t, c.String(), testkit.Must(c.Run(t.Context(), 12, 1)))
		}
	}
}

func TestOnlyACellInDoubtGetsMoreDraws(t *testing.T) {
	for _, c := range []struct {
		gap, coverage float64
		inDoubt       bool
	}{{0, 0.9, false}, {0.055, 0.9, true}, {-0.065, 0.9, true}, {0.2, 0.9, false}, {0, 0.955, true}, {0, 0.7, false}} {
		r := Result{Outcomes: seq.Tabulate(16, func(draw int) Outcome {
			chance := 0.04 * (float64(draw%2) - 0.5)
			return Outcome{Stated: c.gap + chance, Coverage: c.coverage + chance}
		})}
		if r.IsInDoubt() != c.inDoubt {
			t.Errorf("a gap of %v and a coverage of %v: in doubt is %v", c.gap, c.coverage, !c.inDoubt)
		}
	}
}

// scenes are those of OASIS, with their beauty.
func scenes(t *testing.T) World {
	t.Helper()
	photos, rated := testkit.Shared(t, "data/oasis/photos"), testkit.Shared(t, "data/oasis/ratings.csv")
	data := testkit.Must(facefold.Open(t.Context(), facefold.Request{
		Inputs: []string{photos}, Ratings: []string{rated}, Layout: ratings.Layout{Values: []string{"beauty"}},
	}))
	return testkit.Must(WorldOf(data))
}

func TestStatedFiguresHoldOnScenes(t *testing.T) {
	testkit.Slow(t)
	// Every draw is judged on nearly the same 131 scenes, and this is one scene among them.
	const luck = 1.0 / 131
	for _, c := range Cross([]Source{Real("OASIS", scenes(t), 720)}, 100) {
		if c.Design == Suggested {
			holdWithin(t, c.String(), testkit.Must(c.Run(t.Context(), 6, 1)), luck)
		}
	}
}

// Nearly the same scenes are suggested in every draw, so more draws do not average out the luck of their labels.
// A wild bootstrap does: it gives each scene's held-out residual a new sign in each draw.
func TestClassesOfSuggestedScenesAreStatedWithoutBias(t *testing.T) {
	testkit.Slow(t)
	const draws, mostBias = 60, 0.03
	world := scenes(t)
	items := testkit.Must(score.Prepare(t.Context(), world.Views, score.Settings{Words: world.Words}))
	all := score.Ratings{Items: seq.UpTo(items.Len()), Values: world.Values}
	heldOut := testkit.Must(items.Fit(t.Context(), all)).HeldOut()
	redrawn := Source{Name: "OASIS, redrawn", Make: func(random *rand.Rand, _ Design, _ int) (World, bool) {
		other := world
		other.Values = seq.Map(heldOut, func(p score.Prediction) float64 {
			return p.Score + math.Copysign(p.Value-p.Score, random.NormFloat64())
		})
		return other, true
	}}
	classes := seq.Filter(Kinds(), func(k Kind) bool { return k.Classes })[0]
	r := testkit.Must(Cell{classes, Suggested, redrawn, 100}.Run(t.Context(), draws, 1))
	t.Logf("gap %+.3f, with a standard error of %.3f", r.Gap(), r.StandardError(Outcome.Gap))
	if len(r.Promised().Outcomes) < draws/2 || math.Abs(r.Gap()) > mostBias {
		t.Errorf("%d draws state a share, which is off by %+.3f", len(r.Promised().Outcomes), r.Gap())
	}
}
