package library

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"facefold/internal/condition"
	"facefold/internal/seq"
	"facefold/internal/words"
)

// ErrNoItemHas is wrapped by the error for a condition that names a text which no row has.
var ErrNoItemHas = errors.New("no item has")

// Where tells for each row whether all the conditions hold.
//
// A condition is COLUMN=A,B, or has !=, >, >=, < or <=. It holds if any of a row's values passes, but != holds if
// none is listed. Nothing after = stands for a gap. A text that no row has is an error, which lists those there are.
func (f *Frame) Where(ctx context.Context, conditions []string) ([]bool, error) {
	parsed, err := condition.ParseAll(conditions)
	if err != nil {
		return nil, err
	}
	holds := slices.Repeat([]bool{true}, f.Len())
	for _, c := range parsed {
		column, err := f.Column(ctx, c.Column)
		if err != nil {
			return nil, err
		}
		passes, err := column.test(c)
		if err != nil {
			return nil, fmt.Errorf("the condition %s: %w", c, err)
		}
		listsGap := c.ListsGap()
		for row := range holds {
			holds[row] = holds[row] && c.Holds(passes(row) || listsGap && !column.Has(row))
		}
	}
	return holds, nil
}

// test returns what tells whether any of an item's values passes a condition's test.
func (c Column) test(asked condition.Condition) (func(item int) bool, error) {
	if asked.Orders() && c.doubt != nil {
		return nil, c.doubt
	}
	if c.IsNumeric() {
		passes, err := asked.NumberTest()
		return func(item int) bool { return slices.ContainsFunc(c.Numbers(item), passes) }, err
	}
	var passes func(string) bool
	var err error
	if c.Kind == Times {
		passes, err = asked.TimeTest()
	} else {
		passes, err = c.textTest(asked)
	}
	return func(item int) bool { return slices.ContainsFunc(c.Texts(item), passes) }, err
}

func (c Column) textTest(asked condition.Condition) (func(string) bool, error) {
	_, known := seq.Index(slices.Concat(c.choices, c.texts))
	spellings := map[string][]string{}
	for _, text := range known {
		key := condition.Key(text)
		spellings[key] = append(spellings[key], text)
	}
	if asked.Orders() {
		return nil, fmt.Errorf("%s holds text, so only = and != apply; %s", c.Name, listValues(known))
	}
	values := asked.Values()
	if spellings[condition.Key(asked.Value)] != nil { // a name may have a comma in it
		values = []string{asked.Value}
	}
	isListed := map[string]bool{}
	for _, value := range values {
		meant := spellings[condition.Key(value)]
		if meant == nil && value != "" {
			return nil, fmt.Errorf("%w the %s %q; %s", ErrNoItemHas, c.Name, value, listValues(known))
		}
		// A table may keep A and a apart.
		for _, text := range seq.Prefer(meant, func(text string) bool { return text == value }) {
			isListed[text] = true
		}
	}
	return func(text string) bool { return isListed[text] }, nil
}

func listValues(known []string) string {
	const shown = 40
	if len(known) == 0 {
		return "the column is empty"
	}
	list := "its values are " + words.Quoted(slices.Sorted(slices.Values(known))[:min(shown, len(known))])
	if len(known) > shown {
		list += fmt.Sprintf(", and %d more", len(known)-shown)
	}
	return list
}
