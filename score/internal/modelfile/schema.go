// Package modelfile is the stored form of a model. The keys below are the
// format, and never change within a version; the types in memory are free to.
// A new version gets a schema of its own, and a migration from this one.
package modelfile

import (
	"facefold/internal/stored"
	"facefold/matrix"
)

var format = stored.Format{Kind: "model", Version: 1}

type file[Summary any] struct {
	Source    string    `cbor:"source"`
	Space     *space    `cbor:"space"`
	Outputs   []output  `cbor:"outputs"`
	Summaries []Summary `cbor:"summaries"`
}

type span struct {
	Min float64 `cbor:"min"`
	Max float64 `cbor:"max"`
}

type space struct {
	Views        []view       `cbor:"views"`
	Scalers      []scaler     `cbor:"scalers"`
	Directions   []matrix.F32 `cbor:"directions"`
	LeadingScale float32      `cbor:"leading_scale"`
	Axes         []axis       `cbor:"axes"`
}

type view struct {
	Columns int  `cbor:"columns"`
	Unit    bool `cbor:"unit"`
	Lengths span `cbor:"lengths"`
}

type scaler struct {
	View   int       `cbor:"view"`
	Unit   bool      `cbor:"unit"`
	Center []float64 `cbor:"center"`
	Scale  []float64 `cbor:"scale"`
}

type axis struct {
	View      int       `cbor:"view"`
	Direction []float32 `cbor:"direction"`
	Smooth    []float32 `cbor:"smooth"`
	Own       float64   `cbor:"own"`
	Mean      float64   `cbor:"mean"`
}

// output has a classifier for classes, levels for a distribution, and no territory for a description.
type output struct {
	Helpers    []helper    `cbor:"helpers,omitempty"`
	Regressor  *regressor  `cbor:"regressor"`
	Refinement *refinement `cbor:"refinement,omitempty"`
	Territory  *territory  `cbor:"territory,omitempty"`
	Transform  *transform  `cbor:"transform,omitempty"`
	Reach      float64     `cbor:"reach"`
	Latent     bool        `cbor:"latent"`
	Mean       float64     `cbor:"mean"`
	Given      span        `cbor:"given"`
	Scale      *span       `cbor:"scale,omitempty"`
	Levels     []float64   `cbor:"levels,omitempty"`
	Classifier *classifier `cbor:"classifier,omitempty"`
}

type helper struct {
	Basis   basis      `cbor:"basis"`
	Weights matrix.F64 `cbor:"weights"`
}

type regressor struct {
	helper
	Base  float64      `cbor:"base"`
	Gain  []matrix.F64 `cbor:"gain"`
	Loss  []matrix.F64 `cbor:"loss"`
	Noise float64      `cbor:"noise"`
}

// basis is linear if it has neither field.
type basis struct {
	Kernel *kernel `cbor:"kernel,omitempty"`
	Nodes  *nodes  `cbor:"nodes,omitempty"`
}

type kernel struct {
	Centers []matrix.F32 `cbor:"centers"`
	Rates   []float64    `cbor:"rates"`
	Norms   []float64    `cbor:"lengths"`
	Linear  bool         `cbor:"linear"`
}

type nodes struct {
	Block     int        `cbor:"metric"` // or −1 for the PCA scores, and −2 for all the views
	X         matrix.F32 `cbor:"x"`
	Values    matrix.F64 `cbor:"values"`
	Neighbors int        `cbor:"neighbors"`
	CutOff    []bool     `cbor:"cut_off,omitempty"`
}

type refinement struct {
	Mean       float64    `cbor:"center"`
	SD         float64    `cbor:"spread"`
	Nodes      matrix.F64 `cbor:"nodes"`
	NodeScores []float64  `cbor:"node_scores"`
	Weights    []float64  `cbor:"weights"`
}

type territory struct {
	Rated matrix.F32 `cbor:"rated"`
	Limit float64    `cbor:"limit"`
}

type transform struct {
	Power  float64 `cbor:"power"`
	Origin float64 `cbor:"origin"`
	Unit   float64 `cbor:"unit"`
	Bent   span    `cbor:"bent"`
}

type classifier struct {
	Classes            []string  `cbor:"classes"`
	Shares             []float64 `cbor:"shares"`
	InverseTemperature float64   `cbor:"sharpness"`
}
