package web

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"facefold/internal/seq"
	"facefold/score"
	"facefold/session"
)

// selection is which tiles a gallery shows, and in what order.
type selection struct {
	ranking       *session.Ranking
	order, filter string
	like          int // the item whose nearest come first, or -1
}

// listing is a selection's places in the ranking. The server keeps the last, for the next page.
type listing struct {
	selection
	places []int
	ranks  map[int]int // of each place, for scores that are only a ranking
	format func(float64) string
}

func (s *Server) list(chosen selection) (*listing, error) {
	orders, r := ordersFor(s.session.Choices), chosen.ranking
	at, l := slices.IndexFunc(orders, func(o order) bool { return o.Name == chosen.order }), &listing{selection: chosen}
	if at < 0 {
		return nil, fmt.Errorf("there is no order %q", chosen.order)
	} else if r.Scores == nil {
		return l, nil
	}
	items, column := r.Scores.Items, r.Scores.Columns[0]
	l.places, l.format = orders[at].sort(r.Scores, 0, len(r.Numbers)), scoreFormat(column)
	if column.Summary.Method == score.Description {
		l.ranks = map[int]int{}
		for rank, place := range orders[0].sort(r.Scores, 0, len(r.Numbers)) {
			l.ranks[place] = rank + 1
		}
	}
	if like := slices.Index(r.Numbers, chosen.like); like >= 0 && items.Rows[like] >= 0 {
		distances := r.Fit.Distances(items.Rows[like])
		l.places = seq.Where(len(r.Numbers), func(place int) bool { return items.Rows[place] >= 0 })
		slices.SortStableFunc(l.places, func(a, b int) int { return cmp.Compare(distances[items.Rows[a]], distances[items.Rows[b]]) })
	}
	wanted := strings.ToLower(strings.ReplaceAll(strings.TrimSpace(chosen.filter), `\`, "/"))
	l.places = seq.Filter(l.places, func(place int) bool { return strings.Contains(strings.ToLower(items.IDs[place]), wanted) })
	return l, nil
}

func (s *Server) gallery(asked request) (_ any, err error) {
	const pageSize = 60
	r, l := s.session.Pinned(asked.Tab, asked.From == 0), s.listed.Load()
	if chosen := (selection{r, asked.Order, asked.Filter, *cmp.Or(asked.Like, new(-1))}); l == nil || l.selection != chosen {
		if l, err = s.list(chosen); err != nil {
			return nil, err
		}
		s.listed.Store(l)
	}
	from := min(max(asked.From, 0), len(l.places))
	entries := seq.Map(l.places[from:min(from+pageSize, len(l.places))], func(place int) tile {
		it, _ := s.session.Item(r.Numbers[place]) // the session gave the number
		t := newTile(r.Numbers[place], it.ID, r.Scores.Columns[0].Estimates[place], ratingOf(it), l.format)
		if t.Note == score.NoteUncalibrated { // such a score is not on the page's scale
			t.Score, t.Note = fmt.Sprint("No. ", l.ranks[place]), ""
		}
		return t
	})
	return map[string]any{"entries": entries, "total": len(l.places), "scored": r.Scores != nil, "version": r.Version, "caption": s.caption(l)}, nil
}

func ratingOf(it session.Item) string { return strings.Join(it.Answers, ", ") }

func (s *Server) rating(asked request) (any, error) {
	it, err := s.session.Item(asked.Item)
	return map[string]any{"rating": ratingOf(it)}, err
}

// caption leads with the accuracy, since that may be a warning.
func (s *Server) caption(l *listing) string {
	r := l.ranking
	switch caption := accuracy(r); {
	case r.Scores == nil:
		return caption
	case len(l.places) == 0:
		return "No photo fits."
	case !r.Complete:
		return fmt.Sprintf("The first %d to be embedded. %s", len(r.Numbers), caption)
	case s.session.Pairs:
		return caption + " A difference of 1 in score means odds of 2.7 to 1."
	default:
		return caption + " To correct a photo, open it, or move to it with the arrows and press an answer."
	}
}

func accuracy(r *session.Ranking) string {
	if r.Scores == nil {
		return "Scores appear once a few photos are embedded and rated."
	}
	return r.Scores.Columns[0].Summary.Sentences()[0]
}

// serveTable waits for the fit of the file as it is now.
func (s *Server) serveTable(w http.ResponseWriter, asked *http.Request) {
	r, err := s.session.Fresh(asked.Context())
	name := "scores.csv"
	if err != nil {
		fail(w, err, http.StatusConflict)
		return
	} else if r.Scores == nil {
		http.Error(w, accuracy(r), http.StatusNotFound)
		return
	} else if !r.Complete {
		name = "scores-so-far.csv"
	}
	w.Header().Set("Content-Type", "text/csv; charset=utf-8")
	w.Header().Set("Content-Disposition", "attachment; filename="+name)
	_ = r.Scores.Table().WriteCSV(w) // fails only if the download is cancelled
}
