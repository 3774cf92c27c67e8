package score

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"facefold/matrix"
)

// Fit is a method tuned to one set of ratings. Goroutines may share it.
type Fit struct {
	items   *Items
	ratings Ratings
	truths  []Truth // one for each observation
	panel   *panel  // nil unless the ratings are values

	seen     observations
	extra    matrix.F64 // targets that are spread beside seen.y, but not tuned on
	slips    []float64  // unless nil, the noise added to each observation that looks like a slip
	learner  learner
	solution solution
	heldOut  []float64 // each observation's score without its group, before the transform is undone

	output  output
	summary Summary
	// shift, unless nil, moves the scores of items that have a surprising rating in another column.
	shift []float64
}

// Fit learns from the ratings.
func (it *Items) Fit(ctx context.Context, ratings Ratings) (*Fit, error) {
	fits, err := it.FitTogether(ctx, ratings)
	if err != nil {
		return nil, err
	}
	return fits[0], nil
}

// fitAlone learns from one column, with no help from any other.
func (it *Items) fitAlone(ctx context.Context, ratings Ratings) (*Fit, error) {
	f := &Fit{items: it, ratings: ratings, truths: ratings.Truths(), output: output{Name: ratings.Name}}
	if len(f.truths) == 0 && it.space.Axes != nil {
		f.fitDescription()
		return f, nil
	}
	if err := f.observe(ctx); err != nil {
		return nil, err
	}
	var err error
	switch {
	case ratings.Classes != nil:
		err = f.fitClasses(ctx)
	case ratings.Rankings != nil:
		err = f.fitComparisons(ctx)
	case ratings.Levels != nil:
		err = f.fitDistribution(ctx)
	default:
		f.panel = newPanel(ratings, f.truths)
		f.seen.y, f.seen.noise, f.summary.Agreement = matrix.Column(f.panel.values), f.panel.noise(f.truths), f.panel.agreement(f.truths)
		err = f.fitScores(ctx)
	}
	if err != nil {
		return nil, err
	}
	if f.output.Territory, err = f.items.newTerritory(ctx, f.seen); err != nil {
		return nil, err
	}
	return f, f.summarize(ctx)
}

// observe finds the rated items and their groups, and checks that there is something to learn.
func (f *Fit) observe(ctx context.Context) error {
	method, fewest := f.items.settings.Method, fewestRatings
	if f.ratings.Classes != nil {
		fewest = 2
	}
	switch first := slices.Concat(f.truths, []Truth{{}})[0]; {
	case !method.Suits(f.ratings):
		return fmt.Errorf("the method %s cannot learn from this kind of rating: rmgt takes only classes, and svr only plain scores", method)
	case len(f.truths) < fewest:
		return fmt.Errorf("%w: %d of the items have a rating, and it takes at least %d (30 or more for useful scores)", ErrTooFewRatings, len(f.truths), fewest)
	case !slices.ContainsFunc(f.truths, func(t Truth) bool { return t.Value != first.Value || t.Class != first.Class }):
		return fmt.Errorf("%w: all %d rated items have the same rating; rate some that you would put higher or lower", ErrTooFewRatings, len(f.truths))
	}
	f.seen.items = tabulate(len(f.truths), func(i int) int { return f.truths[i].Item })
	copies, err := f.items.duplicatesAmong(ctx, f.seen.items)
	if err != nil {
		return err
	}
	_, sets := number(copies)
	f.summary.Duplicates = len(copies) - len(sets)
	if f.seen.groups, err = f.items.joinGroups(f.seen.items, copies); err != nil {
		return err
	}
	if groups := slices.Max(f.seen.groups) + 1; groups < fewest {
		return fmt.Errorf("%w: the rated items are copies or groups of only %d, and it takes at least %d that differ", ErrTooFewRatings, groups, fewest)
	}
	return nil
}

// train tunes on the observations as they now stand, and solves.
func (f *Fit) train(ctx context.Context) (err error) {
	if f.learner, err = f.items.tune(ctx, f.trusted()); err != nil {
		return err
	}
	return f.solve(ctx)
}

func (f *Fit) solve(ctx context.Context) (err error) {
	seen := f.trusted()
	if f.extra.Rows > 0 {
		seen.y = matrix.Beside(seen.y, f.extra)
	}
	if f.solution, err = f.items.learn(ctx, f.learner, seen); err != nil {
		return err
	}
	if slices.ContainsFunc(f.solution.heldOut.Data, func(value float64) bool { return !finite(value) }) {
		return errors.New("the parameters are too extreme to solve with")
	}
	f.output.Regressor = f.solution.regressor
	return nil
}

func (f *Fit) fitScores(ctx context.Context) (err error) {
	given := firstColumn(f.seen.y)
	if f.learner, err = f.items.tune(ctx, f.seen); err != nil {
		return err
	}
	if f.items.settings.uses(Transform) {
		if f.output.Transform, err = f.chooseTransform(ctx); err != nil {
			return err
		}
	}
	step := f.solve
	if f.output.Transform != nil {
		f.seen.y, step = matrix.Column(each(given, f.output.Transform.forward)), f.train
	}
	if err := step(ctx); err != nil {
		return err
	}
	if f.items.settings.uses(Robust) {
		if err := f.discountSlips(ctx); err != nil {
			return err
		}
	}
	if err := f.refine(ctx); err != nil {
		return err
	}
	f.output.Reach = conformal(f.standardized(f.heldOut))
	f.summary.Accuracy = f.newAccuracy(given, each(f.heldOut, f.output.Transform.back))
	return nil
}

// deviation returns the standard deviation of observation i about its held-out score, up to a common factor.
func (f *Fit) deviation(i int) float64 {
	return math.Sqrt(f.solution.variance[i] + f.solution.Noise*f.seen.noise[i])
}

// standardized returns the held-out residuals over their deviations.
func (f *Fit) standardized(heldOut []float64) []float64 {
	return tabulate(len(heldOut), func(i int) float64 { return (f.seen.y.At(i, 0) - heldOut[i]) / f.deviation(i) })
}
