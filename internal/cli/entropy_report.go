package cli

import (
	"fmt"
	"io"
	"math"
	"strconv"
	"text/tabwriter"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg/draw"

	"facefold/entropy"
	"facefold/internal/chart"
)

func writeEntropy(w io.Writer, r *entropy.Result) error {
	out := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(out, "items\t%d\n", r.N)
	fmt.Fprintf(out, "dimension\t%.2f (95%%: %.2f to %.2f)\n", r.Dimension, r.DimensionLow, r.DimensionHigh)
	fmt.Fprintf(out, "entropy\t%.2f bits (95%%: %.2f to %.2f) at dimension %d, order α = %.3g\n", r.EntropyBits, r.EntropyLow, r.EntropyHigh, r.EntropyDimension, r.Alpha)
	fmt.Fprintf(out, "uncalibrated\tgraph length %s, TwoNN %s, maximum likelihood %s\n", figure(r.Line.Dimension), figure(r.TwoNN), figure(r.MLE))
	if p := r.Resampled; p != nil {
		fmt.Fprintf(out, "resampled\tdimension %.2f (%.2f when rounded in each run), %.2f bits\n", p.Dimension, p.RoundedDimension, p.EntropyBits)
	}
	fmt.Fprintf(out, "\ndistance\tuncalibrated dimension\n")
	for _, scale := range r.Scales {
		fmt.Fprintf(out, "%.3g\t%.2f\n", scale.Distance, scale.Dimension)
	}
	if r.Groups != nil {
		fmt.Fprintf(out, "\ngroup\titems\tduplicates\tdimension (95%%)\tbits at dimension %d (95%%)\n", r.SharedDimension)
	}
	for _, g := range r.Groups {
		if g.Figures == nil {
			fmt.Fprintf(out, "%s\t\t\t\t%s\n", g.Name, g.Problem)
			continue
		}
		fmt.Fprintf(out, "%s\t%d\t%d\t%.2f (%.2f to %.2f)\t%.2f (%.2f to %.2f)\n", g.Name, g.N, g.Duplicates+g.NearDuplicates,
			g.Dimension, g.DimensionLow, g.DimensionHigh, g.EntropyBits, g.EntropyLow, g.EntropyHigh)
	}
	return out.Flush()
}

func figure(dimension float64) string {
	if dimension == 0 {
		return "undefined"
	}
	return fmt.Sprintf("%.2f", dimension)
}

func plotEntropy(path string, r *entropy.Result) error {
	var lengths, fitted, scales plotter.XYs
	for q, size := range r.Line.Sizes {
		x := math.Log(float64(size))
		lengths = append(lengths, plotter.XY{X: x, Y: math.Log(r.Line.Lengths[q])})
		fitted = append(fitted, plotter.XY{X: x, Y: r.Line.Slope*x + r.Line.Intercept})
	}
	for _, scale := range r.Scales {
		scales = append(scales, plotter.XY{X: scale.Distance, Y: scale.Dimension})
	}
	left := chart.New(fmt.Sprintf("Slope %.3f: uncalibrated dimension %.2f", r.Line.Slope, r.Line.Dimension), "log of the subset size", "log of the mean graph length")
	left.Add(chartLine(fitted, 1), chartDots(lengths))

	right := chart.New("Dimension across scales", "distance to neighbours", "dimension")
	from, to := scales[0].X/1.1, scales[len(scales)-1].X*1.1
	band := &plotter.Polygon{XYs: []plotter.XYs{{{X: from, Y: r.DimensionLow}, {X: to, Y: r.DimensionLow}, {X: to, Y: r.DimensionHigh}, {X: from, Y: r.DimensionHigh}}}}
	shade := chart.Color(1)
	shade.A = 50
	band.Color = shade
	calibrated, measured := chartLine(plotter.XYs{{X: from, Y: r.Dimension}, {X: to, Y: r.Dimension}}, 1), chartLine(scales, 0)
	right.Add(band, calibrated, measured, chartDots(scales))
	right.Legend.Add("calibrated, with its 95% interval", band, calibrated)
	right.Legend.Top = true
	right.Legend.Add("at each scale", measured)
	right.X.Scale, right.X.Tick.Marker, right.Y.Min, right.Y.Max = plot.LogScale{}, plot.TickerFunc(ratioTicks), 0, 1.2*right.Y.Max
	return chart.Save(path, left, right)
}

// ratioTicks labels a logarithmic axis that may span less than one power of ten.
func ratioTicks(low, high float64) (ticks []plot.Tick) {
	for _, place := range []float64{0.05, 0.275, 0.5, 0.725, 0.95} {
		value := low * math.Pow(high/low, place)
		ticks = append(ticks, plot.Tick{Value: value, Label: strconv.FormatFloat(value, 'g', 3, 64)})
	}
	return ticks
}

func chartLine(points plotter.XYs, series int) *plotter.Line {
	return &plotter.Line{XYs: points, LineStyle: draw.LineStyle{Color: chart.Color(series), Width: 1.5}}
}

func chartDots(points plotter.XYs) *plotter.Scatter {
	return &plotter.Scatter{XYs: points, GlyphStyle: draw.GlyphStyle{Color: chart.Color(0), Radius: 2.5, Shape: draw.CircleGlyph{}}}
}
