package session

import (
	"context"
	"errors"
	"fmt"
	"image"
	"iter"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"facefold"
	"facefold/internal/testkit"
	"facefold/photo"
)

// desk is a session whose model and ratings file are stand-ins: it suggests the last items first.
type desk struct {
	*Session
	t       *testing.T
	saved   map[string][]float64
	saveErr error
	fitting chan struct{} // unless nil, a fit waits on it
}

func newDesk(t *testing.T, count int, given map[string][]float64) *desk {
	files := make([]photo.File, count)
	for i := range files {
		files[i] = photo.File{ID: fmt.Sprintf("p%03d", i), Path: fmt.Sprint(i)}
	}
	d := &desk{Session: newSession(testkit.Must(NewScale(1, 5, 0)), files, given, false), t: t, saved: map[string][]float64{}}
	d.embed, d.fit = embedNothing, d.fitNothing
	d.save = func(id string, values []float64) error {
		if d.saveErr == nil {
			d.saved[id] = values
		}
		return d.saveErr
	}
	return d
}

func embedNothing(_ context.Context, files []photo.File) iter.Seq2[*facefold.Collection, error] {
	return func(yield func(*facefold.Collection, error) bool) {
		for _, file := range files {
			yield(&facefold.Collection{IDs: []string{file.ID}, Rows: []int{0}, Notes: []string{""}, Paths: []string{file.Path}, Boxes: make([]image.Rectangle, 1)}, nil)
		}
	}
}

func (d *desk) fitNothing(_ context.Context, items *facefold.Collection, avoid map[string]bool) (*Ranking, error) {
	if d.fitting != nil {
		<-d.fitting
	}
	ranking := &Ranking{}
	for _, id := range slices.Backward(items.IDs) {
		if !avoid[id] {
			ranking.next = append(ranking.next, id)
		}
	}
	return ranking, nil
}

// start runs the learner, in a synctest bubble, until it is idle.
func (d *desk) start() *desk {
	go func() { _ = d.Run(d.t.Context()) }()
	synctest.Wait()
	return d
}

func (d *desk) deal(tab string, count int) []Card {
	cards, _ := d.Deal(tab, nil, count)
	return cards
}

func (d *desk) give(c Card, value int) error { return d.Rate(c, new(float64(value))) }

func TestARatingCountsOnlyOnceItIsSaved(t *testing.T) {
	d := newDesk(t, 1, nil)
	first := d.deal("a", 1)[0]
	d.saveErr = errors.New("the disk is full")
	if d.give(first, 3) == nil || len(d.deal("a", 1)) != 1 {
		t.Error("a rating that was not saved was taken")
	}
	d.saveErr = nil
	if d.give(first, 6) == nil || d.give(Card{Item: 1}, 3) == nil {
		t.Error("a rating off the scale, or of no photo, was taken")
	}
	testkit.Must(0, errors.Join(d.give(first, 3), d.give(first, 3)))
	if !slices.Equal(d.saved["p000"], []float64{3}) || len(d.deal("a", 1)) != 0 {
		t.Errorf("saved %v", d.saved)
	}
	testkit.Must(0, d.Rate(first, nil))
	if len(d.saved["p000"]) != 0 || len(d.deal("a", 1)) != 1 {
		t.Errorf("after undo, saved %v", d.saved)
	}
}

func TestTabsAreDealtDifferentPhotosTheMostUsefulFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDesk(t, 6, map[string][]float64{"p005": {2}}).start()
		testkit.Must(0, d.Skip(3))
		if a, b := d.deal("a", 2), d.deal("b", 8); !slices.Equal(a, []Card{{4, 0}, {2, 0}}) || !slices.Equal(b, []Card{{1, 0}, {0, 0}}) {
			t.Errorf("dealt %v and %v", a, b)
		}
		d.Leave("a")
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
			testkit.Must(0, d.give(d.deal("a", 1)[0], 1))
		}
		if len(d.saved) != 5 {
			t.Errorf("saved %v", d.saved)
		}
	})
}

func TestATabKeepsItsRankingUntilItAsksForANewOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDesk(t, 5, nil).start()
		first := d.Pinned("a", true)
		testkit.Must(0, d.give(Card{}, 4))
		synctest.Wait()
		if d.Pinned("a", false) != first || d.Pinned("a", true).Version != first.Version+1 {
			t.Error("the ranking changed under the tab, or was not renewed")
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
		testkit.Must(0, d.give(c, 1+3*(c.Item%2)+random.IntN(2))) // a true variance of 2.25, and noise of 0.25
	}
	if got := d.Status("a").Consistency; repeats != mostRepeats || got.Repeats != repeats || math.Abs(got.Agreement-0.9) > 0.06 {
		t.Errorf("%d repeats gave %+v, want an agreement near 0.9", repeats, got)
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
