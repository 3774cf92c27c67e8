package facefold

import (
	"context"
	"fmt"
	"sync"

	"facefold/encoder"
	"facefold/internal/seq"
	"facefold/internal/words"
	"facefold/library"
)

// fitting returns the picks that clearly fit the search, and says how many do.
//
// Without scores, the relevance is the score. A plain request for a number of items then gets the nearest, whether
// they clearly fit or not. A condition on the relevance takes the place of the clear fit.
func (s *selector) fitting(ctx context.Context, picks []Pick) ([]Pick, error) {
	relevance, err := s.frame.Column(ctx, library.RelevanceColumn)
	if err != nil {
		return nil, err
	}
	nearestFirst := sync.OnceValue(func() []Pick { return byRelevance(picks, relevance) })
	fits := picks
	if !s.hasConditionOn(library.RelevanceColumn) {
		fits = picksWhere(picks, func(row int) bool { return relevance.Number(row) >= encoder.ClearFit })
		if len(fits) == 0 {
			s.sayNothingFits(nearestFirst())
		} else {
			s.notify.Say("%q clearly fits %d of %s.", s.Search, len(fits), words.Count(len(picks), "item"))
		}
	}
	switch {
	case s.hasScores():
		return fits, nil
	case s.hasCounts() && !s.Varied && s.Each == "":
		return nearestFirst(), nil
	}
	return byRelevance(fits, relevance), nil
}

// byRelevance returns the picks that have one, with it as their score and the best first.
func byRelevance(picks []Pick, relevance library.Column) []Pick {
	picks = picksWhere(picks, relevance.Has)
	for i := range picks {
		picks[i].Score = relevance.Number(picks[i].row)
	}
	return sortedBestFirst(picks)
}

func (s *selector) sayNothingFits(nearestFirst []Pick) {
	const shown = 3
	nearest := seq.Map(nearestFirst[:min(shown, len(nearestFirst))], func(p Pick) string {
		return fmt.Sprintf("%s, with a relevance of %.2g", p.ID, p.Score)
	})
	s.notify.List(nearest, "Nothing fits %q well. These come nearest:", s.Search)
}
