package web

import (
	"cmp"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"facefold"
	"facefold/internal/seq"
	"facefold/score"
	"facefold/session"
)

// orders holds the sort key of each of the gallery's orders.
var orders = map[string]func(score.Estimate) float64{
	"highest":   func(e score.Estimate) float64 { return e.Score },
	"lowest":    func(e score.Estimate) float64 { return -e.Score },
	"uncertain": func(e score.Estimate) float64 { return e.High - e.Low },
}

// sorted returns the first count items in an order, those without a key last.
func sorted(scores *facefold.Scores, column, count int, order string) []int {
	keys, items := seq.Tabulate(count, func(item int) float64 { return orders[order](scores.Of(column, item)) }), seq.UpTo(count)
	slices.SortFunc(items, func(a, b int) int { return cmp.Or(cmp.Compare(keys[b], keys[a]), a-b) })
	return items
}

// tile is one item as the gallery and the report show it.
type tile struct {
	Item   int    `json:"item"`
	ID     string `json:"id"`
	Score  string `json:"score"`
	Range  string `json:"range"`
	Rating string `json:"rating"`
	Note   string `json:"note"`
}

func newTile(number int, id string, estimate score.Estimate, rating float64, format func(float64) string) tile {
	t := tile{Item: number, ID: id, Score: "No score", Rating: formatRating(rating), Note: estimate.Note}
	if !math.IsNaN(estimate.Score) {
		t.Score = format(estimate.Score)
	}
	if !math.IsNaN(estimate.Low) {
		t.Range = format(estimate.Low) + " to " + format(estimate.High)
	}
	return t
}

// formatRating writes NaN as nothing.
func formatRating(value float64) string {
	if math.IsNaN(value) {
		return ""
	}
	return session.Level{Value: value}.Label()
}

// scoreFormat returns a function that writes scores to about a hundredth of their range.
func scoreFormat(span float64) func(float64) string {
	decimals := 2
	if span > 0 {
		decimals = max(0, 2-int(math.Floor(math.Log10(span))))
	}
	return func(value float64) string { return strconv.FormatFloat(value, 'f', decimals, 64) }
}

// listing is a ranking in one order. The server keeps the last, for the next page.
type listing struct {
	ranking *session.Ranking
	order   string
	items   []int
}

func (s *Server) gallery(asked request) (any, error) {
	const pageSize = 60
	if orders[asked.Order] == nil {
		return nil, fmt.Errorf("there is no order %q", asked.Order)
	}
	r, l := s.session.Pinned(asked.Tab, asked.From == 0), s.listed.Load()
	if l == nil || l.ranking != r || l.order != asked.Order {
		l = &listing{ranking: r, order: asked.Order}
		if r.Scores != nil {
			l.items = sorted(r.Scores, 0, len(r.Numbers), asked.Order)
		}
		s.listed.Store(l)
	}
	from, scale := min(max(asked.From, 0), len(l.items)), s.session.Scale
	entries := seq.Map(l.items[from:min(from+pageSize, len(l.items))], func(i int) tile {
		it, _ := s.session.Item(r.Numbers[i]) // the session gave the number
		return newTile(r.Numbers[i], it.ID, r.Scores.Of(0, i), it.Rating(), scoreFormat(scale[len(scale)-1].Value-scale[0].Value))
	})
	return map[string]any{"entries": entries, "total": len(l.items), "version": r.Version, "caption": caption(r)}, nil
}

func caption(r *session.Ranking) string {
	caption := accuracy(r)
	if r.Scores == nil {
		return caption
	}
	if r.Scores.Columns[0].Summary.Accuracy != nil {
		caption = "Each photo has its score and a 90% interval. Open one, or move to it with the arrows and press a rating, to correct it."
	}
	if !r.Complete {
		caption = fmt.Sprintf("The first %d to be embedded. %s", len(r.Numbers), caption)
	}
	return caption
}

func accuracy(r *session.Ranking) string {
	if r.Scores == nil {
		return "Scores appear once a few photos are embedded and rated."
	}
	return r.Scores.Columns[0].Summary.Sentences()[0]
}

func (s *Server) serveTable(w http.ResponseWriter, _ *http.Request) {
	r, name := s.session.Status("").Ranking, "scores.csv"
	if r.Scores == nil {
		http.Error(w, accuracy(r), http.StatusNotFound)
		return
	} else if !r.Complete {
		name = "scores-so-far.csv"
	}
	w.Header().Set("Content-Type", "text/csv; charset=utf-8")
	w.Header().Set("Content-Disposition", "attachment; filename="+name)
	_ = r.Scores.Table().WriteCSV(w) // fails only if the download is cancelled
}

// status feeds the side panel.
func (s *Server) status(asked request) (any, error) {
	status, trouble := s.session.Status(asked.Tab), ""
	if status.Trouble != nil {
		trouble = "Ratings are still saved, but the model could not be updated: " + status.Trouble.Error()
	}
	var panel strings.Builder
	err := templates().ExecuteTemplate(&panel, "panel.html", map[string]any{
		"Given": status.Given, "Photos": len(s.session.Files), "Embedded": status.Embedded, "Consistency": status.Consistency,
		"Curve": curveChart(286, 170, status.Ranking.Curve), "Advice": curveAdvice(status.Ranking.Curve), "Accuracy": accuracy(status.Ranking),
	})
	return map[string]any{"panel": panel.String(), "version": status.Ranking.Version, "trouble": trouble}, err
}
