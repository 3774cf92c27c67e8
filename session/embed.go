package session

import (
	"cmp"
	"context"
	"iter"
	"os"
	"slices"

	"facefold/internal/filenames"
	"facefold/internal/seq"
	"facefold/library"
	"facefold/photo"
)

// fewestToLearnFrom is the size of the first pool.
const fewestToLearnFrom = 32

// source gives the photos' features.
type source interface {
	// early yields batches of the files, in their order, if all of them would take long.
	early(ctx context.Context, files []photo.File) iter.Seq2[*library.Collection, error]
	all(ctx context.Context) (*library.Collection, error)
}

type librarySource struct{ *library.Library }

func (l librarySource) all(ctx context.Context) (*library.Collection, error) { return l.Features(ctx) }

// early yields what the catalogue has as one batch, and then the rest.
func (l librarySource) early(ctx context.Context, files []photo.File) iter.Seq2[*library.Collection, error] {
	const batch = 4 // small, so that the first faces can be rated soon
	return func(yield func(*library.Collection, error) bool) {
		pending, err := l.Pending(ctx)
		if err != nil {
			yield(nil, err)
		}
		if len(pending) <= fewestToLearnFrom {
			return
		}
		isPending := seq.Set(seq.Map(pending, func(file photo.File) string { return file.ID }))
		quiet := l.Telling(nil) // the whole library will list the photos that cannot be used
		if ready := seq.Filter(files, func(file photo.File) bool { return !isPending[file.ID] }); len(ready) > 0 {
			// If none of these has a face, the others may yet.
			if items, err := quiet.Only(ready).Features(ctx); err == nil && !yield(items, nil) {
				return
			}
		}
		quiet.Only(seq.Filter(files, func(file photo.File) bool { return isPending[file.ID] })).Stream(ctx, batch)(yield)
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
	learnAt := fewestToLearnFrom
	for batch, err := range s.source.early(ctx, files) {
		if err != nil {
			return err
		}
		s.mu.Lock()
		s.takeItems(batch)
		s.embedded += len(batch.IDs)
		s.batches = append(s.batches, batch)
		if s.embedded >= learnAt {
			learnAt = 2 * s.embedded
			s.wakeLearner()
		}
		s.mu.Unlock()
	}
	all, err := s.source.all(ctx)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.takeItems(all)
	s.whole, s.batches = all, nil
	s.wakeLearner()
	return nil
}

// takeItems notes the faces that were found, and the photos that cannot be used.
func (s *Session) takeItems(batch *library.Collection) {
	for i, id := range batch.IDs {
		it := s.itemNamed(id, batch.Paths[i], batch.Boxes[i])
		if batch.Rows[i] < 0 { // a photo whose drive is away may come back
			_, err := os.Stat(it.Path)
			it.skipped = it.skipped || err == nil || s.faces
		}
	}
}

// grown adds what has been embedded to the pool, but only in large steps:
// preparing a new pool costs much more than fitting an old one again.
func (s *Session) grown(pool *library.Collection) *library.Collection {
	s.mu.Lock()
	whole, parts := s.whole, s.batches
	if len(parts) == 0 || pool != nil && 2*s.embedded < 3*len(pool.IDs) {
		s.mu.Unlock()
		return cmp.Or(whole, pool)
	}
	s.batches = nil
	s.mu.Unlock()
	if pool != nil {
		parts = append(parts, pool)
	}
	return library.Merge(parts...)
}
