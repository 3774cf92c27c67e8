package session

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"facefold/internal/seq"
	"facefold/ratings"
)

// Question is what a session asks. It has a Scale, Choices or Pairs.
type Question struct {
	// Text, unless empty, stands above the photo, and Ends beside the lowest and the highest rating.
	Text string
	Ends [2]string

	Scale   Scale
	Choices []string
	Pairs   bool
}

// Option is one answer, and the keys that give it. The first key is the one to show.
type Option struct {
	Value string   `json:"value"`
	Label string   `json:"label"`
	Keys  []string `json:"keys"`
}

const (
	choiceKeys = "1234567890" + letters
	// letterKeys are as many, and leave the page its own.
	letterKeys = letters + "dhjklcb,.;"
)

// Check reports a question that cannot be asked.
func (q Question) Check() error {
	forms := len(seq.Filter([]bool{q.Scale != nil, q.Choices != nil, q.Pairs}, func(set bool) bool { return set }))
	switch blank := slices.IndexFunc(q.Choices, ratings.ReadsAsEmpty); {
	case forms != 1:
		return errors.New("ask for a scale, choices or pairs, and only one of those")
	case q.Choices != nil && (len(q.Choices) < 2 || len(q.Choices) > len(choiceKeys) || len(seq.Distinct(seq.Map(q.Choices, strings.ToLower))) < len(q.Choices)):
		return fmt.Errorf("give from 2 to %d choices, all different", len(choiceKeys))
	case blank >= 0:
		return fmt.Errorf("the choice %q would read as an empty cell: use another word", q.Choices[blank])
	case q.Ends != [2]string{} && q.Scale == nil:
		return errors.New("words for the ends go with a scale")
	}
	return nil
}

// Options lists the answers.
func (q Question) Options() []Option {
	if q.Pairs {
		return []Option{
			{ratings.LeftWins, "Left", []string{"arrowleft", "1"}},
			{ratings.Tie, "Equal", []string{"arrowdown", "0"}},
			{ratings.RightWins, "Right", []string{"arrowright", "2"}},
		}
	}
	options := seq.Map(q.Scale, func(level Level) Option { return Option{level.Label(), level.Label(), []string{level.Key}} })
	for i, choice := range q.Choices {
		options = append(options, Option{choice, choice, []string{keyOfChoice(q.Choices, i)}})
	}
	return options
}

// keyOfChoice keeps a digit from giving another number. If any choice has one, digits stand only for themselves.
func keyOfChoice(choices []string, i int) string {
	hasDigit := func(choice string) bool { return strings.ContainsAny(choice, "0123456789") }
	isDigit := func(choice string) bool { return len(choice) == 1 && hasDigit(choice) }
	switch {
	case !slices.ContainsFunc(choices, hasDigit):
		return choiceKeys[i : i+1]
	case isDigit(choices[i]):
		return choices[i]
	}
	letter := i - seq.Count(choices[:i], isDigit)
	return letterKeys[letter : letter+1]
}

// CheckAnswer reports a value that is not among the [Question.Options].
func (q Question) CheckAnswer(value string) error {
	if !slices.ContainsFunc(q.Options(), func(o Option) bool { return o.Value == value }) {
		return fmt.Errorf("%q is not one of the answers", value)
	}
	return nil
}

// asked returns what the journal records of the question.
func (q Question) asked() ratings.Question {
	switch {
	case q.Pairs:
		return ratings.Question{Kind: ratings.PairAnswers, Text: q.Text}
	case q.Choices != nil:
		return ratings.Question{Kind: ratings.ClassAnswers, Text: q.Text}
	}
	return ratings.Question{Text: q.Text, Scale: []float64{q.Scale[0].Value, q.Scale[len(q.Scale)-1].Value}}
}

// numbers turns ratings into their values. The editor has spelled them.
func numbers(given []string) []float64 {
	return seq.Map(given, func(rating string) float64 {
		value, _ := strconv.ParseFloat(rating, 64)
		return value
	})
}
