// Package prior has one file for each [Method]. A method tunes its
// hyperparameters on the ratings, and returns a [gp.Prior].
package prior

import (
	"context"
	"maps"
	"slices"
	"sync"

	"facefold/graph"
	"facefold/internal/lazy"
	"facefold/score/hyperprior"
	"facefold/score/internal/gp"
)

// Method is a family of priors.
type Method interface {
	Traits() Traits
	// Tune chooses the hyperparameters that were not set by hand.
	Tune(context.Context, *Collection, gp.Observations) (Tuned, error)
}

// Methods lists the methods, the default first.
var Methods = []Method{auto{}, kernel{}, nfme{}, fme{}, lapRLS{}, graphOnly{}, lgc{}, gfhf{}, rmgt{}, nearest{}, ridge{}, svr{}}

// Named returns the method of that name, or nil.
func Named(name string) Method {
	if at := slices.IndexFunc(Methods, func(m Method) bool { return m.Traits().Name == name }); at >= 0 {
		return Methods[at]
	}
	return nil
}

// Traits describes a method.
type Traits struct {
	Name            string
	Hyperparameters []string // those that can be set by hand
	Only            Target   // what it can learn
	NoCovariance    bool     // so it cannot learn Mixed
}

// Target is what observations stand for.
type Target int

// The targets.
const (
	AnyTarget Target = iota
	PlainScores
	Classes
	Mixed // scores and comparisons
)

// The hyperparameters' names. score.Parameters says what each means.
const (
	Width       = "width"
	Noise       = "noise"
	GraphWeight = "graph-weight"
	Flexibility = "flexibility"
	Shift       = "shift"
	Power       = "power"
	Beta        = "beta"
	Mu          = "mu"
	Gamma       = "gamma"
	Cost        = "cost"
	Epsilon     = "epsilon"
)

// Hyperparameters holds values by name.
type Hyperparameters map[string]float64

func (h Hyperparameters) has(name string) bool {
	_, set := h[name]
	return set
}

// or returns the value of that name, or else the grid of candidates.
func (h Hyperparameters) or(name string, grid ...float64) []float64 {
	if h.has(name) {
		return []float64{h[name]}
	}
	return grid
}

// with returns a copy that has one more value.
func (h Hyperparameters) with(name string, value float64) Hyperparameters {
	other := Hyperparameters{}
	maps.Copy(other, h)
	other[name] = value
	return other
}

// Tuned is a prior, and what tuning found.
type Tuned struct {
	gp.Prior
	Method          Method
	Hyperparameters Hyperparameters
	ViewWeights     []float64
	Rates           []float64 // of the Gaussian kernel, if one was tuned
	LogEvidence     float64   // of the tuning sets; comparable between the Gaussian priors
	Shortcuts       []string  // the approximations taken
}

// Options are the settings that the methods heed.
type Options struct {
	ByHand      Hyperparameters
	ViewWeights []float64 // by hand; the features are already scaled by them
	Units       float64   // the length, in the caller's units, of 1 in the scaled views
	Neighbors   int
	Graph       *graph.Graph // unless nil, replaces the neighbour graph
	Large       bool
	// The parts of auto that are switched on.
	LearnViewWeights, UseLeading, UseWords, UseAuxiliary, TryGraph bool
	// OwnHyperpriors, unless nil, are those that came with the features.
	OwnHyperpriors *hyperprior.Set
}

// Hyperpriors returns the features' own, or the general ones.
func (o Options) Hyperpriors() hyperprior.Set {
	if o.OwnHyperpriors != nil {
		return *o.OwnHyperpriors
	}
	return hyperprior.General()
}

// Collection is the items, and the graphs built on them so far. Its copies share those.
type Collection struct {
	gp.Inputs
	Options
	built *sync.Map
	// familyOf is set only in the copy that [Collection.TuneWithFamilies] tunes on.
	familyOf map[int]int
}

// NewCollection returns a collection that has no graph yet.
func NewCollection(in gp.Inputs, options Options) Collection {
	return Collection{Inputs: in, Options: options, built: new(sync.Map)}
}

// cached returns what build returned for this key before, or calls it.
func cached[T any](c *Collection, key string, build func() (T, error)) (T, error) {
	stored, _ := c.built.LoadOrStore(key, new(lazy.Value[T]))
	return stored.(*lazy.Value[T]).Get(build)
}
