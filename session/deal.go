package session

import (
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"

	"facefold/internal/seq"
)

// Card asks for one rating. It carries no prediction, and no name that could sway the rater.
type Card struct {
	Item int `json:"item"`
	Turn int `json:"turn"` // how many ratings the item has already
}

// tab is one open page.
type tab struct {
	holding []int // items that no other tab may be dealt
	seen    time.Time
	ranking *Ranking // the one that its gallery is scrolling through
}

const (
	// tabLife outlasts the minute for which browsers pause a hidden tab's timers.
	tabLife    = 3 * time.Minute
	mostAtOnce = 8
)

// tab returns the tab of this name, and forgets those that have gone silent.
func (s *Session) tab(name string) *tab {
	for other, t := range s.tabs {
		if other != name && time.Since(t.seen) > tabLife {
			delete(s.tabs, other)
		}
	}
	if s.tabs[name] == nil {
		s.tabs[name] = &tab{}
	}
	s.tabs[name].seen = time.Now()
	return s.tabs[name]
}

// Leave frees the items that a tab holds.
func (s *Session) Leave(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.tabs, name)
}

// Deal gives a tab more cards beside those that it holds, and never waits for a fit. coming is set while faces are still being found.
func (s *Session) Deal(name string, holding []int, count int) (cards []Card, coming bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	t := s.tab(name)
	t.holding, cards = holding, []Card{}
	for range min(count, mostAtOnce) {
		if number, found := s.choose(); found {
			t.holding, cards = append(t.holding, number), append(cards, Card{number, len(s.items[number].ratings)})
		}
	}
	return cards, s.faces && !s.finished
}

// choose picks a blind repeat if one is due, else the most useful item, else a random one.
func (s *Session) choose() (number int, found bool) {
	held := s.held()
	free := func(number int) bool { return !s.items[number].skipped && !slices.Contains(held, number) }
	if s.repeatIsDue(held) {
		for number, it := range s.items {
			if len(it.ratings) == 1 && (it.ratedAt == 0 || s.turns-it.ratedAt >= repeatGap) && free(number) {
				return number, true
			}
		}
	}
	for _, id := range s.ranking.next {
		if number := s.byID[id]; len(s.items[number].ratings) == 0 && free(number) {
			return number, true
		}
	}
	for number, it := range s.items {
		if len(it.ratings) == 0 && free(number) {
			return number, true
		}
	}
	return 0, false
}

func (s *Session) held() (numbers []int) {
	for _, t := range s.tabs {
		numbers = append(numbers, t.holding...)
	}
	return numbers
}

// Blind repeats cost the rater's time and teach the model little, so they are few.
const (
	repeatGap     = 20 // ratings before a photo may come back
	repeatEvery   = 10
	mostRepeats   = 15
	fewestRepeats = 5 // before the consistency is shown
)

func (s *Session) repeatIsDue(held []int) bool {
	given, repeats := s.tally()
	isRepeat := func(number int) bool { return 0 <= number && number < len(s.items) && len(s.items[number].ratings) > 0 }
	return len(repeats) < min(mostRepeats, (given-repeatGap)/repeatEvery) && s.turns > 0 && !slices.ContainsFunc(held, isRepeat)
}

// tally counts the ratings, and returns those of each item that has several.
func (s *Session) tally() (given int, repeats [][]float64) {
	for i := range s.items {
		ratings := s.items[i].ratings
		if given += len(ratings); len(ratings) > 1 {
			repeats = append(repeats, ratings)
		}
	}
	return given, repeats
}

// Consistency is how well the rater agrees with themself.
type Consistency struct {
	Repeats int
	// Agreement is the share of the ratings' variance that a second look confirms.
	Agreement float64
	// Ceiling is the correlation with single ratings that their noise-free values would have.
	Ceiling float64
}

// consistency returns nil until there are enough repeats. The variance comes
// from all the ratings, since the few repeated ones would give it poorly.
func (s *Session) consistency(repeats [][]float64) *Consistency {
	if len(repeats) < fewestRepeats {
		return nil
	}
	firsts := seq.Map(seq.Filter(s.items, func(it Item) bool { return len(it.ratings) > 0 }), func(it Item) float64 { return it.ratings[0] })
	noise, total := 0.0, stat.Variance(firsts, nil)
	for _, ratings := range repeats {
		noise += stat.Variance(ratings, nil) / float64(len(repeats))
	}
	if total == 0 {
		return nil
	}
	agreement := max(0, 1-noise/total)
	return &Consistency{len(repeats), agreement, math.Sqrt(agreement)}
}
