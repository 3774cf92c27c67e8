package web

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"facefold/cmd/facefold/internal/workspace"
	"facefold/encoder"
	"facefold/internal/drawn"
	"facefold/internal/testkit"
	"facefold/score"
	"facefold/session"
)

// desk is an app of drawn faces that is called without a socket.
type desk struct {
	*App
	t       *testing.T
	ratings string
}

func newDesk(t *testing.T, count, rated int) desk {
	t.Setenv("FACEFOLD_CACHE", t.TempDir())
	photos, faces := testkit.Photos(t, count)
	path := testkit.File(t, "ratings.csv", string(drawn.Ratings(faces[:rated])))
	r := workspace.Request{Folder: photos, Question: &session.Question{Scale: testkit.Must(session.NewScale(1, 5, 0))}}
	r.Options.Photos.Encoder, r.Learn.Ratings = encoder.Pixels, []string{path}
	open := testkit.Must(workspace.Open(t.Context(), r))
	t.Cleanup(func() { _ = open.Close() })
	return desk{NewApp(open, Rate, nil), t, path}
}

func (d desk) do(method, path string, body any) *httptest.ResponseRecorder {
	response := httptest.NewRecorder()
	d.ServeHTTP(response, httptest.NewRequest(method, path, bytes.NewReader(testkit.Must(json.Marshal(body)))))
	return response
}

func call[Result any](d desk, name string, body request) (got Result) {
	d.t.Helper()
	response := d.do("POST", "/api/"+name+"?folder=0", body)
	if err := json.Unmarshal(response.Body.Bytes(), &got); err != nil {
		d.t.Fatal(response.Body)
	}
	return got
}

// await returns the first status that passes a test.
func (d desk) await(passes func(status) bool) status {
	d.t.Helper()
	for start := time.Now(); ; time.Sleep(5 * time.Millisecond) {
		s := call[status](d, "status", request{Value: string(Rate)})
		if passes(s) {
			return s
		} else if time.Since(start) > time.Minute {
			d.t.Fatalf("the status stays %+v", s)
		}
	}
}

func TestAListingKeepsItsOrderWhileTheScoresChange(t *testing.T) {
	d := newDesk(t, 30, 12)
	before := d.await(func(s status) bool {
		return s.Versions.Scores != "" && strings.HasSuffix(s.Versions.Photos, "true true")
	})
	listing := call[workspace.Listing](d, "list", request{})
	first := call[[]shownPhoto](d, "photos", request{Listing: listing.Number, Count: 30})
	call[any](d, "correct", request{Key: first[29].Key, Value: "5"})
	d.await(func(s status) bool { return s.Versions.Scores != before.Versions.Scores && !s.IsFitting })
	again := call[[]shownPhoto](d, "photos", request{Listing: listing.Number, Count: 30})
	isSame := func(a, b shownPhoto) bool { return a.ID == b.ID }
	if !slices.EqualFunc(first, again, isSame) || again[29].Rating != "5" || again[29].Score == first[29].Score {
		t.Errorf("the last photo was %+v, and is %+v", first[29], again[29])
	}
}

func TestARepeatedCallIsOneAnswer(t *testing.T) {
	d := newDesk(t, 8, 0)
	for turn := range 32 {
		photo := key{ID: fmt.Sprintf("face%03d.jpg", turn/2%8)}
		answer := request{Card: workspace.Card{photo, photo}, Value: fmt.Sprint(1 + turn/2%4)}
		answer.Number = turn / 2
		call[any](d, "answer", answer)
	}
	s := d.await(func(status) bool { return true })
	if s.Given != 16 || !strings.Contains(s.Panel, "over 8 blind repeats") {
		t.Errorf("after %d answers the panel says %s", s.Given, s.Panel)
	}
}

func TestOnlyTheOpenFoldersPhotosAreServed(t *testing.T) {
	d := newDesk(t, 1, 0)
	outside, _ := testkit.Photos(t, 1)
	picture := func(id string) string { return "/picture/small/" + string(testkit.Must(key{ID: id}.MarshalText())) }
	for path, isServed := range map[string]bool{
		picture("face000.jpg") + "?folder=0":                               true,
		picture("face000.jpg") + "?folder=1":                               false,
		picture(filepath.Join(outside, "face000.jpg")) + "?folder=0":       false,
		picture("../"+filepath.Base(outside)+"/face000.jpg") + "?folder=0": false,
		"/picture/small/..%2Fgo.mod?folder=0":                              false,
		"/download/table?folder=0":                                         false,
		"/choose":                                                          false,
	} {
		if response := d.do("GET", path, nil); (response.Code == 200) != isServed {
			t.Errorf("%s: status %d", path, response.Code)
		}
	}
	if response := d.do("POST", "/api/open", place{Path: outside}); response.Code == 200 {
		t.Error("rate opened another folder")
	}
}

func TestAFlatCurveFromFewRatingsIsNotCalledLevel(t *testing.T) {
	for ratings, want := range map[int]bool{90: false, 600: true} {
		advice := curveAdvice([]score.CurvePoint{{Ratings: ratings / 2, PC: 0.57}, {Ratings: ratings, PC: 0.57}})
		if strings.Contains(advice, "levelled off") != want {
			t.Errorf("at %d ratings: %s", ratings, advice)
		}
	}
}

func TestThePageNamesFlagsAndNoGoOptions(t *testing.T) {
	d := newDesk(t, 8, 4)
	testkit.Must(0, os.WriteFile(d.ratings, append(testkit.Must(os.ReadFile(d.ratings)), "face004.jpg,9\n"...), 0o666))
	trouble := d.await(func(s status) bool { return s.Trouble != "" }).Trouble
	if !strings.Contains(trouble, "outside --scale 1,5") || !strings.Contains(trouble, "pass --missing") {
		t.Errorf("the page says %q", trouble)
	}
}

func TestADownloadSaysItsSizeAndWorkItsTimeLeft(t *testing.T) {
	for want, a := range map[string]workspace.Activity{
		"Downloading x, once: 0 B of 372 MB": {Title: "Downloading x", Total: 371_536_896, InBytes: true},
		"Embedding: 1,200 of 5,000, about 4 minutes left": {
			Title: "Embedding", Done: 1200, Total: 5000, Left: 250 * time.Second,
		},
	} {
		if got := activityOf(a).Text; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
