package library

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"facefold/internal/condition"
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
	// doubt, unless nil, says why the values must not be taken as a measure.
	doubt error
}

// TextColumn returns the column with those values for each item.
func TextColumn(values [][]string) Column {
	c := Column{Kind: Texts}
	c.starts, c.texts = flatten(values)
	return c
}

// LabelColumn returns a column with one text for each item, where "" means unknown.
func LabelColumn(labels []string) Column {
	c := Column{Kind: Texts, starts: make([]int, len(labels)+1), texts: make([]string, 0, len(labels))}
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

// CheckMeasure returns an error for a table's column that looks like a measure, but has a cell that is no number,
// or one that may be a code for unknown.
func (c Column) CheckMeasure() error { return c.doubt }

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

// Measures is [Column.Numbers], but also turns times into years with a fraction, as in 2026.41.
func (c Column) Measures(item int) []float64 {
	if c.Kind != Times {
		return c.Numbers(item)
	}
	return seq.Map(c.Texts(item), func(text string) float64 {
		const secondsInYear = 365.2425 * 24 * 60 * 60
		moment, _ := time.Parse(TimeLayout[:len(text)], text) // the kind promises that it fits
		return 1970 + float64(moment.Unix())/secondsInYear
	})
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

// Cells returns the values of some items, as a column of a result. Several values of one item are joined by " | ".
func (c Column) Cells(items []int) table.ResultColumn {
	hasSeveral := slices.ContainsFunc(items, func(item int) bool { return len(c.Numbers(item)) > 1 })
	if !c.IsNumeric() || hasSeveral {
		return table.Texts(c.Name, items, func(item int) string { return strings.Join(c.Texts(item), " | ") })
	}
	cells := table.Numbers(c.Name, items, c.Number)
	if c.Kind == WholeNumbers {
		cells.Kind = table.WholeNumbers
	}
	return cells
}

// Group is some items that share a value of a column.
type Group struct {
	Value string
	// Members are places in the list that was grouped, ascending.
	Members []int
}

// Groups divides some items by their values, in the values' order. An item is in a group for each value that it has.
func (c Column) Groups(items []int) []Group {
	if c.IsNumeric() {
		return groupBy(items, c.Numbers, table.SpellScore)
	}
	return groupBy(items, c.Texts, func(text string) string { return text })
}

func groupBy[Value cmp.Ordered](items []int, valuesOf func(item int) []Value, spell func(Value) string) []Group {
	byValue := map[Value]*Group{}
	for place, item := range items {
		for _, value := range valuesOf(item) {
			group := byValue[value]
			if group == nil {
				group = &Group{Value: spell(value)}
				byValue[value] = group
			}
			group.Members = append(group.Members, place)
		}
	}
	var groups []Group
	for _, value := range slices.Sorted(maps.Keys(byValue)) {
		groups = append(groups, *byValue[value])
	}
	return groups
}

// gather returns a column of some length, whose entry i has the different values of the entries sources(i) of c.
func (c Column) gather(length int, sources func(i int) []int) Column {
	gathered := c
	gathered.starts = make([]int, length+1)
	gathered.texts, gathered.numbers = nil, nil
	for i := range length {
		start := gathered.starts[i]
		for _, source := range sources(i) {
			if c.IsNumeric() {
				gathered.numbers = appendNew(gathered.numbers, start, c.Numbers(source))
			} else {
				gathered.texts = appendNew(gathered.texts, start, c.Texts(source))
			}
		}
		gathered.starts[i+1] = len(gathered.texts) + len(gathered.numbers)
	}
	return gathered
}

// appendNew appends the values that the list does not have from start on.
func appendNew[Value comparable](list []Value, start int, values []Value) []Value {
	for _, value := range values {
		if !slices.Contains(list[start:], value) {
			list = append(list, value)
		}
	}
	return list
}

// unite gives each item its values in both of two columns of one length. Those of unlike kinds become texts.
func (c Column) unite(other Column) Column {
	length := c.Len()
	both := c
	both.doubt = cmp.Or(c.doubt, other.doubt)
	if c.IsNumeric() && other.IsNumeric() {
		both.Kind = min(c.Kind, other.Kind)
		both.starts, both.numbers = flatten(append(seq.Tabulate(length, c.Numbers), seq.Tabulate(length, other.Numbers)...))
	} else {
		if c.Kind != other.Kind {
			both.Kind = Texts
		}
		both.starts, both.texts = flatten(append(c.Values(), other.Values()...))
	}
	return both.gather(length, func(item int) []int { return []int{item, length + item} }).inOneSpelling()
}

// inOneSpelling gives texts that conditions cannot tell apart the spelling of the first, so that they form one group.
func (c Column) inOneSpelling() Column {
	if c.IsNumeric() {
		return c
	}
	places, distinct := seq.Index(c.texts)
	firsts := map[string]string{}
	for i, text := range distinct {
		key := condition.Key(text)
		firsts[key] = cmp.Or(firsts[key], text)
		distinct[i] = firsts[key]
	}
	c.texts = seq.At(distinct, places)
	return c.gather(c.Len(), func(item int) []int { return []int{item} })
}
