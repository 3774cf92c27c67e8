package encoder

import (
	"context"
	"errors"
	"image"
	"sync"

	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/photo"
)

// FaceReader finds the faces in a decoded photo, and tells what each shows.
// It tries to load each model once, when that is first needed, so it serves one job. It is safe for concurrent use.
type FaceReader struct {
	recogniser, describer *Encoder
}

// NewFaceReader uses YuNet, SFace and SigLIP 2, whatever gives the photos' features.
func NewFaceReader(options Options) (*FaceReader, error) {
	embedder, err := Open(Settings{Encoder: SFace + "," + SigLIP2, Crop: CropFace}, options)
	if err != nil {
		return nil, err
	}
	for _, e := range embedder.Encoders {
		e.detector = onlyOnce(e.detector)
		e.network = onlyOnce(e.network)
	}
	return &FaceReader{recogniser: embedder.Encoders[0], describer: embedder.Encoders[1]}, nil
}

// onlyOnce also keeps a failure, so that a download is not tried again for each photo.
func onlyOnce[T any](load func(context.Context) (T, error)) func(context.Context) (T, error) {
	var once sync.Once
	var loaded T
	var err error
	return func(ctx context.Context) (T, error) {
		once.Do(func() { loaded, err = load(ctx) })
		return loaded, err
	}
}

// Find returns the faces, largest first.
func (r *FaceReader) Find(ctx context.Context, img *image.RGBA) ([]photo.Face, error) {
	detector, err := r.recogniser.detector(ctx)
	if err != nil {
		return nil, withoutAdvice(err)
	}
	return detector.Faces(img)
}

// Identities returns SFace's features of each face.
func (r *FaceReader) Identities(ctx context.Context, img *image.RGBA, faces []photo.Face) ([][]float32, error) {
	return r.recogniser.firstViews(ctx, img, faces)
}

// EyeClosures returns a cosine for each face, which is higher if its eyes are closed.
// Its level differs from person to person, so only two photos of one person can be compared by it.
func (r *FaceReader) EyeClosures(ctx context.Context, img *image.RGBA, faces []photo.Face) ([]float32, error) {
	pooled, err := r.describer.firstViews(ctx, img, faces)
	direction := unpackHalves(eyeTable)
	return seq.Map(pooled, func(row []float32) float32 { return linalg.Dot(linalg.Normalize(row), direction) }), err
}

// withoutAdvice drops what a failed download is wrapped in, which speaks of settings that do not apply here.
func withoutAdvice(err error) error {
	if advised, ok := errors.AsType[adviceError](err); ok {
		return advised.cause
	}
	return err
}

// adviceError is a failed download, and which setting asked for it.
type adviceError struct {
	advice string
	cause  error
}

func (e adviceError) Error() string { return e.advice + ": " + e.cause.Error() }
func (e adviceError) Unwrap() error { return e.cause }

// firstViews runs the network on some faces of a photo, each from forehead to chin.
func (e *Encoder) firstViews(ctx context.Context, img *image.RGBA, faces []photo.Face) ([][]float32, error) {
	if len(faces) == 0 {
		return nil, nil
	}
	network, err := e.network(ctx)
	if err != nil {
		return nil, withoutAdvice(err)
	}
	crops := seq.Map(faces, func(face photo.Face) *image.RGBA {
		return photo.Align(img, face, e.model.width, photo.Tight)
	})
	features, err := network.embed(ctx, crops)
	if err != nil {
		return nil, err
	}
	return seq.Map(features, func(crop views) []float32 { return crop[0] }), nil
}
