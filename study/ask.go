package study

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"facefold/internal/seq"
)

// LongestReply is the most characters that a participant can type about themself, for one question.
const LongestReply = 500

// Ask is a question about the participant. With neither Choices nor a Range, it takes free text.
type Ask struct {
	Name     string  `toml:"name" json:"name"`
	Question string  `toml:"question" json:"question"`
	Choices  []Label `toml:"choices" json:"choices,omitempty"`
	// Range has the least and the greatest number.
	Range    []float64 `toml:"range" json:"range,omitempty"`
	Optional bool      `toml:"optional" json:"optional,omitzero"`
}

func checkAsks(asks []Ask) error {
	if len(asks) > mostAsks {
		return fmt.Errorf("a plan has at most %d of [[ask]]", mostAsks)
	}
	taken := seq.Map(standingColumns(nil), columnName)
	for at, a := range asks {
		if err := a.check(taken); err != nil {
			return fmt.Errorf("ask %d (%q): %w", at+1, a.Name, err)
		}
		taken = append(taken, strings.ToLower(a.Name))
	}
	return nil
}

func (a Ask) check(takenNames []string) error {
	switch {
	case !namePattern.MatchString(a.Name):
		return errors.New(`name takes a short word for its column, such as "age"`)
	case slices.Contains(takenNames, strings.ToLower(a.Name)):
		return errors.New("the table of participants has a column of that name already")
	case strings.TrimSpace(a.Question) == "":
		return errors.New("it needs a question")
	case a.Choices != nil && a.Range != nil:
		return errors.New("give choices or a range, and not both")
	case a.Choices != nil && (len(a.Choices) < 2 || slices.Contains(a.Choices, "") || seq.FirstRepeat(a.Choices) >= 0):
		return errors.New("give two or more choices, all different")
	case a.Range != nil && (len(a.Range) != 2 || !(a.Range[0] < a.Range[1]) || a.Range[1]-a.Range[0] > 1e15):
		return errors.New("range takes the least and the greatest number, as in [18, 120]")
	}
	return nil
}

// accept returns a reply as it is stored, on one line, and whether it answers the question.
func (a Ask) accept(reply string) (string, bool) {
	if slices.Contains(a.Choices, Label(reply)) {
		return reply, true
	}
	isBlank := func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }
	reply = strings.Join(strings.FieldsFunc(reply, isBlank), " ")
	switch {
	case reply == "":
		return "", a.Optional
	case a.Range != nil:
		number, err := strconv.ParseFloat(reply, 64)
		return strconv.FormatFloat(number, 'f', -1, 64), err == nil && a.Range[0] <= number && number <= a.Range[1]
	}
	return reply, a.Choices == nil && utf8.RuneCountInString(reply) <= LongestReply
}
