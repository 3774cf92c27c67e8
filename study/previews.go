package study

import (
	"context"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"

	"facefold/internal/parallel"
	"facefold/library"
	"facefold/photo"
)

const (
	previewSide = 1200 // in pixels
	// previewBytes bounds those in memory. Any others are made each time.
	previewBytes = 1 << 30
)

// previews are the stimuli as participants get them.
type previews struct {
	kept  sync.Map // by place among the stimuli
	bytes atomic.Int64
}

// decoding bounds the large pictures that are in memory at once, however many people wait.
var decoding = make(chan struct{}, runtime.GOMAXPROCS(0))

func (s *Study) preview(place int) ([]byte, error) {
	if jpeg, isKept := s.previews.kept.Load(place); isKept {
		return jpeg.([]byte), nil
	}
	if s.items.Paths == nil {
		return nil, library.ErrNoPhotos
	}
	decoding <- struct{}{}
	defer func() { <-decoding }()
	if jpeg, isKept := s.previews.kept.Load(place); isKept {
		return jpeg.([]byte), nil
	}
	item := s.itemOf[place]
	jpeg, err := photo.PreviewFile(s.items.Paths[item], boxOf(s.items, item), previewSide)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.items.IDs[item], err)
	}
	if s.previews.bytes.Add(int64(len(jpeg))) <= previewBytes {
		s.previews.kept.Store(place, jpeg)
	}
	return jpeg, nil
}

// PreparePhotos makes the previews in the order in which they will be dealt, until ctx ends. Nobody then waits for
// one, and a photo that is moved or replaced afterwards is still shown as it was. [Study.Run] makes the rest.
func (s *Study) PreparePhotos(ctx context.Context) {
	_ = parallel.Blocks(ctx, len(s.dealer.open), 1, func(at, _ int) { // it fails only when ctx ends
		if s.items.Paths == nil || s.previews.bytes.Load() > previewBytes {
			return
		}
		if _, err := s.preview(s.dealer.open[at]); err != nil {
			s.report(showing, err)
		}
	})
}
