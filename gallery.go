package facefold

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"

	"facefold/identify"
	"facefold/internal/atomicfile"
	"facefold/library"
)

// Gallery is people's features, and how they were made.
type Gallery struct {
	*identify.Gallery
	MadeFrom *library.Source // nil while nobody is enrolled
}

// OpenGallery reads a gallery that any release saved.
func OpenGallery(path string) (*Gallery, error) {
	return readFile(path, func(r io.Reader) (_ *Gallery, err error) {
		g := &Gallery{}
		if g.Gallery, err = identify.ReadGallery(r); err == nil && len(g.Source) > 0 {
			err = json.Unmarshal(g.Source, &g.MadeFrom)
		}
		return g, err
	})
}

func openGalleryOrNew(path string) (*Gallery, error) {
	g, err := OpenGallery(path)
	if errors.Is(err, fs.ErrNotExist) {
		return &Gallery{Gallery: &identify.Gallery{}}, atomicfile.CheckWritable(path)
	}
	return g, err
}

// updateGallery holds a lock from reading to writing, so that of two updates at once neither is lost.
func updateGallery(ctx context.Context, path string, change func(*Gallery) error) (*Gallery, error) {
	unlock, err := atomicfile.Lock(ctx, path)
	if err != nil {
		return nil, err
	}
	defer unlock()
	g, err := openGalleryOrNew(path)
	if err == nil {
		err = change(g)
	}
	if err != nil {
		return nil, err
	}
	if names, _ := g.People(); len(names) == 0 {
		g.MadeFrom = nil
	}
	if g.Source, err = json.Marshal(g.MadeFrom); err != nil {
		return nil, err
	}
	return g, atomicfile.Write(path, g.Write)
}
