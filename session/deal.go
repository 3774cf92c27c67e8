package session

import (
	"cmp"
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
	ranking *Ranking // the one that its gallery is scrolling through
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

// Skip keeps a card from being dealt again in this run. A study's trials cannot be skipped.
func (s *Session) Skip(c Card) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.exists(c) && s.Study == 0 {
		s.passed[s.subjectOf(c)], s.items[c.Item].skipped = true, s.items[c.Item].skipped || !s.Pairs
	}
}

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
	if s.faces && !s.finished || s.Study > 0 && s.trials == nil {
		short = Embedding
	}
	held := s.held()
	for c := range s.wanted(held) {
		a, b := s.items[c.Item], s.items[c.Other]
		switch {
		case a.skipped || b.skipped || s.passed[s.subjectOf(c)] || slices.Contains(asking.holding, c):
		case time.Since(a.awayAt) < awayFor || time.Since(b.awayAt) < awayFor:
			short = Away
		case slices.Contains(held, c) || slices.Contains(held, Card{c.Other, c.Item}):
			short = cmp.Or(map[Shortage]Shortage{Done: Elsewhere}[short], short)
		default:
			return c, ""
		}
	}
	return Card{}, short
}

// wanted lists a blind repeat if one is due, then the most useful cards, and then random ones.
func (s *Session) wanted(held []Card) iter.Seq[Card] {
	return func(yield func(Card) bool) {
		offer := func(about subject, answers int) bool {
			c, known := s.cardOf(about)
			given := max(len(s.ledger.own[about]), len(s.ledger.own[subject{about[1], about[0]}]))
			return known && given == answers && !yield(c)
		}
		isNew := func(about subject) bool { return offer(about, 0) }
		isRepeat := func(about subject) bool {
			return (s.answeredAt[about] == 0 || len(s.actions)-s.answeredAt[about] >= repeatGap) && offer(about, 1)
		}
		if s.Study > 0 {
			_ = slices.ContainsFunc(s.trials, isNew)
			return
		} else if s.repeatIsDue(held) && slices.ContainsFunc(s.ledger.subjects, isRepeat) || slices.ContainsFunc(s.ranking.next, isNew) {
			return
		} else if !s.Pairs {
			_ = slices.ContainsFunc(s.items, func(it Item) bool { return isNew(single(it.ID)) })
			return
		}
		// Each round pairs every item once, with another rival than the round before.
		for gap := 1; gap < len(s.items); gap++ {
			for _, turn := range []int{0, 1} {
				for i := 0; i+gap < len(s.items); i++ {
					if i/gap%2 == turn && isNew(subject{s.items[i].ID, s.items[i+gap].ID}) {
						return
					}
				}
			}
			if gap*len(s.items) > len(s.ledger.subjects)+len(s.passed)+1000 { // the rest are away too
				return
			}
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
	all, repeats := s.tally()
	isRepeat := func(c Card) bool { return len(s.ledger.own[s.subjectOf(c)]) > 0 }
	return s.Scale != nil && len(repeats) < min(mostRepeats, (len(all)-repeatGap)/repeatEvery) && len(s.actions) > 0 && !slices.ContainsFunc(held, isRepeat)
}
