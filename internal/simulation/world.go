// Package simulation checks the figures that score states against a known truth.
// It crosses the kinds of rating, the ways of choosing what is rated, and features from strong to useless.
package simulation

import (
	"errors"
	"math"
	"math/rand/v2"
	"strconv"

	"gonum.org/v1/gonum/stat"

	"facefold"
	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/score"
)

// World is some items whose true values are known.
type World struct {
	Views []matrix.View
	Words []score.Axis
	// Values are what a large panel would give.
	Values []float64
	// InGroup, unless nil, marks one of two groups that look different.
	InGroup []bool
	// Names, unless nil, tell the fit whom each item shows.
	Names []string
}

// WorldOf takes the first column of ratings for the truth. Every item must have one.
func WorldOf(data *facefold.Dataset) (World, error) {
	words, err := data.Items.Source.Words()
	truths := data.Ratings()[0].Truths()
	if err == nil && len(truths) != len(data.Items.Usable()) {
		err = errors.New("not every item is rated")
	}
	return World{
		Views:  data.Items.Views,
		Words:  words,
		Values: seq.Map(truths, func(t score.Truth) float64 { return t.Value }),
	}, err
}

// Source makes a world for each draw.
type Source struct {
	Name string
	// Make returns false if it cannot suit the design.
	Make func(random *rand.Rand, design Design, answers int) (World, bool)
	// IsNoise is set if the features tell nothing.
	IsNoise bool
}

// Generated lists the sources of generated features, by the share of the values' variance that those explain.
func Generated() []Source {
	source := func(name string, explained float64) Source {
		return Source{name, func(random *rand.Rand, design Design, answers int) (World, bool) {
			return generate(random, explained, design, max(720, 5*answers)), true
		}, explained == 0}
	}
	return []Source{source("strong", 0.85), source("medium", 0.5), source("weak", 0.2), source("noise", 0)}
}

// Real is the source that draws at most so many items of a world each time.
func Real(name string, w World, most int) Source {
	return Source{Name: name, Make: func(random *rand.Rand, design Design, _ int) (World, bool) {
		drawn := random.Perm(len(w.Values))[:min(most, len(w.Values))]
		suits := design != RepeatedPeople && design != NamedPeople && (design != OneGroup || w.InGroup != nil)
		return World{
			Views: matrix.GatherViews(w.Views, drawn), Words: w.Words,
			Values: standardized(seq.At(w.Values, drawn)), InGroup: seq.IfAny(w.InGroup, drawn),
		}, suits
	}}
}

// generate gives features with a decaying spectrum, as embeddings have, and a value that is a smooth function of them.
func generate(random *rand.Rand, explained float64, design Design, items int) World {
	const columns, jitter, groupGap = 40, 0.1, 5
	const namedShare = 0.6 // of what the features miss, so much is a named person's, and the rest the photo's
	photosEach := max(map[Design]int{RepeatedPeople: 3, NamedPeople: 8}[design], 1)
	w := World{InGroup: make([]bool, items)}
	personOf := seq.Tabulate(items, func(item int) int { return item / photosEach })
	people := personOf[items-1] + 1
	faces := matrix.F64{Rows: people, Cols: columns, Data: normals(random, people*columns)}
	weights := seq.Tabulate(columns, func(j int) float64 { return random.NormFloat64() / float64(2+j) })
	smooth := standardized(seq.Tabulate(people, func(person int) (sum float64) {
		for j, value := range faces.Row(person) {
			sum += weights[j] * (value + math.Tanh(value))
		}
		return sum
	}))
	own, x := normals(random, people), matrix.New[float64](items, columns)
	for item, person := range personOf {
		for j, value := range faces.Row(person) {
			x.Set(item, j, value/math.Sqrt(float64(1+j))+jitter*random.NormFloat64())
		}
		deviation := own[person]
		if design == NamedPeople {
			deviation = correlated(random, []float64{deviation}, math.Sqrt(namedShare))[0]
			w.Names = append(w.Names, strconv.Itoa(person))
		}
		value := math.Sqrt(explained)*smooth[person] + math.Sqrt(1-explained)*deviation
		if w.InGroup[item] = person%2 == 0; design == OneGroup && !w.InGroup[item] {
			// The other group looks different, and what makes a value high among the first says nothing of it.
			x.Row(item)[columns-1] += groupGap
			value = own[person]
		}
		w.Values = append(w.Values, value)
	}
	w.Views = []matrix.View{matrix.NewView("generated", x)}
	return w
}

func normals(random *rand.Rand, n int) []float64 {
	return seq.Tabulate(n, func(int) float64 { return random.NormFloat64() })
}

func standardized(values []float64) []float64 {
	mean, sd := stat.MeanStdDev(values, nil)
	return seq.Map(values, func(value float64) float64 { return (value - mean) / sd })
}

// correlated returns values that correlate by r with some standardised ones.
func correlated(random *rand.Rand, values []float64, r float64) []float64 {
	return seq.Map(values, func(value float64) float64 { return r*value + math.Sqrt(1-r*r)*random.NormFloat64() })
}
