// Package seq works on slices and sequences, where the standard library does not.
package seq

import (
	"cmp"
	"iter"
	"math"
	"math/bits"
	"slices"
)

// Tabulate returns value(0), …, value(n−1).
func Tabulate[T any](n int, value func(i int) T) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = value(i)
	}
	return values
}

// UpTo returns 0, …, n−1.
func UpTo(n int) []int { return Tabulate(n, func(i int) int { return i }) }

// Map returns change(value) for each of the values.
func Map[From, To any](values []From, change func(From) To) []To {
	return Tabulate(len(values), func(i int) To { return change(values[i]) })
}

// Filter returns a copy of the values that pass the test.
func Filter[T any](values []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(values), func(value T) bool { return !keep(value) })
}

// Count returns the number of values that pass the test.
func Count[T any](values []T, test func(T) bool) (count int) {
	for _, value := range values {
		if test(value) {
			count++
		}
	}
	return count
}

// Where returns the indices below n that pass the test.
func Where(n int, test func(i int) bool) []int {
	passed := make([]int, 0, n)
	for i := range n {
		if test(i) {
			passed = append(passed, i)
		}
	}
	return passed
}

// Order returns 0, …, n−1, stably sorted.
func Order(n int, compare func(a, b int) int) []int {
	return slices.SortedStableFunc(slices.Values(UpTo(n)), compare)
}

// Set returns the values as the keys of a map.
func Set[T comparable](values []T) map[T]bool {
	set := make(map[T]bool, len(values))
	for _, value := range values {
		set[value] = true
	}
	return set
}

// At returns the values at the indices, in that order.
func At[T any](values []T, indices []int) []T {
	return Map(indices, func(index int) T { return values[index] })
}

// IfAny is [At] for a list that may be absent: nil stays nil.
func IfAny[T any](values []T, indices []int) []T {
	if values == nil {
		return nil
	}
	return At(values, indices)
}

// Distinct returns the different values, ascending.
func Distinct[T cmp.Ordered](values []T) []T {
	if len(values) == 0 {
		return nil
	}
	sorted := slices.Clone(values)
	slices.Sort(sorted)
	return slices.Compact(sorted)
}

// DistinctBelow is [Distinct] for values from 0 to n−1. It sorts nothing, so a long list takes a tenth of the time.
func DistinctBelow(n int, values []int) []int {
	present := make([]uint64, (n+63)/64)
	for _, value := range values {
		present[value/64] |= 1 << (value % 64)
	}
	distinct := make([]int, 0, len(values))
	for i, word := range present {
		for ; word != 0; word &= word - 1 {
			distinct = append(distinct, 64*i+bits.TrailingZeros64(word))
		}
	}
	return distinct
}

// Index numbers the different keys from 0 in order of appearance, and returns each key's number and those keys.
func Index[K comparable](keys []K) (numbers []int, distinct []K) {
	numbers, known := make([]int, len(keys)), map[K]int{}
	for i, key := range keys {
		if i > 0 && key == keys[i-1] { // runs are common, and this spares them the map
			numbers[i] = numbers[i-1]
			continue
		}
		n, ok := known[key]
		if !ok {
			n, known[key], distinct = len(distinct), len(distinct), append(distinct, key)
		}
		numbers[i] = n
	}
	return numbers, distinct
}

// Group is [Index], but lists where each key occurs.
func Group[K comparable](keys []K) (numbers []int, members [][]int) {
	numbers, distinct := Index(keys)
	members = make([][]int, len(distinct))
	for i, n := range numbers {
		members[n] = append(members[n], i)
	}
	return numbers, members
}

// Convert passes each value through convert, and ends at the first error.
func Convert[From, To any](values iter.Seq2[From, error], convert func(From) (To, error)) iter.Seq2[To, error] {
	return func(yield func(To, error) bool) {
		for value, err := range values {
			var converted To
			if err == nil {
				converted, err = convert(value)
			}
			if !yield(converted, err) || err != nil {
				return
			}
		}
	}
}

// Once returns the sequence of one result.
func Once[T any](value T, err error) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) { yield(value, err) }
}

// Spaced returns at most count of the values, evenly spaced.
func Spaced[T any](values []T, count int) []T {
	count = min(count, len(values))
	return Tabulate(count, func(i int) T { return values[i*len(values)/count] })
}

// MidRank returns the share of sorted values below one, with half of those equal to it.
func MidRank(sorted []float64, value float64) float64 {
	below, _ := slices.BinarySearch(sorted, value)
	upTo, _ := slices.BinarySearch(sorted, math.Nextafter(value, math.Inf(1)))
	return float64(below+upTo) / float64(2*len(sorted))
}

// Places gives the place of each of some different values.
func Places[T comparable](values []T) map[T]int {
	places := make(map[T]int, len(values))
	for place, value := range values {
		places[value] = place
	}
	return places
}

// Prefer narrows a choice to the values that pass a test, unless none does.
func Prefer[T any](values []T, test func(T) bool) []T {
	if kept := Filter(values, test); len(kept) > 0 {
		return kept
	}
	return values
}

// FirstRepeat returns the place of the first value that has come before, or -1.
func FirstRepeat[T comparable](values []T) int {
	seen := make(map[T]struct{}, len(values))
	for i, value := range values {
		seen[value] = struct{}{}
		if len(seen) <= i {
			return i
		}
	}
	return -1
}
