// Package condition reads a condition on a column, such as person=Ann,Bob or taken>=2026-06, and tests values by it.
package condition

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"facefold/internal/filenames"
	"facefold/internal/words"
)

// Operator compares a column with a value.
type Operator string

// The operators.
const (
	Equal    Operator = "="
	NotEqual Operator = "!="
	Above    Operator = ">"
	AtLeast  Operator = ">="
	Below    Operator = "<"
	AtMost   Operator = "<="
)

// Condition is COLUMN, an operator and a value. For [Equal] and [NotEqual], the value may list several with commas.
type Condition struct {
	Column   string
	Operator Operator
	Value    string
}

var syntax = regexp.MustCompile(`(?s)^(.+?)(!==?|>=|<=|==?|>|<)(.*)$`)

// Parse reads one condition. Its error starts with the text in quotes, so that a caller can put an option before it.
func Parse(text string) (Condition, error) {
	parts := syntax.FindStringSubmatch(text)
	if parts == nil {
		// A shell takes > and < for redirections, and leaves only the column.
		const format = "%q: write COLUMN=A,B, or compare with !=, >, >=, < or <=. In a shell, put the condition in quotes"
		return Condition{}, fmt.Errorf(format, text)
	}
	c := Condition{Column: strings.TrimSpace(parts[1]), Operator: Operator(parts[2]), Value: strings.TrimSpace(parts[3])}
	switch c.Operator {
	case "==":
		c.Operator = Equal
	case "!==":
		c.Operator = NotEqual
	}
	return c, nil
}

// ParseAll is [Parse] for several.
func ParseAll(texts []string) (conditions []Condition, err error) {
	for _, text := range texts {
		c, err := Parse(text)
		if err != nil {
			return nil, err
		}
		conditions = append(conditions, c)
	}
	return conditions, nil
}

// String spells the condition so that [Parse] reads it.
func (c Condition) String() string { return c.Column + string(c.Operator) + c.Value }

// Typed returns the condition that a column has one value, as a person must type it in a shell.
func Typed(column, value string) string {
	if strings.ContainsAny(value, `,"`) {
		value = `"` + strings.ReplaceAll(value, `"`, `""`) + `"`
	}
	return words.ForShell(Condition{column, Equal, value}.String())
}

// Orders tells whether the operator needs values that have an order: numbers or times.
func (c Condition) Orders() bool { return c.Operator != Equal && c.Operator != NotEqual }

// Values returns those that the condition lists. An empty one stands for a gap.
// One that holds a comma may stand in double quotes, as in CSV.
func (c Condition) Values() []string {
	if c.Orders() {
		return []string{c.Value}
	}
	reader := csv.NewReader(strings.NewReader(c.Value))
	reader.TrimLeadingSpace = true
	lines, err := reader.ReadAll()
	values := strings.Split(c.Value, ",")
	if err == nil && len(lines) == 1 { // or else its quotes are a part of the text
		values = lines[0]
	}
	for i, value := range values {
		values[i] = strings.TrimSpace(value)
	}
	return values
}

// ListsGap tells whether the condition names the absence of a value, as person= does.
func (c Condition) ListsGap() bool { return !c.Orders() && slices.Contains(c.Values(), "") }

// Holds gives the verdict on an item, from whether any of its values passed the condition's test.
func (c Condition) Holds(anyPassed bool) bool { return anyPassed != (c.Operator == NotEqual) }

// Key is equal for texts that a condition takes for one: apart from letter case, and how accents are coded.
func Key(text string) string { return filenames.Key(strings.TrimSpace(text)) }

// passes tells whether a value passes, given how it compares with the condition's.
func (c Condition) passes(order int) bool {
	switch c.Operator {
	case Above:
		return order > 0
	case AtLeast:
		return order >= 0
	case Below:
		return order < 0
	case AtMost:
		return order <= 0
	}
	return order == 0
}

// NumberTest returns the test of one number. For [NotEqual] it is that of [Equal]; see [Condition.Holds].
func (c Condition) NumberTest() (func(float64) bool, error) {
	return newTest(c, parseNumber, cmp.Compare[float64])
}

// TimeTest is [Condition.NumberTest] for times as [Time] spells them. A time in the condition stands for all
// that start with it, so taken=2026-06 is all of June, and taken>2026-06 starts in July.
func (c Condition) TimeTest() (func(string) bool, error) {
	return newTest(c, Time, func(time, span string) int {
		// A day without a time counts as its start.
		const start = "0000-01-01T00:00:00"
		if len(time) < len(span) {
			time += start[len(time):]
		}
		return strings.Compare(time[:len(span)], span)
	})
}

func newTest[Value any](
	c Condition, parse func(string) (Value, error), compare func(own, listed Value) int,
) (func(Value) bool, error) {
	var listed []Value
	for _, text := range c.Values() {
		if text == "" && !c.Orders() {
			continue
		}
		value, err := parse(text)
		if err != nil {
			return nil, fmt.Errorf("%q %w", text, err)
		}
		listed = append(listed, value)
	}
	return func(own Value) bool {
		for _, value := range listed {
			if c.passes(compare(own, value)) {
				return true
			}
		}
		return false
	}, nil
}

func parseNumber(text string) (float64, error) {
	number, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(number) {
		return 0, errors.New("is not a number: write one as in 0.5")
	}
	return number, nil
}
