package session

import (
	"cmp"
	"context"
	"sync"
	"time"

	"facefold/library"
)

// Run embeds the photos and refits after each rating, until ctx ends. Ratings that arrive during a fit share
// the next one. If the embedding fails, [Status] says so, and photos can still be rated.
func (s *Session) Run(ctx context.Context) error {
	var embedding sync.WaitGroup
	defer embedding.Wait()
	embedding.Go(func() {
		err := s.embedAll(ctx)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.embedTrouble = err
	})
	var pool *library.Collection
	for retries := time.Tick(time.Second); ; {
		select {
		case <-ctx.Done():
			s.mu.Lock()
			defer s.mu.Unlock()
			return cmp.Or(s.ledger.checkSaved(), context.Cause(ctx))
		case <-retries: // with no tab open, nothing else would look
			s.mu.Lock()
			s.refresh()
			s.mu.Unlock()
			continue
		case <-s.changed:
		}
		pool = s.grown(pool)
		if pool != nil {
			s.learn(ctx, pool)
		}
	}
}

func (s *Session) wakeLearner() {
	select {
	case s.changed <- struct{}{}:
	default:
	}
}

func (s *Session) lesson(pool *library.Collection) lesson {
	given := lesson{pool: pool, avoid: map[string]bool{}}
	for i := range s.items {
		if s.isShunned(s.items[i]) {
			given.avoid[s.items[i].ID] = true
		}
	}
	for _, about := range s.ledger.subjects {
		given.avoid[about[0]] = true
	}
	given.layout = s.ledger.editor.Layout()
	return given
}

func (s *Session) learn(ctx context.Context, pool *library.Collection) {
	s.mu.Lock()
	given, version, complete := s.lesson(pool), s.ledger.version, pool == s.whole
	s.mu.Unlock()

	ranking, err := s.fit(ctx, given)

	s.mu.Lock()
	defer s.mu.Unlock()
	s.trouble, s.fitted = err, version
	if err == nil {
		ranking.Version, ranking.Complete = s.ranking.Version+1, complete
		s.ranking = ranking
	}
}
