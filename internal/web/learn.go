package web

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"facefold"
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
		if err := s.embed(ctx); err != nil {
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
		if pool = s.grown(pool); pool != nil {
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

// embed takes the photos that are rated already first, so that a restart has a model soon.
func (s *Session) embed(ctx context.Context) error {
	rated := map[string]int{}
	for id := range s.setup.Given {
		file, _, _ := strings.Cut(id, "#")
		rated[id], rated[file] = 1, 1
	}
	files := slices.Clone(s.setup.Files)
	slices.SortStableFunc(files, func(a, b photo.File) int { return cmp.Compare(rated[b.ID], rated[a.ID]) })
	const fewestToLearnFrom = 32
	last, learnAt := "", fewestToLearnFrom
	for batch, err := range s.setup.Embed(ctx, files) {
		if err != nil {
			return err
		}
		s.mu.Lock()
		for i, id := range batch.IDs {
			it := s.itemNamed(id, batch.Paths[i], batch.Boxes[i])
			it.skipped = it.skipped || batch.Rows[i] < 0
			if it.path != last {
				last, s.embedded = it.path, s.embedded+1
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
	s.mu.Unlock()

	lesson, err := s.setup.Learn(ctx, pool, avoid)

	s.mu.Lock()
	defer s.mu.Unlock()
	if s.trouble = ""; err != nil {
		s.trouble = "Ratings are still saved, but the model could not be updated: " + err.Error()
		return
	}
	s.ranking = &ranking{Lesson: lesson, version: s.ranking.version + 1, numbers: numbers}
}

// status feeds the side panel.
func (s *Session) status(asked request) (any, error) {
	s.tab(asked.Tab)
	given, repeats := s.tally()
	var panel strings.Builder
	err := templates().ExecuteTemplate(&panel, "panel.html", map[string]any{
		"Given": given, "Photos": len(s.setup.Files), "Embedded": s.embedded,
		"Curve": curveChart(286, 170, s.ranking.Curve), "Advice": curveAdvice(s.ranking.Curve),
		"Accuracy": cmp.Or(s.ranking.Accuracy, noModelYet), "Consistency": s.consistency(repeats),
	})
	return map[string]any{"panel": panel.String(), "version": s.ranking.version, "trouble": s.trouble}, err
}

const noModelYet = "Scores appear once a few photos are embedded and rated."
