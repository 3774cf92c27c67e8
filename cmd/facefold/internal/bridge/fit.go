package bridge

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"

	"facefold"
	"facefold/internal/atomicfile"
	"facefold/internal/seq"
	"facefold/library"
	"facefold/matrix"
	"facefold/score"
)

// fitRequest comes with the views and "y", which has a column for each of
// Names and NaN where an item is unrated, and perhaps "weights". A request for a fit that the server
// should still have comes with only its key.
type fitRequest struct {
	Key      string
	Settings score.Settings
	Source   library.Source
	Names    []string
	Classes  []string // unless nil, y holds indices of these

	Column, Count int // for suggest and audit
}

func (r fitRequest) ratings(request *message) []score.Ratings {
	y, weights := request.array("y").wide(), request.array("weights").wide().Data
	columns := make([]score.Ratings, y.Cols)
	for j := range columns {
		column := &columns[j]
		column.Name = r.Names[j]
		for item := range y.Rows {
			value := y.At(item, j)
			if math.IsNaN(value) {
				continue
			}
			if column.Items = append(column.Items, item); len(weights) > 0 {
				column.Weights = append(column.Weights, weights[item])
			}
			if r.Classes != nil {
				column.Classes = append(column.Classes, r.Classes[int(value)])
			} else {
				column.Values = append(column.Values, value)
			}
		}
	}
	return columns
}

// dataset returns that of a request.
func (s *server) dataset(ctx context.Context, body fitRequest, request *message) (*facefold.Dataset, error) {
	if len(request.Arrays) == 0 {
		return recall(s.datasets, body.Key)
	}
	s.datasets.Purge()
	request.keepViews() // the dataset and its model refer to them
	items := library.NewCollection(request.views(), body.Source)
	learning := facefold.LearnRequest{Settings: body.Settings, Given: body.ratings(request)}
	data, err := facefold.Learn(ctx, library.Of(items, library.Options{}), learning)
	if err != nil {
		return nil, err
	}
	if _, err = data.Fits(ctx); err == nil {
		s.datasets.Add(body.Key, data)
	} else if !errors.Is(err, score.ErrTooFewRatings) {
		return nil, err
	}
	return data, nil
}

// onDataset makes an operation of a job.
func (s *server) onDataset(job func(context.Context, *facefold.Dataset, fitRequest) (*message, error)) operation {
	return withBody(func(ctx context.Context, body fitRequest, request *message) (*message, error) {
		data, err := s.dataset(ctx, body, request)
		if err != nil {
			return nil, err
		}
		return job(ctx, data, body)
	})
}

// fit returns every item's estimates, and the model as a file holds it.
func (s *server) fit(ctx context.Context, data *facefold.Dataset, body fitRequest) (*message, error) {
	model, err := data.Model(ctx)
	if err != nil {
		return nil, err
	}
	s.models.Add(body.Key, model)
	var file bytes.Buffer
	written := make(chan error, 1)
	go func() { written <- model.Write(&file) }()
	scores, err := data.Score(ctx)
	if err = errors.Join(err, <-written); err != nil {
		return nil, err
	}
	return result(describe(model), append(estimateArrays(scores), bytesArray("model", file.Bytes()))...)
}

func suggest(ctx context.Context, data *facefold.Dataset, body fitRequest) (*message, error) {
	next, err := data.Suggest(ctx, facefold.SuggestRequest{Column: body.Column, Count: body.Count})
	if err != nil {
		return nil, err
	}
	return result(next.Singles)
}

func audit(ctx context.Context, data *facefold.Dataset, body fitRequest) (*message, error) {
	audit, err := data.Audit(ctx, body.Column)
	if err != nil {
		return nil, err
	}
	return result(seq.Map(audit.Findings, func(f score.Finding) []any {
		return []any{f.Item, f.Rating, f.Expected, f.Surprise, f.Class, f.ExpectedClass}
	}))
}

// modelRequest comes with the bytes of the "model", unless the server should still have it.
type modelRequest struct {
	Key    string
	Source library.Source // of the features to predict, if it is known
	Level  float64        // of the intervals, which take most of the time, or 0 for none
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
	Source  library.Source `json:"source"`
	Widths  []int          `json:"widths"`
	Columns []column       `json:"columns"`
}

type column struct {
	Summary   score.Summary `json:"summary"`
	Sentences []string      `json:"sentences"`
	Classes   []string      `json:"classes"`
}

func describe(model *facefold.Model) description {
	columns := seq.Map(model.Columns(), func(c score.Column) column { return column{c.Summary, c.Summary.Sentences(), c.Classes} })
	return description{*cmp.Or(model.MadeFrom, &library.Source{}), model.Widths(), columns}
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
	if body.Level > 0 {
		model = &facefold.Model{Model: model.AtLevel(body.Level), MadeFrom: model.MadeFrom}
	}
	lib := library.Of(library.NewCollection(request.views(), body.Source), library.Options{})
	prediction := facefold.PredictRequest{Model: model, WithoutIntervals: body.Level == 0}
	var arrays []array
	for scores, err := range facefold.Predict(ctx, lib, prediction) {
		if err != nil {
			return nil, err
		}
		arrays = estimateArrays(scores) // features in memory are one batch
	}
	return result(nil, arrays...)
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
