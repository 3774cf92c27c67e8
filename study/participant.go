package study

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/text/unicode/norm"

	"facefold/internal/sheet"
	"facefold/session"
)

// Visitor is whoever makes a call.
type Visitor struct {
	// Browser is a secret that only their browser has.
	Browser string
	// ID says which of that browser's participants they are. If it is empty, they are the latest.
	ID string
	// Joined, unless 0, is their [View.Joined]. Whoever is erased and joins again has other photos under the same
	// trial numbers, so a tab that was left open must not pass for them.
	Joined int64
}

// Answer is what a participant gave in one trial.
type Answer struct {
	// Trial counts all of a person's trials from 1.
	Trial int    `json:"trial"`
	Value string `json:"value"`
	// ResponseMS runs from when the photos appeared.
	ResponseMS int64 `json:"response_ms"`
}

// access has the digests of the secrets that admit a participant, so that the record admits nobody.
type access struct {
	Browser string `json:"browser,omitempty"`
	// Link is that of a new link, until it is used.
	Link string `json:"link,omitempty"`
}

func digest(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// participant is what the events of one person add up to. The study's lock guards it.
type participant struct {
	// acting is held through each change, so that two tabs take turns.
	acting sync.Mutex

	id string
	dealt
	access
	replies []string
	// events are all that the record has of them.
	events []event
	// next is the place of the first trial after their last answer.
	next         int
	failedChecks int
	// lastActive is when they joined, or last gave something.
	lastActive time.Time
}

var idPattern = regexp.MustCompile(`^[\pL\pN][\pL\pM\pN ._@+-]{0,63}$`)

// cleanID returns an id as it is stored.
func cleanID(id string) (string, error) {
	id = norm.NFKC.String(strings.Join(strings.Fields(id), " "))
	if !idPattern.MatchString(id) || sheet.IsGap(id) {
		return "", ErrBadID
	}
	return id, nil
}

// keyOf is the same for ids that a table's reader would confuse, such as P1 and p1, or 7 and 007.
func keyOf(id string) string {
	key := strings.ToLower(norm.NFKC.String(strings.Join(strings.Fields(id), " ")))
	if sheet.IsDigits(key) {
		return "0" + strings.TrimLeft(key, "0")
	}
	return key
}

// apply takes in an event that is on disk.
func (p *participant) apply(e event) {
	p.events = append(p.events, e)
	if e.Joined != nil {
		p.id, p.dealt, p.lastActive = e.ID, *e.Joined, e.Time
	}
	if e.Access != nil {
		p.access = *e.Access
	}
	if e.Replies != nil {
		p.replies, p.lastActive = e.Replies, e.Time
	}
	if a := e.Answer; a != nil {
		p.next, p.lastActive = a.Trial, e.Time
		if t := p.Trials[a.Trial-1]; t.Kind == Check && a.Value != t.Expected {
			p.failedChecks++
		}
	}
}

// joinedAt is in Unix milliseconds.
func (p *participant) joinedAt() int64 { return p.events[0].Time.UnixMilli() }

// answered is a trial with its answer.
type answered struct {
	trial
	Answer
	time time.Time
}

func (p *participant) answers() (all []answered) {
	for _, e := range p.events {
		if e.Answer != nil {
			all = append(all, answered{p.Trials[e.Answer.Trial-1], *e.Answer, e.Time})
		}
	}
	return all
}

// checkStored reports an event in the record that cannot follow those before it. p is nil before they join.
func (s *Study) checkStored(p *participant, e event) error {
	isStrange := func(t trial) bool {
		isBlock := 0 <= t.Block && t.Block < len(s.plan.Blocks)
		return !isBlock || min(t.About[0], t.About[1]) < 0 || max(t.About[0], t.About[1]) >= len(s.head.Drawing.Stimuli)
	}
	switch a := e.Answer; {
	case (p == nil) != (e.Joined != nil):
		return errors.New("a participant joins twice, or never")
	case e.Joined != nil && (a != nil || slices.ContainsFunc(e.Joined.Trials, isStrange)):
		return errors.New("a trial is not of this study")
	case e.Replies != nil && len(e.Replies) != len(s.plan.Asks):
		return errors.New("the replies do not fit the questions")
	case a != nil && (a.Trial <= p.next || a.Trial > len(p.Trials) || !s.isOption(p.Trials[a.Trial-1], a.Value)):
		return errors.New("an answer does not fit its trial")
	}
	return nil
}

func (s *Study) isOption(t trial, value string) bool {
	return slices.ContainsFunc(s.answerOptions[t.Block], func(o session.Option) bool { return o.Value == value })
}

// Status is how far a participant has come.
type Status string

// The statuses.
const (
	Active    Status = "active"
	Finished  Status = "finished"
	Abandoned Status = "abandoned"
)

func (s *Study) statusOf(p *participant) Status {
	switch {
	case len(s.upcoming(p, 1)) == 0:
		return Finished
	case time.Since(p.lastActive).Minutes() > s.plan.AbandonMinutes:
		return Abandoned
	}
	return Active
}

// upcoming returns the places of a person's next few trials. It passes over those whose photos are left out.
func (s *Study) upcoming(p *participant, count int) (places []int) {
	for at := p.next; at < len(p.Trials) && len(places) < count; at++ {
		if t := p.Trials[at]; t.Kind == Check || s.dealer.canShow(t.About) {
			places = append(places, at)
		}
	}
	return places
}

func (s *Study) failedTooMany(p *participant) bool { return p.failedChecks > s.plan.ChecksMayFail }
