package study

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"facefold/internal/seq"
	"facefold/internal/testkit"
)

func TestALatinSquareBalancesPlacesAndNeighbours(t *testing.T) {
	for n := 1; n <= 7; n++ {
		places, follows := map[[2]int]int{}, map[[2]int]int{}
		for row := range 2 * n {
			order := latinRow(n, row)
			for at, thing := range order {
				places[[2]int{thing, at}]++
				if at > 0 {
					follows[[2]int{order[at-1], thing}]++
				}
			}
		}
		counts := seq.Distinct(slices.Concat(slices.Collect(maps.Values(places)), slices.Collect(maps.Values(follows))))
		if len(places) != n*n || len(follows) != n*(n-1) || len(counts) != 1 {
			t.Errorf("%d things have the places %v and the neighbours %v", n, places, follows)
		}
	}
}

func TestEachScheduleHasWhatThePlanAsks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		photos := rapid.IntRange(2, 30).Draw(t, "photos")
		b := Block{
			Pairs: rapid.Bool().Draw(t, "pairs"), Trials: rapid.IntRange(1, 60).Draw(t, "trials"),
			Checks: rapid.IntRange(0, 4).Draw(t, "checks"), Repeats: rapid.IntRange(0, 4).Draw(t, "repeats"), Practice: 1,
		}
		if !b.Pairs {
			b.Scale = []float64{1, 5}
		}
		order := rapid.SliceOfN(rapid.IntRange(0, photos-1), 0, 40).Draw(t, "order")
		d := newDealer(drawing{Stimuli: make([]stimulus, photos), Order: order},
			Protocol{Design: Different, Blocks: []Block{b}}, slices.Repeat([]bool{true}, photos))
		held := []*holding{newHolding(photos)}
		for number := 1; number <= 12; number++ {
			trials := d.deal(number, nil, held).Trials
			byKind := map[Kind][]subject{}
			for _, one := range trials {
				byKind[one.Kind] = append(byKind[one.Kind], one.About.unsided())
				if one.Kind != Check && len(one.photos()) != b.photosInTrial() {
					t.Fatalf("a trial is about %v", one.About)
				}
			}
			main := min(b.Trials, b.possibleTrials(photos))
			got := []int{len(seq.Set(byKind[Main])), len(byKind[Main]), len(byKind[Check]), len(seq.Set(byKind[Repeat]))}
			isNew := func(about subject) bool { return !slices.Contains(byKind[Main], about) }
			if !slices.Equal(got, []int{main, main, b.Checks, min(b.Repeats, main)}) || trials[0].Kind != Practice ||
				slices.ContainsFunc(byKind[Repeat], isNew) {
				t.Fatalf("the trials are %v", trials)
			}
		}
	})
}

func (l *lab) photosOf(id string) []string { return slices.Concat(l.Schedule(id)...) }

func TestPeopleGetDifferentPhotosAndAreAllLinked(t *testing.T) {
	const people = 20
	l := newWideLab(t, 300, 200, block("warm", "scale = [1, 9]; trials = 24"))
	counts := map[string]int{}
	for person := range people {
		own := l.photosOf(l.join(fmt.Sprint(person)).ID)
		shared := seq.Count(own, func(id string) bool { return counts[id] > 0 })
		if person > 0 && (shared < 2 || person < 6 && shared > 8) {
			t.Errorf("person %d shares %d of 24 photos with those before", person, shared)
		}
		for _, id := range own {
			counts[id]++
		}
	}
	if most := slices.Max(slices.Collect(maps.Values(counts))); len(counts) < 240 || most > ratersOfAnchor {
		t.Errorf("480 trials reach %d of 300 photos, and one of them %d times", len(counts), most)
	}
}

func TestAnAbandonedPlaceIsDealtAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newLab(t, 200, "participants = 2\n"+block("warm", "scale = [1, 9]; trials = 12"))
		l.rate(l.join("stays"), everyTrial, firstOption)
		leaves := l.join("leaves")
		l.rate(leaves, 4, firstOption)
		if err := l.Join(visitor("late")); !errors.Is(err, ErrFull) || l.View(visitor("late")).Stage != Full {
			t.Fatalf("a third person got %v", err)
		}

		time.Sleep(31 * time.Minute)
		late := l.photosOf(l.join("late").ID)
		unanswered := l.photosOf("leaves")[4:]
		// One may have been a common photo whose raters are complete.
		if again := seq.Count(unanswered, func(id string) bool { return slices.Contains(late, id) }); again < 7 {
			t.Errorf("only %d of the 8 abandoned photos were dealt again", again)
		}
		if l.rate(leaves, everyTrial, firstOption); l.View(leaves).Stage != Done {
			t.Error("someone who returns cannot finish")
		}
	})
}

func TestOrdersAndSidesAreBalanced(t *testing.T) {
	pairs := "pairs = true; trials = 9"
	l := newLab(t, 12, "design = 'same'\n"+block("warm", pairs)+block("tall", "scale = [1, 9]; trials = 5"))
	l.panel(0, 4)
	sides, firsts, places := map[[2]string]int{}, map[string]int{}, map[string]int{}
	start := map[string]int{}
	for at, row := range l.rows("answers.csv") {
		if _, has := start[row["rater"]+row["trait"]]; !has {
			start[row["rater"]+row["trait"]] = at
		}
		if row["trial"] == "1" {
			firsts[row["trait"]]++
		}
		if row["trait"] == "warm" {
			sides[[2]string{row["left"], row["right"]}]++
		} else {
			places[row["id"]] += at - start[row["rater"]+row["trait"]]
		}
	}
	isEven := func(counts []int, want int) bool { return slices.Equal(seq.Distinct(counts), []int{want}) }
	if len(sides) != 18 || !isEven(slices.Collect(maps.Values(sides)), 2) {
		t.Errorf("the pairs had the sides %v", sides)
	}
	if len(places) != 5 || !isEven(slices.Collect(maps.Values(places)), 8) || firsts["warm"] != 2 {
		t.Errorf("the photos' places sum to %v, and the blocks came first %v times", places, firsts)
	}
}

func TestEveryoneSeesEverything(t *testing.T) {
	l := newLab(t, 6, "design = 'all'\n"+block("warm", "scale = [1, 9]")+block("tall", "pairs = true"))
	for _, id := range []string{"a", "b"} {
		trials := seq.Map(l.Schedule(l.join(id).ID), func(photos []string) string {
			return strings.Join(seq.Distinct(photos), " ")
		})
		if len(trials) != 6+15 || seq.FirstRepeat(trials) >= 0 {
			t.Errorf("the trials are %q", trials)
		}
	}
}

func TestEachPersonCanGetOneOfTheBlocks(t *testing.T) {
	scale := "scale = [1, 9]; trials = 3"
	l := newLab(t, 30, "blocks_each = 1\n"+block("a", scale)+block("b", scale)+block("c", scale))
	l.panel(0, 6)
	traits := seq.Map(l.rows("answers.csv"), func(row map[string]string) string { return row["trait"] })
	testkit.Check(t, "aaabbbccccccaaabbb", func() string { return strings.Join(traits, "") }, nil)
}
