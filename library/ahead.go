package library

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"facefold/encoder"
	"facefold/internal/seq"
	"facefold/library/internal/catalogue"
	"facefold/photo"
)

// Ahead lists what later jobs will want of every photo. Whenever one is decoded, these are made of it too and put in
// the cache, so that it need not be decoded again. That changes no result. What fails is left to the job that wants it.
type Ahead struct {
	// Faces are those of [Library.ForFaces] with its default encoder.
	Faces bool
	// Duplicates is what [Library.Duplicates] looks at in every photo.
	Duplicates bool
	// ThumbnailSide, unless 0, is the maxSide of a [Thumbnail] of the whole photo.
	ThumbnailSide int
}

// A byproduct is a maker that nobody is waiting for.
type byproduct struct {
	maker
	shelf *catalogue.Shelf

	start    sync.Once
	loading  sync.WaitGroup
	isLoaded atomic.Bool
}

// workAhead gives the embedding a byproduct for all that its own makers do not make.
func (e *embedding) workAhead(ahead Ahead) *embedding {
	var makers []maker
	if ahead.Faces {
		recogniser, _ := encoder.Open(encoder.Settings{Encoder: encoder.SFace}, e.report) // these settings are valid
		makers = append(makers, recogniser.Encoders[0])
	}
	if ahead.Duplicates {
		makers = append(makers, thumbnailer{})
	}
	isOwn := seq.Set(seq.Map(e.makers, maker.Recipe))
	for _, one := range makers {
		if !isOwn[one.Recipe()] {
			e.byproducts = append(e.byproducts, &byproduct{maker: one, shelf: openShelf(one, e.report.Warn)})
		}
	}
	e.thumbnailSide = ahead.ThumbnailSide
	return e
}

// isReady loads the models in the background. The first photos wait for them, but not for a slow download.
func (b *byproduct) isReady(ctx context.Context) bool {
	const patience = 3 * time.Second
	b.start.Do(func() {
		ended := make(chan struct{})
		b.loading.Go(func() {
			b.isLoaded.Store(b.Load(ctx) == nil)
			close(ended)
		})
		select {
		case <-ended:
		case <-time.After(patience):
		}
	})
	return b.isLoaded.Load()
}

func (b *byproduct) close() {
	b.loading.Wait()
	b.shelf.Close()
}

// planAhead returns what the byproducts that a photo lacks need of it, and a function that makes them.
func (e *embedding) planAhead(ctx context.Context, s *stock, p content) (photo.Needs, func(*photo.Source) []stored) {
	needs := photo.Needs{Side: e.thumbnailSide}
	var lacking []*byproduct
	for _, b := range e.byproducts {
		if _, isKnown := b.shelf.WithDigest(ctx, p.digest); !isKnown && b.isReady(ctx) {
			lacking = append(lacking, b)
			needs = needs.And(b.Needs())
		}
	}
	return needs, func(source *photo.Source) (made []stored) {
		if e.thumbnailSide > 0 {
			keepThumbnail(s.files[p.at].Path, p.version, source, e.thumbnailSide)
		}
		for _, b := range lacking {
			result, err := b.Cut(ctx, source)
			results := []encoder.Result{result}
			if err == nil && b.Run(ctx, results) == nil && results[0].Fault == nil {
				made = append(made, stored{b.shelf, new(s.newEntry(p, b, results[0]))})
			}
		}
		return made
	}
}
