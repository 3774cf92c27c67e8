package web

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strconv"
	"sync/atomic"
	"time"

	"facefold/cmd/facefold/internal/flagnames"
	"facefold/cmd/facefold/internal/loopback"
	"facefold/photo"
	"facefold/ratings"
	"facefold/session"
)

// Server shows a session to the browsers of this machine that know its address.
type Server struct {
	session   *session.Session
	title     string
	decoding  chan struct{} // a place for each photo being decoded
	listed    atomic.Pointer[listing]
	explainer explainer

	*loopback.Server
}

// Listen binds the loopback port; 0 picks a free one.
func Listen(rating *session.Session, folder string, port int) (_ *Server, err error) {
	s := &Server{session: rating, title: title(folder), decoding: make(chan struct{}, photosAtOnce)}
	s.Server, err = loopback.Listen(port, s.routes())
	return s, err
}

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", s.servePage)
	mux.Handle("GET /static/", http.FileServerFS(assets))
	mux.HandleFunc("GET /photo/{item}/{size}", s.servePhoto)
	mux.Handle("POST /api/status", api(s.status))
	mux.Handle("POST /api/next", api(func(r request) (any, error) {
		cards, shortage := s.session.Deal(r.Tab, r.Holding, r.Count)
		return map[string]any{"cards": cards, "shortage": shortage}, nil
	}))
	for name, do := range map[string]func(r request) error{
		"answer": func(r request) error {
			return s.session.Answer(r.Action, r.Card, r.Value, time.Duration(r.Milliseconds)*time.Millisecond)
		},
		"correct":  func(r request) error { return s.session.Correct(r.Action, r.Item, r.Value) },
		"undo":     func(r request) error { return s.session.Undo(r.Action) },
		"settle":   func(r request) error { return s.session.Settle(r.Restore) },
		"skip":     func(r request) error { s.session.Skip(r.Card); return nil },
		"postpone": func(r request) error { s.session.Postpone(r.Item); return nil },
		"leave":    func(r request) error { s.session.Leave(r.Tab); return nil },
	} {
		mux.Handle("POST /api/"+name, api(func(r request) (any, error) { return struct{}{}, do(r) }))
	}
	if s.session.Study == 0 {
		mux.HandleFunc("GET /scores.csv", s.serveTable)
		mux.Handle("POST /api/gallery", api(s.gallery))
		mux.Handle("POST /api/why", api(s.why))
		mux.Handle("POST /api/rating", api(s.rating))
	}
	return mux
}

// request is the body of every call from the page; each uses a few of its fields.
type request struct {
	session.Action
	session.Card
	Value        string
	Milliseconds int
	Restore      bool

	Holding []session.Card // those that the tab has been dealt and not yet answered
	Count   int

	Order, Filter string
	Like          *int
	From          int

	ctx context.Context
}

func api(answer func(request) (any, error)) http.Handler {
	const largestBody = 1 << 16
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked := request{ctx: r.Context()}
		if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, largestBody)).Decode(&asked); err != nil {
			fail(w, err, http.StatusBadRequest)
			return
		}
		result, err := answer(asked)
		if errors.Is(err, ratings.ErrChanged) {
			fail(w, err, http.StatusConflict)
			return
		} else if err != nil {
			fail(w, err, http.StatusUnprocessableEntity)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(result) // fails only if the tab has gone
	})
}

func (s *Server) servePage(w http.ResponseWriter, _ *http.Request) {
	_ = templates().ExecuteTemplate(w, "page.html", struct {
		session.Question
		Title  string
		Orders []order
	}{s.session.Question, s.title, ordersFor(s.session.Choices)}) // fails only if the tab has gone
}

// sides gives the longest side of each size of picture, in pixels.
var sides = map[string]int{"small": 320, "large": 1600}

// photosAtOnce bounds the memory that decoding huge photos takes.
const photosAtOnce = 4

// servePhoto finds the photo by its number, so no request can name another file.
func (s *Server) servePhoto(w http.ResponseWriter, r *http.Request) {
	number, numberErr := strconv.Atoi(r.PathValue("item"))
	side, known := sides[r.PathValue("size")]
	it, err := s.session.Item(number)
	if numberErr != nil || err != nil || !known {
		http.NotFound(w, r)
		return
	}
	select {
	case s.decoding <- struct{}{}:
	case <-r.Context().Done():
		return
	}
	data, err := photo.PreviewFile(it.Path, it.Box, side)
	<-s.decoding
	if err != nil {
		fail(w, err, http.StatusUnprocessableEntity)
		return
	}
	w.Header().Set("Content-Type", "image/jpeg")
	_, _ = w.Write(data) // fails only if the tab has gone
}

// fail shows an error on the page, in the words of the command line that started it.
func fail(w http.ResponseWriter, err error, status int) {
	http.Error(w, flagnames.In(err.Error()), status)
}
