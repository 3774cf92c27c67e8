package chart

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg/draw"

	"facefold/entropy"
	"facefold/evaluate"
)

// SaveEntropy draws the fitted line, and the dimension across scales.
func SaveEntropy(path string, r *entropy.Result) error {
	var lengths, fitted, scales plotter.XYs
	for q, size := range r.Line.Sizes {
		x := math.Log(float64(size))
		lengths = append(lengths, plotter.XY{X: x, Y: math.Log(r.Line.Lengths[q])})
		fitted = append(fitted, plotter.XY{X: x, Y: r.Line.Slope*x + r.Line.Intercept})
	}
	for _, scale := range r.Scales {
		scales = append(scales, plotter.XY{X: scale.Distance, Y: scale.Dimension})
	}
	left := New(fmt.Sprintf("Slope %.3f: uncalibrated dimension %.2f", r.Line.Slope, r.Line.Dimension), "log of the subset size", "log of the mean graph length")
	left.Add(Line(fitted, 1), dots(lengths))

	right := New("Dimension across scales", "distance to neighbours", "dimension")
	from, to := scales[0].X/1.1, scales[len(scales)-1].X*1.1
	band := &plotter.Polygon{XYs: []plotter.XYs{{{X: from, Y: r.DimensionLow}, {X: to, Y: r.DimensionLow}, {X: to, Y: r.DimensionHigh}, {X: from, Y: r.DimensionHigh}}}}
	shade := Color(1)
	shade.A = 50
	band.Color = shade
	calibrated, measured := Line(plotter.XYs{{X: from, Y: r.Dimension}, {X: to, Y: r.Dimension}}, 1), Line(scales, 0)
	right.Add(band, calibrated, measured, dots(scales))
	right.Legend.Add("calibrated, with its 95% interval", band, calibrated)
	right.Legend.Top = true
	right.Legend.Add("at each scale", measured)
	right.X.Scale, right.X.Tick.Marker, right.Y.Min, right.Y.Max = plot.LogScale{}, plot.TickerFunc(ratioTicks), 0, 1.2*right.Y.Max
	return Save(path, left, right)
}

// ratioTicks labels a logarithmic axis that may span less than one power of ten.
func ratioTicks(low, high float64) (ticks []plot.Tick) {
	for _, place := range []float64{0.05, 0.275, 0.5, 0.725, 0.95} {
		value := low * math.Pow(high/low, place)
		ticks = append(ticks, plot.Tick{Value: value, Label: strconv.FormatFloat(value, 'g', 3, 64)})
	}
	return ticks
}

// Line joins the points, in the colour of a series.
func Line(points plotter.XYs, series int) *plotter.Line {
	return &plotter.Line{XYs: points, LineStyle: draw.LineStyle{Color: Color(series), Width: 1.5}}
}

func dots(points plotter.XYs) *plotter.Scatter {
	return &plotter.Scatter{XYs: points, GlyphStyle: draw.GlyphStyle{Color: Color(0), Radius: 2.5, Shape: draw.CircleGlyph{}}}
}

// SaveEvaluation draws the main metrics against the ratings, or against the methods if there is one size.
func SaveEvaluation(path string, report evaluate.Report) error {
	var names []string
	for _, r := range report.Results {
		if name := report.Series(r); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	curve := len(names) < len(report.Results)
	var plots []*plot.Plot
	for _, metric := range report.Measured() {
		if metric != evaluate.Accuracy && metric != evaluate.PC && metric != evaluate.MAE {
			continue
		}
		p := New("Mean and standard deviation over the splits", "ratings", string(metric))
		for series, name := range names {
			var bars struct {
				plotter.XYs
				plotter.YErrors
			}
			for _, r := range report.Results {
				if spread, ok := r.Metrics[metric]; ok && report.Series(r) == name {
					x := float64(series)
					if curve {
						x = float64(r.Rated)
					}
					bars.XYs = append(bars.XYs, plotter.XY{X: x, Y: spread.Mean})
					bars.YErrors = append(bars.YErrors, struct{ Low, High float64 }{spread.SD, spread.SD})
				}
			}
			line, points, err := plotter.NewLinePoints(bars)
			if err != nil {
				return err
			}
			spreads, err := plotter.NewYErrorBars(bars)
			if err != nil {
				return err
			}
			line.Color, points.Color, spreads.Color, points.Shape = Color(series), Color(series), Color(series), draw.CircleGlyph{}
			p.Add(line, points, spreads)
			if curve {
				p.Legend.Add(name, line, points)
			}
		}
		p.Legend.Top = metric == evaluate.MAE
		if !curve {
			p.NominalX(names...)
			p.X.Label.Text, p.X.Min, p.X.Max = "", -0.5, float64(len(names))-0.5
		}
		plots = append(plots, p)
	}
	return Save(path, plots...)
}
