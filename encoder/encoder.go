package encoder

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"

	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/photo"
)

// Encoder gives the features of photos. It is safe for concurrent use.
type Encoder struct {
	settings Settings
	model    model
	network  func(context.Context) (network, error)
	detector func(context.Context) (*photo.Detector, error)
}

// Result is what an encoder made of one photo.
type Result struct {
	// Boxes has an entry for each crop: a face's place in the upright photo, or an empty box for the whole photo.
	// Faces come largest first, and there may be none.
	Boxes []image.Rectangle
	// FaceScores has an entry for each crop: the detector's [photo.Face.Score], or 0 for the whole photo.
	FaceScores []float32
	// Views has a row for each crop, in each view.
	Views []matrix.F32
	// Fault says why the photo cannot be used. There are then no crops.
	Fault error

	crops []crop // between [Encoder.Cut] and [Encoder.Run]
}

// Recipe names all that the features depend on, other than the photo.
func (e *Encoder) Recipe() string {
	// The number must change whenever decoding or cropping does.
	const format = "%s, crop %s, %s, decoding 3, revision %d"
	return fmt.Sprintf(format, e.model.recipe, e.settings.Crop, e.settings.Precision, e.settings.Revision)
}

// Batch returns the number of photos that [Encoder.Run] takes best at once.
func (e *Encoder) Batch() int { return e.model.batch }

// FindsFaces tells whether the features are those of faces.
func (e *Encoder) FindsFaces() bool { return e.settings.Crop != CropNone }

// Needs returns what [Encoder.Cut] asks of a photo.
func (e *Encoder) Needs() photo.Needs {
	if slices.Contains(e.model.viewNames, DetailView) {
		return photo.Needs{ExaminedSide: e.minSide()}
	}
	return photo.Needs{Side: e.minSide()}
}

// minSide is the least that a photo is decoded at.
func (e *Encoder) minSide() int {
	switch {
	case !e.FindsFaces():
		return max(e.model.width, e.model.height)
	case e.settings.Revision == FirstRevision:
		return photo.UprightFaceSide
	}
	return photo.FaceSide
}

// Load gets the models ready. Without it, each is loaded when it is first needed.
func (e *Encoder) Load(ctx context.Context) error {
	if e.FindsFaces() {
		if _, err := e.detector(ctx); err != nil {
			return err
		}
	}
	_, err := e.network(ctx)
	return err
}

// Embed is [Encoder.Cut] and [Encoder.Run], for photos of which nothing else is wanted.
// Each is what [photo.Read] returns.
func (e *Encoder) Embed(ctx context.Context, photos [][]byte) (results []Result, err error) {
	results = make([]Result, len(photos))
	for i, data := range photos {
		if results[i], err = e.Cut(ctx, photo.NewSource(data, e.Needs())); err != nil {
			return nil, err
		}
	}
	if err := e.Run(ctx, results); err != nil {
		return nil, err
	}
	return results, nil
}

// Cut takes the network's inputs from a photo, which is not needed afterwards. The result lacks its views.
// A fault of the photo is part of its result, and no error.
func (e *Encoder) Cut(ctx context.Context, source *photo.Source) (Result, error) {
	crops, err := e.crops(ctx, source)
	if fault, ok := errors.AsType[unusable](err); ok {
		return Result{Fault: fault}, nil
	}
	result := Result{crops: crops}
	for _, crop := range crops {
		result.Boxes = append(result.Boxes, crop.box)
		result.FaceScores = append(result.FaceScores, crop.score)
	}
	return result, err
}

// Run completes some results of [Encoder.Cut], with one run of the network on all their crops.
func (e *Encoder) Run(ctx context.Context, results []Result) error {
	features, err := e.run(ctx, slices.Concat(seq.Map(results, func(r Result) []crop { return r.crops })...))
	if err != nil {
		return err
	}
	for i := range results {
		crops := len(results[i].crops)
		results[i].crops = nil
		results[i].take(features[:crops])
		features = features[crops:]
		if e.settings.Crop == CropOwn {
			results[i].standForPhoto(e.model.viewNames)
		}
	}
	return nil
}

// run returns the views of each crop. It loads the network only if there is something for it to do.
func (e *Encoder) run(ctx context.Context, crops []crop) ([]views, error) {
	if len(crops) == 0 {
		return nil, nil
	}
	network, err := e.network(ctx)
	if err != nil {
		return nil, err
	}
	features, err := network.embed(ctx, seq.Map(crops, func(c crop) *image.RGBA { return c.image }))
	if err != nil {
		return nil, err
	}
	for i, crop := range crops {
		if crop.detail != nil {
			features[i] = append(features[i], crop.detail)
		}
	}
	return features, nil
}

// take fills the views with a row for each crop.
func (r *Result) take(crops []views) {
	for c, crop := range crops {
		for v, row := range crop {
			if slices.ContainsFunc(row, func(value float32) bool { return !isFinite(value) }) {
				*r = Result{Fault: errors.New("the encoder gave NaN or infinity")}
				return
			}
			if c == 0 {
				r.Views = append(r.Views, matrix.New[float32](len(crops), len(row)))
			}
			copy(r.Views[v].Row(c), row)
		}
	}
}

// standForPhoto makes the largest face's result that of the whole photo. Without a face, its views are unknown.
func (r *Result) standForPhoto(viewNames []string) {
	if r.Fault != nil {
		return
	}
	if len(r.Boxes) == 0 {
		r.Views = seq.Map(viewNames, func(name string) matrix.F32 { return matrix.New[float32](1, auxiliaryColumns[name]) })
	}
	*r = Result{Boxes: make([]image.Rectangle, 1), Views: r.Views}
}

// unusable is a fault of one photo, which does not end the run.
type unusable struct{ error }

func unreadable(cause error) error { return unusable{fmt.Errorf("unreadable: %w", cause)} }

// crop is one input of the network, and the face that it shows, if any.
type crop struct {
	image  *image.RGBA
	box    image.Rectangle
	score  float32
	detail []float32 // nil unless the encoder has that view
}

// crops decodes a photo and cuts out what the settings ask for.
func (e *Encoder) crops(ctx context.Context, source *photo.Source) ([]crop, error) {
	if e.FindsFaces() {
		return e.faces(ctx, source)
	}
	var (
		img      *image.RGBA
		measures []float32
		err      error
	)
	if slices.Contains(e.model.viewNames, DetailView) {
		img, measures, err = e.examine(source, e.minSide())
	} else {
		img, err = e.decode(source, e.minSide())
	}
	if err != nil {
		return nil, unreadable(err)
	}
	return []crop{{image: photo.Resize(img, e.model.width, e.model.height), detail: measures}}, nil
}

func (e *Encoder) decode(source *photo.Source, minSide int) (*image.RGBA, error) {
	isWhole := e.settings.Revision == FirstRevision || e.settings.Precision == Exact
	switch {
	case e.settings.Revision >= DetailRevision && isWhole:
		return source.Render(minSide)
	case e.settings.Revision >= DetailRevision:
		return source.RenderQuickly(minSide)
	case isWhole:
		return source.Decode(minSide)
	}
	return source.Skim(minSide)
}
