package web

import (
	"cmp"
	"fmt"
	"html/template"
	"math"
	"slices"
	"strconv"
	"strings"

	"facefold"
	"facefold/internal/seq"
	"facefold/score"
)

// order is one way to list the items. Those with a high key come first, and those with NaN last.
type order struct {
	Name, Label string
	key         func(score.Estimate) float64
	class       string // unless empty, the only one that is listed
}

// ordersFor lists the orders of scores, or with classes those of each class.
func ordersFor(classes []string) []order {
	highest, lowest := func(e score.Estimate) float64 { return e.Score }, func(e score.Estimate) float64 { return -e.Score }
	if classes == nil {
		return []order{
			{"highest", "Highest first", highest, ""}, {"lowest", "Lowest first", lowest, ""},
			{"uncertain", "Least certain first", func(e score.Estimate) float64 { return e.High - e.Low }, ""},
		}
	}
	orders := seq.Tabulate(len(classes), func(k int) order { return order{fmt.Sprint("class", k), classes[k], highest, classes[k]} })
	return append(orders, order{"uncertain", "Least certain first", lowest, ""})
}

// sort lists those of the first count items that the order has.
func (o order) sort(scores *facefold.Scores, column, count int) []int {
	keys := seq.Tabulate(count, func(item int) float64 { return o.key(scores.Columns[column].Estimates[item]) })
	items := seq.Where(count, func(item int) bool {
		return o.class == "" || strings.EqualFold(scores.Columns[column].Estimates[item].Class, o.class)
	})
	slices.SortFunc(items, func(a, b int) int { return cmp.Or(cmp.Compare(keys[b], keys[a]), a-b) })
	return items
}

// tile is one item as the app and the report show it.
type tile struct {
	Item   int    `json:"-"`
	ID     string `json:"id"`
	Score  string `json:"score"`
	Range  string `json:"range"`
	Rating string `json:"rating"`
	Note   string `json:"note"`
	// Picture is a small copy of the photo, in a page that needs no other file.
	Picture template.URL `json:"-"`
}

func newTile(number int, id string, estimate score.Estimate, rating string, format func(float64) string) tile {
	t := tile{Item: number, ID: id, Score: "No score", Rating: rating, Note: estimate.Note}
	if estimate.Class != "" {
		t.Score, t.Range = estimate.Class, fmt.Sprintf("%.0f%%", 100*estimate.Score)
	} else if !math.IsNaN(estimate.Score) {
		t.Score = format(estimate.Score)
	}
	if !math.IsNaN(estimate.Low) {
		t.Range = format(estimate.Low) + " to " + format(estimate.High)
	}
	return t
}

// formatRating keeps a mean short.
func formatRating(value float64) string {
	if math.Abs(value) >= 1000 {
		return strconv.FormatFloat(value, 'f', 0, 64)
	}
	return strconv.FormatFloat(value, 'g', 3, 64)
}

// scoreFormat returns a function that writes a column's scores to about a hundredth of their range.
func scoreFormat(column facefold.ScoreColumn) func(float64) string {
	decimals := 2
	if values := scoreRange(column); values.Max > values.Min {
		decimals = max(0, 2-int(math.Floor(math.Log10(values.Max-values.Min))))
	}
	return func(value float64) string { return strconv.FormatFloat(value, 'f', decimals, 64) }
}

func scoreRange(column facefold.ScoreColumn) score.Range {
	values := seq.Map(column.Estimates, func(e score.Estimate) float64 { return e.Score })
	values = slices.DeleteFunc(values, math.IsNaN)
	if len(values) == 0 {
		return score.Range{}
	}
	return score.Range{Min: slices.Min(values), Max: slices.Max(values)}
}
