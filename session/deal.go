package session

import (
	"iter"
	"slices"
	"time"

	"facefold/internal/seq"
)

// Card asks for one answer, about an item or a pair. It carries no prediction, and no name that could sway the rater.
type Card struct {
	Item  int `json:"item"`
	Other int `json:"other"` // Item again, but for a pair
}

func (s *Session) subjectOf(c Card) subject { return subject{s.items[c.Item].ID, s.items[c.Other].ID} }

func (s *Session) cardOf(about subject) (c Card, known bool) {
	item, known := s.byID[about[0]]
	other, otherKnown := s.byID[about[1]]
	return Card{item, other}, known && otherKnown
}

// tab is one open page.
type tab struct {
	holding []Card // that no other tab may be dealt
	seen    time.Time
}

const (
	// tabLife outlasts the minute for which browsers pause a hidden tab's timers.
	tabLife    = 3 * time.Minute
	mostAtOnce = 8
	// awayFor is how long a photo that could not be shown is left alone.
	awayFor = 3 * time.Second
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

// Shortage says why a tab got fewer cards than it asked for.
type Shortage string

// The shortages.
const (
	Embedding Shortage = "embedding" // more will come
	Away      Shortage = "away"      // some photos cannot be read just now
	Elsewhere Shortage = "elsewhere" // other tabs hold the rest
	Done      Shortage = "done"
)

// Deal gives a tab more cards beside those that it holds, and never waits for a fit.
func (s *Session) Deal(name string, holding []Card, count int) (cards []Card, short Shortage) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.refresh()
	t := s.tab(name)
	t.holding, cards = seq.Filter(holding, s.exists), []Card{}
	for range min(count, mostAtOnce) {
		card, why := s.choose(t)
		if why != "" {
			return cards, why
		}
		t.holding, cards = append(t.holding, card), append(cards, card)
	}
	return cards, ""
}

func (s *Session) exists(c Card) bool {
	return min(c.Item, c.Other) >= 0 && max(c.Item, c.Other) < len(s.items)
}

// Skip keeps a card from being dealt again in this run. With isSkipped false it takes that back.
func (s *Session) Skip(c Card, isSkipped bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case !s.exists(c):
	case s.Pairs:
		s.passed[s.subjectOf(c)] = isSkipped
	default:
		s.items[c.Item].skipped = isSkipped
	}
}

// Exclude keeps an item from being dealt in this run, alone or in a pair.
func (s *Session) Exclude(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if item, isKnown := s.byID[id]; isKnown {
		s.items[item].skipped = true
	}
}

// Withhold keeps these items from being dealt, in place of those that it was given before.
func (s *Session) Withhold(ids []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.withheld = seq.Set(ids)
}

// isShunned tells whether an item must not be dealt, alone or in a pair.
func (s *Session) isShunned(it Item) bool { return it.skipped || s.withheld[it.ID] }

// Postpone sets aside, for a moment, an item that could not be shown.
func (s *Session) Postpone(item int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.exists(Card{item, item}) {
		s.items[item].awayAt = time.Now()
	}
}

// choose takes the first card that is wanted and free.
func (s *Session) choose(asking *tab) (Card, Shortage) {
	short := Done
	if s.faces && s.whole == nil {
		short = Embedding
	}
	held := s.held()
	for about, answers := range s.wanted(held) {
		c, known := s.cardOf(about)
		if !known || max(len(s.ledger.own[about]), len(s.ledger.own[subject{about[1], about[0]}])) != answers {
			continue
		}
		a, b := s.items[c.Item], s.items[c.Other]
		switch {
		case s.isShunned(a) || s.isShunned(b) || s.passed[about] || slices.Contains(asking.holding, c):
		case time.Since(a.awayAt) < awayFor || time.Since(b.awayAt) < awayFor:
			short = Away
		case !slices.Contains(held, c) && !slices.Contains(held, Card{c.Other, c.Item}):
			return c, ""
		case short == Done:
			short = Elsewhere
		}
	}
	return Card{}, short
}

// wanted lists a blind repeat if one is due, then the most useful subjects, and then random ones.
// Each comes with the number of answers that it must have so far.
func (s *Session) wanted(held []Card) iter.Seq2[subject, int] {
	lists := []iter.Seq[subject]{slices.Values(s.ranking.next), s.singles}
	if s.Pairs {
		lists[1] = s.pairs
	}
	return func(yield func(subject, int) bool) {
		if s.repeatIsDue(held) {
			for _, about := range s.ledger.subjects {
				at := s.answeredAt[about]
				isDue := (at == 0 || s.steps-at >= repeatGap) && s.ledger.blind[about] == nil
				if isDue && !yield(about, 1) {
					return
				}
			}
		}
		for _, list := range lists {
			for about := range list {
				if !yield(about, 0) {
					return
				}
			}
		}
	}
}

func (s *Session) singles(yield func(subject) bool) {
	for i := range s.items {
		if !yield(single(s.items[i].ID)) {
			return
		}
	}
}

// pairs goes in rounds. Each pairs every item with another rival than the round before.
func (s *Session) pairs(yield func(subject) bool) {
	for gap := 1; gap < len(s.items); gap++ {
		for turn := range 2 {
			for i := range len(s.items) - gap {
				if i/gap%2 == turn && !yield(subject{s.items[i].ID, s.items[i+gap].ID}) {
					return
				}
			}
		}
		if gap*len(s.items) > len(s.ledger.subjects)+len(s.passed)+1000 { // the rest are away too
			return
		}
	}
}

func (s *Session) held() (cards []Card) {
	for _, t := range s.tabs {
		cards = append(cards, t.holding...)
	}
	return cards
}

func (s *Session) repeatIsDue(held []Card) bool {
	if s.Scale == nil || s.steps == 0 {
		return false
	}
	all, repeats := s.tally()
	isRepeat := func(c Card) bool { return len(s.ledger.own[s.subjectOf(c)]) > 0 }
	return len(repeats) < min(mostRepeats, (len(all)-repeatGap)/repeatEvery) && !slices.ContainsFunc(held, isRepeat)
}
