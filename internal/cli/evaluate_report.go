package cli

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"text/tabwriter"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg/draw"

	"facefold/evaluate"
	"facefold/internal/chart"
	"facefold/table"
)

func (a *app) showEvaluation(report evaluate.Report, f *evaluateFlags) error {
	a.clearProgress()
	if report.Duplicates > 0 {
		a.say("Copies of other items, kept on their side of every split: %d.", report.Duplicates)
	}
	if report.Withheld > 0 {
		a.say("Ratings kept from training, over all lists, for being copies or of a test item's group: %d.", report.Withheld)
	}
	if f.plot != "" {
		if err := plotEvaluation(f.plot, report.Results); err != nil {
			return err
		}
	}
	if f.output != "" {
		if err := evaluationTable(report.Results).WriteFile(f.output); err != nil || !f.json {
			return err
		}
	}
	if f.json {
		return writeJSON(a.stdout, report)
	}
	return writeEvaluation(a.stdout, report.Results)
}

func measuredMetrics(results []evaluate.Result) []evaluate.Metric {
	return slices.DeleteFunc(evaluate.Metrics(), func(metric evaluate.Metric) bool {
		return !slices.ContainsFunc(results, func(r evaluate.Result) bool { _, ok := r.Metrics[metric]; return ok })
	})
}

// evaluationTable has a column for each metric's mean, and one for its spread.
func evaluationTable(results []evaluate.Result) table.Result {
	columns := []table.ResultColumn{{Name: "column"}, {Name: "method"}, {Name: "subgroup"}, {Name: "rated"}, {Name: "splits"}}
	for _, r := range results {
		for c, text := range []string{r.Column, string(r.Method), r.Subgroup} {
			columns[c].Text = append(columns[c].Text, text)
		}
		columns[3].Numbers, columns[4].Numbers = append(columns[3].Numbers, float64(r.Rated)), append(columns[4].Numbers, float64(r.Splits))
	}
	for _, metric := range measuredMetrics(results) {
		mean, sd := table.ResultColumn{Name: string(metric)}, table.ResultColumn{Name: string(metric) + "_sd"}
		for _, r := range results {
			spread, ok := r.Metrics[metric]
			if !ok {
				spread = evaluate.Spread{Mean: math.NaN(), SD: math.NaN()}
			}
			mean.Numbers, sd.Numbers = append(mean.Numbers, spread.Mean), append(sd.Numbers, spread.SD)
		}
		columns = append(columns, mean, sd)
	}
	return table.Result{Columns: columns}
}

// seriesName tells a result from those of other methods, columns and subgroups.
func seriesName(r evaluate.Result, results []evaluate.Result) string {
	name := string(r.Method)
	if slices.ContainsFunc(results, func(other evaluate.Result) bool { return other.Column != r.Column }) {
		name = r.Column + ": " + name
	}
	if r.Subgroup != "" {
		name += ", " + r.Subgroup
	}
	return inert(strings.Join(strings.Fields(name), " "))
}

func writeEvaluation(w io.Writer, results []evaluate.Result) error {
	metrics, aligned := measuredMetrics(results), tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprint(aligned, "method\trated")
	for _, metric := range metrics {
		fmt.Fprint(aligned, "\t", metric)
	}
	for _, r := range results {
		fmt.Fprintf(aligned, "\n%s\t%d", seriesName(r, results), r.Rated)
		for _, metric := range metrics {
			if spread, ok := r.Metrics[metric]; !ok {
				fmt.Fprint(aligned, "\t-")
			} else if fmt.Fprintf(aligned, "\t%#.4g", spread.Mean); r.Splits > 1 {
				fmt.Fprintf(aligned, " ±%.2g", spread.SD)
			}
		}
	}
	fmt.Fprintln(aligned)
	return aligned.Flush()
}

// plotEvaluation draws the main metrics against the ratings, or against the methods if there is one size.
func plotEvaluation(path string, results []evaluate.Result) error {
	var names []string
	for _, r := range results {
		if name := seriesName(r, results); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	curve := len(names) < len(results)
	var plots []*plot.Plot
	for _, metric := range measuredMetrics(results) {
		if metric != evaluate.Accuracy && metric != evaluate.PC && metric != evaluate.MAE {
			continue
		}
		p := chart.New("Mean and standard deviation over the splits", "ratings", string(metric))
		for series, name := range names {
			var bars struct {
				plotter.XYs
				plotter.YErrors
			}
			for _, r := range results {
				if spread, ok := r.Metrics[metric]; ok && seriesName(r, results) == name {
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
			line.Color, points.Color, spreads.Color, points.Shape = chart.Color(series), chart.Color(series), chart.Color(series), draw.CircleGlyph{}
			if p.Add(line, points, spreads); curve {
				p.Legend.Add(name, line, points)
			}
		}
		if p.Legend.Top = metric == evaluate.MAE; !curve {
			p.NominalX(names...)
			p.X.Label.Text, p.X.Min, p.X.Max = "", -0.5, float64(len(names))-0.5
		}
		plots = append(plots, p)
	}
	return chart.Save(path, plots...)
}
