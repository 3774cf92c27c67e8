package simulation

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"facefold/internal/seq"
	"facefold/score"
)

// Kind is a kind of rating, with the people who give it.
type Kind struct {
	Name string
	// Compares is set if most answers are comparisons, and OnlyCompares if all are.
	Compares, OnlyCompares bool
	Classes                bool
	// informs is set if some unrated items have a rating in another column.
	informs bool
	// each is the number of answers that one item or pair gets.
	each  int
	start func(random *rand.Rand, values []float64) *survey
}

// survey collects answers. Its first column is the one that is checked.
type survey struct {
	columns []score.Ratings
	ask     func(item int)
	compare func(a, b int)
	// truth has each item's rating or strength, panelMean what all the raters would give, and classes its class.
	truth, panelMean []float64
	classes          []string
}

// Kinds lists the kinds of rating.
func Kinds() []Kind {
	return []Kind{
		{Name: "ratings", each: 1, start: plainRatings},
		{Name: "distributions", each: 1, start: distributions},
		{Name: "two traits", each: 1, start: traits(0)},
		{Name: "a sparse trait", informs: true, each: 1, start: traits(2)},
		{Name: "one rater's taste", each: 1, start: taste},
		{Name: "a panel, one rating an item", each: 1, start: panel(1)},
		{Name: "a panel, two", each: 2, start: panel(2)},
		{Name: "classes", Classes: true, each: 1, start: classes},
		{Name: "pairs", Compares: true, OnlyCompares: true, each: 1, start: pairs},
		{Name: "ratings and pairs", Compares: true, each: 1, start: mixed},
	}
}

func newSurvey(columns int, truth []float64) *survey {
	return &survey{columns: make([]score.Ratings, columns), truth: truth}
}

func (s *survey) rate(column, item int, value float64, rater ...string) {
	r := &s.columns[column]
	r.Items, r.Values, r.Raters = append(r.Items, item), append(r.Values, value), append(r.Raters, rater...)
}

func plainRatings(_ *rand.Rand, values []float64) *survey {
	s := newSurvey(1, values)
	s.ask = func(item int) { s.rate(0, item, values[item]) }
	return s
}

// distributions counts how many of 20 people give each level from 1 to 5.
func distributions(random *rand.Rand, values []float64) *survey {
	const raters = 20
	levels := []float64{1, 2, 3, 4, 5}
	counts := seq.Map(values, func(value float64) []float64 {
		row := make([]float64, len(levels))
		for range raters {
			row[int(min(max(math.Round(2+0.7*(value+random.NormFloat64())), 0), 4))]++
		}
		return row
	})
	s := newSurvey(1, seq.Map(counts, func(row []float64) float64 { return floats.Dot(row, levels) / raters }))
	r := &s.columns[0]
	r.Levels, r.Counts.Cols = levels, len(levels)
	s.ask = func(item int) {
		r.Items, r.Counts.Data = append(r.Items, item), append(r.Counts.Data, counts[item]...)
		r.Counts.Rows++
	}
	return s
}

// traits has a second trait that correlates at .9 with the first. So many more random items get only that one.
func traits(more int) func(*rand.Rand, []float64) *survey {
	return func(random *rand.Rand, values []float64) *survey {
		s, second, has := newSurvey(2, values), correlated(random, values, 0.9), map[int]bool{}
		s.ask = func(item int) {
			s.rate(0, item, values[item])
			for _, other := range append(random.Perm(len(values))[:more], item) {
				if !has[other] {
					has[other] = true
					s.rate(1, other, second[other])
				}
			}
		}
		return s
	}
}

// taste is one rater's, beside four others who rate the same items.
func taste(random *rand.Rand, values []float64) *survey {
	const others, agreement = 4, 0.75
	s := newSurvey(1, correlated(random, values, agreement))
	s.columns[0].Rater = "own"
	s.ask = func(item int) {
		s.rate(0, item, s.truth[item], "own")
		for rater := range others {
			s.rate(0, item, correlated(random, values[item:item+1], agreement)[0], fmt.Sprint(rater))
		}
	}
	return s
}

// panel deals each item to so many of 12 raters, who differ in bias, and whose errors vary as much as the values do.
func panel(each int) func(*rand.Rand, []float64) *survey {
	const raters, biasSD = 12, 0.4
	return func(random *rand.Rand, values []float64) *survey {
		biases := normals(random, raters)
		floats.Scale(biasSD, biases)
		errs := seq.Map(values, func(float64) []float64 { return normals(random, raters) })
		s := newSurvey(1, nil)
		for item, value := range values {
			level := value + stat.Mean(biases, nil)
			s.truth = append(s.truth, level+stat.Mean(errs[item][:each], nil))
			s.panelMean = append(s.panelMean, level+stat.Mean(errs[item], nil))
		}
		s.ask = func(item int) {
			for _, rater := range random.Perm(raters)[:each] {
				s.rate(0, item, values[item]+biases[rater]+errs[item][rater], fmt.Sprint(rater))
			}
		}
		return s
	}
}

// classes are the thirds of the values.
func classes(_ *rand.Rand, values []float64) *survey {
	s, sorted := newSurvey(1, values), slices.Sorted(slices.Values(values))
	s.classes = seq.Map(values, func(value float64) string { return fmt.Sprint(int(3 * seq.MidRank(sorted, value))) })
	r := &s.columns[0]
	s.ask = func(item int) { r.Items, r.Classes = append(r.Items, item), append(r.Classes, s.classes[item]) }
	return s
}

// sharpness turns a standardised value into log odds.
// Asked twice, such a person agrees with themself three times in four.
const sharpness = 2

func pairs(random *rand.Rand, values []float64) *survey {
	s := newSurvey(1, seq.Map(values, func(value float64) float64 { return sharpness * value }))
	s.compare = func(a, b int) {
		if random.Float64() > 1/(1+math.Exp(sharpness*(values[b]-values[a]))) {
			a, b = b, a
		}
		s.columns[0].Rankings = append(s.columns[0].Rankings, []int{a, b})
	}
	return s
}

// mixed answers with a rating, of the pair's first item, two times in five.
func mixed(random *rand.Rand, values []float64) *survey {
	s, asked := pairs(random, values), 0
	compare := s.compare
	s.truth = values
	s.compare = func(a, b int) {
		if asked++; asked%5 < 2 && !slices.Contains(s.columns[0].Items, a) {
			s.rate(0, a, values[a])
		} else {
			compare(a, b)
		}
	}
	return s
}
