package score

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"facefold/internal/linalg"
	"facefold/matrix"
)

// refinement corrects the regressor's scores with what their held-out errors
// show. It draws on a graph learned with the model: items are neighbours there
// if they look alike and also score alike. Unrated items are its nodes, so a
// score moves toward where the collection is dense.
type refinement struct {
	// Center and Spread standardise a score to z.
	Center float64 `json:"center"`
	Spread float64 `json:"spread"`
	// Nodes are items' leading components, and NodeScores their z. There may be none.
	Nodes      matrix.F64 `json:"nodes"`
	NodeScores []float64  `json:"node_scores"`
	// Weights apply to the terms, and give the correction in z.
	Weights []float64 `json:"weights"`
}

// likeness returns how unlike each row is to each node, as a negative squared distance.
func (c *refinement) likeness(r rows) matrix.F64 {
	if c.Nodes.Rows == 0 {
		return matrix.New[float64](r.len(), 0)
	}
	x := matrix.Convert[float64](r.parts[r.views])
	likeness := linalg.MulT(x, c.Nodes)
	linalg.Scale(2, likeness.Data)
	addToRows(likeness, -1, squaredLengths(c.Nodes))
	return likeness // less ‖x‖², which is the same along a row
}

// terms returns the pull of the learned graph, z, and a few bumps along z. It overwrites likeness.
func terms(z float64, likeness, nodeScores []float64) []float64 {
	const bandwidth = 0.3
	within, pull := Range{-3, 3}.clamp(z), 0.0
	if len(nodeScores) > 0 {
		nearest := math.Inf(-1)
		for j, other := range nodeScores {
			if likeness[j] = (likeness[j] - square(other-z)) / bandwidth; likeness[j] > nearest {
				nearest = likeness[j]
			}
		}
		for j := range likeness {
			likeness[j] -= nearest
		}
		linalg.Exp(likeness)
		pull = Range{-0.5, 0.5}.clamp(linalg.Dot(likeness, nodeScores)/sum(likeness) - z)
	}
	all := []float64{pull, within}
	for _, knot := range []float64{-2, -1, 0, 1, 2} {
		all = append(all, math.Exp(-square(within-knot)))
	}
	return all
}

// apply corrects the scores of the rows in place. A nil refinement does nothing.
func (c *refinement) apply(r rows, scores []float64) {
	if c == nil {
		return
	}
	likeness := c.likeness(r)
	for i, score := range scores {
		scores[i] += c.Spread * linalg.Dot(c.Weights, terms((score-c.Center)/c.Spread, likeness.Row(i), c.NodeScores))
	}
}

// refine sets the held-out scores, and the refinement if the ratings support one.
func (f *Fit) refine(ctx context.Context) error {
	// With little signal, a held-out score mostly echoes, in reverse, the rating that was left out.
	const fewest, leastCorrelation = 20, 0.6
	settings, y := f.items.settings, firstColumn(f.seen.y)
	f.heldOut = firstColumn(f.solution.heldOut)
	learned := settings.uses(LearnedGraph) && f.learner.method == Kernel
	if !learned && !settings.Extremes || len(y) < fewest || correlation(y, f.heldOut) < leastCorrelation {
		return nil
	}
	c := &refinement{}
	c.Center, c.Spread = stat.MeanStdDev(f.heldOut, nil)
	x, err := f.heldOutTerms(ctx, c, learned)
	if err != nil {
		return err
	}
	errs := each(minus(y, f.heldOut), func(e float64) float64 { return e / c.Spread })
	// Each weight's prior: the pull is usually worth following a little, and the bumps are a share of the error.
	spread := robustSpread(errs) + 1e-9
	usual, penalty := make([]float64, x.Cols), slices.Repeat([]float64{1 / square(0.25)}, x.Cols)
	usual[0], penalty[0], penalty[1] = min(spread, 0.4), 1/square(0.5), 1/square(0.05)
	weights := f.refinementWeights(y)
	if settings.Extremes {
		penalty[1] = 1
	}
	target := tabulate(len(y), func(i int) float64 { return weights[i] * (errs[i] - linalg.Dot(usual, x.Row(i))) })
	var left []float64
	if c.Weights, left, err = ridge(scaleRows(x, func(i int) float64 { return weights[i] }), target, penalty); err != nil {
		return err
	}
	linalg.Axpy(1, usual, c.Weights)
	f.output.Refinement = c
	f.heldOut = tabulate(len(y), func(i int) float64 { return y[i] - c.Spread*left[i]/weights[i] })
	return nil
}

// refinementWeights returns the root of each observation's weight.
func (f *Fit) refinementWeights(y []float64) []float64 {
	const tenth, extremeWeight = 0.1, 5
	middle, trusted := Range{quantile(tenth, y), quantile(1-tenth, y)}, f.trusted().noise
	return tabulate(len(y), func(i int) float64 {
		weight := f.seen.noise[i] / trusted[i]
		if f.items.settings.Extremes && (y[i] <= middle.Min || y[i] >= middle.Max) {
			weight *= extremeWeight
		}
		return math.Sqrt(weight)
	})
}

// heldOutTerms chooses the nodes, and returns each observation's terms as they would be without its group.
func (f *Fit) heldOutTerms(ctx context.Context, c *refinement, learned bool) (matrix.F64, error) {
	// Many ratings say all that the unrated items would.
	const mostRatings, nodeCount = 1000, 1500
	it, rated := f.items, f.items.rows.gather(f.seen.items)
	standardize := func(score float64) float64 { return (score - c.Center) / c.Spread }
	influence := matrix.New[float64](rated.len(), 0)
	if learned && it.space.LeadingScale > 0 && f.seen.len() <= mostRatings && it.Len() >= 2*f.seen.len() {
		nodes, err := f.solution.project(ctx, it.rows.gather(it.sample(nodeCount)))
		if err != nil {
			return influence, err
		}
		own, err := f.solution.project(ctx, rated)
		if err != nil {
			return influence, err
		}
		c.Nodes, c.NodeScores = matrix.Convert[float64](nodes.rows.parts[rated.views]), each(nodes.scores, standardize)
		influence = f.solution.covariance(own, nodes)
	}
	likeness, noise := c.likeness(rated), f.trusted().noise
	x := make([][]float64, rated.len())
	_, groups := number(f.seen.groups)
	for _, members := range groups {
		// Leaving a group out is the same as giving it its held-out scores for ratings.
		without := slices.Clone(c.NodeScores)
		for _, i := range members {
			linalg.Axpy((f.heldOut[i]-f.seen.y.At(i, 0))/(c.Spread*f.solution.Noise*noise[i]), influence.Row(i), without)
		}
		for _, i := range members {
			x[i] = terms(standardize(f.heldOut[i]), likeness.Row(i), without)
		}
	}
	return matrix.F64{Rows: len(x), Cols: len(x[0]), Data: slices.Concat(x...)}, nil
}
