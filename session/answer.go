package session

import (
	"errors"
	"slices"
)

// Change replaces some of the rater's answers about a card. An empty From adds answers, and an empty To removes them.
type Change struct {
	Card
	From, To []string
}

// Undone returns the change that takes this one back.
func (c Change) Undone() Change { return Change{Card: c.Card, From: c.To, To: c.From} }

// Answer adds an answer to a card, and returns once that is on disk.
func (s *Session) Answer(card Card, value string) (Change, error) {
	c := Change{Card: card, To: []string{value}}
	if err := s.CheckAnswer(value); err != nil {
		return c, err
	}
	return c, s.Apply(c)
}

// Correct puts one answer in the place of all of an item's, a blind repeat too. An empty value removes them.
func (s *Session) Correct(item int, value string) (Change, error) {
	c := Change{Card: Card{item, item}}
	if s.Pairs {
		return c, errors.New("comparisons cannot be corrected")
	}
	if value != "" {
		c.To = []string{value}
		if err := s.CheckAnswer(value); err != nil {
			return c, err
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.exists(c.Card) {
		return c, errNoPhoto
	}
	s.refresh()
	c.From = slices.Clone(s.ledger.own[s.subjectOf(c.Card)])
	return c, s.apply(c)
}

// Apply makes some changes, all or none. If the file no longer has an answer that one replaces,
// the error wraps [ratings.ErrChanged].
func (s *Session) Apply(changes ...Change) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.refresh()
	return s.apply(changes...)
}

func (s *Session) apply(changes ...Change) error {
	var edits []edit
	for _, c := range changes {
		if !s.exists(c.Card) || (c.Item != c.Other) != s.Pairs {
			return errNoPhoto
		}
		if len(c.From)+len(c.To) > 0 {
			edits = append(edits, edit{s.subjectOf(c.Card), c.From, c.To})
		}
	}
	if edits == nil {
		return nil
	}
	if err := s.ledger.apply(edits...); err != nil {
		return err
	}
	s.steps++
	for _, e := range edits {
		s.answeredAt[e.about] = s.steps
	}
	s.wakeLearner()
	return nil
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
