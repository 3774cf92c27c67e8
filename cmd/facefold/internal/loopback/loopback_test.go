package loopback

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"facefold/internal/testkit"
)

func echoPath(t *testing.T) *Server {
	server := testkit.Must(Listen(0, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, "page "+r.URL.Path)
	})))
	t.Cleanup(func() { _ = server.Close() })
	return server
}

func TestOnlyThePageWithTheTokenIsAnswered(t *testing.T) {
	server := echoPath(t)
	secrets := strings.NewReplacer("TOKEN", server.token, "PART", server.token[1:], "ONCE", server.invitation)
	for _, test := range []struct {
		url, origin string
		want        int
	}{
		{"http://127.0.0.1:1/TOKEN/", "", 200},
		{"http://localhost:2/TOKEN/static/page.js", "http://localhost:2", 200},
		{"http://127.0.0.1:1/TOKEN", "", 303},
		{"http://127.0.0.1:1/ONCE/", "", 303},
		{"http://127.0.0.1:1/ONCE/", "", 403},
		{"http://127.0.0.1:1/", "", 403},
		{"http://127.0.0.1:1/PART/", "", 403},
		{"http://127.0.0.1:1/photo/0/large", "", 403},
		{"http://other.test:1/TOKEN/", "", 403},
		{"http://127.0.0.1:1/TOKEN/", "http://other.test", 403},
		{"http://127.0.0.1:1/TOKEN/", "http://127.0.0.1:2", 403},
		{"http://127.0.0.1:1/TOKEN/", "null", 403},
	} {
		request := httptest.NewRequest("GET", secrets.Replace(test.url), nil) // never sent: the handler is called directly
		request.Header.Set("Origin", test.origin)
		response := httptest.NewRecorder()
		server.ServeHTTP(response, request)
		reached := strings.HasPrefix(response.Body.String(), "page /")
		if response.Code != test.want || reached != (test.want == 200) {
			t.Errorf("%s from %q: status %d, want %d", test.url, test.origin, response.Code, test.want)
		}
	}
}

func TestTheInvitationLeadsToThePageOnLoopback(t *testing.T) {
	server := echoPath(t)
	go func() { _ = server.Serve() }()
	response, err := http.Get(server.Invitation())
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	page := string(testkit.Must(io.ReadAll(response.Body)))
	arrived := response.Request.URL.String()
	if arrived != server.URL() || !strings.HasPrefix(arrived, "http://127.0.0.1:") || page != "page /" {
		t.Errorf("%s gave %s", arrived, page)
	}
}
