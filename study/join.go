package study

import (
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"facefold/internal/seq"
)

// joinsForPlace bounds those who ever join, with those who leave, as a multiple of the places.
const joinsForPlace = 5

func now() time.Time { return time.Now().UTC().Truncate(time.Millisecond) }

// find returns the participant that a visitor is, or nil. The caller holds the lock.
func (s *Study) find(v Visitor) *participant {
	for _, p := range slices.Backward(s.byBrowser[digest(v.Browser)]) {
		isNamed := v.ID == "" || keyOf(v.ID) == keyOf(p.id)
		if isNamed && (v.Joined == 0 || v.Joined == p.joinedAt()) {
			return p
		}
	}
	return nil
}

// Knows tells whether a browser's secret admits any participant.
func (s *Study) Knows(browser string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.find(Visitor{Browser: browser}) != nil
}

// Join records a visitor's consent, and deals their trials. To join again from the same browser changes nothing.
func (s *Study) Join(v Visitor) error {
	id, err := cleanID(v.ID)
	if err != nil {
		return err
	} else if v.Browser == "" || s.shared != nil {
		return ErrUnknown
	}
	s.changing.RLock()
	defer s.changing.RUnlock()
	p, err := s.reserve(Visitor{Browser: v.Browser, ID: id})
	if p == nil {
		return err
	}
	defer p.acting.Unlock()
	e := event{ID: id, Time: p.lastActive, Joined: new(p.dealt), Access: &access{Browser: digest(v.Browser)}}
	if err = s.commit(e); err != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.remove(p)
	}
	return err
}

// reserve holds a place and its trials while they are saved, so that the next to join gets others.
// It returns the participant with their turn taken, or nil if they have joined already.
func (s *Study) reserve(v Visitor) (*participant, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.find(v) != nil:
		return nil, nil
	case s.byKey[keyOf(v.ID)] != nil:
		return nil, ErrTakenID
	case s.isFull():
		return nil, ErrFull
	}
	p := &participant{id: v.ID, dealt: *s.deal(), lastActive: now()}
	p.acting.Lock()
	s.byKey[keyOf(p.id)] = p
	s.people = append(s.people, p)
	return p, nil
}

func (s *Study) isFull() bool {
	placed := seq.Count(s.people, func(p *participant) bool { return s.statusOf(p) != Abandoned })
	return placed >= s.plan.Participants || len(s.people)+s.head.Withdrawn >= joinsForPlace*s.plan.Participants
}

// deal gives the next person what the others have neither answered nor are expected to.
// What an abandoned or excluded person held is thus dealt again.
func (s *Study) deal() *dealt {
	number, seats := 1, map[int]bool{}
	held := seq.Map(s.plan.Blocks, func(Block) *holding { return newHolding(len(s.itemOf)) })
	for _, p := range s.people {
		number = max(number, p.Number+1)
		if s.failedTooMany(p) {
			continue
		}
		trials := p.Trials[:p.next]
		if s.statusOf(p) != Abandoned {
			trials, seats[p.Seat] = p.Trials, true
		}
		s.hold(held, p, trials)
	}
	return s.dealer.deal(number, seats, held)
}

// hold adds some of a person's trials, in the blocks where their answers count.
func (s *Study) hold(held []*holding, p *participant, trials []trial) {
	counts := func(block int) bool { return s.norms == nil || !s.norms.Traits[block].isLeftOut[p.Number] }
	for _, t := range trials {
		if t.Kind == Main && counts(t.Block) {
			held[t.Block].add(t.About)
		}
	}
	for block := range held {
		if seat, has := p.Seats[block]; has && len(trials) == len(p.Trials) && counts(block) {
			held[block].seats[seat] = true
		}
	}
}

func (s *Study) remove(p *participant) {
	s.unbind(p)
	delete(s.byKey, keyOf(p.id))
	s.people = seq.Filter(s.people, func(other *participant) bool { return other != p })
	s.version++
}

// commit returns once an event is on disk and has taken effect. The caller holds its participant's turn.
func (s *Study) commit(e event) error {
	err := s.record.append(e)
	if s.report(saving, err); err != nil {
		return unsaved(err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.apply(e)
	return nil
}

// unsaved gives a failed write its refusal.
func unsaved(cause error) error {
	if isDiskFull(cause) {
		return fmt.Errorf("%w (%w)", ErrDiskFull, cause)
	}
	return fmt.Errorf("%w (%w)", ErrUnsaved, cause)
}

// act does some work in the turn of the participant that find returns. It returns absent if there is none.
func (s *Study) act(find func() *participant, absent error, work func(*participant) error) error {
	s.changing.RLock()
	defer s.changing.RUnlock()
	lockedFind := func() *participant {
		s.mu.Lock()
		defer s.mu.Unlock()
		return find()
	}
	p := lockedFind()
	if p == nil {
		return absent
	}
	p.acting.Lock()
	defer p.acting.Unlock()
	if lockedFind() != p { // the call before this one has given their access to another browser
		return absent
	}
	return work(p)
}

// ErrNoSuchID is returned to the owner for an id that has not joined.
var ErrNoSuchID = errors.New("no participant has that id")

// NewLink returns a secret with which a participant can go on in another browser, once. It voids any earlier one.
func (s *Study) NewLink(id string) (secret string, err error) {
	secret = strings.ToLower(rand.Text())
	err = s.act(func() *participant { return s.byKey[keyOf(id)] }, ErrNoSuchID, func(p *participant) error {
		return s.commit(event{ID: p.id, Time: now(), Access: &access{Browser: p.Browser, Link: digest(secret)}})
	})
	return secret, err
}

// Claim moves a participant to the browser that has their new link, and returns their id.
func (s *Study) Claim(browser, secret string) (id string, err error) {
	if browser == "" {
		return "", ErrUnknown
	}
	link := digest(secret)
	holder := func() *participant {
		if at := slices.IndexFunc(s.people, func(p *participant) bool { return p.Link == link }); at >= 0 {
			return s.people[at]
		}
		return nil
	}
	err = s.act(holder, ErrBadLink, func(p *participant) error {
		id = p.id
		return s.commit(event{ID: p.id, Time: now(), Access: &access{Browser: digest(browser)}})
	})
	return id, err
}

// Withdraw erases a visitor from every file. Only the number of those who did stays.
func (s *Study) Withdraw(v Visitor) error {
	return s.erase(func() *participant { return s.find(v) }, ErrUnknown)
}

// Erase is [Study.Withdraw] at the owner's word.
func (s *Study) Erase(id string) error {
	return s.erase(func() *participant { return s.byKey[keyOf(id)] }, ErrNoSuchID)
}

// erase rewrites the record last. If it is cut off before that, the person is still whole, and can ask again.
func (s *Study) erase(find func() *participant, absent error) error {
	s.changing.Lock()
	defer s.changing.Unlock()
	s.mu.Lock()
	p, h := find(), *s.head
	others := seq.Filter(s.people, func(other *participant) bool { return other != p })
	s.mu.Unlock()
	if p == nil || s.own == nil {
		return absent
	}
	h.Withdrawn++
	var events []event
	for _, other := range others {
		events = append(events, other.events...)
	}
	err := s.own.erase(p, others, func() error { return s.record.replace(&h, events) })
	if s.report(saving, err); err != nil {
		return unsaved(err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.remove(p)
	s.head.Withdrawn, s.norms = h.Withdrawn, nil
	s.erasures++
	return nil
}
