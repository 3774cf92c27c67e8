package session

import (
	"context"
	"crypto/sha256"
	"math/rand/v2"
	"slices"
	"strings"

	"facefold/internal/seq"
	"facefold/library"
)

// planStudy chooses the trials from the whole collection, without regard to any rating, so that every rater gets the same.
func (l *learner) planStudy(ctx context.Context, pool *library.Collection) ([]subject, error) {
	data, err := l.unrated(ctx, pool, l.request.Notify)
	if err != nil {
		return nil, err
	}
	trials, err := l.suggest(ctx, data, l.question.Study, nil)
	// Suggested pairs use each photo once. More take the photos round a ring, each with the next, then the one after.
	ids, taken := pool.RowIDs(), seq.Set(trials)
	for at := len(ids); l.question.Pairs && len(trials) < l.question.Study && at < len(ids)*len(ids); at++ {
		if a, b := ids[at%len(ids)], ids[(at+at/len(ids))%len(ids)]; !taken[subject{a, b}] && !taken[subject{b, a}] {
			trials, taken[subject{a, b}] = append(trials, subject{a, b}), true
		}
	}
	return trials, err
}

// beginStudy keeps the trials that others have had, in case photos have come or gone since, and shuffles them for this rater.
func (s *Session) beginStudy(planned []subject) {
	_, trials := seq.Index(slices.Concat(s.ledger.studied, planned))
	trials = seq.Filter(trials, func(about subject) bool { _, known := s.cardOf(about); return known })
	trials = trials[:min(len(trials), s.Study)]
	slices.SortFunc(trials, func(a, b subject) int { return slices.Compare(a[:], b[:]) })
	random := rand.New(rand.NewChaCha8(sha256.Sum256([]byte(strings.ToLower(s.ledger.request.Rater)))))
	s.trials = seq.At(trials, random.Perm(len(trials)))
}

func (s *Session) trialsDone() int {
	return len(seq.Filter(s.trials, func(about subject) bool { return len(s.ledger.own[about]) > 0 }))
}
