package session

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"facefold"
	"facefold/internal/filenames"
	"facefold/internal/seq"
	"facefold/photo"
	"facefold/score"
	"facefold/table"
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
		rated[filenames.PhotoOf(id)] = 1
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

// Ranking is what the model made of the ratings at one moment.
type Ranking struct {
	Version int
	// Scores is nil while there is too little to learn from. The embedded items come first in it.
	Scores *facefold.Scores
	Curve  []score.CurvePoint
	// Numbers gives the session's number of each embedded item.
	Numbers []int
	// Complete is set if every photo is embedded.
	Complete bool

	next []string // the ids to rate, the most useful first
}

// learner fits the ratings file to the photos that are embedded so far.
type learner struct {
	request facefold.Request
	files   []photo.File
	ledger  *ledger

	pool     *facefold.Collection
	data     *facefold.Dataset
	matcher  *table.Matcher
	notified bool // of the ratings that match no photo
}

func (l *learner) fit(ctx context.Context, pool *facefold.Collection, avoid map[string]bool) (*Ranking, error) {
	const ahead = 16 // suggestions, to outlast a slow fit
	r := &Ranking{}
	if len(pool.Usable()) < 2 {
		return r, nil
	}
	if err := l.use(ctx, pool); err != nil {
		return nil, err
	}
	fits, err := l.refit(ctx)
	if err == nil {
		if r.Scores, err = l.data.Score(ctx); err == nil {
			r.Curve, err = fits[0].LearningCurve(ctx)
		}
	}
	if err != nil && !errors.Is(err, score.ErrTooFewRatings) {
		return nil, err
	}
	ids := pool.RowIDs()
	rows, err := l.data.Suggest(ctx, 0, ahead, seq.Where(len(ids), func(row int) bool { return avoid[ids[row]] })...)
	r.next = seq.At(ids, rows)
	return r, err
}

// use adds the photos that are not embedded yet to a new pool, so that their ratings are not matched to others.
func (l *learner) use(ctx context.Context, pool *facefold.Collection) error {
	if pool == l.pool {
		return nil
	}
	embedded, items := seq.Set(pool.Paths), *pool
	rest := facefold.Unembedded(seq.Filter(l.files, func(file photo.File) bool { return !embedded[file.Path] }))
	items.IDs, items.Rows, items.Notes = slices.Concat(pool.IDs, rest.IDs), slices.Concat(pool.Rows, rest.Rows), slices.Concat(pool.Notes, rest.Notes)
	items.Paths, items.Boxes = slices.Concat(pool.Paths, rest.Paths), slices.Concat(pool.Boxes, rest.Boxes)
	request, complete := l.request, len(items.IDs) == len(pool.IDs)
	request.Notify = func(notice facefold.Notice) {
		if complete && !l.notified && l.request.Notify != nil {
			l.request.Notify(notice)
		}
	}
	data, err := facefold.NewDataset(ctx, &items, request)
	if err == nil {
		l.pool, l.data, l.matcher, l.notified = pool, data, items.Matcher(), false
	}
	return err
}

// refit lets all the raters stand in until this one has given enough.
func (l *learner) refit(ctx context.Context) ([]*score.Fit, error) {
	files, err := l.ledger.read(l.matcher)
	if err != nil {
		return nil, err
	}
	rater := l.request.Rater
	if len(files) == 0 || files[0].Raters == nil {
		rater = ""
	}
	for _, rater := range slices.Compact([]string{rater, ""}) {
		if err = l.data.Join(rater, files...); err != nil {
			break
		}
		l.notified = true
		if _, err = l.data.Fits(ctx); !errors.Is(err, score.ErrTooFewRatings) {
			break
		}
	}
	if err != nil {
		return nil, err
	}
	return l.data.Fits(ctx)
}
