package studyweb

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image/jpeg"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"facefold/encoder"
	"facefold/internal/testkit"
	"facefold/internal/testkit/owncache"
	"facefold/library"
	"facefold/study"
)

func TestMain(m *testing.M) {
	defer owncache.Use()()
	m.Run()
}

const plan = `
consent = "**Agree?** <script>alert(1)</script> [a link](javascript:alert(1))"
completion_code = "SECRETCODE"
completion_url = "https://example.org/done?who={id}"
participants = 6
[[ask]]
name = "note"
question = "Anything?"
[[block]]
trait = "warm"
scale = [1, 5]
trials = 6
`

// address is what httptest gives as each request's.
const address = "192.0.2.1"

type fixture struct {
	*testing.T
	study       *study.Study
	site, owner http.Handler
	folder      string
}

func newFixture(t *testing.T) *fixture {
	photos, faces := testkit.Photos(t, 12)
	for _, face := range faces {
		path := filepath.Join(photos, face.Name)
		dated := testkit.Dated(testkit.Must(os.ReadFile(path)), "2026:06:01 14:30:05")
		testkit.Must(0, os.WriteFile(path, dated, 0o666))
	}
	options := library.Options{Photos: encoder.Settings{Encoder: "pixels"}}
	lib := testkit.Must(library.Open(t.Context(), []string{photos}, options))
	f := &fixture{T: t, folder: t.TempDir()}
	files := study.Options{Ratings: filepath.Join(f.folder, "answers.csv")}
	f.study = testkit.Must(study.Open(t.Context(), lib, testkit.Must(study.ParsePlan([]byte(plan))), files))
	t.Cleanup(func() { testkit.Must(0, f.study.Close()); lib.Close() })
	f.site, f.owner = NewSite(f.study), NewOwner(f.study, "http://example.org/key/")
	return f
}

// browser keeps the cookie that the page gave it.
type browser struct {
	*fixture
	cookie  *http.Cookie
	id      string
	headers map[string]string
}

func (f *fixture) visit(id string) *browser {
	b := &browser{fixture: f, id: id}
	b.ask("GET /", "")
	return b
}

// ask takes a route such as "GET /state". No reply to a participant may name a photo or a file.
func (b *browser) ask(route, body string) *httptest.ResponseRecorder {
	b.Helper()
	method, path, _ := strings.Cut(route, " ")
	r := httptest.NewRequest(method, "/"+b.study.Key()+path+"?id="+b.id, strings.NewReader(body))
	if b.cookie != nil {
		r.AddCookie(b.cookie)
	}
	for name, value := range b.headers {
		r.Header.Set(name, value)
	}
	w := httptest.NewRecorder()
	b.site.ServeHTTP(w, r)
	if cookies := w.Result().Cookies(); len(cookies) > 0 { //nolint:bodyclose
		b.cookie = cookies[0]
	}
	secrets := regexp.MustCompile(`face\d+|answers\.|Exif|2026:06`)
	if leak := secrets.FindString(fmt.Sprint(w.Header(), w.Body)); leak != "" {
		b.Errorf("%s gives away %q", route, leak)
	}
	return w
}

func (b *browser) want(status int, route, body string) string {
	b.Helper()
	w := b.ask(route, body)
	if w.Code != status {
		b.Errorf("%s %.40s as %q: got %d, want %d: %.200s", route, body, b.id, w.Code, status, w.Body)
	}
	return w.Body.String()
}

func answer(trial, value int) string {
	return fmt.Sprintf(`{"trial":%d,"value":"%d","response_ms":500}`, trial, value)
}

// begin takes a participant as far as some answers.
func (f *fixture) begin(id, note string, answers int) *browser {
	b := f.visit(id)
	b.want(200, "POST /join", "{}")
	b.want(200, "POST /replies", string(testkit.Must(json.Marshal([]string{note}))))
	for trial := 1; trial <= answers; trial++ {
		b.want(200, "POST /answer", answer(trial, 1+trial%5))
	}
	return b
}

func TestWhatEachRouteGivesToWhom(t *testing.T) {
	f := newFixture(t)
	ann := f.begin("ann", "a note of ann", 2)
	bob := f.begin("bob", "x", 0)
	// These know Ann's id: with no cookie, with a stranger's, and with another participant's.
	impostors := []*browser{{fixture: f, id: "ann"}, f.visit("ann"), {fixture: f, id: "ann", cookie: bob.cookie}}
	impostors[0].headers = map[string]string{"X-Forwarded-For": "127.0.0.1"}
	for _, c := range []struct {
		route, body   string
		impostor, own int
	}{
		{"GET /state", "", 200, 200},
		{"GET /static/study.js", "", 200, 200},
		{"GET /photo/2/0", "", 401, 409},
		{"GET /photo/3/0", "", 401, 200},
		{"GET /photo/5/0", "", 401, 200},
		{"GET /photo/6/0", "", 401, 409},
		{"GET /photo/3/1", "", 401, 409},
		{"GET /photo/3/-1", "", 401, 409},
		{"GET /photo/face000.jpg/0", "", 404, 404},
		{"POST /answer", answer(4, 1), 401, 409},
		{"POST /answer", answer(2, 5), 401, 409},
		{"POST /answer", answer(3, 6), 401, 400},
		{"POST /answer", "{", 400, 400},
		{"POST /answer", strings.Repeat(" ", largestBody) + answer(3, 1), 413, 413},
		{"POST /answer", answer(3, 1), 401, 200},
		{"GET /answer", "", 405, 405},
		{"POST /replies", `["changed"]`, 401, 409},
		{"GET /status", "", 404, 404},
		{"GET /norms.csv", "", 404, 404},
		{"GET /participants.csv", "", 404, 404},
		{"GET /report.html", "", 404, 404},
		{"POST /link", `"ann"`, 404, 404},
		{"POST /erase", `"bob"`, 404, 404},
		{"GET /static/owner.js", "", 404, 404},
		{"GET /static/", "", 404, 404},
		{"GET /withdraw", "", 405, 405},
	} {
		for _, impostor := range impostors {
			if got := impostor.want(c.impostor, c.route, c.body); strings.Contains(got, `"trials"`) && c.route == "GET /state" {
				t.Errorf("an impostor gets %s", got)
			}
		}
		if got := ann.want(c.own, c.route, c.body); strings.Contains(got, "SECRETCODE") || strings.Contains(got, "bob") {
			t.Errorf("%s gives %s", c.route, got)
		}
	}
	for at, impostor := range impostors {
		impostor.want([]int{401, 403, 403}[at], "POST /join", "{}")
		impostor.want([]int{401, 403, 403}[at], "POST /claim", `""`)
		impostor.want(401, "POST /withdraw", "{}")
	}
	testkit.Must(jpeg.Decode(ann.ask("GET /photo/4/0", "").Body))

	ann.headers = map[string]string{"Sec-Fetch-Site": "cross-site"}
	ann.want(403, "POST /withdraw", "{}")
	ann.headers = nil
	for trial := 4; trial <= 6; trial++ {
		ann.want(200, "POST /answer", answer(trial, 1))
	}
	if end := ann.want(200, "GET /state", ""); !strings.Contains(end, "SECRETCODE") || !strings.Contains(end, "who=ann") {
		t.Errorf("the end is %s", end)
	}
	ann.want(409, "GET /photo/6/0", "")
	ann.want(200, "POST /leave", "{}")
	ann.want(401, "POST /withdraw", "{}")
	bob.want(200, "POST /withdraw", "{}")
	bob.want(401, "GET /photo/1/0", "")
}

func TestThePageNeedsTheKeyAndKeepsThePlansTextHarmless(t *testing.T) {
	f := newFixture(t)
	for path, want := range map[string]int{"/": 404, "/state": 404, "/wrong/": 404, "/" + f.study.Key() + "?id=a": 303} {
		w := httptest.NewRecorder()
		if f.site.ServeHTTP(w, httptest.NewRequest("GET", path, nil)); w.Code != want {
			t.Errorf("%s: got %d", path, w.Code)
		}
	}
	b := &browser{fixture: f, headers: map[string]string{"X-Forwarded-Proto": "https"}}
	page := b.want(200, "GET /", "")
	if !strings.Contains(page, "<strong>Agree?") || strings.Contains(page, "<script>alert") ||
		strings.Contains(page, "javascript:") || strings.Contains(page, "SECRETCODE") {
		t.Errorf("the page is\n%s", page)
	}
	if !b.cookie.HttpOnly || !b.cookie.Secure {
		t.Errorf("the cookie is %v", b.cookie)
	}
}

func TestAFloodHoldsUpOnlyItsSender(t *testing.T) {
	f := newFixture(t)
	synctest.Test(t, func(*testing.T) {
		f.site = NewSite(f.study)
		ann, bob, stranger := f.begin("ann", "x", 0), f.begin("bob", "x", 0), f.visit("")
		for flooder, burst := range map[*browser]int{ann: ownBurst, stranger: strangersBurst} {
			for range burst {
				flooder.ask("GET /state", "")
			}
			flooder.want(429, "GET /state", "")
		}
		bob.want(200, "POST /answer", answer(1, 1))
		time.Sleep(time.Second)
		ann.want(200, "GET /state", "")
	})
}

func TestThePlacesAndTheJoinsAreLimited(t *testing.T) {
	f := newFixture(t)
	for person := range 5 {
		f.visit(fmt.Sprint(person)).want(200, "POST /join", "{}")
	}
	for range 25 {
		b := f.visit("again")
		b.want(200, "POST /join", "{}")
		f.visit("seventh").want(403, "POST /join", "{}")
		b.want(200, "POST /withdraw", "{}")
	}
	f.visit("again").want(403, "POST /join", "{}")
}

func (f *fixture) asOwner(route, body string) *httptest.ResponseRecorder {
	method, path, _ := strings.Cut(route, " ")
	w := httptest.NewRecorder()
	f.owner.ServeHTTP(w, httptest.NewRequest(method, path, strings.NewReader(body)))
	return w
}

func TestTheOwnersRoutes(t *testing.T) {
	f := newFixture(t)
	if w := f.asOwner("GET /norms.csv", ""); w.Code != 409 || !strings.Contains(w.Body.String(), "no norms yet") {
		t.Errorf("before any answer, the norms are %d %s", w.Code, w.Body)
	}
	const typed = `=1+1<img src=x>`
	f.begin("ann", typed, 6)
	f.begin("bob", "x", 3)
	for route, want := range map[string]string{
		"GET /":                 "=1&#43;1&lt;img src=x&gt;",
		"GET /status":           "3 of 6",
		"GET /norms.csv":        "id,score,low,high,source,",
		"GET /participants.csv": ",'" + typed,
		"GET /report.html":      "Of 2 participants who consented, 1 finished",
	} {
		if w := f.asOwner(route, ""); w.Code != 200 || !strings.Contains(w.Body.String(), want) {
			t.Errorf("%s lacks %q: %d %.3000s", route, want, w.Code, w.Body)
		}
	}

	var link string
	testkit.Must(0, json.Unmarshal(f.asOwner("POST /link", `"bob"`).Body.Bytes(), &link))
	_, secret, _ := strings.Cut(link, "#link=")
	if got := f.visit("").want(200, "POST /claim", `"`+secret+`"`); !strings.Contains(got, `"number":4`) {
		t.Errorf("the new link gives %s", got)
	}
	if f.asOwner("POST /erase", `"bob"`).Code != 200 || f.asOwner("POST /erase", `"bob"`).Code != 409 {
		t.Error("the owner cannot erase someone, or can twice")
	}
	testkit.Must(0, fs.WalkDir(os.DirFS(f.folder), ".", func(path string, _ fs.DirEntry, err error) error {
		if content, _ := os.ReadFile(filepath.Join(f.folder, path)); bytes.Contains(content, []byte(address)) {
			t.Errorf("%s has a network address", path)
		}
		return err
	}))
}
