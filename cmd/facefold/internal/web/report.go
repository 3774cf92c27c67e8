package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"html/template"
	"io"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"

	"facefold"
	"facefold/cmd/facefold/internal/chart"
	"facefold/internal/seq"
	"facefold/internal/words"
	"facefold/score"
)

// report is one column of scores, and what its fit says of the ratings.
type report struct {
	*facefold.Scores
	column  int
	fit     *score.Fit
	usable  []int    // the item of each row
	ratings []string // of each item
	format  func(float64) string
}

const (
	tilesOnShelf = 12
	mostShelves  = 24   // of classes
	mostDots     = 4000 // in a chart; more would only make the page slow
)

var shelfWords = map[string]shelf{
	"highest":   {Title: "Highest scores", Caption: "Beside a score stands its 90% interval, if it has one."},
	"lowest":    {Title: "Lowest scores", Caption: "From the very lowest."},
	"uncertain": {Title: "Least certain", Caption: "The ratings say least about these."},
}

// newReport takes the first column that holds scores, or else the first. It also returns the values that every report shows.
func newReport(inputs []string, scores *facefold.Scores) (report, map[string]any) {
	r := report{Scores: scores, usable: scores.Items.Usable(), ratings: make([]string, len(scores.Items.IDs))}
	r.column = max(slices.IndexFunc(scores.Columns, func(c facefold.ScoreColumn) bool { return c.Classes == nil }), 0)
	column, name := scores.Columns[r.column], title(inputs...)
	if len(scores.Columns) > 1 {
		name += ": " + column.Summary.Name
	}
	for _, truth := range column.Given {
		r.ratings[truth.Item] = cmp.Or(truth.Class, formatRating(truth.Value))
	}
	r.format = scoreFormat(column)
	return r, map[string]any{
		"Title": name, "Summary": column.Summary.Sentences(),
		"Scored": len(r.usable), "Unscored": len(r.ratings) - len(r.usable), "Rated": max(column.Summary.Rated, len(column.Given)),
	}
}

// WritePredictionReport is [WriteReport] for a saved model's scores.
func WritePredictionReport(ctx context.Context, w io.Writer, inputs []string, scores *facefold.Scores) error {
	r, values := newReport(inputs, scores)
	values["Saved"] = true
	return writePage(ctx, w, "report.html", scores.Items, r.shelves(), values)
}

// WriteReport writes one HTML page that needs no other file, and runs no script.
func WriteReport(ctx context.Context, w io.Writer, inputs []string, data *facefold.Dataset, scores *facefold.Scores) error {
	fits, err := data.Fits(ctx)
	if err != nil {
		return err
	}
	r, values := newReport(inputs, scores)
	r.fit = fits[r.column]
	ends, classes := scoreRange(scores.Columns[r.column]), scores.Columns[r.column].Classes
	suspects, err := r.suspects(ctx)
	curve, curveErr := r.fit.LearningCurve(ctx)
	summary, summaryErr := data.Summary(ctx)
	if err := cmp.Or(err, curveErr, summaryErr); err != nil {
		return err
	}
	if classes == nil {
		if factors, err := builtInFactors(ctx, scores); err != nil {
			return err
		} else if factors != nil {
			values["Factors"] = strongest(factors, r.fit.Summary().Name)
		}
	}
	maps.Copy(values, map[string]any{
		"Scatter": r.scatter(), "Curve": curveChart(480, 320, curve), "Advice": curveAdvice(curve), "Methods": summary.Methods(r.column),
		"Map": r.mapChart(ends.Min, ends.Max), "MostDots": mostDots, "Lowest": r.format(ends.Min), "Highest": r.format(ends.Max),
		"Classes": seq.Map(classes[:min(len(classes), mostShelves)], func(class string) [2]string { return [2]string{class, r.classColour(class)} }),
		"Legend":  seq.Tabulate(24, func(i int) string { return scoreColour(float64(i) / 23) }),
	})
	return writePage(ctx, w, "report.html", scores.Items, append(r.shelves(), suspects...), values)
}

func (r report) shelves() []shelf {
	classes := r.Columns[r.column].Classes
	shelves := seq.Map(ordersFor(classes[:min(len(classes), mostShelves)]), func(o order) shelf {
		s, items := shelfWords[o.Name], o.sort(r.Scores, r.column, len(r.ratings))
		if s.Name = o.Name; o.class != "" {
			s.Title, s.Caption = o.class, fmt.Sprintf("%s, the surest first, each with its probability.", words.Count(len(items), "item"))
		}
		for _, i := range items[:min(tilesOnShelf, len(items))] {
			if estimate := r.Of(r.column, i); !math.IsNaN(o.key(estimate)) {
				s.Tiles = append(s.Tiles, newTile(i, r.Items.IDs[i], estimate, r.ratings[i], r.format))
			}
		}
		return s
	})
	return slices.DeleteFunc(shelves, func(s shelf) bool { return s.Tiles == nil })
}

// suspects is one shelf, or none for ratings that cannot be audited.
func (r report) suspects(ctx context.Context) ([]shelf, error) {
	audit, err := r.fit.Audit(ctx)
	if errors.Is(err, score.ErrNoAudit) {
		return nil, nil
	}
	suspects := shelf{Name: "suspects", Title: "Suspect ratings", Caption: "No rating is further from what the others predict than chance explains."}
	for _, f := range audit.Findings[:min(tilesOnShelf, len(audit.Findings))] {
		if item := r.usable[f.Item]; f.Suspect {
			suspects.Caption = "These are far from what the other ratings predict, and deserve a second look. facefold audit lists them all."
			suspects.Tiles = append(suspects.Tiles, tile{
				Item: item, ID: r.Items.IDs[item], Score: "Expected " + cmp.Or(f.ExpectedClass, r.format(f.Expected)), Rating: cmp.Or(f.Class, formatRating(f.Rating)),
			})
		}
	}
	return []shelf{suspects}, err
}

func (r report) scatter() template.HTML {
	dots := seq.Map(seq.Spaced(r.fit.HeldOut(), mostDots), func(p score.Prediction) chart.Dot {
		return chart.Dot{X: p.Value, Y: p.Score, Label: fmt.Sprintf("%s: given %s, predicted %s", r.Items.IDs[r.usable[p.Item]], formatRating(p.Value), r.format(p.Score))}
	})
	if len(dots) == 0 || r.Columns[r.column].Given == nil { // comparisons give no value to predict
		return ""
	}
	given, p := seq.Map(dots, func(d chart.Dot) float64 { return d.X }), chart.New("", "given", "predicted")
	p.Add(guide(plotter.XY{X: slices.Min(given), Y: slices.Min(given)}, plotter.XY{X: slices.Max(given), Y: slices.Max(given)}))
	return chart.Inline(p, 480, 320, 3, dots)
}

func (r report) mapChart(lowest, highest float64) template.HTML {
	places, p := r.fit.Map(), plot.New()
	p.HideAxes()
	dots := seq.Map(seq.Spaced(r.usable, mostDots), func(item int) chart.Dot {
		at, e := places.Row(r.Items.Rows[item]), r.Of(r.column, item)
		colour := scoreColour((e.Score - lowest) / max(highest-lowest, math.SmallestNonzeroFloat64))
		if e.Class != "" {
			colour = r.classColour(e.Class)
		}
		return chart.Dot{X: float64(at[0]), Y: float64(at[1]), Label: r.Items.IDs[item] + ": " + cmp.Or(e.Class, r.format(e.Score)), Colour: colour}
	})
	return chart.Inline(p, 960, 520, min(8, math.Round(1+120/math.Sqrt(float64(len(dots))))), dots)
}

func (r report) classColour(class string) string {
	classes := r.Columns[r.column].Classes
	place, _ := slices.BinarySearch(classes, class)
	return scoreColour(float64(place) / float64(len(classes)-1))
}

// scoreColour runs from violet at 0 through teal to yellow at 1. It gets
// lighter all the way, so it also reads in grey and to the colour-blind.
func scoreColour(share float64) string {
	return fmt.Sprintf("oklch(%.2f 0.15 %.0f)", 0.45+0.38*share, 295-205*share)
}
