package score

import (
	"slices"

	"facefold/matrix"
)

// The checks that a saved model's parts fit together. Rows of no items stand for the shape of any rows.

func (s *space) shape() (shape rows, ok bool) {
	if len(s.Scalers) == 0 || len(s.Directions) != len(s.Scalers) {
		return shape, false
	}
	takes := func(view, columns int) bool {
		return view >= 0 && view < len(s.Views) && s.Views[view].Columns == columns
	}
	shape.views, shape.sketch.Cols = len(s.Scalers), s.Directions[0].Rows
	for p, one := range s.Scalers {
		if d := s.Directions[p]; !takes(one.View, len(one.Center)) || len(one.Scale) != d.Cols || len(one.Center) != d.Cols || d.Rows != shape.sketch.Cols {
			return shape, false
		}
		shape.parts = append(shape.parts, matrix.F32{Cols: len(one.Scale)})
	}
	if s.LeadingScale > 0 {
		shape.parts = append(shape.parts, matrix.F32{Cols: leadingColumns})
	}
	for _, axis := range s.Axes {
		if shape.parts = append(shape.parts, matrix.F32{Cols: 1}); !takes(axis.View, len(axis.Direction)) || len(axis.Smooth) != shape.sketch.Cols {
			return shape, false
		}
	}
	return shape, shape.sketch.Cols > 0 && (s.LeadingScale <= 0 || shape.sketch.Cols >= leadingColumns)
}

// size returns the number of basis values, or -1 if the basis does not take such rows.
func (b basis) size(shape rows) int {
	if k := b.Kernel; k != nil {
		if len(k.Rates) != len(k.Centers) || len(k.Rates) > len(shape.parts) || len(k.Lengths) == 0 {
			return -1
		}
		for p, centers := range k.Centers {
			if k.Rates[p] != 0 && (centers.Rows != len(k.Lengths) || centers.Cols != shape.parts[p].Cols) {
				return -1
			}
		}
		return 1 + len(k.Lengths)
	}
	if n := b.Nodes; n != nil {
		if n.Metric < inViews || int(n.Metric) >= len(shape.parts) || n.X.Cols != shape.in(n.Metric).Cols ||
			n.Values.Rows != n.X.Rows || n.Neighbors < 1 || n.CutOff != nil && len(n.CutOff) != n.X.Rows {
			return -1
		}
		return 1 + n.Values.Cols
	}
	return 1 + shape.in(inViews).Cols
}

func (o output) fits(shape rows) bool {
	wider := shape
	for _, h := range o.Helpers {
		if wider.parts = append(slices.Clip(wider.parts), matrix.F32{Cols: h.Weights.Rows}); h.Basis.size(shape) != h.Weights.Cols {
			return false
		}
	}
	g, outputs := o.Regressor, 1+len(o.Levels)
	if c := o.Classifier; c != nil {
		if outputs = len(c.Classes); outputs == 0 || len(c.Shares) != outputs {
			return false
		}
	}
	if g == nil || g.Weights.Rows != outputs || g.Basis.size(wider) != g.Weights.Cols || o.Levels != nil && len(o.Levels) == 0 ||
		slices.ContainsFunc(slices.Concat(g.Gain, g.Loss), func(band matrix.F64) bool { return band.Cols > g.Weights.Cols }) {
		return false
	}
	if c := o.Refinement; c != nil && (len(c.Weights) != len(terms(0, nil, nil)) || c.Nodes.Rows != len(c.NodeScores) ||
		c.Nodes.Rows > 0 && (len(shape.parts) == shape.views || c.Nodes.Cols != shape.parts[shape.views].Cols)) {
		return false
	}
	return o.Territory == nil || o.Territory.Rated.Cols == shape.sketch.Cols
}
