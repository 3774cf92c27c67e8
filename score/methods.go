package score

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"facefold/internal/seq"
	"facefold/score/internal/prior"
	"facefold/score/internal/stats"
)

// Method names a way to spread ratings.
type Method string

// The methods.
const (
	Auto      Method = "auto"   // the best of Kernel, GraphOnly and LapRLS, refined
	Kernel    Method = "kernel" // kernel ridge, with a Gaussian kernel
	NFME      Method = "nfme"   // nonlinear flexible manifold embedding
	FME       Method = "fme"    // flexible manifold embedding
	LapRLS    Method = "laprls" // Laplacian-regularised least squares
	GraphOnly Method = "graph"  // a prior from the graph alone
	LGC       Method = "lgc"    // local and global consistency
	GFHF      Method = "gfhf"   // Gaussian fields and harmonic functions
	RMGT      Method = "rmgt"   // GFHF that keeps the class proportions; for classes only
	Nearest   Method = "1nn"    // the rating of the nearest rated item
	Ridge     Method = "ridge"  // linear ridge regression
	SVR       Method = "svr"    // Gaussian ε-support vector regression; for scores only

	// Description is not chosen, but reported: there were axes, and too few ratings.
	Description Method = "description"
)

// Methods lists the methods, the default first.
func Methods() []Method {
	return seq.Map(prior.Methods, func(m prior.Method) Method { return Method(m.Traits().Name) })
}

// Meaning names the method in the field's words.
func (m Method) Meaning() string {
	return cmp.Or(map[Method]string{
		Kernel: "Gaussian process regression with a Gaussian kernel", GraphOnly: "Gaussian process regression with a prior from the neighbour graph",
		NFME: "nonlinear flexible manifold embedding", FME: "flexible manifold embedding", LapRLS: "Laplacian-regularised least squares",
		LGC: "local and global consistency", GFHF: "Gaussian fields and harmonic functions", RMGT: "robust multi-class graph transduction",
		Nearest: "the nearest rated item", Ridge: "ridge regression", SVR: "support vector regression",
	}[m], string(m))
}

// traits are those of the default for "", and empty for an unknown method.
func (m Method) traits() prior.Traits {
	if method := prior.Named(string(cmp.Or(m, Auto))); method != nil {
		return method.Traits()
	}
	return prior.Traits{}
}

// Suits tells whether the method can learn from this kind of ratings.
func (m Method) Suits(ratings Ratings) bool { return m.learns(ratings.likelihood().Target()) }

func (m Method) learns(target prior.Target) bool {
	traits := m.traits()
	return (traits.Only == prior.AnyTarget || traits.Only == target) && (target != prior.Mixed || !traits.NoCovariance)
}

// Parameters are a method's numbers. Nil stands for one that is tuned, or that the method lacks.
type Parameters struct {
	// Width is t₀ in the kernel exp(−d²/(2·t₀·t)), t being the mean squared distance.
	Width *float64 `json:"width,omitempty"`
	// ViewWeights gives each view's share of the squared distance.
	ViewWeights []float64 `json:"view_weights,omitempty"`
	// Noise is the variance of a rating about its score, relative to the prior's variance.
	Noise *float64 `json:"noise,omitempty"`
	// GraphWeight is w, the weight of the graph's smoothness penalty.
	GraphWeight *float64 `json:"graph_weight,omitempty"`
	// Flexibility is ε, the variance of a score about the regressor. It is 0 unless set.
	Flexibility *float64 `json:"flexibility,omitempty"`
	// Shift and Power are δ and p in the graph-only prior (L + δI)⁻ᵖ.
	Shift *float64 `json:"shift,omitempty"`
	Power *float64 `json:"power,omitempty"`
	// Beta, Mu and Gamma, set together, make FME and NFME solve the paper's
	// equation as published, on uncentred ratings. Mu alone is LGC's μ.
	Beta  *float64 `json:"beta,omitempty"`
	Mu    *float64 `json:"mu,omitempty"`
	Gamma *float64 `json:"gamma,omitempty"`
	// Cost and Epsilon are the SVR's C and ε, in units of the ratings.
	Cost    *float64 `json:"cost,omitempty"`
	Epsilon *float64 `json:"epsilon,omitempty"`
}

// Parameter describes one of the single numbers of [Parameters].
type Parameter struct {
	Name    string
	Value   **float64
	Meaning string
	zeroOK  bool
}

// Methods lists those that have the parameter.
func (p Parameter) Methods() []Method {
	return seq.Filter(Methods(), func(m Method) bool { return slices.Contains(m.traits().Hyperparameters, p.Name) })
}

// List describes the single numbers, with pointers into p.
func (p *Parameters) List() []Parameter {
	return []Parameter{
		{prior.Width, &p.Width, "kernel width t0", false},
		{prior.Noise, &p.Noise, "variance of a rating, relative to the prior's", false},
		{prior.GraphWeight, &p.GraphWeight, "weight of smoothness on the graph", true},
		{prior.Flexibility, &p.Flexibility, "variance of a score about the regressor", true},
		{prior.Shift, &p.Shift, "shift of the graph's spectrum", false},
		{prior.Power, &p.Power, "power of the graph's spectrum", false},
		{prior.Beta, &p.Beta, "the paper's β", false},
		{prior.Mu, &p.Mu, "the paper's μ", false},
		{prior.Gamma, &p.Gamma, "the paper's γ", false},
		{prior.Cost, &p.Cost, "the cost C of an error", false},
		{prior.Epsilon, &p.Epsilon, "the error that costs nothing", true},
	}
}

// String lists the parameters that have values.
func (p Parameters) String() string {
	var set []string
	for _, parameter := range p.List() {
		if *parameter.Value != nil {
			set = append(set, fmt.Sprintf("%s %.3g", parameter.Name, **parameter.Value))
		}
	}
	if len(p.ViewWeights) > 1 {
		set = append(set, fmt.Sprintf("view-weights %.2f", p.ViewWeights))
	}
	return strings.Join(set, ", ")
}

func (p Parameters) check(method Method) error {
	if !slices.Contains(Methods(), method) {
		return fmt.Errorf("unknown method %q: choose from %v", method, Methods())
	}
	for _, parameter := range p.List() {
		switch value := *parameter.Value; {
		case value == nil:
		case !slices.Contains(parameter.Methods(), method):
			return fmt.Errorf("the method %s has no %s; these have: %v", method, parameter.Name, parameter.Methods())
		case !stats.Finite(*value) || *value < 0 || *value == 0 && !parameter.zeroOK:
			return fmt.Errorf("%s cannot be %v", parameter.Name, *value)
		}
	}
	if p.ViewWeights != nil && !(floats.Sum(p.ViewWeights) > 0 && stats.Finite(floats.Sum(p.ViewWeights)) && slices.Min(p.ViewWeights) >= 0) {
		return errors.New("view weights must not be negative, nor all zero")
	}
	if method == LGC || p.Beta == nil && p.Mu == nil && p.Gamma == nil {
		return nil
	}
	if p.Beta == nil || p.Mu == nil || p.Gamma == nil || p.Noise != nil || p.GraphWeight != nil || p.Flexibility != nil {
		return errors.New("beta, mu and gamma are set together, in place of noise, graph-weight and flexibility")
	}
	return nil
}
