package web

import (
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"
)

// card asks for one rating. It carries no prediction, and no name that could sway the rater.
type card struct {
	Item int `json:"item"`
	Turn int `json:"turn"` // how many ratings the item has already
}

// tab is one open page.
type tab struct {
	holding []int // items that no other tab may be dealt
	seen    time.Time
	ranking *ranking // the one that its gallery is scrolling through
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

func (s *Session) leave(asked request) (any, error) {
	delete(s.tabs, asked.Tab)
	return struct{}{}, nil
}

// next deals cards from what the learner has ready. It never waits for a fit.
func (s *Session) next(asked request) (any, error) {
	t := s.tab(asked.Tab)
	t.holding = asked.Holding
	cards := []card{}
	for range min(asked.Count, mostAtOnce) {
		number, found := s.choose()
		if !found {
			break
		}
		t.holding = append(t.holding, number)
		cards = append(cards, card{number, len(s.items[number].ratings)})
	}
	return map[string]any{"cards": cards, "waiting": s.setup.Faces && !s.finished}, nil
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
	for _, id := range s.ranking.Next {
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
	isRepeat := func(number int) bool {
		it, err := s.item(number)
		return err == nil && len(it.ratings) > 0
	}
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

// consistency is how well the rater agrees with themself.
type consistency struct {
	Repeats int
	// Agreement is the share of the ratings' variance that a second look confirms.
	Agreement float64
	// Ceiling is the correlation with single ratings that their noise-free values would have.
	Ceiling float64
}

// consistency returns nil until there are enough repeats. The variance comes
// from all the ratings, since the few repeated ones would give it poorly.
func (s *Session) consistency(repeats [][]float64) *consistency {
	if len(repeats) < fewestRepeats {
		return nil
	}
	var firsts []float64
	for i := range s.items {
		if ratings := s.items[i].ratings; len(ratings) > 0 {
			firsts = append(firsts, ratings[0])
		}
	}
	noise, total := 0.0, stat.Variance(firsts, nil)
	for _, ratings := range repeats {
		noise += stat.Variance(ratings, nil) / float64(len(repeats))
	}
	if total == 0 {
		return nil
	}
	agreement := max(0, 1-noise/total)
	return &consistency{len(repeats), agreement, math.Sqrt(agreement)}
}
