package session

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"facefold"
	"facefold/encoder"
	"facefold/photo"
)

// Run embeds the photos and refits after each rating, until ctx ends or the
// embedding fails. Ratings that arrive during a fit share the next one.
func (s *Session) Run(ctx context.Context) error {
	ctx, stop := context.WithCancelCause(ctx)
	var embedding sync.WaitGroup
	defer embedding.Wait()
	defer stop(nil)
	embedding.Go(func() {
		if err := s.embedAll(ctx); err != nil {
			stop(err)
		}
	})
	var pool *facefold.Collection
	for {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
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

// embedAll takes the photos that are rated already first, so that a restart has a model soon.
func (s *Session) embedAll(ctx context.Context) error {
	rated := map[string]int{}
	for id := range s.given {
		rated[encoder.PhotoOf(id)] = 1
	}
	files := slices.Clone(s.Files)
	slices.SortStableFunc(files, func(a, b photo.File) int { return cmp.Compare(rated[b.ID], rated[a.ID]) })
	const fewestToLearnFrom = 32
	last, learnAt := "", fewestToLearnFrom
	for batch, err := range s.embed(ctx, files) {
		if err != nil {
			return err
		}
		s.mu.Lock()
		for i, id := range batch.IDs {
			it := s.itemNamed(id, batch.Paths[i], batch.Boxes[i])
			it.skipped = it.skipped || batch.Rows[i] < 0
			if it.Path != last {
				last, s.embedded = it.Path, s.embedded+1
			}
		}
		s.batches = append(s.batches, batch)
		if s.embedded >= learnAt {
			learnAt = 2 * s.embedded
			s.wakeLearner()
		}
		s.mu.Unlock()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.finished = true
	s.wakeLearner()
	return nil
}

// grown adds what has been embedded to the pool, but only in large steps:
// preparing a new pool costs much more than fitting an old one again.
func (s *Session) grown(pool *facefold.Collection) *facefold.Collection {
	s.mu.Lock()
	parts := s.batches
	if len(parts) == 0 || pool != nil && !s.finished && 2*s.embedded < 3*len(pool.IDs) {
		s.mu.Unlock()
		return pool
	}
	s.batches = nil
	s.mu.Unlock()
	if pool != nil {
		parts = append(parts, pool)
	}
	return facefold.Merge(parts...)
}

func (s *Session) learn(ctx context.Context, pool *facefold.Collection) {
	s.mu.Lock()
	avoid, numbers := map[string]bool{}, make([]int, len(pool.IDs))
	for i, id := range pool.IDs {
		numbers[i] = s.byID[id]
		if it := &s.items[numbers[i]]; it.skipped || len(it.ratings) > 0 {
			avoid[id] = true
		}
	}
	complete := s.finished && len(numbers) == len(s.items)
	s.mu.Unlock()

	ranking, err := s.fit(ctx, pool, avoid)

	s.mu.Lock()
	defer s.mu.Unlock()
	s.trouble = err
	if err == nil {
		ranking.Version, ranking.Numbers, ranking.Complete = s.ranking.Version+1, numbers, complete
		s.ranking = ranking
	}
}
