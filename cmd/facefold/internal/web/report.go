package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"html/template"
	"io"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"

	"facefold"
	"facefold/cmd/facefold/internal/chart"
	"facefold/cmd/facefold/internal/workspace"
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
	mostSections = 12   // in full
	mostShelves  = 24   // of classes
	mostDots     = 4000 // in a chart; more would only make the page slow
)

var shelfWords = map[string]shelf{
	"highest":   {Title: "Highest scores", Caption: "Beside a score stands its 90% interval, if it has one."},
	"lowest":    {Title: "Lowest scores", Caption: "From the very lowest."},
	"uncertain": {Title: "Least certain", Caption: "The ratings say least about these."},
}

// section is the part of a report about one column.
type section struct {
	// Name is empty if there is only one column. Suffix keeps the ids in the page apart.
	Name, Suffix            string
	Scored, Unscored, Rated int
	Saved, IsRanking        bool
	Summary, LeftOut        []string
	Shelves                 []shelf

	Scatter, Curve, Map template.HTML
	Advice, Methods     string
	Factors             *[2]facefold.Explanation
	Lowest, Highest     string
	Classes             [][2]string
	Legend              []string
}

func newReport(scores *facefold.Scores, column int) report {
	r := report{Scores: scores, column: column, usable: scores.Items.Usable(), format: scoreFormat(scores.Columns[column])}
	r.ratings = make([]string, len(scores.Items.IDs))
	for _, truth := range scores.Columns[column].Given {
		r.ratings[truth.Item] = cmp.Or(truth.Class, formatRating(truth.Value))
	}
	return r
}

// section returns what every report shows of a column.
func (r report) section() section {
	c := r.Columns[r.column]
	s := section{
		Summary: c.Summary.Sentences(), Scored: len(r.usable), Unscored: len(r.ratings) - len(r.usable),
		Rated: max(c.Summary.Rated, len(c.Given)), IsRanking: c.Summary.IsRanking(),
	}
	if len(r.Columns) > 1 {
		s.Name = c.Summary.Name
	}
	if r.column > 0 {
		s.Suffix = fmt.Sprint("-", r.column+1)
	}
	if r.isBrief() {
		s.leaveOut("the items and charts, which only the first %d columns get", mostSections)
		return s
	}
	if s.Shelves = r.shelves(); len(c.Classes) > mostShelves {
		s.leaveOut("%d of the %d classes", len(c.Classes)-mostShelves, len(c.Classes))
	}
	return s
}

func (r report) isBrief() bool { return r.column >= mostSections }

func (s *section) leaveOut(format string, args ...any) {
	s.LeftOut = append(s.LeftOut, fmt.Sprintf(format, args...))
}

// WritePredictionReport is [WriteReport] for a saved model's scores.
func WritePredictionReport(ctx context.Context, w io.Writer, inputs []string, scores *facefold.Scores) error {
	return writeSections(ctx, w, inputs, scores, seq.Tabulate(len(scores.Columns), func(column int) section {
		s := newReport(scores, column).section()
		s.Saved = true
		return s
	}))
}

// WriteReport writes one HTML page that needs no other file, and runs no script.
func WriteReport(ctx context.Context, w io.Writer, inputs []string, data *facefold.Dataset, scores *facefold.Scores) error {
	fits, err := data.Fits(ctx)
	if err != nil {
		return err
	}
	summary, err := data.Summary(ctx)
	if err != nil {
		return err
	}
	var factors facefold.Explanation
	if slices.ContainsFunc(scores.Columns, func(c facefold.ScoreColumn) bool { return c.Classes == nil }) {
		if factors, err = workspace.BuiltInFactors(ctx, scores); err != nil {
			return err
		}
	}
	sections := make([]section, len(fits))
	for column, fit := range fits {
		r := newReport(scores, column)
		r.fit = fit
		sections[column] = r.section()
		sections[column].Methods = summary.Methods(column)
		if err := r.addDetails(ctx, &sections[column], factors); err != nil {
			return err
		}
	}
	return writeSections(ctx, w, inputs, scores, sections)
}

func writeSections(
	ctx context.Context,
	w io.Writer,
	inputs []string,
	scores *facefold.Scores,
	sections []section,
) error {
	var shelves []shelf
	for _, s := range sections {
		for at := range s.Shelves {
			s.Shelves[at].Name += s.Suffix
		}
		shelves = append(shelves, s.Shelves...)
	}
	return writePage(
		ctx,
		w,
		"report.html",
		scores.Items,
		shelves,
		map[string]any{"Title": title(inputs...), "Sections": sections},
	)
}

// addDetails adds what only the fit knows: the charts, the suspect ratings and the words.
func (r report) addDetails(ctx context.Context, s *section, factors facefold.Explanation) error {
	if r.isBrief() {
		return nil
	}
	c := r.Columns[r.column]
	curve, err := r.fit.LearningCurve(ctx)
	if err != nil {
		return err
	}
	s.Scatter, s.Curve, s.Advice = r.scatter(), curveChart(480, 320, curve), curveAdvice(curve)
	if c.Classes == nil && factors != nil {
		s.Factors = new(strongest(factors, c.Summary.Name))
	}
	ends := scoreRange(c)
	s.Map, s.Lowest, s.Highest = r.mapChart(ends.Min, ends.Max), r.format(ends.Min), r.format(ends.Max)
	for _, class := range c.Classes[:min(len(c.Classes), mostShelves)] {
		s.Classes = append(s.Classes, [2]string{class, r.classColour(class)})
	}
	s.Legend = seq.Tabulate(24, func(i int) string { return scoreColour(float64(i) / 23) })
	if len(r.usable) > mostDots {
		s.leaveOut("all but %s in each chart, which are evenly picked", words.Count(mostDots, "dot"))
	}
	return r.addSuspects(ctx, s)
}

func (r report) shelves() []shelf {
	classes := r.Columns[r.column].Classes
	shelves := seq.Map(ordersFor(classes[:min(len(classes), mostShelves)]), func(o order) shelf {
		s, items := shelfWords[o.Name], o.sort(r.Scores, r.column, len(r.ratings))
		if s.Name = o.Name; o.class != "" {
			s.Title, s.Caption = o.class, fmt.Sprintf("%s, the surest first, each with its probability.", words.Count(len(items), "item"))
		}
		for _, i := range items[:min(tilesOnShelf, len(items))] {
			if estimate := r.Columns[r.column].Estimates[i]; !math.IsNaN(o.key(estimate)) {
				s.Tiles = append(s.Tiles, newTile(i, r.Items.IDs[i], estimate, r.ratings[i], r.format))
			}
		}
		return s
	})
	return slices.DeleteFunc(shelves, func(s shelf) bool { return s.Tiles == nil })
}

// addSuspects adds one shelf, or none for ratings that cannot be audited.
func (r report) addSuspects(ctx context.Context, s *section) error {
	audit, err := r.fit.Audit(ctx)
	if errors.Is(err, score.ErrNoAudit) {
		return nil
	}
	suspects := shelf{Name: "suspects", Title: "Suspect ratings", Caption: "No rating is further from what the others predict than chance explains."}
	found := seq.Filter(audit.Findings, func(f score.Finding) bool { return f.Suspect })
	for _, f := range found[:min(tilesOnShelf, len(found))] {
		item := r.usable[f.Item]
		suspects.Caption = "These are far from what the other ratings predict, and deserve a second look."
		suspects.Tiles = append(suspects.Tiles, tile{
			Item: item, ID: r.Items.IDs[item],
			Score:  "Expected " + cmp.Or(f.ExpectedClass, r.format(f.Expected)),
			Rating: cmp.Or(f.Class, formatRating(f.Rating)),
		})
	}
	if len(found) > tilesOnShelf {
		s.leaveOut("%d of the %d suspect ratings, which facefold audit lists", len(found)-tilesOnShelf, len(found))
	}
	s.Shelves = append(s.Shelves, suspects)
	return err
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
		at, e := places.Row(r.Items.Rows[item]), r.Columns[r.column].Estimates[item]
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

// strongest returns the clear factors of one column that go with high scores, and those that go with low ones.
func strongest(factors facefold.Explanation, column string) [2]facefold.Explanation {
	const shown = 8
	var ends [2]facefold.Explanation
	for end, sign := range []float64{1, -1} {
		ends[end] = seq.Filter(factors, func(f facefold.Factor) bool {
			return f.IsClear() && sign*f.Correlation > 0 && (f.Of == "" || f.Of == column)
		})
		ends[end] = ends[end][:min(shown, len(ends[end]))]
	}
	return ends
}
