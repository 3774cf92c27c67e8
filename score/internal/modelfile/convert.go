package modelfile

import (
	"io"
	"slices"

	"facefold/internal/seq"
	"facefold/score/internal/calibrate"
	"facefold/score/internal/gp"
	"facefold/score/internal/preprocess"
	"facefold/score/internal/stats"
)

// Model is what a file holds. The summaries are stored under their JSON keys, which the manual documents.
type Model[Summary any] struct {
	Source       string
	Preprocessor *preprocess.Preprocessor
	Predictors   []calibrate.Predictor
	Summaries    []Summary
}

// Write saves the model in the newest version.
func Write[Summary any](w io.Writer, m Model[Summary]) error {
	p := m.Preprocessor
	return format.Write(w, file[Summary]{m.Source, &space{
		Views: seq.Map(p.Views, func(v preprocess.ViewShape) view { return view{v.Columns, v.Unit, span(v.Lengths)} }),
		Scalers: seq.Map(p.Scalers, func(s preprocess.Scaler) scaler {
			return scaler{s.View, s.Unit, seq.Map(s.Bends, func(b preprocess.Bend) bend { return bend{b.Column, curve(b.Curve)} }), s.Center, s.Scale}
		}),
		Words: seq.Map(p.Words, storeAxis), Axes: seq.Map(p.Axes, storeAxis),

		Auxiliaries: seq.Map(p.Standardizers, storeStandardizer),
		Directions:  p.Components, LeadingScale: p.LeadingScale,
	}, seq.Map(m.Predictors, storePredictor), m.Summaries})
}

// Read opens a model of any released version.
func Read[Summary any](r io.Reader) (Model[Summary], error) {
	var f file[Summary]
	if err := format.Read(r, &f); err != nil {
		return Model[Summary]{}, err
	}
	s := f.Space
	if s == nil || len(f.Outputs) == 0 || len(f.Outputs) != len(f.Summaries) || !s.valid() || slices.ContainsFunc(f.Outputs, s.refuses) {
		return Model[Summary]{}, format.Damaged("its parts do not fit together")
	}
	return Model[Summary]{f.Source, &preprocess.Preprocessor{
		Views: seq.Map(s.Views, func(v view) preprocess.ViewShape {
			return preprocess.ViewShape{Columns: v.Columns, Unit: v.Unit, Lengths: stats.Range(v.Lengths)}
		}),
		Scalers: seq.Map(s.Scalers, func(s scaler) preprocess.Scaler {
			bends := seq.Map(s.Bends, func(b bend) preprocess.Bend { return preprocess.Bend{Column: b.Column, Curve: stats.Curve(b.curve)} })
			return preprocess.Scaler{View: s.View, Unit: s.Unit, Bends: bends, Center: s.Center, Scale: s.Scale}
		}),
		Words: seq.Map(s.Words, axis.load), Axes: seq.Map(s.Axes, axis.load),

		Standardizers: seq.Map(s.Auxiliaries, standardizer.load),
		Components:    s.Directions, LeadingScale: s.LeadingScale,
	}, seq.Map(f.Outputs, output.load), f.Summaries}, nil
}

func storeStandardizer(s preprocess.Standardizer) standardizer {
	return standardizer{s.View, s.Center, s.Scale, s.Limit}
}

func (s standardizer) load() preprocess.Standardizer {
	return preprocess.Standardizer{View: s.View, Center: s.Center, Scale: s.Scale, Limit: s.Limit}
}

func storeAxis(p preprocess.Projection) axis { return axis(p) }

func (a axis) load() preprocess.Projection { return preprocess.Projection(a) }

func storePredictor(p calibrate.Predictor) output {
	r := p.Regressor
	o := output{
		Helpers: seq.Map(p.Auxiliaries, storeMeans), Regressor: &regressor{storeMeans(r), r.Base, r.Gain, r.Loss, r.Noise},
		Refinement: (*refinement)(p.Correction), Territory: (*territory)(p.Novelty),
	}
	if p.Own != nil && p.Own.Rows != nil {
		o.Own = &own{p.Own.Means, p.Own.Margins, p.Own.Keys, p.Own.Rows}
	}
	switch link := p.Link.(type) {
	case calibrate.Softmax:
		o.Classifier = (*classifier)(&link)
	case calibrate.Ranking:
		o.Favourites = link.OfFavourites
	case calibrate.Interval:
		o.storeInterval(link)
	case calibrate.Distribution:
		o.storeInterval(link.Interval)
		o.Levels = link.Levels
	}
	return o
}

func (o *output) storeInterval(link calibrate.Interval) {
	o.Reach, o.Latent, o.Mean, o.Given = link.ConformalQuantile, link.Noise == 0, link.Mean, span(link.Given)
	o.Widening = curve(link.Widening)
	if link.Scale != stats.Unbounded {
		o.Scale = (*span)(&link.Scale)
	}
	if w := link.Warp; w != nil {
		o.Transform = &transform{w.Power, w.Origin, w.Unit, span(w.Domain)}
	}
}

func storeMeans(r *gp.Regressor) helper {
	h := helper{Weights: r.Weights, Trend: r.Trend}
	switch b := r.Basis.(type) {
	case *gp.KernelBasis:
		h.Basis.Kernel = &kernel{b.Centers, b.Rates, b.Norms, b.Linear}
	case *gp.NodeBasis:
		h.Basis.Nodes = &nodes{int(b.Block), b.X, b.Values, b.Neighbors, b.Unreached}
	}
	return h
}

func (h helper) load() *gp.Regressor {
	r := &gp.Regressor{Basis: gp.LinearBasis{}, Weights: h.Weights, Trend: h.Trend}
	if h.Basis.Kernel != nil {
		k := h.Basis.Kernel
		r.Basis = &gp.KernelBasis{Centers: k.Centers, Rates: k.Rates, Norms: k.Norms, Linear: k.Linear}
	} else if n := h.Basis.Nodes; n != nil {
		r.Basis = &gp.NodeBasis{Block: preprocess.BlockID(n.Block), X: n.X, Values: n.Values, Neighbors: n.Neighbors, Unreached: n.CutOff}
	}
	return r
}

func (o output) load() calibrate.Predictor {
	r := o.Regressor.load()
	r.Base, r.Gain, r.Loss, r.Noise = o.Regressor.Base, o.Regressor.Gain, o.Regressor.Loss, o.Regressor.Noise
	p := calibrate.Predictor{
		Auxiliaries: seq.Map(o.Helpers, helper.load), Regressor: r, Link: o.link(),
		Correction: (*calibrate.Correction)(o.Refinement), Novelty: (*calibrate.NoveltyDetector)(o.Territory),
	}
	if p.Novelty != nil {
		p.Novelty.Neighbors = max(p.Novelty.Neighbors, 1)
	}
	if o.Own != nil {
		p.Own = &calibrate.OwnRatings{Means: o.Own.Means, Margins: o.Own.Margins, Keys: o.Own.Keys, Rows: o.Own.Rows}
	}
	return p
}

func (o output) link() calibrate.Link {
	interval := calibrate.Interval{
		ConformalQuantile: o.Reach, Widening: calibrate.Widening(o.Widening),
		Noise: o.Regressor.Noise * stats.Indicator(!o.Latent), Mean: o.Mean, Given: stats.Range(o.Given), Scale: stats.Unbounded,
	}
	if o.Scale != nil {
		interval.Scale = stats.Range(*o.Scale)
	}
	if t := o.Transform; t != nil {
		interval.Warp = &calibrate.Warp{Power: t.Power, Origin: t.Origin, Unit: t.Unit, Domain: stats.Range(t.Bent)}
	}
	switch {
	case o.Classifier != nil:
		return calibrate.Softmax(*o.Classifier)
	case o.Territory == nil || o.Favourites:
		return calibrate.Ranking{OfFavourites: o.Favourites}
	case o.Levels != nil:
		return calibrate.Distribution{Interval: interval, Levels: o.Levels}
	}
	return interval
}
