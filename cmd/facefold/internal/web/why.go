package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"facefold"
	"facefold/internal/seq"
	"facefold/score"
	"facefold/session"
)

// explainer keeps the explanation of the last ranking that was asked about.
type explainer struct {
	sync.Mutex
	ranking *session.Ranking
	factors facefold.Explanation
}

func (e *explainer) of(ctx context.Context, r *session.Ranking) (_ facefold.Explanation, err error) {
	e.Lock()
	defer e.Unlock()
	if e.ranking != r {
		if e.factors, err = builtInFactors(ctx, r.Scores); err != nil {
			return nil, err
		}
		e.ranking = r
	}
	return e.factors, nil
}

// builtInFactors is empty for features that know no words.
func builtInFactors(ctx context.Context, scores *facefold.Scores) (facefold.Explanation, error) {
	factors, err := scores.Explain(ctx, facefold.Factors{})
	if errors.Is(err, facefold.ErrNoWords) {
		return nil, nil
	}
	return factors, err
}

// why tells the close-up what speaks for and against an item's score.
func (s *Server) why(asked request) (any, error) {
	const eachWay = 3
	r, answer := s.session.Pinned(asked.Tab, false), map[string]any{}
	place := slices.Index(r.Numbers, asked.Item)
	if r.Scores == nil || place < 0 || r.Scores.Items.Rows[place] < 0 {
		return answer, nil
	}
	influences, err := r.Scores.Influences(asked.ctx, place, eachWay)
	if err != nil && !errors.Is(err, score.ErrNoEffects) {
		return nil, err
	}
	answer["influences"] = seq.Map(influences, func(i facefold.Influence) tile {
		t := tile{Item: r.Numbers[i.Item], ID: i.ID, Score: fmt.Sprintf("%+.2g", i.Effect.Effect)}
		if !s.session.Pairs {
			t.Rating = cmp.Or(i.Class, formatRating(i.Value))
		}
		return t
	})
	if answer["reasons"], err = r.Scores.Reasons(asked.ctx, 0, place); err != nil {
		return nil, err
	}
	factors, err := s.explainer.of(asked.ctx, r)
	if err == nil {
		answer["raising"], answer["lowering"], err = r.Scores.Traits(asked.ctx, factors, place, eachWay+1)
	}
	return answer, err
}

// strongest returns the clear factors of one column that go with high scores, and those that go with low ones.
func strongest(factors facefold.Explanation, column string) [2]facefold.Explanation {
	const shown = 8
	var ends [2]facefold.Explanation
	for end, sign := range []float64{1, -1} {
		ends[end] = seq.Filter(factors, func(f facefold.Factor) bool {
			return f.IsClear() && sign*f.Correlation > 0 && (f.Of == "" || f.Of == column)
		})
		ends[end] = ends[end][:min(shown, len(ends[end]))]
	}
	return ends
}
