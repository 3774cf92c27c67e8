package study

import (
	"context"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"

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

// preparePhotos makes the previews in the order in which they will be dealt. A photo that is moved or
// replaced afterwards is thus still shown as it was.
func (s *Study) preparePhotos(ctx context.Context) {
	for _, place := range s.dealer.open {
		if ctx.Err() != nil || s.previews.bytes.Load() > previewBytes {
			return
		}
		if _, err := s.preview(place); err != nil {
			s.report(showing, err)
		}
	}
}
