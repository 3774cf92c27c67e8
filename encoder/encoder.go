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
	decoding chan struct{} // a place for each photo that is in memory at its full size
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
}

// Recipe names all that the features depend on, other than the photo.
func (e *Encoder) Recipe() string {
	// The number must change whenever decoding or cropping does.
	const format = "%s, crop %s, %s, decoding 3, revision %d"
	return fmt.Sprintf(format, e.model.recipe, e.settings.Crop, e.settings.Precision, e.settings.Revision)
}

// Batch returns the number of photos that [Encoder.Embed] takes best at once.
func (e *Encoder) Batch() int { return e.model.batch }

// FindsFaces tells whether the features are those of faces.
func (e *Encoder) FindsFaces() bool { return e.settings.Crop != CropNone }

// Embed runs the network once, on the crops of all the photos. Each is what [photo.Read] returns.
// A fault of one photo is part of its result, and no error.
func (e *Encoder) Embed(ctx context.Context, photos [][]byte) ([]Result, error) {
	results := make([]Result, len(photos))
	var all []crop
	for i, data := range photos {
		crops, err := e.crops(ctx, data)
		if fault, ok := errors.AsType[unusable](err); ok {
			results[i].Fault = fault
		} else if err != nil {
			return nil, err
		}
		for _, crop := range crops {
			results[i].Boxes = append(results[i].Boxes, crop.box)
			results[i].FaceScores = append(results[i].FaceScores, crop.score)
		}
		all = append(all, crops...)
	}
	features, err := e.run(ctx, all)
	if err != nil {
		return nil, err
	}
	for i := range results {
		crops := len(results[i].Boxes)
		results[i].take(features[:crops])
		features = features[crops:]
		if e.settings.Crop == CropOwn {
			results[i].standForPhoto(e.model.viewNames)
		}
	}
	return results, nil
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
func (e *Encoder) crops(ctx context.Context, data []byte) ([]crop, error) {
	e.decoding <- struct{}{}
	defer func() { <-e.decoding }()
	if e.FindsFaces() {
		return e.faces(ctx, data)
	}
	var (
		img      *image.RGBA
		measures []float32
		err      error
	)
	side := max(e.model.width, e.model.height)
	if slices.Contains(e.model.viewNames, DetailView) {
		img, measures, err = e.examine(data, side)
	} else {
		img, err = e.decode(data, side)
	}
	if err != nil {
		return nil, unreadable(err)
	}
	return []crop{{image: photo.Resize(img, e.model.width, e.model.height), detail: measures}}, nil
}

func (e *Encoder) decode(data []byte, minSide int) (*image.RGBA, error) {
	isWhole := e.settings.Revision == FirstRevision || e.settings.Precision == Exact
	switch {
	case e.settings.Revision >= DetailRevision && isWhole:
		return photo.Render(data, minSide)
	case e.settings.Revision >= DetailRevision:
		return photo.RenderQuickly(data, minSide)
	case isWhole:
		return photo.Decode(data, minSide)
	}
	return photo.Skim(data, minSide)
}
