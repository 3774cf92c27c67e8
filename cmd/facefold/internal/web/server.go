package web

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"image"
	"image/jpeg"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"facefold/cmd/facefold/internal/flagnames"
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

	listener net.Listener
	http     http.Server
	token    string
	// invitation stands for the token, once. It is for a browser's command line, which other users can read.
	invitation string
	invited    atomic.Bool
}

// Listen binds the loopback port; 0 picks a free one.
func Listen(rating *session.Session, folder string, port int) (*Server, error) {
	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(port)))
	if err != nil {
		return nil, err
	}
	s := &Server{session: rating, title: title(folder), decoding: make(chan struct{}, photosAtOnce), listener: listener, token: rand.Text(), invitation: rand.Text()}
	s.http = http.Server{Handler: s.guard(s.routes()), ReadHeaderTimeout: 10 * time.Second}
	return s, nil
}

// URL is the address of the page. Whoever has it can see the photos and change the ratings.
func (s *Server) URL() string { return "http://" + s.listener.Addr().String() + "/" + s.token + "/" }

// Invitation is an address that leads to [Server.URL], the first time only.
func (s *Server) Invitation() string { return strings.Replace(s.URL(), s.token, s.invitation, 1) }

// Serve answers requests until [Server.Close], and then returns [http.ErrServerClosed].
func (s *Server) Serve() error { return s.http.Serve(s.listener) }

// Close stops listening and ends the connections.
func (s *Server) Close() error { return s.http.Close() }

// guard admits only requests that carry the token, name this machine (against
// DNS rebinding) and come from the page itself. Any port may be named, so that
// an SSH tunnel works.
func (s *Server) guard(next http.Handler) http.Handler {
	next = http.StripPrefix("/"+s.token, next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cache-Control", "no-store")

		host, _, _ := strings.Cut(r.Host, ":")
		origin := r.Header.Get("Origin")
		key, _, inside := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
		is := func(secret string) bool { return subtle.ConstantTimeCompare([]byte(key), []byte(secret)) == 1 }
		switch {
		case host != "127.0.0.1" && host != "localhost", origin != "" && origin != "http://"+r.Host:
			http.Error(w, "Only the rating page on this machine may ask.", http.StatusForbidden)
		case is(s.token) && inside:
			next.ServeHTTP(w, r)
		case is(s.token), is(s.invitation) && !s.invited.Swap(true):
			http.Redirect(w, r, "/"+s.token+"/", http.StatusSeeOther)
		default:
			http.Error(w, "Open the address that facefold printed. It changes with each run.", http.StatusForbidden)
		}
	})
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
	data, err := preview(it.Path, it.Box, side)
	<-s.decoding
	if err != nil {
		fail(w, err, http.StatusUnprocessableEntity)
		return
	}
	w.Header().Set("Content-Type", "image/jpeg")
	_, _ = w.Write(data) // fails only if the tab has gone
}

// preview returns a JPEG of the photo, or of the face in box if that is not
// empty. It is encoded anew, so it holds none of the photo's metadata.
func preview(path string, box image.Rectangle, side int) ([]byte, error) {
	data, err := photo.Read(path)
	if err != nil {
		return nil, err
	}
	if box.Empty() {
		return photo.Preview(data, side)
	}
	whole, err := photo.Size(data)
	if err != nil {
		return nil, err
	}
	img, err := photo.Skim(data, min(whole.X, whole.Y)*side/(2*max(box.Dx(), box.Dy()))+1)
	if err != nil {
		return nil, err
	}
	box = photo.Face{Box: box}.Scaled(whole, img.Rect.Size()).Box
	if around := box.Inset(-max(box.Dx(), box.Dy()) / 3); around.Overlaps(img.Rect) {
		img = img.SubImage(around).(*image.RGBA)
	}
	size := img.Rect.Size()
	if longest := max(size.X, size.Y); longest > side {
		img = photo.Resize(img, max(size.X*side/longest, 1), max(size.Y*side/longest, 1))
	}
	var face bytes.Buffer
	err = jpeg.Encode(&face, img, &jpeg.Options{Quality: 92})
	return face.Bytes(), err
}

// fail shows an error on the page, in the words of the command line that started it.
func fail(w http.ResponseWriter, err error, status int) {
	http.Error(w, flagnames.In(err.Error()), status)
}
