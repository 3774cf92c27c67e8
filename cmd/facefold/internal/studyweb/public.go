package studyweb

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"io"
	"log"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"

	"facefold/cmd/facefold/internal/loopback"
	"facefold/internal/must"
	"facefold/study"
)

// The rates, in requests a second, and the bursts beyond them. No network address is looked at.
const (
	// Each participant has an allowance of their own.
	ownRate, ownBurst = 50, 200
	// All who have not joined share one, so that a flood of them cannot hold up a participant.
	strangersRate, strangersBurst = 500, 5000
	// To join or to withdraw costs far more than to answer.
	joiningRate, joiningBurst = 20, 1000
)

const (
	cookieName = "facefold"
	cookieLife = 180 * 24 * time.Hour
	policy     = "default-src 'self'; img-src 'self' blob: data:; base-uri 'none'; form-action 'none'; " +
		"frame-ancestors 'none'"
)

// Site admits whoever has the study's link, and knows them again by a cookie.
type Site struct {
	study              *study.Study
	routes             http.Handler
	strangers, joining *rate.Limiter
	own                *lru.Cache[string, *rate.Limiter]
}

// NewSite returns the participants' site. It lies under /KEY/, for the study's key.
func NewSite(st *study.Study) *Site {
	const browsersLimited = 10_000
	public := &Site{
		study:     st,
		strangers: rate.NewLimiter(strangersRate, strangersBurst),
		joining:   rate.NewLimiter(joiningRate, joiningBurst),
		own:       must.Get(lru.New[string, *rate.Limiter](browsersLimited)),
	}
	s := newSite(st, visitorOf)
	s.isPublic = true
	post(s, "/join", func(v study.Visitor, _ struct{}) error { return st.Join(v) })
	post(s, "/replies", st.Reply)
	post(s, "/withdraw", func(v study.Visitor, _ struct{}) error { return st.Withdraw(v) })
	s.HandleFunc("POST /claim", func(w http.ResponseWriter, r *http.Request) {
		var link string
		if readJSON(w, r, &link) {
			id, err := st.Claim(browserOf(r), link)
			s.reply(w, study.Visitor{Browser: browserOf(r), ID: id}, err)
		}
	})
	s.HandleFunc("POST /leave", func(w http.ResponseWriter, r *http.Request) {
		setCookie(w, r)
		s.reply(w, study.Visitor{}, nil)
	})
	public.routes = http.NewCrossOriginProtection().Handler(http.StripPrefix("/"+st.Key(), s))
	return public
}

// browserOf returns the cookie's secret, or "". One too short to be ours could be guessed.
func browserOf(r *http.Request) string {
	const shortest, longest = 26, 64
	cookie, err := r.Cookie(cookieName)
	if err != nil || len(cookie.Value) < shortest || len(cookie.Value) > longest {
		return ""
	}
	return cookie.Value
}

func visitorOf(r *http.Request) study.Visitor {
	query := r.URL.Query()
	joined, _ := strconv.ParseInt(query.Get("joined"), 10, 64) // 0 until the page knows it
	return study.Visitor{Browser: browserOf(r), ID: query.Get("id"), Joined: joined}
}

// setCookie names no path, so the browser takes the study's folder, wherever a proxy has put that.
func setCookie(w http.ResponseWriter, r *http.Request) {
	http.SetCookie(w, &http.Cookie{
		Name: cookieName, Value: rand.Text(), MaxAge: int(cookieLife.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: r.Header.Get("X-Forwarded-Proto") == "https",
	})
}

// ServeHTTP implements [http.Handler].
func (s *Site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	loopback.SetHeaders(header, policy)
	header.Set("X-Robots-Tag", "noindex")

	key, path, isInside := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	switch {
	case subtle.ConstantTimeCompare([]byte(key), []byte(s.study.Key())) != 1:
		http.Error(w, "There is no study here. Open the whole link that you were given.", http.StatusNotFound)
	case !s.allows(r, path):
		header.Set("Retry-After", "1")
		http.Error(w, "Too many requests. Wait a moment, and try again.", http.StatusTooManyRequests)
	case !isInside: // the address is relative, for a proxy's sake
		header.Set("Location", strings.TrimSuffix(key+"/?"+r.URL.RawQuery, "?"))
		w.WriteHeader(http.StatusSeeOther)
	default:
		// The cookie comes before the consent, so a visitor can ask again if the reply to that is lost.
		if path == "" && browserOf(r) == "" {
			setCookie(w, r)
		}
		s.routes.ServeHTTP(w, r)
	}
}

func (s *Site) allows(r *http.Request, path string) bool {
	browser, limiter := browserOf(r), s.strangers
	isKnown := s.study.Knows(browser)
	if isKnown {
		limiter = rate.NewLimiter(ownRate, ownBurst)
		if earlier, has, _ := s.own.PeekOrAdd(browser, limiter); has {
			limiter = earlier
		}
	}
	isCostly := path == "join" || path == "withdraw" && isKnown
	return limiter.Allow() && (!isCostly || s.joining.Allow())
}

// Serve answers participants until ctx ends, and then lets the requests under way finish.
func (s *Site) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{
		Handler: s, MaxHeaderBytes: 32 << 10,
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 30 * time.Second,
		WriteTimeout: 2 * time.Minute, IdleTimeout: time.Minute,
		ErrorLog: log.New(io.Discard, "", 0), // its lines name network addresses
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	const grace = 2 * time.Second
	ending, cancel := context.WithTimeout(context.WithoutCancel(ctx), grace)
	defer cancel()
	_ = server.Shutdown(ending)
	return server.Close()
}
