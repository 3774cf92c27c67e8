package encoder

import (
	"image"
	"strings"

	"facefold/internal/linalg"
	"facefold/photo"
	"facefold/photo/detail"
)

// The auxiliary views. They start with a small weight in a score, and have no part in how alike two photos are.
const (
	// DetailView measures focus, noise and exposure.
	DetailView = "detail"
	// FaceView and InnerFaceView are what SFace makes of a photo's largest face. They are zero if it has none.
	FaceView      = "largest_face"
	InnerFaceView = "largest_face_inner"
)

var auxiliaryColumns = map[string]int{
	DetailView:    detail.Columns,
	FaceView:      sfaceColumns,
	InnerFaceView: innerColumns,
}

// IsAuxiliary tells whether a view of this name and width is one of the auxiliary views.
func IsAuxiliary(view string, columns int) bool {
	name, _, _ := strings.Cut(view, " ") // a second input's view has a number after its name
	return auxiliaryColumns[name] == columns && columns > 0
}

// examine returns the image for the network, and the view of detail.
func (e *Encoder) examine(source *photo.Source, minSide int) (*image.RGBA, []float32, error) {
	// Scores standardise the measures. For a program that does not, this makes them vary as SigLIP 2's columns do.
	const beside = 0.25
	img, patches, err := source.Examine(minSide)
	if err != nil {
		return nil, nil, err
	}
	if minSide == detail.OverviewSide {
		img = photo.Resize(img, minSide, minSide) // once, for both
	}
	measures := detail.Measure(img, patches)
	linalg.Scale(beside, measures)
	if e.settings.Precision == Exact {
		img, err = e.decode(source, minSide)
	}
	return img, measures, err
}
