package web

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"io"
	"iter"
	"math"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"facefold"
	"facefold/internal/drawn"
	"facefold/internal/testkit"
	"facefold/photo"
)

// desk is a session whose model and ratings file are stand-ins: it scores the
// items by their position, and suggests the last ones first.
type desk struct {
	*Session
	t       *testing.T
	server  *Server
	saved   map[string][]float64
	saveErr error
	fitting chan struct{} // unless nil, a fit waits on it
}

func newDesk(t *testing.T, count int, given map[string][]float64) *desk {
	d := &desk{t: t, saved: map[string][]float64{}, server: &Server{token: "TOKEN", invitation: "ONCE"}}
	files := make([]photo.File, count)
	for i := range files {
		files[i] = photo.File{ID: fmt.Sprintf("p%03d", i), Path: fmt.Sprint(i)}
	}
	d.Session = NewSession(Setup{
		Title: "<b>photos</b>", Scale: testkit.Must(NewScale(1, 5, 0)), Files: files, Given: given, Embed: embedNothing, Learn: d.learnNothing,
		Save: func(id string, values []float64) error {
			if d.saveErr == nil {
				d.saved[id] = values
			}
			return d.saveErr
		},
	})
	return d
}

func embedNothing(_ context.Context, files []photo.File) iter.Seq2[*facefold.Collection, error] {
	return func(yield func(*facefold.Collection, error) bool) {
		for _, file := range files {
			yield(&facefold.Collection{IDs: []string{file.ID}, Rows: []int{0}, Notes: []string{""}, Paths: []string{file.Path}, Boxes: make([]image.Rectangle, 1)}, nil)
		}
	}
}

func (d *desk) learnNothing(_ context.Context, items *facefold.Collection, avoid map[string]bool) (*Lesson, error) {
	if d.fitting != nil {
		<-d.fitting
	}
	lesson := &Lesson{Estimates: make([]Estimate, len(items.IDs))}
	for i, id := range slices.Backward(items.IDs) {
		lesson.Estimates[i].Score = float64(i * (1 - 2*(len(avoid)%2))) // each rating turns the order round
		if !avoid[id] {
			lesson.Next = append(lesson.Next, id)
		}
	}
	return lesson, nil
}

// start runs the learner, in a synctest bubble, until it is idle.
func (d *desk) start() *desk {
	go func() { _ = d.Run(d.t.Context()) }()
	synctest.Wait()
	return d
}

func (d *desk) do(request *http.Request) *httptest.ResponseRecorder {
	response := httptest.NewRecorder()
	d.server.guard(d.routes()).ServeHTTP(response, request)
	return response
}

type answer struct {
	Cards   []card
	Entries []tile
	Panel   string
	status  int
}

func (d *desk) call(name string, body map[string]any) (got answer) {
	response := d.do(httptest.NewRequest("POST", "http://127.0.0.1:1/TOKEN/api/"+name, bytes.NewReader(testkit.Must(json.Marshal(body)))))
	if got.status = response.Code; got.status == http.StatusOK {
		if err := json.Unmarshal(response.Body.Bytes(), &got); err != nil {
			d.t.Fatal(err)
		}
	}
	return got
}

func (d *desk) deal(tab string, count int) []card {
	return d.call("next", map[string]any{"tab": tab, "count": count}).Cards
}

func (d *desk) give(c card, value any) int {
	return d.call("rate", map[string]any{"item": c.Item, "turn": c.Turn, "value": value}).status
}

func TestOnlyThePageWithTheTokenIsAnswered(t *testing.T) {
	d := newDesk(t, 1, nil)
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
		{"http://127.0.0.1:1/TOKE/", "", 403},
		{"http://127.0.0.1:1/photo/0/large", "", 403},
		{"http://other.test:1/TOKEN/", "", 403},
		{"http://127.0.0.1:1/TOKEN/", "http://other.test", 403},
		{"http://127.0.0.1:1/TOKEN/", "http://127.0.0.1:2", 403},
		{"http://127.0.0.1:1/TOKEN/", "null", 403},
		{"http://127.0.0.1:1/TOKEN/photo/1/large", "", 404},
		{"http://127.0.0.1:1/TOKEN/photo/..%2Fgo.mod/large", "", 404},
		{"http://127.0.0.1:1/TOKEN/scores.csv", "", 404},
	} {
		request := httptest.NewRequest("GET", test.url, nil) // never sent: the handler is called directly
		request.Header.Set("Origin", test.origin)
		response := d.do(request)
		if response.Code != test.want || strings.Contains(response.Body.String(), "<b>photos") {
			t.Errorf("%s from %q: status %d, want %d", test.url, test.origin, response.Code, test.want)
		}
	}
}

func TestARatingCountsOnlyOnceItIsSaved(t *testing.T) {
	d := newDesk(t, 1, nil)
	first := d.deal("a", 1)[0]
	d.saveErr = errors.New("the disk is full")
	if d.give(first, 3) == 200 || len(d.deal("a", 1)) != 1 {
		t.Error("a rating that was not saved was taken")
	}
	d.saveErr = nil
	if d.give(first, 6) == 200 || d.give(card{Item: 1}, 3) == 200 {
		t.Error("a rating off the scale, or of no photo, was taken")
	}
	d.give(first, 3)
	d.give(first, 3)
	if !slices.Equal(d.saved["p000"], []float64{3}) || len(d.deal("a", 1)) != 0 {
		t.Errorf("saved %v", d.saved)
	}
	if d.give(first, nil); len(d.saved["p000"]) != 0 || len(d.deal("a", 1)) != 1 {
		t.Errorf("after undo, saved %v", d.saved)
	}
}

func TestTabsAreDealtDifferentPhotosTheMostUsefulFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDesk(t, 6, map[string][]float64{"p005": {2}}).start()
		d.call("skip", map[string]any{"item": 3})
		if a, b := d.deal("a", 2), d.deal("b", 8); !slices.Equal(a, []card{{4, 0}, {2, 0}}) || !slices.Equal(b, []card{{1, 0}, {0, 0}}) {
			t.Errorf("dealt %v and %v", a, b)
		}
		d.call("leave", map[string]any{"tab": "a"})
		time.Sleep(tabLife + time.Second)
		if c := d.deal("c", 8); len(c) != 4 {
			t.Errorf("after one tab left and one fell silent: %v", c)
		}
	})
}

func TestRatingNeverWaitsForAFit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDesk(t, 5, nil)
		d.fitting = make(chan struct{})
		defer close(d.fitting)
		d.start()
		for range 5 {
			d.give(d.deal("a", 1)[0], 1)
		}
		if len(d.saved) != 5 {
			t.Errorf("saved %v", d.saved)
		}
	})
}

func TestTheGalleryKeepsItsOrderWhileItScrolls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDesk(t, 150, nil).start()
		var ids []string
		for len(ids) < 150 {
			for _, entry := range d.call("gallery", map[string]any{"order": "lowest", "from": len(ids)}).Entries {
				ids = append(ids, entry.ID)
			}
			d.give(card{Item: len(ids) - 1}, 4)
			synctest.Wait()
		}
		if !slices.IsSorted(ids) || len(slices.Compact(ids)) != 150 {
			t.Errorf("listed %v", ids)
		}
	})
}

func TestBlindRepeatsMeasureTheRatersNoise(t *testing.T) {
	d, random := newDesk(t, 400, nil), testkit.Random(1)
	ratedAt, repeats := map[int]int{}, 0
	for turn := range 300 {
		c := d.deal("a", 1)[0]
		if c.Turn > 0 && turn-ratedAt[c.Item] < repeatGap {
			t.Fatalf("item %d came back after %d ratings", c.Item, turn-ratedAt[c.Item])
		}
		ratedAt[c.Item], repeats = turn, repeats+c.Turn
		d.give(c, 1+3*(c.Item%2)+random.IntN(2)) // a true variance of 2.25, and noise of 0.25
	}
	_, pairs := d.tally()
	if got := d.consistency(pairs); repeats != mostRepeats || math.Abs(got.Agreement-0.9) > 0.06 {
		t.Errorf("%d repeats gave %+v, want an agreement near 0.9", repeats, got)
	}
	if panel := d.call("status", nil).Panel; !strings.Contains(panel, "over 15 blind repeats") {
		t.Errorf("the panel says %s", panel)
	}
}

func TestAFaceIsCutFromItsPhoto(t *testing.T) {
	folder := t.TempDir()
	if err := drawn.Save(folder, drawn.Faces(1, 1), 200); err != nil {
		t.Fatal(err)
	}
	for box, want := range map[image.Rectangle]image.Point{{}: {120, 120}, image.Rect(50, 50, 80, 110): {70, 100}, image.Rect(0, 0, 150, 50): {120, 60}} {
		got := testkit.Must(jpeg.DecodeConfig(bytes.NewReader(testkit.Must(preview(folder+"/face000.jpg", box, 120)))))
		if image.Pt(got.Width, got.Height) != want {
			t.Errorf("%v: %d × %d, want %v", box, got.Width, got.Height, want)
		}
	}
}

func TestEachLevelHasAKeyThatCannotMislead(t *testing.T) {
	for given, want := range map[[3]float64]string{
		{1, 5}: "1:1 2:2 3:3 4:4 5:5", {8, 10}: "8:8 9:9 10:0", {0, 10, 5}: "0:0 5:5 10:x", {-1, 1}: "-1:q 0:w 1:e",
		{0, 0.3, 0.1}: "0:q 0.1:w 0.2:e 0.3:r", {0, 100}: "0:q 10:w 20:e 30:r 40:t 50:y 60:u 70:i 80:o 90:p 100:a",
		{1, 5, 3}: "", {0, 100, 1}: "", {1, 5, -1}: "",
	} {
		scale, err := NewScale(given[0], given[1], given[2])
		var got []string
		for _, level := range scale {
			got = append(got, level.Label()+":"+level.Key)
		}
		if strings.Join(got, " ") != want || (err != nil) != (want == "") {
			t.Errorf("%v: got %v and %v, want %s", given, got, err, want)
		}
	}
}

func TestListensOnLoopback(t *testing.T) {
	server := testkit.Must(Listen(newDesk(t, 1, nil).Session, 0))
	defer server.Close()
	go func() { _ = server.Serve() }()
	response, err := http.Get(server.Invitation())
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	page := string(testkit.Must(io.ReadAll(response.Body)))
	if response.Request.URL.String() != server.URL() || !strings.HasPrefix(server.URL(), "http://127.0.0.1:") || !strings.Contains(page, "Undo") {
		t.Errorf("%s gave %s", response.Request.URL, page)
	}
}
