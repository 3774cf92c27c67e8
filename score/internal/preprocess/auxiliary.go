package preprocess

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/matrix"
)

// Standardizer turns an auxiliary view into a block with a total variance of about 1: (row − Center)·Scale, with each
// value kept within ±Limit. A row of zeros is unknown, and stays at the centre.
type Standardizer struct {
	View          int
	Center, Scale []float64
	Limit         float64
	// IsEmbedding is set if the known rows have length 1. Only fitting needs it.
	IsEmbedding bool
}

// learnStandardizer gives all the columns that vary in the sample one variance.
func learnStandardizer(views []matrix.View, v int, sample []int) Standardizer {
	// No note tells of an item that is odd only in an auxiliary view, so that view must not carry it far.
	const mostDeviations = 3
	view := views[v]
	s := Standardizer{View: v, Center: make([]float64, view.X.Cols), Scale: make([]float64, view.X.Cols)}
	row := make([]float64, view.X.Cols)
	known := seq.Filter(sample, func(i int) bool {
		readRow(view, i, row)
		return isKnown(row)
	})
	if len(known) < 2 {
		return s
	}
	seen := lengthsOf(view, known)
	s.IsEmbedding = seen.areUnit(view)
	columns := Scaler{}.columnsOf(view, known)
	varying := 0
	for j := range columns.Rows {
		values := columns.Row(j)
		mean, sd := stat.PopMeanStdDev(values, nil)
		s.Center[j] = mean
		if slices.Min(values) < slices.Max(values) {
			s.Scale[j] = 1 / sd
			varying++
		}
	}
	deviation := 1 / math.Sqrt(float64(max(varying, 1)))
	linalg.Scale(deviation, s.Scale)
	s.Limit = mostDeviations * deviation
	return s
}

func isKnown(row []float64) bool {
	return slices.ContainsFunc(row, func(value float64) bool { return value != 0 })
}

// standardizedView is an auxiliary view whose rows are scaled as they are read.
type standardizedView struct {
	Standardizer
	view matrix.View
}

func (v standardizedView) read(at []int, dst linalg.Window) {
	row, release := linalg.Borrow[float64](1, v.view.X.Cols)
	defer release()
	for place, i := range at {
		readRow(v.view, i, row.Data)
		if isKnown(row.Data) {
			linalg.Standardize(dst.Row(place), row.Data, v.Center, v.Scale, v.Limit)
		} else {
			clear(dst.Row(place))
		}
	}
}

func (p *Preprocessor) auxiliaryViews(views []matrix.View) []Block {
	return seq.Map(p.Standardizers, func(s Standardizer) Block {
		view := views[s.View]
		kind := AuxiliaryMeasures
		if s.IsEmbedding {
			kind = AuxiliaryEmbedding
		}
		return Block{Kind: kind, View: s.View, X: matrix.F32{Cols: view.X.Cols}, source: standardizedView{s, view}}
	})
}
