// Package hyperprior holds what is believed of a kernel's hyperparameters before there are any ratings.
// It is only data, so that an encoder can state what suits its features, and scoring need not know the encoder.
package hyperprior

import (
	"errors"
	"math"
)

// LogT is Student's t on the logarithm of a hyperparameter, so that few ratings keep it near its location and many
// can move it far. A scale of 0 holds it fixed.
type LogT struct{ Location, Scale float64 }

// Set is the hyperpriors that suit one kind of features.
type Set struct {
	// Rate is the kernel's overall rate, and Noise is the noise's variance over that rate.
	Rate, Noise LogT
	// These are the weights of the kernel's blocks: of each of several views, of the leading principal components,
	// of the words, and of each description's axis. A location of 0 leaves a block out.
	View, Leading, Words, Axis LogT
	// These are the weights of an auxiliary view: of some measures, and of an embedding, whose rows have length 1.
	Measures, Embedding LogT
	// AxisMargin and GraphMargin multiply the log evidence by which an axis, or a graph, must win to be used.
	AxisMargin, GraphMargin float64
	// Firm is set if these were fitted to features of this kind. The leading components and the words are then kept
	// unless they clearly do harm, and the intervals make no allowance for tuning. Ratings that are far cleaner than
	// tastes widen all the scales.
	Firm bool
}

// General suits features of which nothing is known.
func General() Set {
	const spread = 0.7
	return Set{
		Rate:        LogT{1.0 / 32, 1.5},
		Noise:       LogT{0.5, 2},
		View:        LogT{1, spread},
		Leading:     LogT{1, spread},
		Words:       LogT{0.5, spread},
		Axis:        LogT{1, 1.5},
		Measures:    LogT{0.25, 0.5},
		Embedding:   LogT{0.12, 0.5},
		AxisMargin:  1,
		GraphMargin: 1,
	}
}

// Check returns an error unless a kernel can be made from the set.
func (s Set) Check() error {
	numbers := []float64{s.AxisMargin, s.GraphMargin}
	for _, h := range []LogT{s.Rate, s.Noise, s.View, s.Leading, s.Words, s.Axis, s.Measures, s.Embedding} {
		numbers = append(numbers, h.Location, h.Scale)
	}
	for _, number := range numbers {
		if !(number >= 0) || math.IsInf(number, 1) {
			return errors.New("the numbers of hyperpriors must be finite and not negative")
		}
	}
	if min(s.Rate.Location, s.Noise.Location, s.View.Location) == 0 {
		return errors.New("the hyperpriors of the rate, the noise and the views need locations above 0")
	}
	return nil
}
