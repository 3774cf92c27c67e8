package library

import (
	"context"
	"fmt"
	"math"

	"facefold/duplicates/compare"
	"facefold/encoder"
	"facefold/matrix"
	"facefold/photo"
)

// sharpnessMeter keeps a photo's sharpness in the catalogue as an encoder keeps features.
type sharpnessMeter struct{ faces *encoder.FaceReader }

// Recipe must change whenever the sharpness does.
func (sharpnessMeter) Recipe() string   { return "sharpness 2" }
func (sharpnessMeter) FindsFaces() bool { return false } // nothing of a face is kept
func (sharpnessMeter) Batch() int       { return 1 }

func (m sharpnessMeter) Embed(ctx context.Context, photos [][]byte) ([]encoder.Result, error) {
	results := make([]encoder.Result, len(photos))
	for i, data := range photos {
		img, err := photo.Decode(data, photo.FaceSide)
		if err != nil {
			results[i].Fault = err
			continue
		}
		faces, err := m.faces.Find(ctx, img)
		if err != nil {
			return nil, fmt.Errorf("the column sharpness needs the face detector: %w", err)
		}
		sharpness := compare.FocusOf(data, img).OfSubject(faces)
		results[i].Views = []matrix.F32{{Rows: 1, Cols: 1, Data: []float32{float32(sharpness)}}}
	}
	return results, nil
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
	e := newLooking(sharpnessMeter{faces}, l.options.Report)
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
