// Package loopback serves a page to the browsers of this machine that know its address, and to nobody else.
package loopback

import (
	"crypto/rand"
	"crypto/subtle"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
)

// Server admits only requests that carry its token, name this machine and come from the page itself.
// The check of the name is against DNS rebinding. Any port may be named, so that an SSH tunnel works.
type Server struct {
	page     http.Handler
	listener net.Listener
	http     http.Server
	token    string
	// invitation stands for the token, once. It is for a browser's command line, which other users can read.
	invitation string
	invited    atomic.Bool
}

// Listen binds the loopback port; 0 picks a free one. The page gets paths without the token.
func Listen(port int, page http.Handler) (*Server, error) {
	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(port)))
	if err != nil {
		return nil, err
	}
	s := &Server{listener: listener, token: rand.Text(), invitation: rand.Text()}
	s.page = http.StripPrefix("/"+s.token, page)
	s.http = http.Server{Handler: s, ReadHeaderTimeout: 10 * time.Second}
	return s, nil
}

// URL is the address of the page. Whoever has it can do all that the page does.
func (s *Server) URL() string { return "http://" + s.listener.Addr().String() + "/" + s.token + "/" }

// Invitation is an address that leads to [Server.URL], the first time only.
func (s *Server) Invitation() string { return strings.Replace(s.URL(), s.token, s.invitation, 1) }

// Serve answers requests until [Server.Close], and then returns [http.ErrServerClosed].
func (s *Server) Serve() error { return s.http.Serve(s.listener) }

// Close stops listening and ends the connections.
func (s *Server) Close() error {
	_ = s.listener.Close() // in case Serve was never called
	return s.http.Close()
}

const policy = "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

// SetHeaders gives a reply its content security policy, and keeps it from other sites and out of caches.
func SetHeaders(header http.Header, policy string) {
	header.Set("Content-Security-Policy", policy)
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cache-Control", "no-store")
}

// ServeHTTP passes the requests that it admits on to the page.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	SetHeaders(w.Header(), policy)

	host, _, _ := strings.Cut(r.Host, ":")
	origin := r.Header.Get("Origin")
	key, _, inside := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	is := func(secret string) bool { return subtle.ConstantTimeCompare([]byte(key), []byte(secret)) == 1 }
	switch {
	case host != "127.0.0.1" && host != "localhost", origin != "" && origin != "http://"+r.Host:
		http.Error(w, "Only facefold's own page on this machine may ask.", http.StatusForbidden)
	case is(s.token) && inside:
		s.page.ServeHTTP(w, r)
	case is(s.token), is(s.invitation) && !s.invited.Swap(true):
		http.Redirect(w, r, "/"+s.token+"/", http.StatusSeeOther)
	default:
		http.Error(w, "Open the address that facefold printed. It changes with each run.", http.StatusForbidden)
	}
}
