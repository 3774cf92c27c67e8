package library

import (
	"math"

	"facefold/internal/seq"
	"facefold/table"
)

// ColumnKind says what the values of a column are, and so how conditions compare them.
type ColumnKind int

// The kinds of column.
const (
	// Texts are names or classes. They are equal or not, in any letter case.
	Texts ColumnKind = iota
	// Times are texts in the [TimeLayout], or a start of it.
	Times
	// Numbers are measures.
	Numbers
	// WholeNumbers are counts, or the numbers of groups.
	WholeNumbers
)

// TimeLayout spells a time so that it sorts as text.
const TimeLayout = "2006-01-02T15:04:05"

// Column is one fact about each item of [Library.List]. It is read-only.
// An item has no value if the fact is unknown, and may have several, such as the people in a photo.
type Column struct {
	Name string
	Kind ColumnKind

	// The values of item i are texts or numbers, from starts[i] up to starts[i+1].
	starts  []int
	texts   []string
	numbers []float64
	// choices are values that a condition may name though no item has them.
	choices []string
}

// TextColumn returns the column with those values for each item.
func TextColumn(values [][]string) Column {
	c := Column{Kind: Texts}
	c.starts, c.texts = flatten(values)
	return c
}

// LabelColumn returns a column with one text for each item, where "" means unknown.
func LabelColumn(labels []string) Column {
	c := Column{Kind: Texts, starts: make([]int, len(labels)+1)}
	for item, label := range labels {
		if label != "" {
			c.texts = append(c.texts, label)
		}
		c.starts[item+1] = len(c.texts)
	}
	return c
}

// NumberColumn returns a column with one number for each item, where NaN means unknown.
func NumberColumn(numbers []float64) Column {
	c := Column{Kind: Numbers, starts: make([]int, len(numbers)+1)}
	for item, number := range numbers {
		if !math.IsNaN(number) {
			c.numbers = append(c.numbers, number)
		}
		c.starts[item+1] = len(c.numbers)
	}
	return c
}

// WholeNumberColumn is [NumberColumn] for counts, or for the numbers of groups.
func WholeNumberColumn(numbers []float64) Column {
	c := NumberColumn(numbers)
	c.Kind = WholeNumbers
	return c
}

func flatten[Value any](lists [][]Value) (starts []int, values []Value) {
	starts = make([]int, len(lists)+1)
	for i, list := range lists {
		values = append(values, list...)
		starts[i+1] = len(values)
	}
	return starts, values
}

// Len returns the number of items.
func (c Column) Len() int { return max(len(c.starts)-1, 0) }

// IsNumeric tells whether the values are numbers.
func (c Column) IsNumeric() bool { return c.Kind == Numbers || c.Kind == WholeNumbers }

// Has tells whether an item has a value.
func (c Column) Has(item int) bool { return c.starts[item] < c.starts[item+1] }

// Texts returns an item's values. Numbers are spelled out.
func (c Column) Texts(item int) []string {
	if c.IsNumeric() {
		return seq.Map(c.Numbers(item), table.SpellScore)
	}
	end := c.starts[item+1]
	return c.texts[c.starts[item]:end:end]
}

// Numbers returns an item's values, or none if the column is not numeric.
func (c Column) Numbers(item int) []float64 {
	if !c.IsNumeric() {
		return nil
	}
	end := c.starts[item+1]
	return c.numbers[c.starts[item]:end:end]
}

// Number returns an item's first number, or NaN.
func (c Column) Number(item int) float64 {
	if numbers := c.Numbers(item); len(numbers) > 0 {
		return numbers[0]
	}
	return math.NaN()
}

// Values returns the [Column.Texts] of each item.
func (c Column) Values() [][]string { return seq.Tabulate(c.Len(), c.Texts) }
