package library

import (
	"context"
	"fmt"
	"image"
	"math"

	"facefold/duplicates/compare"
	"facefold/encoder"
	"facefold/matrix"
	"facefold/photo"
)

// sharpnessMeter keeps a photo's sharpness in the catalogue as an encoder keeps features.
type sharpnessMeter struct {
	plainMaker
	faces *encoder.FaceReader
}

// Recipe must change whenever the sharpness does.
func (sharpnessMeter) Recipe() string     { return "sharpness 2" }
func (sharpnessMeter) Batch() int         { return 1 }
func (sharpnessMeter) Needs() photo.Needs { return photo.Needs{Side: photo.FaceSide} }

func (m sharpnessMeter) Cut(ctx context.Context, source *photo.Source) (encoder.Result, error) {
	var result encoder.Result
	var img *image.RGBA
	if img, result.Fault = source.Decode(photo.FaceSide); img == nil {
		return result, nil
	}
	faces, err := m.faces.Find(ctx, img)
	if err != nil {
		return result, fmt.Errorf("the column sharpness needs the face detector: %w", err)
	}
	sharpness := compare.FocusOf(source.Data(), img).OfSubject(faces)
	result.Views = []matrix.F32{{Rows: 1, Cols: 1, Data: []float32{float32(sharpness)}}}
	return result, nil
}

// sharpnesses are percentages. A photo that cannot be read or measured has none.
func (l *Library) sharpnesses(ctx context.Context, _ *Collection) (Column, error) {
	files, err := l.Files()
	if err != nil {
		return Column{}, err
	}
	faces, err := encoder.NewFaceReader(l.options.Report)
	if err != nil {
		return Column{}, err
	}
	e := newLooking(sharpnessMeter{faces: faces}, l.options)
	defer e.close()
	all, err := e.rowsOf(ctx, files)
	if err != nil {
		return Column{}, err
	}
	numbers := make([]float64, len(files))
	for item, made := range all {
		numbers[item] = math.NaN()
		if len(made.rows.Data) > 0 && made.rows.Data[0] > 0 {
			numbers[item] = math.Round(1000*float64(made.rows.Data[0])) / 10
		}
	}
	return NumberColumn(numbers), nil
}
