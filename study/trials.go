package study

import (
	"slices"
	"time"

	"facefold/internal/seq"
	"facefold/session"
)

// trialsAhead is how many trials' photos a participant may have: the open one's, and those to load meanwhile.
const trialsAhead = 3

// Stage is what a visitor is to do next.
type Stage string

// The stages, in their order.
const (
	Consenting Stage = "consent"
	Replying   Stage = "questions"
	Rating     Stage = "trials"
	Done       Stage = "done"
	// Full takes the place of them all if there is no place left.
	Full Stage = "full"
)

// View is all that a visitor may know. It names no photo, and has nothing of anyone else.
type View struct {
	Stage Stage
	ID    string
	// Joined is when they did, in Unix milliseconds.
	Joined int64
	// Trials has the open trial, and then the next few.
	Trials []Trial
	// Count is the number of all their trials.
	Count int
	// Part numbers the open trial's block among the Parts that they get.
	Part, Parts int
	// CompletionCode and CompletionURL are empty until they are done.
	CompletionCode, CompletionURL string
}

// Trial is one question, as its participant may know it.
type Trial struct {
	// Number counts from 1, and Block is a place in the plan.
	Number, Block int
	// Photos is 0, 1 or 2.
	Photos     int
	IsPractice bool
	// Named, unless empty, is the answer that an attention check asks for.
	Named string
}

// Options lists the answers of a block of the plan, and their keys.
func (s *Study) Options(block int) []session.Option { return s.answerOptions[block] }

// View says where a visitor stands.
func (s *Study) View(v Visitor) View {
	s.mu.Lock()
	defer s.mu.Unlock()
	// A link whose id was never filled in is a bare link, so whoever typed their id there resumes.
	if _, err := cleanID(v.ID); err != nil && s.byKey[keyOf(v.ID)] == nil {
		v.ID = ""
	}
	p := s.find(v)
	if p == nil {
		id, _ := cleanID(v.ID)
		// Someone who has a place, and comes in another browser, is told of that when they try to join.
		if s.isFull() && s.byKey[keyOf(id)] == nil {
			return View{Stage: Full, ID: id}
		}
		return View{Stage: Consenting, ID: id}
	}
	view := View{Stage: s.stageOf(p), ID: p.id, Joined: p.joinedAt(), Count: len(p.Trials)}
	if view.Stage == Done {
		view.CompletionCode, view.CompletionURL = string(s.plan.CompletionCode), s.plan.completionURL(p.id)
	}
	if view.Stage != Rating {
		return view
	}
	for _, at := range s.upcoming(p, trialsAhead) {
		t := p.Trials[at]
		view.Trials = append(view.Trials, Trial{at + 1, t.Block, len(t.photos()), t.Kind == Practice, t.Expected})
	}
	blocks := p.blocks()
	view.Part, view.Parts = 1+slices.Index(blocks, view.Trials[0].Block), len(blocks)
	return view
}

// blocks lists a person's blocks in their order.
func (p *participant) blocks() []int {
	return slices.Compact(seq.Map(p.Trials, func(t trial) int { return t.Block }))
}

func (s *Study) stageOf(p *participant) Stage {
	switch {
	case len(s.plan.Asks) > 0 && p.replies == nil:
		return Replying
	case len(s.upcoming(p, 1)) == 0:
		return Done
	}
	return Rating
}

// Reply stores what a participant says about themself: a text for each of the plan's questions.
func (s *Study) Reply(v Visitor, replies []string) error {
	return s.act(func() *participant { return s.find(v) }, ErrUnknown, func(p *participant) error {
		if s.stageOf(p) != Replying {
			return ErrNotOpen
		} else if len(replies) != len(s.plan.Asks) {
			return ErrBadReply
		}
		e := event{ID: p.id, Time: now()}
		for at, ask := range s.plan.Asks {
			reply, isAccepted := ask.accept(replies[at])
			if !isAccepted {
				return ErrBadReply
			}
			e.Replies = append(e.Replies, reply)
		}
		return s.commit(e)
	})
}

// Answer stores the answer to a participant's open trial, and returns once that is on disk.
// To send the last answer again is no error, since its confirmation may have been lost.
func (s *Study) Answer(v Visitor, a Answer) error {
	const longestResponse = 366 * 24 * time.Hour
	return s.act(func() *participant { return s.find(v) }, ErrUnknown, func(p *participant) error {
		if s.stageOf(p) != Rating || a.Trial != s.upcoming(p, 1)[0]+1 {
			if given := p.answers(); len(given) > 0 && given[len(given)-1].Answer == a {
				return nil
			}
			return ErrNotOpen
		}
		given := answered{p.Trials[a.Trial-1], a, now()}
		if !s.isOption(given.trial, a.Value) || a.ResponseMS < 0 || a.ResponseMS > longestResponse.Milliseconds() {
			return ErrBadReply
		}
		if s.shared != nil {
			if err := s.shared.add(given); err != nil {
				s.report(saving, err)
				return unsaved(err)
			}
		}
		if err := s.commit(event{ID: p.id, Time: given.time, Answer: &a}); err != nil || s.own == nil {
			return err
		}
		s.own.add(p, given)
		return nil
	})
}

// Photo returns a JPEG without metadata, for one side of a trial in a participant's [View].
// The only side of a single photo is 0.
func (s *Study) Photo(v Visitor, number, side int) ([]byte, error) {
	place, err := s.stimulusFor(v, number, side)
	if err != nil {
		return nil, err
	}
	jpeg, err := s.preview(place)
	if err != nil {
		s.report(showing, err)
		return nil, ErrNoPhoto
	}
	return jpeg, nil
}

func (s *Study) stimulusFor(v Visitor, number, side int) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	p := s.find(v)
	if p == nil {
		return 0, ErrUnknown
	}
	if s.stageOf(p) != Rating || !slices.Contains(s.upcoming(p, trialsAhead), number-1) {
		return 0, ErrNotOpen
	}
	photos := p.Trials[number-1].photos()
	if side < 0 || side >= len(photos) {
		return 0, ErrNotOpen
	}
	return photos[side], nil
}
