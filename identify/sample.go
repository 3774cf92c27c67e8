package identify

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"facefold/internal/memory"
	"facefold/internal/seq"
	"facefold/matrix"
)

// layout says how views lie side by side in one row.
type layout struct {
	Widths []int
	Origin []float64 // subtracted from every row; see [matrix.View]
	// Recogniser is set for the features of SFace, whose cosines are known.
	Recogniser bool
}

func layoutOf(views []matrix.View) (l layout) {
	views = matrix.MainViews(views)
	for _, view := range views {
		origin := make([]float64, view.X.Cols)
		copy(origin, view.Origin)
		l.Widths, l.Origin = append(l.Widths, view.X.Cols), append(l.Origin, origin...)
	}
	l.Recogniser = isRecogniser(views)
	return l
}

// largestValue keeps sums of squares inside float32.
const largestValue = 1e15

func (l layout) join(views []matrix.View) (matrix.F32, error) {
	views = matrix.MainViews(views)
	found := layoutOf(views)
	if len(found.Origin) == 0 {
		return matrix.F32{}, errors.New("there are no features")
	} else if !slices.Equal(found.Widths, l.Widths) {
		return matrix.F32{}, fmt.Errorf("the features have %v columns, and the gallery's have %v", found.Widths, l.Widths)
	}
	const copies = 4 // the rows, and what a rule makes of them
	rows := views[0].X.Rows
	if err := memory.Check(fmt.Sprintf("comparing %d × %d features", rows, len(l.Origin)), copies*4*float64(rows)*float64(len(l.Origin))); err != nil {
		return matrix.F32{}, err
	}
	x, start := matrix.New[float32](rows, len(l.Origin)), 0
	for _, view := range views {
		if view.X.Rows != rows {
			return x, fmt.Errorf("one view has %d rows and another %d", rows, view.X.Rows)
		}
		for i := range rows {
			row := x.Row(i)[start:]
			for j, value := range view.X.Row(i) {
				moved := float64(value) + (found.Origin[start+j] - l.Origin[start+j])
				if !(math.Abs(moved) <= largestValue) {
					return x, fmt.Errorf("row %d has the value %g: features must be numbers within ±%g", i+1, moved, largestValue)
				}
				row[j] = float32(moved)
			}
		}
		start += view.X.Cols
	}
	return x, nil
}

// checkScores returns an error unless there are no scores, or one for each row.
func checkScores(scores []float32, rows int) error {
	if scores != nil && len(scores) != rows {
		return fmt.Errorf("there are %d rows of features and %d scores of faces", rows, len(scores))
	}
	return nil
}

// A sample is the features of some people's photos. People are numbered from 0.
type sample struct {
	x matrix.F32
	layout
	owner   []int     // of each row
	members [][]int   // the rows of each person, never none
	scores  []float32 // the detector's for each row, or nil
}

// newSample numbers the people in the order in which they first appear, and lists them.
func newSample[Name comparable](x matrix.F32, l layout, people []Name) (s sample, names []Name) {
	owner, members := seq.Group(people)
	names = seq.Map(members, func(rows []int) Name { return people[rows[0]] })
	return sample{x: x, layout: l, owner: owner, members: members}, names
}

// subset returns a sample of the listed rows, and the number in s of each of its people.
func (s sample) subset(rows []int) (sample, []int) {
	part, people := newSample(s.x.Gather(rows), s.layout, seq.At(s.owner, rows))
	part.scores = seq.IfAny(s.scores, rows)
	return part, people
}

// thinned returns at most limit rows, from as many people as can keep a few each.
func (s sample) thinned(limit int) sample {
	const few = 3
	if s.x.Rows <= limit {
		return s
	}
	people := seq.Spaced(s.members, limit/few)
	var rows []int
	for _, members := range people {
		rows = append(rows, seq.Spaced(members, limit/len(people))...)
	}
	thin, _ := s.subset(rows)
	return thin
}
