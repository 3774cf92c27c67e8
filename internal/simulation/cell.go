package simulation

import (
	"context"
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"facefold/internal/parallel"
	"facefold/internal/seq"
	"facefold/score"
)

// Cell is one combination, with the number of answers that are given.
type Cell struct {
	Kind    Kind
	Design  Design
	Source  Source
	Answers int
}

func (c Cell) String() string {
	return fmt.Sprintf("%s; %s; %s; %d", c.Kind.Name, c.Design, c.Source.Name, c.Answers)
}

// Cross lists every combination that exists. Neither classes nor comparisons have a design for the top.
func Cross(sources []Source, answers int) (cells []Cell) {
	for _, kind := range Kinds() {
		for _, design := range Designs() {
			for _, source := range sources {
				_, suits := source.Make(rand.New(rand.NewPCG(0, 0)), design, answers)
				if suits && (design != Top || !kind.Classes && !kind.Compares) {
					cells = append(cells, Cell{kind, design, source, answers})
				}
			}
		}
	}
	return cells
}

// Outcome compares what one fit stated with the truth, on the unrated items that have no note.
type Outcome struct {
	// Stated and Real are correlations, or for classes the shares put right.
	Stated, Real float64
	// Coverage is the share of the intervals that hold the truth. It is NaN for classes.
	Coverage float64
	// Declined is set if the summary gave a reason in place of a figure.
	Declined bool
	// Useful is the summary's. Useless is set if it said that the answers predict no better than chance.
	Useful, Useless bool
	// FactorHeld is set if the interval of an attribute's correlation with the ratings held it.
	FactorHeld bool
}

// Covered returns the coverage.
func (o Outcome) Covered() float64 { return o.Coverage }

// Gap is the stated figure less the real one.
func (o Outcome) Gap() float64 { return o.Stated - o.Real }

// Run makes so many draws. They depend only on the cell and the seed.
func (c Cell) Run(ctx context.Context, draws int, seed uint64) (Result, error) {
	return c.Settle(ctx, draws, draws, seed)
}

// Settle makes the fewest draws, and doubles them up to the most while chance may still decide the verdict.
// It goes on whether the cell then keeps to its bounds or not.
func (c Cell) Settle(ctx context.Context, fewest, most int, seed uint64) (Result, error) {
	name := fnv.New64()
	fmt.Fprint(name, c, seed)
	r := Result{Cell: c}
	for draws := fewest; ; draws = min(2*draws, most) {
		made := len(r.Outcomes)
		r.Outcomes = append(r.Outcomes, make([]Outcome, draws-made)...)
		err := parallel.Try(ctx, draws-made, 1, func(at, _ int) (err error) {
			r.Outcomes[made+at], err = c.draw(ctx, rand.New(rand.NewPCG(name.Sum64(), uint64(made+at))))
			return err
		})
		if err != nil || draws >= most || !r.IsInDoubt() {
			return r, err
		}
	}
}

func (c Cell) draw(ctx context.Context, random *rand.Rand) (Outcome, error) {
	world, _ := c.Source.Make(random, c.Design, c.Answers)
	settings := score.Settings{Words: world.Words, Groups: world.Names, Seed: random.Uint64()}
	items, err := score.Prepare(ctx, world.Views, settings)
	if err != nil {
		return Outcome{}, err
	}
	t := &trial{
		survey: c.Kind.start(random, world.Values),
		world:  world,
		items:  items,
		kind:   c.Kind,
		design: c.Design,
		random: random,
	}
	if err := t.gather(ctx, c.Answers/c.Kind.each); err != nil {
		return Outcome{}, err
	}
	fit, err := t.fit(ctx)
	if err != nil {
		return Outcome{}, err
	}
	estimates, err := fit.Estimates(ctx)
	if err != nil {
		return Outcome{}, err
	}
	return t.check(fit, estimates), nil
}

// promised lists the items that the summary is about.
func (t *trial) promised(s score.Summary, estimates []score.Estimate) []int {
	const fewest = 20
	// Each limit is heeded only if it leaves enough to tell by.
	items := seq.Where(len(estimates), func(item int) bool { return !estimates[item].IsOutside() })
	limit := func(keep func(item int) bool) {
		if kept := seq.Filter(items, keep); len(kept) >= fewest {
			items = kept
		}
	}
	asked := seq.Set(t.asked)
	limit(func(item int) bool { return !asked[item] })
	if s.OfNewGroups {
		rated := seq.Set(seq.At(t.world.Names, t.asked))
		limit(func(item int) bool { return !rated[t.world.Names[item]] })
	}
	return items
}

func (t *trial) check(fit *score.Fit, estimates []score.Estimate) (o Outcome) {
	promised := t.promised(fit.Summary(), estimates)
	share := func(holds func(item int) bool) float64 {
		return float64(len(seq.Filter(promised, holds))) / float64(len(promised))
	}
	if c := fit.Summary().Classes; c != nil {
		o = Outcome{Stated: c.Expected, Coverage: math.NaN(), Declined: c.Unlike, Useful: c.Useful}
		o.Real = share(func(item int) bool { return estimates[item].Class == t.classes[item] })
		o.FactorHeld = t.factorHeld(
			fit,
			seq.Map(estimates, func(e score.Estimate) float64 { return e.Probabilities[0] }),
			t.firstClass(),
		)
		return o
	}

	a, truth := fit.Summary().Accuracy, t.truth
	switch a.Of {
	case score.OfPanelMean:
		truth = t.panelMean
	case score.OfStrength: // the compared items average 0
		floats.AddConst(-stat.Mean(seq.At(truth, seq.Distinct(t.asked)), nil), truth)
	}
	scores := seq.Map(estimates, func(e score.Estimate) float64 { return e.Score })
	return Outcome{
		Stated: a.ExpectedPC,
		Real:   stat.Correlation(seq.At(scores, promised), seq.At(truth, promised), nil),
		Coverage: share(
			func(item int) bool { return estimates[item].Low <= truth[item] && truth[item] <= estimates[item].High },
		),
		Declined:   a.Unlike,
		Useful:     a.Useful,
		Useless:    a.IsUseless(),
		FactorHeld: t.factorHeld(fit, scores, truth),
	}
}

// firstClass is 1 for the items of the first class, and else 0.
func (t *trial) firstClass() []float64 {
	return seq.Map(t.classes, func(class string) float64 {
		if class == "0" {
			return 1
		}
		return 0
	})
}

// factorHeld tries an attribute that goes with the values, whether or not the features show them.
func (t *trial) factorHeld(fit *score.Fit, scores, truth []float64) bool {
	values := correlated(t.random, t.world.Values, 0.55)
	attribute := score.Attribute{Sample: seq.UpTo(len(scores)), Scores: scores, Values: map[int]float64{}}
	for item, value := range values {
		attribute.Values[item] = value
	}
	_, low, high := fit.Correlator(0).Correlation(attribute)
	actual := stat.Correlation(values, truth, nil)
	return low <= actual && actual <= high
}
