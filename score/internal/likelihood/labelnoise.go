package likelihood

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/score/internal/calibrate"
	"facefold/score/internal/gp"
	"facefold/score/internal/stats"
)

// labelNoise tells wrong labels from doubtful items. It is a mixture over an item's true class: the held-out output
// of a class is normal about one mean for its members and another for the rest, and a label is that class or a mistake.
// Clear classes have outputs in clusters, which shows the mistakes among them.
// Overlapping ones need none to be explained.
type labelNoise struct {
	// A class's log odds are its output times the slope, plus the intercept.
	slopes, intercepts []float64
	// mistakes holds each true class's share of wrong labels.
	mistakes []float64
}

// learnMistakes returns the mixture, and the held-out outputs that it is about.
// Wrong labels blur their neighbours' outputs, so those are smoothed again from each item's likeliest class.
// The prior stays as it was tuned, since tuning it again would double an audit's time.
func learnMistakes(ctx context.Context, t Training, given [][]int, smooth gp.Smoother) (labelNoise, matrix.F64, error) {
	const worthRelearning = 0.02 // as a share of the labels
	labels, outputs := t.Observations.Y, t.Posterior.HeldOut
	noise := newLabelNoise(outputs, labels, given)
	likeliest, wrong := matrix.New[float64](labels.Rows, labels.Cols), 0.0
	for i := range given {
		class := floats.MaxIdx(noise.logOdds(outputs.Row(i), given[i]))
		likeliest.Set(i, class, 1)
		wrong += stats.Indicator(labels.At(i, class) == 0)
	}
	if wrong < worthRelearning*float64(len(given)) {
		return noise, outputs, nil
	}
	outputs, err := smooth(ctx, likeliest)
	if err != nil {
		return noise, outputs, err
	}
	return newLabelNoise(outputs, labels, given), outputs, nil
}

// newLabelNoise fits the mixture by expectation maximisation. given has the classes that each item was given.
func newLabelNoise(heldOut, labels matrix.F64, given [][]int) labelNoise {
	const rounds, softRounds, firstMistakes, mostCells = 25, 3, 0.05, 200_000
	classes := labels.Cols
	sample := seq.Spaced(seq.UpTo(len(given)), max(mostCells/classes, 2*classes))
	outputs, members := heldOut.Gather(sample), labels.Gather(sample)
	given = seq.At(given, sample)
	n := labelNoise{mistakes: slices.Repeat([]float64{firstMistakes}, classes)}
	for round := range rounds + softRounds {
		if round < rounds {
			n.fitOutputs(outputs, members)
		} else {
			n.soften(outputs, given)
		}
		for i, labels := range given {
			copy(members.Row(i), n.posterior(outputs.Row(i), labels))
		}
		n.fitMistakes(members, given)
	}
	return n
}

// soften scales the log odds to predict the labels best. Real outputs have longer tails than the mixture's,
// which would take the items near a border for mistakes.
func (n *labelNoise) soften(outputs matrix.F64, given [][]int) {
	scaled := func(factor float64) labelNoise {
		times := func(values []float64) []float64 { return floats.ScaleTo(make([]float64, len(values)), factor, values) }
		return labelNoise{times(n.slopes), times(n.intercepts), n.mistakes}
	}
	best, _ := stats.Minimize(func(logFactor float64) (loss float64) {
		candidate := scaled(math.Exp(logFactor))
		for i, labels := range given {
			loss += floats.LogSumExp(
				candidate.logOdds(outputs.Row(i), nil),
			) - floats.LogSumExp(
				candidate.logOdds(outputs.Row(i), labels),
			)
		}
		return loss
	}, -1.5, 0, 3, 2)
	*n = scaled(math.Exp(best))
}

// fitOutputs takes each item's probabilities of the true classes.
func (n *labelNoise) fitOutputs(outputs, members matrix.F64) {
	const leastVariance = 0.05 * 0.05
	items, classes := float64(outputs.Rows), float64(outputs.Cols)
	n.slopes, n.intercepts = make([]float64, outputs.Cols), make([]float64, outputs.Cols)
	for class := range outputs.Cols {
		x, weights := outputs.Col(class), members.Col(class)
		count, sum := floats.Sum(weights)+1e-9, linalg.Dot(weights, x)
		inside, outside := sum/count, (floats.Sum(x)-sum)/max(items-count, 1e-9)
		squares := linalg.Dot(x, x) - count*inside*inside - (items-count)*outside*outside
		// The outputs sum to 1, so one class's worth of what they say is said twice.
		n.slopes[class] = max(inside-outside, 0) / max(squares/items, leastVariance) * (classes - 1) / classes
		n.intercepts[class] = math.Log(count) - n.slopes[class]*(inside+outside)/2
	}
}

// fitMistakes shrinks each class's share toward that of all, and that toward none.
func (n *labelNoise) fitMistakes(members matrix.F64, given [][]int) {
	const worth, most = 10, 0.45
	wrong, all := make([]float64, members.Cols), make([]float64, members.Cols)
	for i, labels := range given {
		for _, label := range labels {
			linalg.Axpy(1, members.Row(i), all)
			linalg.Axpy(1, members.Row(i), wrong)
			wrong[label] -= members.At(i, label)
		}
	}
	usual := (floats.Sum(wrong) + 0.1) / (floats.Sum(all) + worth)
	for class := range n.mistakes {
		n.mistakes[class] = min((wrong[class]+worth*usual)/(all[class]+worth), most)
	}
}

// posterior returns the probability of each true class.
func (n labelNoise) posterior(outputs []float64, labels []int) []float64 {
	return calibrate.Probabilities(n.logOdds(outputs, labels), 1)
}

// logOdds returns those of each true class, plus the log probability of the labels given that class.
func (n labelNoise) logOdds(outputs []float64, labels []int) []float64 {
	logits := floats.MulTo(make([]float64, len(outputs)), outputs, n.slopes)
	floats.Add(logits, n.intercepts)
	others := float64(len(logits) - 1)
	for class, mistakes := range n.mistakes {
		logits[class] += float64(len(labels)) * math.Log(mistakes/others)
	}
	for _, label := range labels {
		logits[label] += math.Log((1 - n.mistakes[label]) * others / n.mistakes[label])
	}
	return logits
}

// review judges one of an item's labels. Its surprise is the normal deviate that has the same likelihood ratio.
func (n labelNoise) review(outputs []float64, labels []int, label int, classes []string) Review {
	// Where a class gets other labels this often, the classes are mixed by nature and not by mistake.
	const mixed = 0.38
	at := slices.Index(labels, label)
	others := slices.Concat(labels[:at], labels[at+1:])
	expected := n.posterior(outputs, others)
	best := floats.MaxIdx(expected)
	review := Review{
		Class: classes[label], ExpectedClass: classes[best],
		Surprise: math.Sqrt(2 * math.Log(expected[best]/max(expected[label], 1e-100))),
	}
	if best != label && n.mistakes[best] < mixed {
		review.Doubt = 1 - n.posterior(outputs, labels)[label]
	}
	return review
}
