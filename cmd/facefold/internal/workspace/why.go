package workspace

import (
	"context"
	"errors"
	"slices"

	"facefold"
	"facefold/library"
	"facefold/score"
)

// Why is what speaks for and against a photo's score. It is empty while the photo has none.
type Why struct {
	Reasons []string
	// Raising and Lowering are words that fit the photo, and go with high or low scores.
	Raising, Lowering []string
	// Influences are the rated photos that moved it most, and Keys has theirs.
	Influences facefold.Influences
	Keys       []Key
	// AreCompared is set if those have no ratings, only comparisons.
	AreCompared bool
}

// Why explains the latest score of a photo.
func (w *Workspace) Why(ctx context.Context, k Key) (Why, error) {
	const eachWay = 3
	return with(w, func(e *edition) (why Why, err error) {
		scores := e.session.Status("").Ranking.Scores
		_, id, err := e.find(k)
		if err != nil || scores == nil {
			return why, err
		}
		item := slices.Index(scores.Items.IDs, id)
		if item < 0 || scores.Items.Rows[item] < 0 {
			return why, nil
		}
		why.AreCompared = e.session.Pairs
		why.Influences, err = scores.Influences(ctx, item, eachWay)
		if err != nil && !errors.Is(err, score.ErrNoEffects) {
			return why, err
		}
		for _, influence := range why.Influences {
			why.Keys = append(why.Keys, keyIn(scores.Items, influence.Item))
		}
		if why.Reasons, err = scores.Reasons(ctx, 0, item); err != nil {
			return why, err
		}
		factors, err := library.Keep(e.library, "the page's factors", scores, func() (facefold.Explanation, error) {
			return BuiltInFactors(ctx, scores)
		})
		if err == nil {
			why.Raising, why.Lowering, err = scores.Traits(ctx, factors, item, eachWay+1)
		}
		return why, err
	})
}

// BuiltInFactors explains scores by the built-in words. It is empty for features that know no words.
func BuiltInFactors(ctx context.Context, scores *facefold.Scores) (facefold.Explanation, error) {
	factors, err := scores.Explain(ctx, facefold.Factors{})
	if errors.Is(err, facefold.ErrNoWords) {
		return nil, nil
	}
	return factors, err
}
