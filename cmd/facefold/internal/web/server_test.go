package web

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"facefold"
	"facefold/encoder"
	"facefold/internal/drawn"
	"facefold/internal/testkit"
	"facefold/library"
	"facefold/score"
	"facefold/session"
)

// desk is a server of drawn faces that is called without a socket.
type desk struct {
	*Server
	t *testing.T
}

func newDesk(t *testing.T, count, rated int) desk {
	photos, faces := testkit.Photos(t, count)
	r := facefold.Request{Inputs: []string{photos}, Ratings: []string{testkit.File(t, "ratings.csv", string(drawn.Ratings(faces[:rated])))}}
	r.Photos.Encoder = encoder.Pixels
	lib := testkit.Must(library.Open(t.Context(), r.Inputs, r.Options))
	question := session.Question{Scale: testkit.Must(session.NewScale(1, 5, 0))}
	rating := testkit.Must(session.Open(lib, r.LearnRequest, question))
	return desk{&Server{session: rating, title: "<b>photos</b>"}, t}
}

func (d desk) do(request *http.Request) *httptest.ResponseRecorder {
	response := httptest.NewRecorder()
	d.routes().ServeHTTP(response, request)
	return response
}

type answer struct {
	Cards   []session.Card
	Entries []tile
	Panel   string
	Trouble string
}

func (d desk) call(name string, body map[string]any) (got answer) {
	response := d.do(httptest.NewRequest("POST", "http://127.0.0.1:1/api/"+name, bytes.NewReader(testkit.Must(json.Marshal(body)))))
	if err := json.Unmarshal(response.Body.Bytes(), &got); err != nil {
		d.t.Fatal(response.Body)
	}
	return got
}

func TestTheGalleryKeepsItsOrderWhileItScrolls(t *testing.T) {
	d := newDesk(t, 150, 12)
	go func() { _ = d.session.Run(t.Context()) }()
	refitted := func(after int) *session.Ranking {
		for {
			if r := d.session.Status("").Ranking; r.Complete && r.Version > after {
				return r
			}
			time.Sleep(time.Millisecond)
		}
	}
	var ids []string
	for ranking := refitted(0); len(ids) < 150; ranking = refitted(ranking.Version) {
		entries := d.call("gallery", map[string]any{"order": "lowest", "from": len(ids)}).Entries
		for _, entry := range entries {
			ids = append(ids, entry.ID)
		}
		d.call("correct", map[string]any{"number": len(ids), "item": entries[0].Item, "value": "5"})
	}
	if slices.Sort(ids); len(slices.Compact(ids)) != 150 {
		t.Errorf("listed %v", ids)
	}
}

func TestThePanelTellsOfTheRatersConsistency(t *testing.T) {
	d := newDesk(t, 8, 0)
	for turn := range 16 {
		d.call("answer", map[string]any{"number": turn, "item": turn % 8, "other": turn % 8, "value": fmt.Sprint(1 + turn%4)})
	}
	if panel := d.call("status", nil).Panel; !strings.Contains(panel, "over 8 blind repeats") {
		t.Errorf("the panel says %s", panel)
	}
}

func TestAFlatCurveFromFewRatingsIsNotCalledLevel(t *testing.T) {
	for ratings, want := range map[int]bool{90: false, 600: true} {
		if advice := curveAdvice([]score.CurvePoint{{Ratings: ratings / 2, PC: 0.57}, {Ratings: ratings, PC: 0.57}}); strings.Contains(advice, "levelled off") != want {
			t.Errorf("at %d ratings: %s", ratings, advice)
		}
	}
}

func TestThePageNamesFlagsAndNoGoOptions(t *testing.T) {
	photos, faces := testkit.Photos(t, 8)
	ratings := string(drawn.Ratings(faces[:4]))
	r := facefold.Request{Inputs: []string{photos}, Ratings: []string{testkit.File(t, "ratings.csv", ratings)}}
	r.Photos.Encoder, r.Settings.Scale = encoder.Pixels, &score.Range{Min: 1, Max: 5}
	lib := testkit.Must(library.Open(t.Context(), r.Inputs, r.Options))
	question := session.Question{Scale: testkit.Must(session.NewScale(1, 5, 0))}
	rating := testkit.Must(session.Open(lib, r.LearnRequest, question))
	d := desk{&Server{session: rating}, t}
	testkit.Must(0, os.WriteFile(r.Ratings[0], []byte(ratings+faces[4].Name+",9\n"), 0o666))
	go func() { _ = d.session.Run(t.Context()) }()
	trouble := ""
	for start := time.Now(); trouble == "" && time.Since(start) < time.Minute; time.Sleep(10 * time.Millisecond) {
		trouble = d.call("status", nil).Trouble
	}
	if !strings.Contains(trouble, "outside --scale 1,5") || !strings.Contains(trouble, "pass --missing") {
		t.Errorf("the page says %q", trouble)
	}
}
