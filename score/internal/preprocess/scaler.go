package preprocess

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/score/internal/stats"
)

// Scaling is one of score's normalisations.
type Scaling string

// The scalings.
const (
	Auto     Scaling = "auto"
	None     Scaling = "none"
	Unit     Scaling = "unit"
	Standard Scaling = "standard"
)

// Scaler turns one view into one block: (row − Center)·Scale, after scaling the row to length 1 if Unit, and bending it.
type Scaler struct {
	View          int
	Unit          bool
	Bends         []Bend
	Center, Scale []float64
}

// viewScalers is what is learned of one view.
type viewScalers struct {
	shape    ViewShape
	scalers  []Scaler // each gives a total variance of 1
	variance float64  // the total before that
}

// learnScalers reads the view once, unless it has columns to bend.
func learnScalers(ctx context.Context, view matrix.View, scaling Scaling, sample []int) (viewScalers, error) {
	plain, seen, err := plainScaler(ctx, view, scaling, sample)
	if err != nil {
		return viewScalers{}, err
	}
	learned := viewScalers{shape: ViewShape{view.X.Cols, seen.unitRows, stats.RangeOf(rowLengths(view, sample))}}
	varying := seq.Filter(seen.deviations, func(sd float64) bool { return sd > 0 })
	if len(varying) == 0 {
		learned.scalers = []Scaler{plain}
		return learned, nil
	}
	total := floats.Norm(varying, 2)
	floats.AddConst(1/total, plain.Scale)
	learned.variance = total * total
	switch {
	case scaling == Standard:
		learned.scalers = []Scaler{plain.standardizing(seen)}
	case scaling == Auto && differWidely(varying):
		learned.scalers = []Scaler{plain.standardizing(seen), plain}
	default:
		learned.scalers = []Scaler{plain}
	}
	if scaling != Auto {
		return learned, nil
	}
	ranks := plain
	ranks.Bends = plain.normalScores(view, sample)
	if ranks.Bends != nil {
		if seen, err = ranks.survey(ctx, view); err != nil {
			return viewScalers{}, err
		}
		learned.scalers = append(learned.scalers, ranks.standardizing(seen))
	}
	return learned, nil
}

// plainScaler returns the scaler that centres the view, with a Scale of zeros, and the survey of what it reads.
func plainScaler(ctx context.Context, view matrix.View, scaling Scaling, sample []int) (Scaler, survey, error) {
	// Whether all the rows have length 1 is known only after a pass, so the sample is asked first.
	sampled := lengthsOf(view, sample)
	s := Scaler{Unit: scaling == Unit || scaling == Auto && sampled.areUnit(view)}
	seen, err := s.survey(ctx, view)
	if err == nil && scaling == Auto && s.Unit && !seen.unitRows {
		s.Unit = false
		seen, err = s.survey(ctx, view)
	}
	if err == nil && scaling != None {
		s.Bends = s.fences(view, seen.extremes, sample)
	}
	if s.Bends != nil {
		seen, err = s.survey(ctx, view)
	}
	s.Center, s.Scale = seen.means, make([]float64, view.X.Cols)
	return s, seen, err
}

// differWidely tells whether some columns are small. They may be in other units or mere noise, and only the ratings can tell.
func differWidely(deviations []float64) bool {
	smallest, usual := 4*slices.Min(deviations), stats.Quantile(0.5, deviations)
	if len(deviations) > tableColumns { // pixels fade toward a picture's edge, so there a column must stand alone
		smallest, usual = 10*slices.Min(deviations), stats.Quantile(0.02, deviations)
	}
	return slices.Max(deviations) > 10*stats.Quantile(0.25, deviations) || usual > smallest
}

// standardizing returns the scaler that gives all varying columns one variance.
func (s Scaler) standardizing(seen survey) Scaler {
	center, deviations := seen.means, seen.deviations
	varying := float64(floats.Count(func(sd float64) bool { return sd > 0 }, deviations))
	s.Center, s.Scale = center, make([]float64, len(center))
	for j, sd := range deviations {
		if sd > 0 {
			s.Scale[j] = 1 / (sd * math.Sqrt(varying))
		}
	}
	return s
}

func rowLengths(view matrix.View, rows []int) []float64 {
	row := make([]float64, view.X.Cols)
	return seq.Map(rows, func(i int) float64 {
		view.ReadRow(i, row)
		return floats.Norm(row, 2)
	})
}

// readRow is [matrix.View.ReadRow] in vectors.
func readRow(view matrix.View, i int, row []float64) {
	linalg.Widen(row, view.X.Row(i))
	if view.Origin != nil {
		linalg.Axpy(1, view.Origin, row)
	}
}

// read writes a row as it is before it is centred.
func (s Scaler) read(view matrix.View, i int, row []float64) {
	if factor := s.readWithFactor(view, i, row); factor != 1 {
		linalg.Scale(factor, row)
	}
}

// readWithFactor is [Scaler.read], but it may leave a factor for the caller to apply on its own way over the row.
func (s Scaler) readWithFactor(view matrix.View, i int, row []float64) (factor float64) {
	readRow(view, i, row)
	factor = 1
	if s.Unit {
		if squared := linalg.Dot(row, row); squared > 0 {
			factor = 1 / math.Sqrt(squared)
		}
	}
	if s.Bends == nil {
		return factor
	}
	linalg.Scale(factor, row)
	for _, bend := range s.Bends {
		row[bend.Column] = bend.At(row[bend.Column])
	}
	return 1
}

// scaledView is a view whose rows are scaled as they are read.
type scaledView struct {
	view   matrix.View
	scaler Scaler
	// These round the scaler's for an embedding of length 1, which has no digits to lose and is most of the work.
	center32, scale32 []float32
}

func newScaledView(view matrix.View, s Scaler) *scaledView {
	scaled := &scaledView{view: view, scaler: s}
	if s.Unit && s.Bends == nil && view.Origin == nil && view.X.Cols > tableColumns && slices.Max(s.Scale) < furthest {
		scaled.center32 = matrix.Convert[float32](matrix.Column(s.Center)).Data
		scaled.scale32 = matrix.Convert[float32](matrix.Column(s.Scale)).Data
	}
	return scaled
}

// furthest keeps a wild new item's squares within float32.
const furthest = 1e9

// read writes the listed rows to dst.
func (v *scaledView) read(at []int, dst linalg.Window) {
	row, release := linalg.Borrow[float64](1, v.view.X.Cols)
	defer release()
	for place, i := range at {
		if v.center32 != nil {
			if factor, ok := unitFactor(v.view.X.Row(i)); ok {
				linalg.Standardize32(dst.Row(place), factor, v.view.X.Row(i), v.center32, v.scale32, furthest)
				continue
			}
		}
		v.scaler.read(v.view, i, row.Data)
		linalg.Standardize(dst.Row(place), row.Data, v.scaler.Center, v.scaler.Scale, furthest)
	}
}

// unitFactor returns what gives the row length 1, and whether float32 has the range to tell.
func unitFactor(row []float32) (factor float32, ok bool) {
	squared := float64(linalg.Dot(row, row))
	return float32(1 / math.Sqrt(squared)), squared > 1e-20 && squared < 1e20
}
