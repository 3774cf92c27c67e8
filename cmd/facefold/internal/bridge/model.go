package bridge

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"

	"facefold"
	"facefold/internal/atomicfile"
	"facefold/matrix"
	"facefold/score"
)

// modelRequest comes with the bytes of the "model", unless the server should still have it.
type modelRequest struct {
	Key       string
	Source    facefold.Source // of the features to predict, if it is known
	Intervals bool            // they take most of the time
}

func (s *server) model(key string, request *message) (*facefold.Model, error) {
	file := request.array("model")
	if file.Name == "" {
		return recall(s.models, key)
	}
	model, err := facefold.ReadModel(bytes.NewReader(file.data))
	if err == nil {
		s.models.Add(key, model)
	}
	return model, err
}

type description struct {
	Source  facefold.Source `json:"source"`
	Widths  []int           `json:"widths"`
	Columns []column        `json:"columns"`
}

type column struct {
	Summary   score.Summary `json:"summary"`
	Sentences []string      `json:"sentences"`
	Classes   []string      `json:"classes"`
}

func describe(model *facefold.Model) description {
	d := description{Source: *cmp.Or(model.MadeFrom, &facefold.Source{}), Widths: model.Widths()}
	for _, c := range model.Columns() {
		d.Columns = append(d.Columns, column{c.Summary, c.Summary.Sentences(), c.Classes})
	}
	return d
}

func (s *server) open(_ context.Context, body modelRequest, request *message) (*message, error) {
	model, err := s.model(body.Key, request)
	if err != nil {
		return nil, err
	}
	return result(describe(model))
}

func saveModel(_ context.Context, request *message) (*message, error) {
	err := atomicfile.Write(string(request.array("path").data), func(w io.Writer) error {
		_, err := w.Write(request.array("model").data)
		return err
	})
	if err != nil {
		return nil, err
	}
	return result(nil)
}

func (s *server) predict(ctx context.Context, body modelRequest, request *message) (*message, error) {
	model, err := s.model(body.Key, request)
	if err != nil {
		return nil, err
	}
	scores, err := model.PredictItems(ctx, facefold.NewCollection(request.views(), body.Source), body.Intervals)
	if err != nil {
		return nil, err
	}
	return result(nil, estimateArrays(scores)...)
}

// estimateArrays gives each column a matrix of score, low, high and any probabilities, and its notes.
func estimateArrays(scores *facefold.Scores) (arrays []array) {
	for c, column := range scores.Columns {
		estimates := column.Estimates
		x, notes := matrix.F64{Rows: len(estimates)}, make([]string, len(estimates))
		for i, e := range estimates {
			x.Cols, x.Data, notes[i] = 3+len(e.Probabilities), append(append(x.Data, e.Score, e.Low, e.High), e.Probabilities...), e.Note
		}
		arrays = append(arrays, matrixArray(fmt.Sprint("estimates", c), x), textArray(fmt.Sprint("notes", c), notes))
	}
	return arrays
}
