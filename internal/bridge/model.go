package bridge

import (
	"bytes"
	"context"
	"encoding/json"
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
	Source    *facefold.Source // of the features to predict, if it is known
	Intervals bool             // they take most of the time
}

func (s *server) model(key string, request *message) (*score.Model, error) {
	file := request.array("model")
	if file.Name == "" {
		return s.models.get(key)
	}
	model, err := score.ReadModel(bytes.NewReader(file.data))
	if err == nil {
		s.models.add(key, model)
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

func describe(model *score.Model) description {
	d := description{Source: sourceOf(model), Widths: model.Widths()}
	for _, c := range model.Columns() {
		d.Columns = append(d.Columns, column{c.Summary, c.Summary.Sentences(), c.Classes})
	}
	return d
}

func sourceOf(model *score.Model) (source facefold.Source) {
	_ = json.Unmarshal([]byte(model.Source), &source) // a Go caller may have recorded anything, or nothing
	return source
}

func (s *server) open(_ context.Context, body modelRequest, request *message) (*message, error) {
	model, err := s.model(body.Key, request)
	if err != nil {
		return nil, err
	}
	return result(describe(model))
}

func saveModel(request *message) (*message, error) {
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
	if body.Source != nil {
		if recorded := sourceOf(model); recorded.Encoder() != nil || len(recorded.Views) == len(body.Source.Views) && body.Source.Encoder() == nil {
			if err := recorded.Check(*body.Source); err != nil {
				return nil, err
			}
		}
	}
	predict := model.PredictScores
	if body.Intervals {
		predict = model.PredictAll
	}
	estimates, err := predict(ctx, request.views())
	if err != nil {
		return nil, err
	}
	return result(nil, estimateArrays(estimates)...)
}

// estimateArrays gives each column a matrix of score, low, high and any probabilities, and its notes.
func estimateArrays(columns [][]score.Estimate) (arrays []array) {
	for c, estimates := range columns {
		x, notes := matrix.F64{Rows: len(estimates)}, make([]string, len(estimates))
		for i, e := range estimates {
			x.Cols, x.Data, notes[i] = 3+len(e.Probabilities), append(append(x.Data, e.Score, e.Low, e.High), e.Probabilities...), e.Note
		}
		arrays = append(arrays, matrixArray(fmt.Sprint("estimates", c), x), textArray(fmt.Sprint("notes", c), notes))
	}
	return arrays
}
