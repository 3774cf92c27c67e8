package web

import (
	"cmp"
	"fmt"
	"math"
	"net/http"
	"slices"
)

// ranking is a lesson, ready to be listed.
type ranking struct {
	*Lesson
	version int
	numbers []int            // the session's number of each estimate's item
	sorted  map[string][]int // the estimates in each order that was asked for
}

// orders holds the sort key of each of the gallery's orders.
var orders = map[string]func(Estimate) float64{
	"highest":   func(e Estimate) float64 { return e.Score },
	"lowest":    func(e Estimate) float64 { return -e.Score },
	"uncertain": func(e Estimate) float64 { return e.High - e.Low },
}

// sortedBy returns the positions of the estimates, the largest key first and NaN last.
func sortedBy(estimates []Estimate, key func(Estimate) float64) []int {
	keys, positions := make([]float64, len(estimates)), make([]int, len(estimates))
	for i, estimate := range estimates {
		keys[i], positions[i] = key(estimate), i
	}
	slices.SortFunc(positions, func(a, b int) int { return cmp.Or(cmp.Compare(keys[b], keys[a]), a-b) })
	return positions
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

func newTile(number int, id string, estimate Estimate, rating float64, format func(float64) string) tile {
	t := tile{Item: number, ID: id, Score: "No score", Rating: formatRating(rating), Note: estimate.Note}
	if !math.IsNaN(estimate.Score) {
		t.Score = format(estimate.Score)
	}
	if !math.IsNaN(estimate.Low) {
		t.Range = format(estimate.Low) + " to " + format(estimate.High)
	}
	return t
}

// gallery lists a page of the ranking. A tab keeps the ranking of its first
// page, so that a refit neither repeats nor hides a photo as it scrolls.
func (s *Session) gallery(asked request) (any, error) {
	const pageSize = 60
	key, known := orders[asked.Order]
	if !known {
		return nil, fmt.Errorf("there is no order %q", asked.Order)
	}
	t := s.tab(asked.Tab)
	if asked.From == 0 || t.ranking == nil {
		t.ranking = s.ranking
	}
	r := t.ranking
	if r.sorted == nil {
		r.sorted = map[string][]int{}
	}
	if r.sorted[asked.Order] == nil {
		r.sorted[asked.Order] = sortedBy(r.Estimates, key)
	}
	all, scale := r.sorted[asked.Order], s.setup.Scale
	from := min(max(asked.From, 0), len(all))
	format := scoreFormat(scale[len(scale)-1].Value - scale[0].Value)
	entries := []tile{}
	for _, i := range all[from:min(from+pageSize, len(all))] {
		it := &s.items[r.numbers[i]]
		entries = append(entries, newTile(r.numbers[i], it.id, r.Estimates[i], it.rating(), format))
	}
	return map[string]any{"entries": entries, "total": len(all), "version": r.version, "caption": s.caption(r)}, nil
}

func (s *Session) caption(r *ranking) string {
	caption := "Each photo has its score and a 90% interval. Open one, or move to it with the arrows and press a rating, to correct it."
	if !slices.ContainsFunc(r.Estimates, func(e Estimate) bool { return !math.IsNaN(e.Low) }) {
		caption = cmp.Or(r.Accuracy, noModelYet)
	}
	if r.Estimates != nil && !s.isComplete(r) {
		caption = fmt.Sprintf("The first %d to be embedded. %s", len(r.Estimates), caption)
	}
	return caption
}

func (s *Session) isComplete(r *ranking) bool { return s.finished && len(r.numbers) == len(s.items) }

func (s *Session) serveTable(w http.ResponseWriter, _ *http.Request) {
	s.mu.Lock()
	r, name := s.ranking, "scores.csv"
	if !s.isComplete(r) {
		name = "scores-so-far.csv"
	}
	s.mu.Unlock()
	if r.Estimates == nil {
		http.Error(w, noModelYet, http.StatusNotFound)
		return
	}
	w.Header().Set("Content-Type", "text/csv; charset=utf-8")
	w.Header().Set("Content-Disposition", "attachment; filename="+name)
	_ = r.WriteTable(w) // fails only if the download is cancelled
}
