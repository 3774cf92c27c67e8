package encoder

import (
	"context"
	"errors"
	"fmt"
	"image"

	"facefold/photo"
)

// crop is one input of the network, and the face that it shows, if any.
type crop struct {
	image *image.RGBA
	box   image.Rectangle
}

// crops decodes a photo and cuts out what the settings ask for.
func (e *Embedder) crops(_ context.Context, data []byte) ([]crop, error) {
	if e.settings.Crop == CropFace {
		return nil, errors.New("--crop face is not built yet")
	}
	e.decoding <- struct{}{}
	defer func() { <-e.decoding }()
	img, err := photo.Decode(data, max(e.model.width, e.model.height))
	if err != nil {
		return nil, unusable{fmt.Errorf("unreadable: %w", err)}
	}
	return []crop{{image: photo.Resize(img, e.model.width, e.model.height)}}, nil
}
