package session

import (
	"context"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"facefold/internal/seq"
	"facefold/internal/testkit"
	"facefold/library"
	"facefold/photo"
	"facefold/score"
)

var onScale = Question{Scale: testkit.Must(NewScale(1, 5, 0))}

// desk is a session whose photos and model are stand-ins: it suggests the last items first.
type desk struct {
	*Session
	t       *testing.T
	fitting chan struct{} // unless nil, a fit waits on it
}

func newDesk(t *testing.T, count int, ratings string) *desk {
	return deskOn(t, testkit.File(t, "ratings.csv", ratings), count, onScale)
}

func requestFor(path string) request {
	return request{Ratings: []string{path}, Settings: score.Settings{Scale: &score.Range{Min: 1, Max: 5}}}
}

func deskOn(t *testing.T, path string, count int, q Question) *desk {
	files := seq.Tabulate(count, func(i int) photo.File { return photo.File{ID: fmt.Sprintf("p%03d", i), Path: fmt.Sprint(i)} })
	d := &desk{Session: testkit.Must(newSession(requestFor(path), q, files, blanks(files))), t: t}
	d.fit = d.fitNothing
	return d
}

func (d *desk) names(cards []Card) string {
	return fmt.Sprint(seq.Map(cards, func(c Card) string { return d.items[c.Item].ID }))
}

// blanks is a source of features that reads no photo.
type blanks []photo.File

func (blanks) early(context.Context, []photo.File) iter.Seq2[*library.Collection, error] {
	return func(func(*library.Collection, error) bool) {}
}

func (b blanks) all(context.Context) (*library.Collection, error) {
	items := library.Unembedded(b)
	items.Rows, items.Notes = seq.UpTo(len(b)), make([]string, len(b))
	return library.Merge(items), nil
}

func (d *desk) fitNothing(_ context.Context, given lesson) (*Ranking, error) {
	if d.fitting != nil {
		<-d.fitting
	}
	ranking := &Ranking{}
	for _, id := range slices.Backward(given.pool.IDs) {
		if !given.avoid[id] {
			ranking.next = append(ranking.next, single(id))
		}
	}
	return ranking, nil
}

// start runs the learner, in a synctest bubble, until it is idle.
func (d *desk) start() *desk {
	var running sync.WaitGroup
	running.Go(func() { _ = d.Run(d.t.Context()) })
	// It touches the ratings file as it ends, so the test's folder must outlast it.
	d.t.Cleanup(running.Wait)
	synctest.Wait()
	return d
}

func (d *desk) deal(tab string, count int) []Card {
	cards, _ := d.Deal(tab, nil, count)
	return cards
}

func (d *desk) give(c Card, value int) error {
	_, err := d.Answer(c, fmt.Sprint(value))
	return err
}

func TestOnlyAnAnswerOnOfferIsTaken(t *testing.T) {
	d := newDesk(t, 1, "")
	first := d.deal("a", 1)[0]
	if d.give(first, 6) == nil || d.give(Card{1, 1}, 3) == nil {
		t.Error("a rating off the scale, or of no photo, was taken")
	}
	change := testkit.Must(d.Answer(first, "3"))
	if _, short := d.Deal("a", nil, 1); d.Status("a").Given != 1 || short != Done {
		t.Errorf("%+v, and then %q", d.Status("a"), short)
	}
	testkit.Must(0, d.Apply(change.Undone()))
	if len(d.deal("a", 1)) != 1 {
		t.Error("after an undo the photo was not dealt")
	}
}

func TestEveryPairIsDealtOnce(t *testing.T) {
	d, seen := deskOn(t, testkit.File(t, "pairs.csv", ""), 6, Question{Pairs: true}), map[Card]bool{}
	for cards := d.deal("a", 1); len(cards) > 0; cards = d.deal("a", 1) {
		seen[Card{min(cards[0].Item, cards[0].Other), max(cards[0].Item, cards[0].Other)}] = true
		testkit.Must(d.Answer(cards[0], "tie"))
	}
	if len(seen) != 15 || d.steps != 15 {
		t.Errorf("%d answers to %d pairs", d.steps, len(seen))
	}
}

func TestTabsAreDealtDifferentPhotosTheMostUsefulFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDesk(t, 6, "id,rating\np005,2\n").start()
		d.Skip(Card{d.byID["p003"], d.byID["p003"]}, true)
		if a, b := d.deal("a", 2), d.deal("b", 8); d.names(a)+d.names(b) != "[p004 p002][p001 p000]" {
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
		d := newDesk(t, 5, "")
		d.fitting = make(chan struct{})
		defer close(d.fitting)
		d.start()
		for range 5 {
			testkit.Must(0, d.give(d.deal("a", 1)[0], 1))
		}
		if status := d.Status("a"); status.Given != 5 || !status.Fitting {
			t.Errorf("%+v", status)
		}
	})
}

func TestADigitNeverGivesAnotherNumber(t *testing.T) {
	for choices, want := range map[string]string{"0 1": "01", "keep reject": "12", "1.0 2.0": "qw", "2 many": "2q"} {
		options := Question{Choices: strings.Fields(choices)}.Options()
		if got := strings.Join(seq.Map(options, func(o Option) string { return o.Keys[0] }), ""); got != want {
			t.Errorf("the keys of %s are %s, want %s", choices, got, want)
		}
	}
}

func TestBlindRepeatsMeasureTheRatersNoise(t *testing.T) {
	d, random := newDesk(t, 400, ""), testkit.Random(1)
	ratedAt, repeats := map[int]int{}, 0
	for turn := range 300 {
		c := d.deal("a", 1)[0]
		earlier := len(testkit.Must(d.Item(c.Item)).Answers)
		if earlier > 0 && turn-ratedAt[c.Item] < repeatGap {
			t.Fatalf("item %d came back after %d ratings", c.Item, turn-ratedAt[c.Item])
		}
		ratedAt[c.Item], repeats = turn, repeats+earlier
		testkit.Must(0, d.give(c, 1+3*(c.Item%2)+random.IntN(2))) // a true variance of 2.25, and noise of 0.25
	}
	before := *d.Status("a").Consistency
	testkit.Must(d.Correct(d.byID[d.ledger.subjects[0][0]], "3"))
	d = deskOn(t, d.Path, 400, onScale)
	if got := d.ledger.own[d.ledger.subjects[0]]; len(d.ledger.blind) != 1 || len(got) != 1 {
		t.Errorf("after a restart, the corrected photo has %v", got)
	}
	if got := d.Status("a").Consistency; *got != before || repeats != mostRepeats || got.Repeats != repeats || math.Abs(got.Agreement-0.9) > 0.06 {
		t.Errorf("%d repeats gave %+v, want an agreement near 0.9", repeats, got)
	}
}

func TestEachLevelHasAKeyThatCannotMislead(t *testing.T) {
	for given, want := range map[[3]float64]string{
		{1, 5}: "1:1 2:2 3:3 4:4 5:5", {8, 10}: "8:8 9:9 10:0", {0, 10, 5}: "0:0 5:5 10:x", {-1, 1}: "-1:q 0:w 1:e",
		{0, 0.3, 0.1}: "0:q 0.1:w 0.2:e 0.3:r", {0, 100}: "0:q 10:w 20:e 30:r 40:t 50:y 60:u 70:i 80:o 90:p 100:a",
		{1, 100}: "1:q 10:w 20:e 30:r 40:t 50:y 60:u 70:i 80:o 90:p 100:a", {-50, 35}: "-50:q -40:w -30:e -20:r -10:t 0:y 10:u 20:i 30:o 35:p",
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
