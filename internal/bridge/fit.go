package bridge

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"math"

	"facefold"
	"facefold/score"
)

// fitRequest comes with the views and "y", which has a column for each of
// Names and NaN where an item is unrated. A request for a fit that the server
// should still have comes with only its key.
type fitRequest struct {
	Key      string
	Settings score.Settings
	Source   facefold.Source
	Names    []string
	Classes  []string // unless nil, y holds indices of these

	Column, Count int // for suggest and audit
}

func (r fitRequest) ratings(request *message) []score.Ratings {
	y := request.array("y").wide()
	columns := make([]score.Ratings, y.Cols)
	for j := range columns {
		column := &columns[j]
		column.Name = r.Names[j]
		for item := range y.Rows {
			value := y.At(item, j)
			if math.IsNaN(value) {
				continue
			}
			if column.Items = append(column.Items, item); r.Classes != nil {
				column.Classes = append(column.Classes, r.Classes[int(value)])
			} else {
				column.Values = append(column.Values, value)
			}
		}
	}
	return columns
}

// fitted returns the fits of a request, and the prepared items if it had to make them.
func (s *server) fitted(ctx context.Context, body fitRequest, request *message) ([]*score.Fit, *score.Items, error) {
	if len(request.Arrays) == 0 {
		fits, err := s.fits.get(body.Key)
		return fits, nil, err
	}
	s.fits.makeRoom()
	items, err := score.Prepare(ctx, request.views(), body.Settings)
	if err != nil {
		return nil, nil, err
	}
	fits, err := items.FitTogether(ctx, body.ratings(request)...)
	if err == nil {
		s.fits.add(body.Key, fits)
	}
	return fits, items, err
}

// fit returns every item's estimates, and the model as a file holds it.
func (s *server) fit(ctx context.Context, body fitRequest, request *message) (*message, error) {
	fits, _, err := s.fitted(ctx, body, request)
	if err != nil {
		return nil, err
	}
	model := score.NewModel(fits...)
	source, err := json.Marshal(body.Source)
	if err != nil {
		return nil, err
	}
	model.Source = string(source)
	s.models.add(body.Key, model)

	var file bytes.Buffer
	written := make(chan error, 1)
	go func() { written <- model.Write(&file) }()
	estimates := make([][]score.Estimate, len(fits))
	for c := 0; c < len(fits) && err == nil; c++ {
		estimates[c], err = fits[c].Estimates(ctx)
	}
	if err = errors.Join(err, <-written); err != nil {
		return nil, err
	}
	return result(describe(model), append(estimateArrays(estimates), bytesArray("model", file.Bytes()))...)
}

func (s *server) suggest(ctx context.Context, body fitRequest, request *message) (*message, error) {
	var next []int
	fits, items, err := s.fitted(ctx, body, request)
	if errors.Is(err, score.ErrTooFewRatings) {
		next, err = items.Suggest(ctx, body.Count, body.ratings(request)[body.Column].Items, nil)
	} else if err == nil {
		next, err = fits[body.Column].Suggest(ctx, body.Count, nil)
	}
	if err != nil {
		return nil, err
	}
	return result(append([]int{}, next...))
}

func (s *server) audit(ctx context.Context, body fitRequest, request *message) (*message, error) {
	fits, _, err := s.fitted(ctx, body, request)
	if err != nil {
		return nil, err
	}
	audit, err := fits[body.Column].Audit(ctx)
	if err != nil {
		return nil, err
	}
	var rows [][4]float64
	for _, finding := range audit.Findings {
		rows = append(rows, [4]float64{float64(finding.Item), finding.Rating, finding.Expected, finding.Surprise})
	}
	return result(rows)
}
