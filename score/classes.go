package score

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"facefold/internal/linalg"
	"facefold/internal/pick"
	"facefold/matrix"
)

// classifier turns the outputs for one-hot targets into probabilities.
type classifier struct {
	Classes   []string  `json:"classes"`
	Shares    []float64 `json:"shares"` // among the rated items
	Sharpness float64   `json:"sharpness"`
}

func softmax(values []float64, sharpness float64) []float64 {
	top := slices.Max(values)
	shares := each(values, func(value float64) float64 { return math.Exp(sharpness * (value - top)) })
	linalg.Scale(1/sum(shares), shares)
	return shares
}

func (c *classifier) estimate(outputs []float64, note string) Estimate {
	probabilities := softmax(outputs, c.Sharpness)
	if note != "" {
		// Keep the best guess, but little of the confidence.
		const kept = 0.25
		linalg.Scale(kept, probabilities)
		floats.AddConst((1-kept)/float64(len(probabilities)), probabilities)
	}
	if note == NoteCutOff {
		probabilities = slices.Clone(c.Shares)
	}
	best := floats.MaxIdx(probabilities)
	return Estimate{Score: probabilities[best], Low: math.NaN(), High: math.NaN(), Class: c.Classes[best], Probabilities: probabilities, Note: note}
}

func (f *Fit) fitClasses(ctx context.Context) error {
	c := &classifier{Classes: slices.Compact(slices.Sorted(slices.Values(f.ratings.Classes)))}
	const mostClasses = 5000
	if len(c.Classes) > mostClasses {
		return fmt.Errorf("there are %d different classes, and the limit is %d: is this the right column?", len(c.Classes), mostClasses)
	}
	y := matrix.New[float64](len(f.truths), len(c.Classes))
	for i, truth := range f.truths {
		for _, record := range truth.records {
			class, _ := slices.BinarySearch(c.Classes, f.ratings.Classes[record])
			y.Row(i)[class] += 1 / float64(len(truth.records))
		}
	}
	f.seen.y, f.seen.noise, f.seen.classes = y, ones(y.Rows).Data, true
	if err := f.train(ctx); err != nil {
		return err
	}
	c.Shares, f.output.Classifier = columnMeans(y), c
	// An item can be judged only if another group has its class.
	labels, judged, right := tabulate(y.Rows, func(i int) int { return floats.MaxIdx(y.Row(i)) }), []int{}, 0.0
	_, byClass := number(labels)
	for _, members := range byClass {
		if groups := pick.At(f.seen.groups, members); slices.Min(groups) != slices.Max(groups) {
			judged = append(judged, members...)
		}
	}
	for _, i := range judged {
		right += indicator(floats.MaxIdx(f.solution.heldOut.Row(i)) == labels[i])
	}
	f.summary.Classes = &ClassAccuracy{Classes: len(c.Classes), Judged: len(judged), Right: int(right), Commonest: slices.Max(c.Shares)}
	c.Sharpness = calibrate(f.solution.heldOut.Gather(judged), pick.At(labels, judged))
	return nil
}

// calibrate returns the sharpness of least held-out log loss. One more case is
// taken to be a guess, so that a perfect record does not mean certainty.
func calibrate(heldOut matrix.F64, labels []int) float64 {
	const usual = 4
	if len(labels) == 0 {
		return usual
	}
	doubt := 1 / float64(len(labels)+1)
	logSharpness, _ := minimize(func(logSharpness float64) (loss float64) {
		for i, label := range labels {
			logits := floats.ScaleTo(make([]float64, heldOut.Cols), math.Exp(logSharpness), heldOut.Row(i))
			loss += floats.LogSumExp(logits) - (1-doubt)*logits[label] - doubt*mean(logits)
		}
		return loss
	}, -2, 8, 10, 4)
	return math.Exp(logSharpness)
}
