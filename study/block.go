package study

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"facefold/ratings"
	"facefold/session"
)

// Block is the trials of one trait. It has a Scale, Choices or Pairs.
type Block struct {
	Trait        string `toml:"trait" json:"trait"`
	Question     string `toml:"question" json:"question"`
	Instructions string `toml:"instructions" json:"-"`

	// Scale has the lowest and the highest rating, and Ends words for them. For Step, see [session.NewScale].
	Scale   []float64 `toml:"scale" json:"scale,omitempty"`
	Step    float64   `toml:"step" json:"step,omitzero"`
	Ends    []string  `toml:"ends" json:"-"`
	Choices []Label   `toml:"choices" json:"choices,omitempty"`
	Pairs   bool      `toml:"pairs" json:"pairs,omitzero"`
	// Ties, if it is false, forces a choice within a pair.
	Ties *bool `toml:"ties" json:"ties,omitempty"`

	// Trials counts the different photos or pairs that one person is asked about. The other three come on top.
	Trials   int `toml:"trials" json:"trials"`
	Practice int `toml:"practice" json:"practice,omitzero"`
	Checks   int `toml:"checks" json:"checks,omitzero"`
	Repeats  int `toml:"repeats" json:"repeats,omitzero"`
	// ShowMS, unless 0, hides the photos after so long.
	ShowMS int `toml:"show_ms" json:"show_ms,omitzero"`
}

func (b Block) check(design Design) error {
	const mostExtra = 100
	switch {
	case !namePattern.MatchString(b.Trait) || ratings.ReadsAsEmpty(b.Trait):
		return errors.New(`trait takes a short name of letters and digits, such as "warm"`)
	case b.Scale == nil && b.Choices == nil && !b.Pairs:
		return errors.New(`add scale = [1, 7], choices = ["a", "b"] or pairs = true`)
	case strings.ContainsFunc(strings.Join(texts(b.Choices), ""), unicode.IsControl):
		return errors.New("each choice must be on one line")
	case b.Ends != nil && len(b.Ends) != 2:
		return errors.New(`ends takes two words or phrases, as in ["not at all", "very"]`)
	case b.Ties != nil && !b.Pairs, b.Step != 0 && b.Scale == nil:
		return errors.New("ties goes with pairs, and step with a scale")
	case design == All && b.Trials != 0:
		return fmt.Errorf("the design %q shows everything, so leave out trials, or choose %q", All, Same)
	case design != All && (b.Trials < 1 || b.Trials > mostTrials):
		return fmt.Errorf("trials must be from 1 to %d", mostTrials)
	case min(b.Practice, b.Checks, b.Repeats) < 0 || max(b.Practice, b.Checks, b.Repeats) > mostExtra:
		return fmt.Errorf("practice, checks and repeats must be from 0 to %d", mostExtra)
	case b.ShowMS < 0 || b.ShowMS > longestPause:
		return fmt.Errorf("show_ms must be from 0 to %d", longestPause)
	}
	question, err := b.asQuestion()
	if err != nil {
		return err
	}
	return question.Check()
}

func (b Block) asQuestion() (q session.Question, err error) {
	q = session.Question{Text: b.Question, Pairs: b.Pairs}
	copy(q.Ends[:], b.Ends)
	if b.Choices != nil {
		q.Choices = texts(b.Choices)
	}
	if b.Scale == nil {
		return q, nil
	}
	const widest = 1e9
	if len(b.Scale) != 2 || !(b.Scale[0] < b.Scale[1]) || max(math.Abs(b.Scale[0]), math.Abs(b.Scale[1])) > widest {
		return q, errors.New("scale takes the lowest and the highest rating, as in [1, 7]")
	}
	q.Scale, err = session.NewScale(b.Scale[0], b.Scale[1], b.Step)
	return q, err
}

// options lists the answers of a block that has been checked.
func (b Block) options() []session.Option {
	question, _ := b.asQuestion()
	options := question.Options()
	if b.Ties != nil && !*b.Ties {
		options = slices.DeleteFunc(options, func(o session.Option) bool { return o.Value == ratings.Tie })
	}
	return options
}

// photosInTrial is 2 for pairs, and else 1.
func (b Block) photosInTrial() int {
	if b.Pairs {
		return 2
	}
	return 1
}

// possibleTrials counts the different trials that so many photos give.
func (b Block) possibleTrials(photos int) int {
	if b.Pairs {
		return photos * (photos - 1) / 2
	}
	return photos
}
