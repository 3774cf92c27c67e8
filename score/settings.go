package score

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"facefold/graph"
	"facefold/score/hyperprior"
	"facefold/score/internal/preprocess"
	"facefold/score/internal/prior"
	"facefold/score/internal/stats"
)

// Settings controls [Prepare] and every fit made from its result. The zero value is usable.
type Settings struct {
	Method Method
	// Parameters are set by hand; those left nil are tuned on the ratings.
	Parameters Parameters
	Normalize  Normalization
	// Neighbors is the graph's k. The default is 10.
	Neighbors int
	// Scale, unless nil, bounds the ratings, the scores and their intervals.
	Scale *Range
	// Groups, unless nil, names each item's group, such as the person shown.
	// Tuning, accuracy and intervals then never judge an item by its own group's
	// ratings. An empty name is no group. Duplicates are grouped in any case,
	// and so are rated items without a group that look unusually alike.
	Groups []string
	// Axes are directions along which the score is expected to rise.
	Axes []Axis
	// Words are the directions of many everyday attributes in one view. Scores are expected to follow some of them.
	Words []Axis
	// Graph, unless nil, replaces the neighbour graph. It has a node for each item.
	Graph *graph.Graph
	// Extremes weighs the highest and lowest scores more, at some cost to the others.
	Extremes bool
	// Without switches off parts of [Auto], to measure what each adds.
	Without []Refinement
	// Large takes the approximate route meant for large data, whatever the size.
	Large bool
	Seed  uint64
}

// Range is the closed interval from Min to Max.
type Range = stats.Range

// Axis is a direction in one view, such as a description's. Items are
// projected on it after they are scaled to unit length.
type Axis struct {
	View      int
	Direction []float32
	// Hyperpriors, in the first of [Settings.Words], replace the general ones wherever the words are used.
	// An encoder's words carry those that were fitted to its features with them.
	Hyperpriors *hyperprior.Set
}

func (a Axis) inner() preprocess.Axis { return preprocess.Axis{View: a.View, Direction: a.Direction} }

// Normalization says how each view is rescaled. The model records the outcome.
type Normalization string

// The normalisations. All but [NormalizeNone] give each view the same total variance.
const (
	// NormalizeAuto keeps rows of unit length so, in new items too. Where
	// the columns' scales differ widely it adds a standardised copy of the view, and
	// where columns are skewed a copy with their normal scores. The ratings weigh them.
	NormalizeAuto     Normalization = "auto"
	NormalizeNone     Normalization = "none"
	NormalizeUnit     Normalization = "unit"
	NormalizeStandard Normalization = "standard"
)

// Normalizations lists the normalisations, the default first.
func Normalizations() []Normalization {
	return []Normalization{NormalizeAuto, NormalizeNone, NormalizeUnit, NormalizeStandard}
}

// Refinement is a part of [Auto] that can be switched off.
type Refinement string

// The refinements.
const (
	ViewWeights  Refinement = "view-weights"  // learn how much each view counts
	Leading      Refinement = "leading"       // stress the collection's main directions
	WordPrior    Refinement = "words"         // stress the directions that everyday words name
	Auxiliary    Refinement = "auxiliary"     // learn from the auxiliary views, such as that of detail
	PlainGraph   Refinement = "graph"         // try the priors built on the neighbour graph
	LearnedGraph Refinement = "learned-graph" // smooth over a graph that the scores shape
	Transform    Refinement = "transform"     // straighten skewed ratings
	Robust       Refinement = "robust"        // discount outliers
	OwnRating    Refinement = "own-rating"    // keep a rated item's score near its rating
	Sharing      Refinement = "sharing"       // let related columns help each other
	Screening    Refinement = "screening"     // leave out careless raters; it is part of every method
)

// Refinements lists the refinements.
func Refinements() []Refinement {
	return []Refinement{
		ViewWeights,
		Leading,
		WordPrior,
		Auxiliary,
		PlainGraph,
		LearnedGraph,
		Transform,
		Robust,
		OwnRating,
		Sharing,
		Screening,
	}
}

func (s Settings) uses(refinement Refinement) bool {
	return s.Method == Auto && !slices.Contains(s.Without, refinement)
}

func (s Settings) withDefaults() Settings {
	s.Method, s.Normalize, s.Neighbors = cmp.Or(s.Method, Auto), cmp.Or(s.Normalize, NormalizeAuto), cmp.Or(s.Neighbors, 10)
	return s
}

func (s Settings) scale() Range { return *cmp.Or(s.Scale, &stats.Unbounded) }

func (s Settings) priorOptions(p *preprocess.Preprocessor) prior.Options {
	byHand := prior.Hyperparameters{}
	for _, parameter := range s.Parameters.List() {
		if *parameter.Value != nil {
			byHand[parameter.Name] = **parameter.Value
		}
	}
	options := prior.Options{
		ByHand:           byHand,
		ViewWeights:      s.Parameters.ViewWeights,
		Units:            p.Units,
		Neighbors:        s.Neighbors,
		Graph:            s.Graph,
		Large:            s.Large,
		LearnViewWeights: !slices.Contains(s.Without, ViewWeights),
		UseLeading:       s.uses(Leading),
		UseWords:         s.uses(WordPrior),
		UseAuxiliary:     s.uses(Auxiliary),
		TryGraph:         s.uses(PlainGraph),
	}
	if options.UseWords && len(p.Words) > 0 {
		options.OwnHyperpriors = s.Words[0].Hyperpriors
	}
	return options
}

// Check reports settings that cannot be right for any data.
func (s Settings) Check() error {
	const mostNeighbors = 1000
	s = s.withDefaults()
	switch {
	case !slices.Contains(Normalizations(), s.Normalize):
		return fmt.Errorf("unknown normalisation %q: choose from %v", s.Normalize, Normalizations())
	case s.Neighbors < 1 || s.Neighbors > mostNeighbors:
		return fmt.Errorf("the number of neighbours must be from 1 to %d", mostNeighbors)
	case s.Scale != nil && !(s.Scale.Min < s.Scale.Max):
		return errors.New("a scale's minimum must be below its maximum")
	}
	for _, refinement := range s.Without {
		if !slices.Contains(Refinements(), refinement) {
			return fmt.Errorf("unknown refinement %q: choose from %v", refinement, Refinements())
		}
	}
	if len(s.Words) > 0 && s.Words[0].Hyperpriors != nil {
		if err := s.Words[0].Hyperpriors.Check(); err != nil {
			return err
		}
	}
	return s.Parameters.check(s.Method)
}
