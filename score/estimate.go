package score

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"facefold/internal/memory"
	"facefold/internal/pick"
)

// Estimate is what a fit or a model says about one item.
type Estimate struct {
	// Score is the expected rating, and [Low, High] holds 90% of the ratings
	// that such items get. A ranking from a description alone has NaN for both ends.
	// For classes, Score is the probability of Class, and there is no interval.
	Score, Low, High float64
	Class            string
	// Probabilities follow the classes, or the levels of a distribution.
	Probabilities []float64
	// Note is one of the constants below, or empty.
	Note string
}

// The notes.
const (
	NoteUnlike       = "unlike any rated item"
	NoteCutOff       = "no rating reaches it through the graph"
	NoteUncalibrated = "uncalibrated: a ranking from the description alone"
)

// output is all that a model keeps about one column.
type output struct {
	Name       string      `json:"name"`
	Regressor  *regressor  `json:"regressor"`
	Refinement *refinement `json:"refinement,omitempty"`
	Transform  *transform  `json:"transform,omitempty"`
	// Reach is an interval's half-width in deviations of a rating, or of the score if Latent.
	Reach  float64 `json:"reach"`
	Latent bool    `json:"latent"`
	// Territory is nil for a ranking from a description.
	Territory *territory `json:"territory,omitempty"`
	// Mean and Given describe the ratings, for items of which nothing more is known.
	Mean  float64 `json:"mean"`
	Given Range   `json:"given"`
	Scale *Range  `json:"scale,omitempty"`

	Levels     []float64   `json:"levels,omitempty"`
	Classifier *classifier `json:"classifier,omitempty"`
	// Helpers are the columns whose scores are further parts of the rows.
	Helpers []helper `json:"helpers,omitempty"`
}

// conformal returns the size that 90% of future standardised residuals stay
// within. Too few residuals have no such rank, and are taken to be normal.
// The few parameters were tuned on these same ratings, which is allowed for.
func conformal(z []float64) float64 {
	const coverage, tuned = 0.9, 2.5
	n, sizes := float64(len(z)), slices.Sorted(slices.Values(each(z, math.Abs)))
	rank := int(math.Ceil(coverage * (n + 1)))
	size := sizes[min(rank, len(z))-1]
	if rank > len(z) {
		size = max(size, distuv.StudentsT{Sigma: rootMeanSquare(z), Nu: n - 1}.Quantile((1+coverage)/2))
	}
	return size * (1 + tuned/n)
}

// estimates covers the listed rows. shift, unless nil, is added to the items' scores.
func (o *output) estimates(ctx context.Context, r rows, at []int, shift []float64, intervals bool) ([]Estimate, error) {
	outputs := o.Regressor.Weights.Rows
	if err := memory.Check(fmt.Sprintf("%d estimates of %d numbers", len(at), outputs), 2*8*float64(len(at))*float64(outputs)); err != nil {
		return nil, err
	}
	estimates := make([]Estimate, len(at))
	err := inBlocks(ctx, r, at, func(from int, block rows) error {
		f, err := o.Regressor.forecast(ctx, block, intervals && o.Classifier == nil)
		if err != nil {
			return err
		}
		notes, err := o.notes(ctx, block, f.cutOff)
		if err != nil {
			return err
		}
		scores := firstColumn(f.outputs)
		if o.Refinement.apply(block, scores); shift != nil {
			floats.Add(scores, pick.At(shift, block.items))
		}
		for i, note := range notes {
			if o.Classifier != nil {
				estimates[from+i] = o.Classifier.estimate(f.outputs.Row(i), note)
				continue
			}
			estimates[from+i] = o.estimate(scores[i], f.variance[i], note)
			if o.Levels != nil {
				estimates[from+i].Probabilities = distribution(o.Levels, f.outputs.Row(i)[1:], estimates[from+i].Score)
			}
		}
		return nil
	})
	return estimates, err
}

func (o *output) notes(ctx context.Context, r rows, cutOff []bool) ([]string, error) {
	if o.Territory == nil {
		return slices.Repeat([]string{NoteUncalibrated}, r.len()), nil
	}
	outside, err := o.Territory.outside(ctx, r)
	if err != nil {
		return nil, err
	}
	return tabulate(r.len(), func(i int) string {
		if cutOff != nil && cutOff[i] {
			return NoteCutOff
		} else if outside[i] {
			return NoteUnlike
		}
		return ""
	}), nil
}

func (o *output) estimate(score, variance float64, note string) Estimate {
	if note == NoteUncalibrated {
		return Estimate{Score: score, Low: math.NaN(), High: math.NaN(), Note: note}
	}
	if !o.Latent {
		variance += o.Regressor.Noise
	}
	half, back := o.Reach*math.Sqrt(variance), o.Transform.back
	e := Estimate{Score: back(score), Low: back(score - half), High: back(score + half), Note: note}
	if note == NoteCutOff {
		e.Score = o.Mean
	}
	if note != "" {
		// Any rating that was given is plausible here, and a wild extrapolation is not.
		span := o.Given.Max - o.Given.Min
		e.Score = Range{o.Given.Min - span/2, o.Given.Max + span/2}.clamp(e.Score)
		e.Low = max(min(e.Low, o.Given.Min, e.Score-span/4), o.Given.Min-2*span)
		e.High = min(max(e.High, o.Given.Max, e.Score+span/4), o.Given.Max+2*span)
	}
	if o.Scale != nil {
		e.Score, e.Low, e.High = o.Scale.clamp(e.Score), o.Scale.clamp(e.Low), o.Scale.clamp(e.High)
	}
	return e
}

// Estimates returns an estimate for every item, rated or not.
func (f *Fit) Estimates(ctx context.Context) ([]Estimate, error) {
	return f.EstimatesOf(ctx, f.items.rows.items)
}

// EstimatesOf returns the estimates of the listed items.
func (f *Fit) EstimatesOf(ctx context.Context, items []int) ([]Estimate, error) {
	return f.output.estimates(ctx, f.items.rows, items, f.shift, true)
}
