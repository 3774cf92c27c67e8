package session

import (
	"cmp"
	"context"
	"os"
	"slices"
	"sync"
	"time"

	"facefold/internal/filenames"
	"facefold/internal/seq"
	"facefold/library"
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

// embedAll takes the photos that are rated already first, so that a restart has a model soon.
func (s *Session) embedAll(ctx context.Context) error {
	rated := map[string]int{}
	s.mu.Lock()
	for _, about := range s.ledger.subjects {
		rated[filenames.PhotoOf(about[0])], rated[filenames.PhotoOf(about[1])] = 1, 1
	}
	s.mu.Unlock()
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
			if batch.Rows[i] < 0 { // a photo whose drive is away may come back
				_, err := os.Stat(it.Path)
				it.skipped = it.skipped || err == nil || s.faces
			}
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
func (s *Session) grown(pool *library.Collection) *library.Collection {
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
	return library.Merge(parts...)
}

func (s *Session) lesson(pool *library.Collection) lesson {
	given := lesson{pool: pool, avoid: map[string]bool{}}
	for i := range s.items {
		if s.items[i].skipped {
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
	given, version := s.lesson(pool), s.ledger.version
	numbers := seq.Map(pool.IDs, func(id string) int { return s.byID[id] })
	complete := s.finished && len(numbers) == len(s.items)
	idle := s.Study > 0 && (!complete || s.trials != nil) // a study needs only its trials
	s.mu.Unlock()
	if idle {
		return
	}

	ranking, err := s.fit(ctx, given)

	s.mu.Lock()
	defer s.mu.Unlock()
	if s.trouble, s.fitted = err, version; err != nil {
		return
	} else if s.Study > 0 {
		s.beginStudy(ranking.next)
	}
	ranking.Version, ranking.Numbers, ranking.Complete = s.ranking.Version+1, numbers, complete
	s.ranking = ranking
}
