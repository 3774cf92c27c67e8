package prior

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/score/hyperprior"
	"facefold/score/internal/gp"
	"facefold/score/internal/preprocess"
	"facefold/score/internal/stats"
)

// kernel is Gaussian process regression with a Gaussian kernel, and a length scale for each block of features.
type kernel struct{}

func (kernel) Traits() Traits { return Traits{Name: "kernel", Hyperparameters: []string{Width, Noise}} }

func (kernel) Tune(ctx context.Context, c *Collection, o gp.Observations) (Tuned, error) {
	return c.tuneKernel(ctx, o)
}

// cleanRatings is the log offset of the noise below which ratings are far cleaner than tastes are, as those of a measure may be.
const cleanRatings = -1.1

// tuneExact also returns the share of the noise that families have in common, if the collection has any.
func (c *Collection) tuneExact(ctx context.Context, o gp.Observations) (_ gp.Exact, familyShare, logEvidence float64) {
	objective := c.newObjective(c.hyperpriors(), c.TuningSets(o))
	if leading := len(c.Of(preprocess.ScaledView)); o.OneHot && len(c.Of(preprocess.LeadingComponents)) > 0 {
		// Labels look free of noise, and would narrow it to a spike about each.
		objective.hyperpriors[2+leading] = hyperprior.LogT{}
	}
	offsets := objective.optimize(ctx, objective.bestStart(), 60)
	if c.Hyperpriors().Firm && offsets[1] < cleanRatings {
		offsets = objective.loosened(ctx, offsets)
	}
	if c.dropUnfavoured(objective, offsets) {
		offsets = objective.optimize(ctx, offsets, 30)
	}
	logEvidence = objective.logEvidence(offsets, nil)
	// Many ratings can afford a narrower kernel than a small set shows.
	const largerSetSize = 1500
	if sets := c.Subsets(o, 2, largerSetSize); sets[0].Len() > 2*gp.TuningSetSize && !c.Discrete {
		offsets = c.newObjective(objective.hyperpriors, sets).optimize(ctx, offsets, 10)
	}
	return objective.prior(offsets), objective.familyShare(offsets), logEvidence
}

func (c *Collection) tuneKernel(ctx context.Context, o gp.Observations) (Tuned, error) {
	exact, _, logEvidence := c.tuneExact(ctx, o)
	tuned := c.tunedKernel(exact, logEvidence)
	landmarks := c.Landmarks(o, gp.MostLandmarks)
	if o.Len() <= gp.MostExactRatings && !c.Large && 4*len(landmarks) > o.Len() {
		return tuned, ctx.Err()
	}
	lowRank, err := gp.Nystrom(c.Gather(landmarks), exact.Rates, false)
	lowRank.Noise, lowRank.RetuneNoise = exact.Noise, !c.ByHand.has(Noise)
	tuned.Prior, tuned.Shortcuts = lowRank, []string{fmt.Sprintf("%d landmark columns", len(landmarks))}
	return tuned, err
}

// leadingShare is the leading components' share of the variance.
func (c *Collection) leadingShare() float64 {
	scores := c.PCAScores.Gather(c.Sample(preprocess.BatchRows))
	return stats.Mean(linalg.SquaredNorms(scores.Columns(0, min(scores.Cols, preprocess.LeadingColumns))))
}

// UntunedKernel is the kernel at the centre of its hyperpriors.
func (c *Collection) UntunedKernel() gp.Exact {
	objective := c.newObjective(c.hyperpriors(), nil)
	for b, block := range c.Blocks {
		// An axis would crowd the suggestions along itself, and an auxiliary view counts only once ratings favour it.
		if block.Kind == preprocess.AxisProjection || block.Kind.IsAuxiliary() {
			objective.hyperpriors[2+b] = hyperprior.LogT{}
		}
	}
	return objective.prior(make([]float64, len(objective.hyperpriors)))
}

// Untuned returns [Collection.UntunedKernel] as a candidate beside a tuned prior.
func (c *Collection) Untuned() Tuned { return c.tunedKernel(c.UntunedKernel(), 0) }

func (c *Collection) tunedKernel(exact gp.Exact, logEvidence float64) Tuned {
	viewRates := exact.Rates[:len(c.Of(preprocess.ScaledView))]
	return Tuned{
		Prior: exact, Method: kernel{}, LogEvidence: logEvidence, ViewWeights: c.viewWeights(viewRates), Rates: exact.Rates,
		Hyperparameters: Hyperparameters{Width: c.rate(stats.Mean(viewRates)), Noise: exact.Noise},
	}
}

// hyperpriors are on the overall rate, the noise over that rate, and then each block's weight.
func (c *Collection) hyperpriors() []hyperprior.LogT {
	believed := c.Hyperpriors()
	if len(c.Of(preprocess.ScaledView)) == 1 || c.ViewWeights != nil || !c.LearnViewWeights {
		believed.View = hyperprior.LogT{Location: 1}
	}
	if !c.UseLeading {
		believed.Leading = hyperprior.LogT{}
	}
	if !c.UseAuxiliary {
		believed.Measures = hyperprior.LogT{}
		believed.Embedding = hyperprior.LogT{}
	}
	if !c.UseWords {
		believed.Words = hyperprior.LogT{}
	}
	if c.ByHand.has(Width) {
		believed.Rate = hyperprior.LogT{Location: c.rate(c.ByHand[Width])}
	}
	byKind := map[preprocess.Kind]hyperprior.LogT{
		preprocess.ScaledView:         believed.View,
		preprocess.LeadingComponents:  believed.Leading,
		preprocess.AuxiliaryMeasures:  believed.Measures,
		preprocess.AuxiliaryEmbedding: believed.Embedding,
		preprocess.WordProjections:    believed.Words,
		preprocess.AxisProjection:     believed.Axis,
	}
	all := []hyperprior.LogT{believed.Rate, believed.Noise}
	for _, block := range c.Blocks {
		all = append(all, byKind[block.Kind])
	}
	if c.familyOf != nil {
		all = append(all, familyOdds)
	}
	return all
}

// rate turns a width t₀ into 1/(2·t₀·t), and back. The views have a total variance of 1.
func (c *Collection) rate(width float64) float64 {
	return float64(c.Len()-1) / float64(c.Len()) / (4 * width)
}

// viewRates is the kernel of this width on the views alone.
func (c *Collection) viewRates(width float64) []float64 {
	return slices.Repeat([]float64{c.rate(width)}, len(c.Of(preprocess.ScaledView)))
}

// viewWeights returns each main view's share of the rates, or nil for a lone view.
func (c *Collection) viewWeights(viewRates []float64) []float64 {
	places, views := seq.Index(seq.Map(c.Blocks[:len(viewRates)], func(b preprocess.Block) int { return b.View }))
	if c.ViewWeights != nil || len(views) == 1 {
		return c.ViewWeights
	}
	weights := make([]float64, len(views))
	for b, rate := range viewRates {
		weights[places[b]] += rate / floats.Sum(viewRates)
	}
	return weights
}
