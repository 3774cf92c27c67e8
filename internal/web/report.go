package web

import (
	"context"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"maps"
	"math"
	"slices"

	"facefold"
	"facefold/internal/parallel"
	"facefold/matrix"
)

// Report is the result of scoring a collection.
type Report struct {
	Title string
	// Summary gives the accuracy in plain words, a paragraph a string.
	Summary []string
	Items   *facefold.Collection
	// Estimates, Ratings and HeldOut have an entry for each item, NaN where
	// there is none. HeldOut is what the other ratings predict for a rated item.
	Estimates        []Estimate
	Ratings, HeldOut []float64
	Curve            []CurvePoint
	// Suspects lists the ratings that are probably wrong, the most surprising first, if they were Audited.
	Suspects []Suspect
	Audited  bool
	// Map has two columns, and a row for each row of the views.
	Map matrix.F32
}

// Suspect is a rating of an item, and what the others predict for it.
type Suspect struct {
	Item             int
	Rating, Expected float64
}

const (
	tilesOnShelf = 12
	mostDots     = 4000 // in a chart; more would only make the page slow
)

// shelf is a titled row of tiles.
type shelf struct {
	Name, Title, Caption string
	Tiles                []tile
}

// Write writes one HTML page that needs no other file, and runs no script.
func (r *Report) Write(ctx context.Context, w io.Writer) error {
	scored := slices.DeleteFunc(sortedBy(r.Estimates, orders["highest"]), func(i int) bool { return math.IsNaN(r.Estimates[i].Score) })
	lowest, highest := r.Estimates[scored[len(scored)-1]].Score, r.Estimates[scored[0]].Score
	format := scoreFormat(highest - lowest)
	shelves := r.shelves(format)
	pictures, err := r.pictures(ctx, shelves)
	if err != nil {
		return err
	}
	theme, err := assets.ReadFile("static/theme.css")
	if err != nil {
		return err
	}
	legend := make([]string, 24)
	for i := range legend {
		legend[i] = scoreColour(float64(i) / float64(len(legend)-1))
	}
	return templates().ExecuteTemplate(w, "report.html", map[string]any{
		"Title": r.Title, "Summary": r.Summary, "Theme": template.CSS(theme),
		"Scored": len(scored), "Unscored": len(r.Estimates) - len(scored), "Rated": len(slices.DeleteFunc(slices.Clone(r.Ratings), math.IsNaN)),
		"Scatter": r.scatter(format), "Curve": curveChart(480, 320, r.Curve), "Advice": curveAdvice(r.Curve),
		"Shelves": shelves, "Pictures": pictures,
		"Map": r.mapChart(format, lowest, highest), "Legend": legend, "Lowest": format(lowest), "Highest": format(highest),
	})
}

func (r *Report) shelves(format func(float64) string) []shelf {
	shelves := []shelf{
		{Name: "highest", Title: "Highest scores", Caption: "Beside a score stands its 90% interval, if it has one."},
		{Name: "lowest", Title: "Lowest scores", Caption: "From the very lowest."},
		{Name: "uncertain", Title: "Least certain", Caption: "These have the widest intervals: few of the rated items resemble them."},
	}
	for s := range shelves {
		key := orders[shelves[s].Name]
		for _, i := range sortedBy(r.Estimates, key)[:min(tilesOnShelf, len(r.Estimates))] {
			if !math.IsNaN(key(r.Estimates[i])) {
				shelves[s].Tiles = append(shelves[s].Tiles, newTile(i, r.Items.IDs[i], r.Estimates[i], r.Ratings[i], format))
			}
		}
	}
	shelves = slices.DeleteFunc(shelves, func(s shelf) bool { return s.Tiles == nil })
	if !r.Audited {
		return shelves
	}
	suspects := shelf{Name: "suspects", Title: "Suspect ratings", Caption: "No rating is further from what the others predict than chance explains."}
	for _, s := range r.Suspects[:min(tilesOnShelf, len(r.Suspects))] {
		suspects.Caption = "These are far from what the other ratings predict, and deserve a second look. facefold audit lists them all."
		suspects.Tiles = append(suspects.Tiles, tile{Item: s.Item, ID: r.Items.IDs[s.Item], Score: "Expected " + format(s.Expected), Rating: formatRating(s.Rating)})
	}
	return append(shelves, suspects)
}

// pictures returns a small copy of each photo on the shelves, by item.
func (r *Report) pictures(ctx context.Context, shelves []shelf) (map[int]template.URL, error) {
	pictures := map[int]template.URL{}
	if r.Items.Paths == nil {
		return pictures, nil
	}
	for _, shelf := range shelves {
		for _, tile := range shelf.Tiles {
			pictures[tile.Item] = ""
		}
	}
	items := slices.Collect(maps.Keys(pictures))
	data := make([][]byte, len(items))
	err := parallel.Blocks(ctx, len(items), (len(items)+photosAtOnce-1)/photosAtOnce, func(from, to int) {
		for i := from; i < to; i++ {
			data[i], _ = preview(r.Items.Paths[items[i]], r.Items.Boxes[items[i]], sides["small"]) // a photo that has gone keeps its tile
		}
	})
	for i, item := range items {
		if data[i] != nil {
			pictures[item] = template.URL("data:image/jpeg;base64," + base64.StdEncoding.EncodeToString(data[i]))
		}
	}
	return pictures, err
}

func (r *Report) scatter(format func(float64) string) *chart {
	var dots []dot
	low, high := math.Inf(1), math.Inf(-1)
	for i, given := range r.Ratings {
		if predicted := r.HeldOut[i]; !math.IsNaN(given + predicted) {
			dots = append(dots, dot{X: given, Y: predicted, Label: fmt.Sprintf("%s: given %s, predicted %s", r.Items.IDs[i], formatRating(given), format(predicted))})
			low, high = min(low, given), max(high, given)
		}
	}
	if dots == nil {
		return nil
	}
	return newChart(480, 320, "given", "predicted", thinned(dots), []dot{{X: low, Y: low}, {X: high, Y: high}})
}

func (r *Report) mapChart(format func(float64) string, lowest, highest float64) *chart {
	if r.Map.Rows == 0 {
		return nil
	}
	var dots []dot
	for _, i := range thinned(r.Items.Usable()) {
		at, score := r.Map.Row(r.Items.Rows[i]), r.Estimates[i].Score
		colour := scoreColour((score - lowest) / max(highest-lowest, math.SmallestNonzeroFloat64))
		dots = append(dots, dot{X: float64(at[0]), Y: float64(at[1]), Label: r.Items.IDs[i] + ": " + format(score), Colour: colour})
	}
	c := newChart(960, 520, "", "", dots, nil)
	c.Radius = min(8, math.Round(1+120/math.Sqrt(float64(len(dots)))))
	return c
}

// thinned picks at most mostDots of the values, evenly.
func thinned[T any](values []T) []T {
	picked := make([]T, min(len(values), mostDots))
	for i := range picked {
		picked[i] = values[i*len(values)/len(picked)]
	}
	return picked
}

// scoreColour runs from violet at 0 through teal to yellow at 1. It gets
// lighter all the way, so it also reads in grey and to the colour-blind.
func scoreColour(share float64) string {
	return fmt.Sprintf("oklch(%.2f 0.15 %.0f)", 0.45+0.38*share, 295-205*share)
}
