package session

import (
	"errors"
	"time"

	"facefold/ratings"
)

// Action names one answer or correction, so that it can be undone. A call that repeats one does nothing.
type Action struct {
	Tab    string
	Number int
}

// Answer adds an answer to a card, and returns once that is on disk. response is how long the rater looked.
func (s *Session) Answer(action Action, card Card, value string, response time.Duration) error {
	return s.act(action, card, func(c *ratings.Change, _ []string) error {
		c.To = []string{value}
		if s.Study > 0 {
			c.Trial = &ratings.Trial{Number: s.trialsDone() + 1, At: time.Now(), ResponseMS: response.Milliseconds()}
		}
		return s.checkAnswer(value)
	})
}

// Correct puts one answer in the place of all of an item's, a blind repeat too. An empty value removes them.
func (s *Session) Correct(action Action, item int, value string) error {
	return s.act(action, Card{item, item}, func(c *ratings.Change, given []string) error {
		if s.Pairs || s.Study > 0 {
			return errors.New("these answers cannot be corrected")
		}
		if c.From = given; value == "" {
			return nil
		}
		c.To = []string{value}
		return s.checkAnswer(value)
	})
}

// act lets fill say what is to change, from the answers that a card has now.
func (s *Session) act(action Action, card Card, fill func(c *ratings.Change, given []string) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, done := s.actions[action]; done {
		return nil
	} else if !s.exists(card) || (card.Item != card.Other) != s.Pairs {
		return errNoPhoto
	}
	s.refresh()
	about := s.subjectOf(card)
	c := s.ledger.changeOf(about)
	err := fill(&c, s.ledger.own[about])
	if err == nil && len(c.From)+len(c.To) > 0 {
		err = s.ledger.apply(c)
	}
	if err != nil {
		return err
	}
	s.actions[action] = c
	s.answeredAt[about] = len(s.actions)
	s.wakeLearner()
	return nil
}

// Undo takes back an action. If the file no longer has its answer, the error wraps [ratings.ErrChanged].
func (s *Session) Undo(action Action) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.actions[action]
	if len(c.From)+len(c.To) == 0 {
		return nil
	}
	err := s.ledger.apply(c.Undone())
	if err == nil || errors.Is(err, ratings.ErrChanged) {
		s.actions[action] = ratings.Change{}
		s.wakeLearner()
	}
	return err
}

// Settle deals with the answers that an outside save has dropped: it restores them, or lets them go.
func (s *Session) Settle(restore bool) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.refresh()
	if restore {
		return s.ledger.editor.Restore()
	}
	return s.ledger.editor.Dismiss()
}
