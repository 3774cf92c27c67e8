package ratings

import (
	"errors"
	"slices"
	"strings"
	"time"

	"facefold/internal/sheet"
)

// AnswerKind is what an [Editor] writes.
type AnswerKind int

// The kinds of answer.
const (
	ScoreAnswers AnswerKind = iota
	ClassAnswers
	PairAnswers
)

// The answers to a pair.
const (
	LeftWins  = "left"
	RightWins = "right"
	Tie       = "tie"
)

// ReadsAsEmpty tells whether a class of this name, such as NA, would be taken for no answer.
func ReadsAsEmpty(class string) bool { return sheet.IsGap(class) }

// Question is what some answers were given to. Text and Scale may be empty.
type Question struct {
	Kind AnswerKind `json:"-"`
	Text string     `json:"question,omitempty"`
	// Scale has the lowest and the highest score.
	Scale []float64 `json:"scale,omitempty"`
}

// Subject is what an answer is about: the places of a pair among the items, or one place twice.
type Subject [2]int

// Change replaces some of a rater's answers about one subject. An empty From adds answers, and an empty To
// removes them. A score is spelled as by [table.SpellScore].
type Change struct {
	Subject
	From, To []string
	// Trial, unless nil, is recorded beside a new answer.
	Trial *Trial

	rater string
}

// Undone returns the change that takes this one back.
func (c Change) Undone() Change {
	c.From, c.To = c.To, c.From
	return c
}

// appliedTo returns the answers after the change, and false if they lack one that it replaces.
func (c Change) appliedTo(answers []string) ([]string, bool) {
	return append(without(answers, c.From), c.To...), len(without(c.From, answers)) == 0
}

// Trial says when an answer of a study was given.
type Trial struct {
	Number     int       `json:"number"`
	At         time.Time `json:"time"`
	ResponseMS int64     `json:"response_ms"`
}

// ErrChanged is wrapped by the error for a change whose From is no longer in the file.
var ErrChanged = errors.New("that answer has been changed in the file, and the file's stands")

// without takes each of some answers out of a list once.
func without(list, answers []string) []string {
	list = slices.Clone(list)
	for _, answer := range answers {
		if at := slices.IndexFunc(list, func(other string) bool { return strings.EqualFold(other, answer) }); at >= 0 {
			list = slices.Delete(list, at, at+1)
		}
	}
	return list
}

// areSame compares two lists of answers, in any order.
func areSame(a, b []string) bool { return len(a) == len(b) && len(without(a, b)) == 0 }

// topic is one rater's view of one subject.
type topic struct {
	Subject
	rater string // in lower case
}

func topicOf(subject Subject, rater string) topic {
	return topic{subject, strings.ToLower(strings.TrimSpace(rater))}
}
