package calibrate

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"facefold/internal/linalg"
	"facefold/internal/parallel"
	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/score/internal/gp"
	"facefold/score/internal/preprocess"
	"facefold/score/internal/stats"
)

// Correction is a regression of the held-out residuals on a few terms: a smooth
// curve of the score, and its mean shift over a learned graph. That graph joins
// unrated items which look alike and also score alike.
type Correction struct {
	Mean, SD   float64    // standardise a score to z
	Nodes      matrix.F64 // the nodes' leading components; there may be none
	NodeScores []float64  // their z
	Weights    []float64  // of the terms, giving the correction in z
}

// CorrectionTerms is the number of weights.
const CorrectionTerms = 7

// terms returns the mean shift, z, and five radial basis functions of z.
func terms(z, shift float64) [CorrectionTerms]float64 {
	within := stats.Clamp(z, -3, 3)
	all := [CorrectionTerms]float64{shift, within}
	for k, knot := range [...]float64{-2, -1, 0, 1, 2} {
		all[2+k] = math.Exp(-stats.Square(within - knot))
	}
	return all
}

func (c *Correction) standardize(score float64) float64 { return (score - c.Mean) / c.SD }

// apply corrects the first column of means in place. A nil correction does nothing.
func (c *Correction) apply(f preprocess.Features, means matrix.F64) {
	if c == nil {
		return
	}
	scores := seq.Map(means.Col(0), c.standardize)
	for i, shift := range c.meanShifts(f, seq.UpTo(f.Len()), scores, c.NodeScores) {
		all := terms(scores[i], shift)
		means.Row(i)[0] += c.SD * linalg.Dot(c.Weights, all[:])
	}
}

// CorrectionOptions controls [NewCorrection].
type CorrectionOptions struct {
	LearnedGraph bool
	Extremes     bool      // the top and bottom tenths weigh more
	Weights      []float64 // of the observations
}

// NewCorrection returns the correction, or nil if the ratings support none, and the held-out scores after it.
func NewCorrection(ctx context.Context, in gp.Inputs, o gp.Observations, posterior gp.Posterior, options CorrectionOptions) (*Correction, []float64, error) {
	// With little signal, a held-out score is anticorrelated with the rating that was left out.
	const fewest, leastCorrelation = 20, 0.6
	y, heldOut := o.Y.Col(0), posterior.HeldOut.Col(0)
	if !options.LearnedGraph && !options.Extremes || len(y) < fewest || stats.Correlation(y, heldOut) < leastCorrelation {
		return nil, heldOut, nil
	}
	c := &Correction{}
	c.Mean, c.SD = stat.MeanStdDev(heldOut, nil)
	x, err := c.heldOutTerms(ctx, in, o, posterior, options.LearnedGraph)
	if err != nil {
		return nil, nil, err
	}
	residuals := seq.Map(stats.Minus(y, heldOut), func(residual float64) float64 { return residual / c.SD })
	// The weights have a normal prior. Its mean is 0, but for the mean shift, which usually helps a little.
	priorMean, penalty := make([]float64, x.Cols), slices.Repeat([]float64{1 / stats.Square(0.25)}, x.Cols)
	priorMean[0], penalty[0], penalty[1] = min(stats.TrimmedSD(residuals)+1e-9, 0.4), 1/stats.Square(0.5), 1/stats.Square(0.05)
	if options.Extremes {
		penalty[1] = 1
	}
	roots := options.rootWeights(y)
	target := seq.Tabulate(len(y), func(i int) float64 { return roots[i] * (residuals[i] - linalg.Dot(priorMean, x.Row(i))) })
	if c.Weights, residuals, err = stats.Ridge(linalg.ScaleRows(x, func(i int) float64 { return roots[i] }), target, penalty); err != nil {
		return nil, nil, err
	}
	linalg.Axpy(1, priorMean, c.Weights)
	return c, seq.Tabulate(len(y), func(i int) float64 { return y[i] - c.SD*residuals[i]/roots[i] }), nil
}

func (o CorrectionOptions) rootWeights(y []float64) []float64 {
	const tenth, extremeWeight = 0.1, 5
	low, high := stats.Quantile(tenth, y), stats.Quantile(1-tenth, y)
	return seq.Tabulate(len(y), func(i int) float64 {
		if o.Extremes && (y[i] <= low || y[i] >= high) {
			return math.Sqrt(o.Weights[i] * extremeWeight)
		}
		return math.Sqrt(o.Weights[i])
	})
}

// heldOutTerms chooses the nodes, and returns each observation's terms as they would be without its group.
func (c *Correction) heldOutTerms(ctx context.Context, in gp.Inputs, o gp.Observations, posterior gp.Posterior, learnedGraph bool) (matrix.F64, error) {
	const mostRatings = 1000 // with more ratings, unrated items add nothing
	influence := matrix.New[float64](o.Len(), 0)
	if learnedGraph && len(in.Of(preprocess.LeadingComponents)) > 0 && o.Len() <= mostRatings && in.Len() >= 2*o.Len() {
		var err error
		if influence, err = c.chooseNodes(ctx, in, o.Items, posterior.Regressor); err != nil {
			return influence, err
		}
	}
	x := matrix.New[float64](o.Len(), CorrectionTerms)
	_, groups := seq.Group(o.Groups)
	return x, parallel.Blocks(ctx, len(groups), 1, func(group, _ int) {
		members := groups[group]
		// Leaving a group out is the same as giving it its held-out scores for ratings.
		without := slices.Clone(c.NodeScores)
		for _, i := range members {
			linalg.Axpy((posterior.HeldOut.At(i, 0)-o.Y.At(i, 0))/(c.SD*posterior.Noise*o.Noise[i]), influence.Row(i), without)
		}
		scores := seq.Map(members, func(i int) float64 { return c.standardize(posterior.HeldOut.At(i, 0)) })
		for m, shift := range c.meanShifts(in.Features, seq.At(o.Items, members), scores, without) {
			all := terms(scores[m], shift)
			copy(x.Row(members[m]), all[:])
		}
	})
}

// chooseNodes returns the posterior covariance of each rated item with each node.
func (c *Correction) chooseNodes(ctx context.Context, in gp.Inputs, items []int, r *gp.Regressor) (matrix.F64, error) {
	const nodeCount = 1500
	rated, err := r.At(ctx, in, items)
	if err != nil {
		return matrix.F64{}, err
	}
	sample := in.Sample(nodeCount)
	c.Nodes = matrix.Convert[float64](in.Of(preprocess.LeadingComponents)[0].Gather(sample))
	var covariances []matrix.F64
	// The nodes' scaled views are held only a batch at a time.
	for batch := range slices.Chunk(sample, preprocess.BatchRows/2) {
		nodes, err := r.At(ctx, in, batch)
		if err != nil {
			return matrix.F64{}, err
		}
		c.NodeScores = append(c.NodeScores, seq.Map(nodes.Means, c.standardize)...)
		covariances = append(covariances, r.Covariance(rated, nodes))
	}
	return matrix.Beside(covariances...), nil
}
