package session

import (
	"errors"
	"slices"
	"time"

	"facefold/internal/seq"
	"facefold/table"
)

// Action names one answer or correction, so that it can be undone. A call that repeats one does nothing.
type Action struct {
	Tab    string
	Number int
}

// Answer adds an answer to a card, and returns once that is on disk. response is how long the rater looked.
func (s *Session) Answer(action Action, card Card, value string, response time.Duration) error {
	return s.act(action, card, func(about subject) ([]change, error) {
		c := change{subject: about, to: value}
		if s.Study > 0 {
			c.trial = &table.Trial{Number: s.trialsDone() + 1, At: time.Now(), Response: response}
		}
		return []change{c}, s.checkAnswer(value)
	})
}

// Correct replaces an item's first answer, and keeps a blind repeat. An empty value removes them all.
func (s *Session) Correct(action Action, item int, value string) error {
	return s.act(action, Card{item, item}, func(about subject) ([]change, error) {
		given := s.ledger.own[about]
		switch {
		case s.Pairs || s.Study > 0:
			return nil, errors.New("these answers cannot be corrected")
		case value == "":
			return seq.Map(given, func(old string) change { return change{subject: about, from: old, first: true} }), nil
		case len(given) == 0:
			return []change{{subject: about, to: value}}, s.checkAnswer(value)
		case len(given) > 1 && s.blind[about] == nil:
			s.blind[about] = given
		}
		return []change{{subject: about, from: given[0], to: value, first: true}}, s.checkAnswer(value)
	})
}

func (s *Session) act(action Action, card Card, plan func(subject) ([]change, error)) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, done := s.actions[action]; done {
		return nil
	} else if !s.exists(card) || (card.Item != card.Other) != s.Pairs {
		return errNoPhoto
	}
	s.refresh()
	about := s.subjectOf(card)
	changes, err := plan(about)
	if err == nil && len(changes) > 0 {
		err = s.ledger.apply(changes...)
	}
	if err != nil {
		return err
	}
	// A new answer takes the place of a lost one.
	s.ledger.lost = slices.DeleteFunc(s.ledger.lost, func(c change) bool { return c.subject == about })
	s.actions[action], s.answeredAt[about] = changes, len(s.actions)+1
	s.wakeLearner()
	return nil
}

// Undo takes back an action. If the file no longer has its answer, the error wraps [table.ErrChanged].
func (s *Session) Undo(action Action) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.actions[action]) == 0 {
		return nil
	}
	err := s.ledger.apply(seq.Map(s.actions[action], change.undone)...)
	if err == nil || errors.Is(err, table.ErrChanged) {
		s.ledger.lost = slices.DeleteFunc(s.ledger.lost, func(c change) bool { return slices.ContainsFunc(s.actions[action], c.isLike) })
		s.actions[action] = nil
		s.wakeLearner()
	}
	return err
}

func (c change) isLike(other change) bool { return c.subject == other.subject && c.to == other.to }

// Settle deals with the answers that an outside save has dropped: it restores them, or lets them go.
func (s *Session) Settle(restore bool) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !restore {
		s.ledger.lost = nil
		return nil
	}
	defer s.wakeLearner()
	return s.ledger.restore()
}
