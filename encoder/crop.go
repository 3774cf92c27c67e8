package encoder

import (
	"context"
	"fmt"
	"image"
	"slices"

	"facefold/photo"
)

// crop is one input of the network, and the face that it shows, if any.
type crop struct {
	image *image.RGBA
	box   image.Rectangle
}

// crops decodes a photo and cuts out what the settings ask for.
func (e *Embedder) crops(ctx context.Context, data []byte) ([]crop, error) {
	e.decoding <- struct{}{}
	defer func() { <-e.decoding }()
	if e.settings.Crop == CropFace {
		return e.faces(ctx, data)
	}
	img, err := photo.Decode(data, max(e.model.width, e.model.height))
	if err != nil {
		return nil, unreadable(err)
	}
	return []crop{{image: photo.Resize(img, e.model.width, e.model.height)}}, nil
}

// faces returns the aligned faces, largest first.
func (e *Embedder) faces(ctx context.Context, data []byte) ([]crop, error) {
	detector, err := e.detector(ctx)
	if err != nil {
		return nil, err
	}
	img, err := photo.Decode(data, photo.FaceSide)
	if err != nil {
		return nil, unreadable(err)
	}
	fullSize, err := photo.Size(data)
	if err != nil {
		return nil, unreadable(err)
	}
	faces, err := detector.Faces(img)
	if err != nil {
		return nil, err
	}
	crops := make([]crop, len(faces))
	for i, face := range faces {
		aligned := photo.Align(img, face, max(e.model.width, e.model.height), e.model.framing)
		crops[i] = crop{photo.Resize(aligned, e.model.width, e.model.height), face.Scaled(img.Rect.Size(), fullSize).Box}
	}
	return crops, nil
}

func (o Options) loadDetector(ctx context.Context) (*photo.Detector, error) {
	weights, err := o.get(ctx, detectorWeights)
	if err != nil {
		return nil, fmt.Errorf("Settings.Crop face needs the face detector, and Settings.Crop none does without: %w", err)
	}
	defer weights.Close()
	return photo.NewDetector(slices.Clone(weights.Bytes))
}
