package chart

import (
	"fmt"
	"math"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg/draw"

	"facefold/entropy"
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
