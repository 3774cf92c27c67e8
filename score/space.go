package score

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"facefold/internal/linalg"
	"facefold/internal/parallel"
	"facefold/internal/pick"
	"facefold/matrix"
)

// space is all the preprocessing, learned from the collection and saved with the model.
type space struct {
	Views   []viewShape `json:"views"`
	Scalers []scaler    `json:"scalers"`
	// Directions projects each scaler's part; the projections add up to the sketch.
	Directions []matrix.F32 `json:"directions"`
	// LeadingScale gives the sketch's first columns a total variance of 1; it is 0 if they are not a part.
	LeadingScale float32      `json:"leading_scale"`
	Axes         []placedAxis `json:"axes"`

	units float64 // the length, in the caller's units, of 1 in the parts
}

type viewShape struct {
	Columns int   `json:"columns"`
	Unit    bool  `json:"unit"`
	Lengths Range `json:"lengths"` // of the rows, in a sample
}

// rows are some items in a space.
type rows struct {
	// parts are the scaled views, then the leading components, the axes and any other columns' scores.
	parts  []matrix.F32
	views  int // how many of the parts are scaled views
	sketch matrix.F32
	// items gives the rows' places in the collection, and is nil for new items.
	items []int
}

func (r rows) len() int { return r.sketch.Rows }

func (r rows) gather(at []int) rows {
	some := rows{views: r.views, sketch: r.sketch.Gather(at)}
	some.parts = tabulate(len(r.parts), func(p int) matrix.F32 { return r.parts[p].Gather(at) })
	if r.items != nil {
		some.items = pick.At(r.items, at)
	}
	return some
}

// metric says where distances are measured: in the part of that number, or as below.
type metric int

const (
	inSketch metric = -1
	inViews  metric = -2
)

func (r rows) in(m metric) matrix.F32 {
	switch m {
	case inSketch:
		return r.sketch
	case inViews:
		return matrix.Beside(r.parts[:r.views]...)
	}
	return r.parts[m]
}

func checkViews(views []matrix.View) error {
	if len(views) == 0 {
		return errors.New("there are no features")
	}
	for _, view := range views {
		x := view.X
		switch {
		case x.Cols < 1 || len(x.Data) != x.Rows*x.Cols || view.Origin != nil && len(view.Origin) != x.Cols:
			return fmt.Errorf("the view %q has no columns, or not the size that it states", view.Name)
		case x.Rows != views[0].X.Rows:
			return fmt.Errorf("the view %q has %d rows, and %q has %d", view.Name, x.Rows, views[0].Name, views[0].X.Rows)
		}
		if at := slices.IndexFunc(x.Data, func(value float32) bool { return value-value != 0 }); at >= 0 {
			return fmt.Errorf("the view %q has %v in row %d, column %d, counting from 0", view.Name, x.Data[at], at/x.Cols, at%x.Cols)
		}
	}
	return nil
}

// newSpace learns the preprocessing from the collection, and applies it.
func newSpace(views []matrix.View, settings Settings, sample []int, random *rand.Rand) (*space, rows, error) {
	s, scalers := &space{Views: make([]viewShape, len(views)), units: 1}, make([][]scaler, len(views))
	parallel.Range(len(views), 1, func(v, _ int) {
		scalers[v] = newScalers(v, views[v], settings.Normalize)
		lengths := rowLengths(views[v].Gather(sample))
		s.Views[v] = viewShape{views[v].X.Cols, unitLength(views[v]), Range{slices.Min(lengths), slices.Max(lengths)}}
	})
	s.Scalers = slices.Concat(scalers...)
	if !slices.ContainsFunc(s.Scalers, func(one scaler) bool { return slices.Max(one.spread) > 0 }) {
		return nil, rows{}, errors.New("all the items have the same features, so nothing tells them apart")
	}
	if err := s.weighViews(settings); err != nil {
		return nil, rows{}, err
	}
	all := s.scale(views)
	if err := s.learnSketch(all, sample, random); err != nil {
		return nil, rows{}, err
	}
	all = s.extend(all)
	for _, axis := range settings.Axes {
		placed, err := newPlacedAxis(axis, views, all.sketch)
		if err != nil {
			return nil, rows{}, err
		}
		s.Axes = append(s.Axes, placed)
	}
	return s, s.withAxes(all, views), nil
}

func rowLengths(view matrix.View) []float64 {
	row := make([]float64, view.X.Cols)
	return tabulate(view.X.Rows, func(i int) float64 {
		view.ReadRow(i, row)
		return floats.Norm(row, 2)
	})
}

// weighViews gives the parts their shares of a total variance of 1.
func (s *space) weighViews(settings Settings) error {
	byHand := settings.Parameters.ViewWeights
	if byHand != nil && len(byHand) != len(s.Views) {
		return fmt.Errorf("%d view weights were given for %d views", len(byHand), len(s.Views))
	}
	shares := tabulate(len(s.Scalers), func(p int) float64 {
		switch {
		case byHand != nil:
			return byHand[s.Scalers[p].View]
		case settings.Normalize == NormalizeNone:
			return square(floats.Norm(s.Scalers[p].spread, 2))
		}
		return 1
	})
	if settings.Normalize == NormalizeNone && byHand == nil {
		s.units = math.Sqrt(sum(shares))
	}
	for p, share := range shares {
		linalg.Scale(math.Sqrt(share/sum(shares)), s.Scalers[p].Scale)
	}
	return nil
}

func (s *space) learnSketch(all rows, sample []int, random *rand.Rand) error {
	x := matrix.Beside(tabulate(len(all.parts), func(p int) matrix.F32 { return all.parts[p].Gather(sample) })...)
	directions, err := principalDirections(x, random)
	if err != nil {
		return err
	}
	from := 0
	for _, part := range all.parts {
		s.Directions = append(s.Directions, directions.Columns(from, from+part.Cols))
		from += part.Cols
	}
	if directions.Rows >= 4*leadingColumns {
		variance := mean(squaredLengths(linalg.MulT(x, directions.Slice(0, leadingColumns))))
		s.LeadingScale = float32(1 / math.Sqrt(variance))
	}
	return nil
}

// place checks new items and puts them in the space.
func (s *space) place(views []matrix.View) (rows, error) {
	if err := checkViews(views); err != nil {
		return rows{}, err
	}
	if len(views) != len(s.Views) {
		return rows{}, fmt.Errorf("the model was made from %d views of each item, not %d", len(s.Views), len(views))
	}
	for _, one := range s.Scalers {
		view, shape := views[one.View], s.Views[one.View]
		switch unit := unitLength(view); {
		case view.X.Cols != shape.Columns:
			return rows{}, fmt.Errorf("the view %q has %d columns, and the model was made from %d", view.Name, view.X.Cols, shape.Columns)
		case one.Unit || view.X.Rows == 0:
		case shape.Unit && !unit:
			return rows{}, fmt.Errorf("the model was made from rows of length 1, and those of %q have other lengths: normalise them the same way", view.Name)
		case unit && !shape.Unit && (view.X.Rows > 1 || shape.Lengths.clamp(1) != 1):
			return rows{}, fmt.Errorf("the rows of %q were normalised to length 1, and the model was made from lengths of %.3g to %.3g: "+
				"give it unnormalised features, or make the model with the normalisation \"unit\"", view.Name, shape.Lengths.Min, shape.Lengths.Max)
		}
	}
	return s.withAxes(s.extend(s.scale(views)), views), nil
}

func (s *space) scale(views []matrix.View) rows {
	parts := tabulate(len(s.Scalers), func(p int) matrix.F32 { return s.Scalers[p].apply(views[s.Scalers[p].View]) })
	return rows{parts: parts, views: len(parts)}
}

// extend adds the sketch and the leading components.
func (s *space) extend(r rows) rows {
	r.sketch = linalg.MulT(r.parts[0], s.Directions[0])
	for p := 1; p < r.views; p++ {
		linalg.Axpy(1, linalg.MulT(r.parts[p], s.Directions[p]).Data, r.sketch.Data)
	}
	if s.LeadingScale > 0 {
		leading := r.sketch.Columns(0, leadingColumns)
		linalg.Scale(s.LeadingScale, leading.Data)
		r.parts = append(r.parts, leading)
	}
	return r
}

func (s *space) withAxes(r rows, views []matrix.View) rows {
	for _, axis := range s.Axes {
		r.parts = append(r.parts, matrix.Convert[float32](matrix.Column(axis.places(views, r.sketch))))
	}
	return r
}

// firstAxis returns the number of the first part after the views and the leading components.
func (s *space) firstAxis() int {
	if s.LeadingScale > 0 {
		return len(s.Scalers) + 1
	}
	return len(s.Scalers)
}
