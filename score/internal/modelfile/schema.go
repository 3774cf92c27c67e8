// Package modelfile is the stored form of a model. The keys below are the
// format, and never change within a version; the types in memory are free to.
// Versions 2 and 3 only add keys, which are marked or in the summaries, so one schema reads all.
package modelfile

import (
	"slices"

	"facefold/internal/seq"
	"facefold/internal/stored"
	"facefold/matrix"
	"facefold/score/internal/calibrate"
	"facefold/score/internal/preprocess"
)

var format = stored.Format{Kind: "model", Version: 3}

type file[Summary any] struct {
	Source    string    `cbor:"source"`
	Space     *space    `cbor:"space"`
	Outputs   []output  `cbor:"outputs"`
	Summaries []Summary `cbor:"summaries"`
}

type span struct {
	Min float64 `cbor:"min"`
	Max float64 `cbor:"max"`
}

type space struct {
	Views        []view         `cbor:"views"`
	Scalers      []scaler       `cbor:"scalers"`
	Directions   []matrix.F32   `cbor:"directions"`
	LeadingScale float32        `cbor:"leading_scale"`
	Axes         []axis         `cbor:"axes"`
	Words        []axis         `cbor:"words,omitempty"`       // version 2
	Auxiliaries  []standardizer `cbor:"auxiliaries,omitempty"` // version 3
}

type standardizer struct {
	View   int       `cbor:"view"`
	Center []float64 `cbor:"center"`
	Scale  []float64 `cbor:"scale"`
	Limit  float64   `cbor:"limit"`
}

type view struct {
	Columns int  `cbor:"columns"`
	Unit    bool `cbor:"unit"`
	Lengths span `cbor:"lengths"`
}

type scaler struct {
	View   int       `cbor:"view"`
	Unit   bool      `cbor:"unit"`
	Bends  []bend    `cbor:"bends,omitempty"` // version 2
	Center []float64 `cbor:"center"`
	Scale  []float64 `cbor:"scale"`
}

type bend struct {
	Column int `cbor:"column"`
	curve
}

type curve struct {
	X []float64 `cbor:"x"`
	Y []float64 `cbor:"y"`
}

type axis struct {
	View      int       `cbor:"view"`
	Direction []float32 `cbor:"direction"`
	Smooth    []float32 `cbor:"smooth"`
	Own       float64   `cbor:"own"`
	Mean      float64   `cbor:"mean"`
}

// output has a classifier for classes, levels for a distribution, and no territory for a description.
type output struct {
	Helpers    []helper    `cbor:"helpers,omitempty"` // versions 1 and 2
	Regressor  *regressor  `cbor:"regressor"`
	Refinement *refinement `cbor:"refinement,omitempty"`
	Territory  *territory  `cbor:"territory,omitempty"`
	Transform  *transform  `cbor:"transform,omitempty"`
	Reach      float64     `cbor:"reach"`
	Latent     bool        `cbor:"latent"`
	Mean       float64     `cbor:"mean"`
	Given      span        `cbor:"given"`
	Scale      *span       `cbor:"scale,omitempty"`
	Levels     []float64   `cbor:"levels,omitempty"`
	Classifier *classifier `cbor:"classifier,omitempty"`
	Widening   curve       `cbor:"widening,omitzero"`   // version 2
	Own        *own        `cbor:"own,omitempty"`       // version 2
	Favourites bool        `cbor:"favourites,omitzero"` // version 3
}

type own struct {
	Means   matrix.F64 `cbor:"means"`
	Margins []float64  `cbor:"margins"`
	Keys    matrix.F32 `cbor:"keys"`
	Rows    []int      `cbor:"rows"`
}

type helper struct {
	Basis   basis      `cbor:"basis"`
	Weights matrix.F64 `cbor:"weights"`
	Trend   []float64  `cbor:"trend,omitempty"` // version 2
}

type regressor struct {
	helper
	Base  float64      `cbor:"base"`
	Gain  []matrix.F64 `cbor:"gain"`
	Loss  []matrix.F64 `cbor:"loss"`
	Noise float64      `cbor:"noise"`
}

// basis is linear if it has neither field.
type basis struct {
	Kernel *kernel `cbor:"kernel,omitempty"`
	Nodes  *nodes  `cbor:"nodes,omitempty"`
}

type kernel struct {
	Centers []matrix.F32 `cbor:"centers"`
	Rates   []float64    `cbor:"rates"`
	Norms   []float64    `cbor:"lengths"`
	Linear  bool         `cbor:"linear"`
}

type nodes struct {
	Block     int        `cbor:"metric"` // or −1 for the PCA scores, and −2 for all the views
	X         matrix.F32 `cbor:"x"`
	Values    matrix.F64 `cbor:"values"`
	Neighbors int        `cbor:"neighbors"`
	CutOff    []bool     `cbor:"cut_off,omitempty"`
}

type refinement struct {
	Mean       float64    `cbor:"center"`
	SD         float64    `cbor:"spread"`
	Nodes      matrix.F64 `cbor:"nodes"`
	NodeScores []float64  `cbor:"node_scores"`
	Weights    []float64  `cbor:"weights"`
}

type territory struct {
	Rated     matrix.F32 `cbor:"rated"`
	Neighbors int        `cbor:"neighbors"` // version 2; 1 if absent
	Limit     float64    `cbor:"limit"`
	Low       []float64  `cbor:"low"`  // version 2
	High      []float64  `cbor:"high"` // version 2
}

type transform struct {
	Power  float64 `cbor:"power"`
	Origin float64 `cbor:"origin"`
	Unit   float64 `cbor:"unit"`
	Bent   span    `cbor:"bent"`
}

type classifier struct {
	Classes            []string  `cbor:"classes"`
	Shares             []float64 `cbor:"shares"`
	InverseTemperature float64   `cbor:"sharpness"`
}

// A checksum only shows that a file is as it was written, so every size that predicting relies on is checked.

func (s *space) valid() bool {
	if len(s.Scalers) == 0 || len(s.Directions) != len(s.Scalers) {
		return false
	}
	components := s.Directions[0].Rows
	takes := func(view, columns int) bool {
		return view >= 0 && view < len(s.Views) && s.Views[view].Columns == columns
	}
	for b, one := range s.Scalers {
		if d := s.Directions[b]; !takes(one.View, d.Cols) || len(one.Scale) != d.Cols || len(one.Center) != d.Cols || d.Rows != components ||
			slices.ContainsFunc(one.Bends, func(b bend) bool { return b.Column < 0 || b.Column >= d.Cols || len(b.X) == 0 || len(b.X) != len(b.Y) }) {
			return false
		}
	}
	for _, one := range s.Auxiliaries {
		if !takes(one.View, len(one.Scale)) || !takes(one.View, len(one.Center)) {
			return false
		}
	}
	return components > 0 && (s.LeadingScale <= 0 || components >= preprocess.LeadingColumns) &&
		!slices.ContainsFunc(s.Words, func(a axis) bool { return a.View != s.Words[0].View }) &&
		!slices.ContainsFunc(slices.Concat(s.Words, s.Axes), func(a axis) bool { return !takes(a.View, len(a.Direction)) || len(a.Smooth) != components })
}

// shape returns features of no items, which have the widths of any that s makes.
func (s *space) shape() preprocess.Features {
	shape := preprocess.Features{PCAScores: matrix.F32{Cols: s.Directions[0].Rows}}
	shape = shape.With(preprocess.ScaledView, seq.Map(s.Scalers, func(one scaler) matrix.F32 { return matrix.F32{Cols: len(one.Scale)} })...)
	if s.LeadingScale > 0 {
		shape = shape.With(preprocess.LeadingComponents, matrix.F32{Cols: preprocess.LeadingColumns})
	}
	for _, one := range s.Auxiliaries {
		shape = shape.With(preprocess.AuxiliaryMeasures, matrix.F32{Cols: len(one.Scale)})
	}
	if len(s.Words) > 0 {
		shape = shape.With(preprocess.WordProjections, matrix.F32{Cols: len(s.Words)})
	}
	return shape.With(preprocess.AxisProjection, slices.Repeat([]matrix.F32{{Cols: 1}}, len(s.Axes))...)
}

func (h helper) takes(shape preprocess.Features) bool {
	for b, slope := range h.Trend {
		if slope != 0 && (b >= len(shape.Blocks) || shape.Blocks[b].X.Cols != 1) || h.Weights.Rows == 0 {
			return false
		}
	}
	if k := h.Basis.Kernel; k != nil {
		if len(k.Rates) != len(k.Centers) || len(k.Rates) > len(shape.Blocks) || len(k.Norms) == 0 {
			return false
		}
		for b, centers := range k.Centers {
			if k.Rates[b] != 0 && (centers.Rows != len(k.Norms) || centers.Cols != shape.Blocks[b].X.Cols) {
				return false
			}
		}
		return h.Weights.Cols == 1+len(k.Norms)
	}
	if n := h.Basis.Nodes; n != nil {
		return n.Block >= int(preprocess.AllViews) && n.Block < len(shape.Blocks) &&
			n.X.Cols == shape.Columns(preprocess.BlockID(n.Block)) &&
			n.Values.Rows == n.X.Rows && n.Neighbors > 0 && (n.CutOff == nil || len(n.CutOff) == n.X.Rows) && h.Weights.Cols == 1+n.Values.Cols
	}
	return h.Weights.Cols == 1+shape.Columns(preprocess.AllViews)
}

func (s *space) refuses(o output) bool {
	shape, r, c, outputs := s.shape(), o.Regressor, o.Refinement, 1+len(o.Levels)
	wider := shape.With(preprocess.AuxiliaryTask, seq.Map(o.Helpers, func(h helper) matrix.F32 { return matrix.F32{Cols: h.Weights.Rows} })...)
	if o.Classifier != nil {
		outputs = len(o.Classifier.Classes)
	}
	return slices.ContainsFunc(o.Helpers, func(h helper) bool { return !h.takes(shape) }) ||
		r == nil || !r.takes(wider) || outputs == 0 || r.Weights.Rows != outputs ||
		slices.ContainsFunc(slices.Concat(r.Gain, r.Loss), func(band matrix.F64) bool { return band.Cols > r.Weights.Cols }) ||
		o.Levels != nil && len(o.Levels) == 0 ||
		o.Classifier != nil && len(o.Classifier.Shares) != outputs ||
		o.Territory != nil && (o.Territory.Rated.Cols != shape.PCAScores.Cols || o.Territory.Neighbors < 0 ||
			len(o.Territory.Low) != len(o.Territory.High) || len(o.Territory.Low) > shape.PCAScores.Cols) ||
		len(o.Widening.X) != len(o.Widening.Y) || o.Own != nil && !o.Own.fits(outputs, shape) ||
		c != nil && (len(c.Weights) != calibrate.CorrectionTerms || c.Nodes.Rows != len(c.NodeScores)) ||
		c != nil && c.Nodes.Rows > 0 && (s.LeadingScale <= 0 || c.Nodes.Cols != preprocess.LeadingColumns)
}

func (o *own) fits(outputs int, shape preprocess.Features) bool {
	return o.Means.Cols == outputs && len(o.Margins) == o.Means.Rows && len(o.Rows) == o.Keys.Rows && o.Keys.Cols > 0 && o.Keys.Cols <= shape.PCAScores.Cols &&
		!slices.ContainsFunc(o.Rows, func(row int) bool { return row < 0 || row >= o.Means.Rows })
}
