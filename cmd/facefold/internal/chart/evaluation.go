package chart

import (
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg/draw"

	"facefold/evaluate"
)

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
