package facefold

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/stat"

	"facefold/internal/seq"
	"facefold/library"
	"facefold/library/project"
)

// verdictsOn returns each item's latest pick, or "".
func verdictsOn(lib *library.Library, items *library.Collection) ([]string, error) {
	picks, err := lib.Decided(items, project.Picks)
	return seq.Map(picks, latest), err
}

func latest(decisions []string) string {
	if len(decisions) == 0 {
		return ""
	}
	return decisions[len(decisions)-1]
}

// bestScores gives a photo the best of its faces' scores.
func bestScores(items int, scored []Pick) []float64 {
	best := slices.Repeat([]float64{math.NaN()}, items)
	for _, pick := range scored {
		best[pick.Item] = higher(best[pick.Item], pick.Score)
	}
	return best
}

// higher prefers any number to NaN, as max does not.
func higher(a, b float64) float64 {
	if cmp.Less(a, b) {
		return b
	}
	return a
}

// givenRatings returns each item's rating, or NaN. They are those that the table of scores repeats, where a photo has
// the best of its faces'. If the table has none, they are the project's.
func givenRatings(lib *library.Library, items *library.Collection, scored []Pick) ([]float64, error) {
	var rated []Pick
	for _, pick := range scored {
		if pick.isRated {
			rated = append(rated, Pick{Item: pick.Item, Score: pick.rating})
		}
	}
	if len(rated) > 0 {
		return bestScores(len(items.IDs), rated), nil
	}
	decided, err := lib.Decided(items, project.Ratings)
	return seq.Map(decided, func(own []string) float64 { return stat.Mean(numbersAmong(own), nil) }), err
}

// numbersAmong leaves out the names of classes.
func numbersAmong(ratings []string) (numbers []float64) {
	for _, text := range ratings {
		if number, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64); err == nil {
			numbers = append(numbers, number)
		}
	}
	return numbers
}
