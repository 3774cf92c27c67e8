package prior

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"facefold/internal/seq"
	"facefold/score/internal/gp"
	"facefold/score/internal/preprocess"
	"facefold/score/internal/stats"
)

// A description is as good as so many ratings that correlate with it so well.
const descriptionWorth, descriptionCorrelation = 12, 0.8

// descriptionShare fades as the ratings come in. From 45 on, an axis counts only as far as they favour it.
func descriptionShare(ratings float64) float64 { return stats.Clamp((45-ratings)/30, 0, 1) }

// Tune tunes a method about any trend.
func (c *Collection) Tune(ctx context.Context, method Method, o gp.Observations) (Tuned, error) {
	trend := c.describedTrend(o)
	tuned, err := method.Tune(ctx, c, c.Detrended(o, trend))
	if trend == nil || err != nil {
		return tuned, err
	}
	// A few ratings cannot tell noise from detail, and must not undo the trend by taking it for detail.
	if exact, ok := tuned.Prior.(gp.Exact); ok && !c.ByHand.has(Noise) {
		variance := 1 - math.Exp(-2*floats.Sum(exact.Rates))
		doubt := stats.Square(descriptionWorth/float64(o.Len())) * descriptionShare(float64(o.Len()))
		exact.Noise += variance * doubt
		tuned.Prior = exact
	}
	tuned.Prior = gp.Trended{Prior: tuned.Prior, Trend: trend}
	return tuned, nil
}

// describedTrend expects the score to rise along the axes, until the ratings outweigh that. It is nil without axes.
func (c *Collection) describedTrend(o gp.Observations) gp.Trend {
	axes := float64(len(c.Of(preprocess.AxisProjection)))
	if axes == 0 || o.OneHot || descriptionShare(float64(len(seq.Distinct(o.Groups)))) == 0 {
		return nil
	}
	trend := gp.Trend(seq.Map(c.Blocks, func(b preprocess.Block) float64 { return stats.Indicator(b.Kind == preprocess.AxisProjection) / axes }))
	n, y := float64(len(seq.Distinct(o.Groups))), o.Y.Col(0)
	correlation := (descriptionWorth*descriptionCorrelation + (n-2)*stats.Correlation(trend.At(c.Gather(o.Items)), y)) / (descriptionWorth + n - 2)
	return seq.Map(trend, func(share float64) float64 {
		return share * correlation * stat.StdDev(y, nil) * descriptionShare(n)
	})
}
