package likelihood

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"facefold/internal/seq"
	"facefold/score/internal/stats"
)

// Worth is the posterior of the correlation between the scores and the strengths, over a whole collection.
type Worth struct {
	// NoSignal is the probability that the features tell nothing.
	NoSignal float64
	// Reliability is the strengths' share of the variance in what a person sees at one moment.
	Reliability float64
	// Spread is the scores' standard deviation.
	Spread float64
	// If the features tell something, each of the correlations has its weight.
	correlations, weights []float64
	// The strengths have each of these standard deviations with its chance.
	strengthSDs, chances []float64
}

// Part is some of a collection's items. Those that suggestions leave have less varied scores, and smaller errors.
type Part struct {
	// Spread is the standard deviation of their scores, and Doubt the variance of what those miss.
	// Both are relative to the whole collection's.
	Spread, Doubt float64
}

// Whole is the part that has all the items.
var Whole = Part{Spread: 1, Doubt: 1}

// Worth takes the standard deviation of the whole collection's scores. It is nil if the check cannot tell.
//
// The share of the pairs that come out right depends on how close the pairs were. How fast the chance of a win
// rises with the lead does not. With the scores' spread, that gives their correlation with what a person sees
// at one moment, and the person's reliability then gives that with the strengths.
func (c Check) Worth(spread float64) *Worth {
	const steps, most = 48, 0.94
	if c.variances == nil {
		return nil
	}
	seen := stats.Curve{X: seq.Tabulate(steps+1, func(step int) float64 { return most * float64(step) / steps })}
	seen.Y = seq.Map(seen.X, func(correlation float64) float64 { return c.logLikelihood(Gain(correlation, spread)) })

	// The evidence counts only as far as the held-out comparisons bear it out.
	const borneOut = 1.5 // standard errors
	w := &Worth{
		NoSignal:     1 - (1-c.noSignal)*stats.Clamp(c.Significance()/borneOut, 0, 1),
		Spread:       spread,
		correlations: seen.X[1:],
		weights:      make([]float64, steps),
	}
	var logEvidence, logChances, reliabilities []float64
	for _, v := range c.variances {
		reliability := reliabilityOf(v.variance)
		fits := seq.Map(w.correlations, func(r float64) float64 { return v.logWeight + seen.At(r*math.Sqrt(reliability)) })
		// The comparisons rule out a variance too small for what the scores explain. Among the others, only the
		// correlation's prior would choose, so each is judged at its best correlation.
		logChances = append(logChances, floats.Max(fits))
		w.strengthSDs = append(w.strengthSDs, math.Sqrt(v.variance))
		for at, r := range w.correlations {
			// The prior is uniform in the information −log(1 − r²) that the scores have of the strengths.
			logEvidence = append(logEvidence, fits[at]+math.Log(r/(1-r*r)))
			reliabilities = append(reliabilities, reliability)
		}
	}
	joint := normalized(logEvidence)
	for at, weight := range joint {
		w.weights[at%steps] += weight
	}
	w.Reliability, w.chances = stat.Mean(reliabilities, joint), normalized(logChances)
	return w
}

// Correlation is the one to expect within a part.
func (w *Worth) Correlation(p Part) float64 {
	return (1 - w.NoSignal) * stat.Mean(seq.Map(w.correlations, p.correlation), w.weights)
}

// Interval holds the correlation within a part with a probability of 95% or more, and holds the expected one.
// Its upper end takes it that the features tell something, since a few answers that show nothing rule out nothing.
func (w *Worth) Interval(p Part) (low, high float64) {
	expected := w.Correlation(p)
	high = p.correlation(stat.Quantile(0.975, stat.Empirical, w.correlations, w.weights))
	return min(p.correlation(w.quantile(0.025)), expected), max(high, expected)
}

// ErrorSD is the standard deviation to expect of a part's strengths about their scores.
func (w *Worth) ErrorSD(p Part) float64 {
	// The posterior has a long tail toward 0, which would make every interval too wide, so this takes its median.
	// Near 1 it rests mostly on the usual reliability, and would give a steadier rater intervals that are too narrow.
	const mostTrusted = 0.88
	r := min(w.quantile(0.5), mostTrusted)
	return floats.Dot(w.chances, seq.Map(w.strengthSDs, func(sd float64) float64 {
		// The scores miss a share of the strengths, and may be too small or too large for the share that they have.
		missed := p.Doubt * (1 - r*r) * sd * sd
		return math.Sqrt(missed + stats.Square(p.Spread*(r*sd-w.Spread)))
	}))
}

func (w *Worth) quantile(p float64) float64 {
	if p <= w.NoSignal {
		return 0
	}
	return stat.Quantile((p-w.NoSignal)/(1-w.NoSignal), stat.Empirical, w.correlations, w.weights)
}

// correlation is the part's, if the whole collection's is r.
func (p Part) correlation(r float64) float64 {
	return r * p.Spread / math.Sqrt(stats.Square(r*p.Spread)+p.Doubt*(1-r*r))
}
