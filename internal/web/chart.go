package web

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// chart is what templates/chart.html draws, in its own pixels.
type chart struct {
	Width, Height, Left, Right, Bottom, Radius float64
	XLabel, YLabel                             string
	XTicks, YTicks                             []tick
	Dots                                       []dot
	Joined                                     bool  // a line runs through the dots
	Guide                                      []dot // the ends of a dashed line, or nil
}

type tick struct {
	At    float64
	Label string
}

type dot struct {
	X, Y          float64
	Label, Colour string
}

// newChart scales the dots, and the guide if there is one, from their own
// units into a frame. Without labels it has no axes.
func newChart(width, height float64, xLabel, yLabel string, dots, guide []dot) *chart {
	c := &chart{Width: width, Height: height, Left: 32, Right: width - 8, Bottom: height - 32, Radius: 3, XLabel: xLabel, YLabel: yLabel}
	top := 24.0
	if xLabel == "" {
		c.Left, c.Bottom, top = 8, height-8, 8
	}
	all := slices.Concat(dots, guide)
	x, xTicks := axis(all, func(d dot) float64 { return d.X }, c.Left, c.Right)
	y, yTicks := axis(all, func(d dot) float64 { return d.Y }, c.Bottom, top)
	if xLabel != "" {
		c.XTicks, c.YTicks = xTicks, yTicks
	}
	for i, d := range all {
		all[i].X, all[i].Y = x(d.X), y(d.Y)
	}
	c.Dots, c.Guide = all[:len(dots)], all[len(dots):]
	return c
}

// axis maps the dots' values onto the pixels from one end to the other, and puts ticks at round numbers.
func axis(dots []dot, value func(dot) float64, from, to float64) (func(float64) float64, []tick) {
	byValue := func(a, b dot) int { return cmp.Compare(value(a), value(b)) }
	low, high := value(slices.MinFunc(dots, byValue)), value(slices.MaxFunc(dots, byValue))
	if low == high {
		low, high = low-0.5, high+0.5
	}
	margin := (high - low) / 30
	low, high = low-margin, high+margin
	place := func(v float64) float64 { return math.Round(10*(from+(to-from)*(v-low)/(high-low))) / 10 }

	const mostTicks = 6
	step := math.Pow(10, math.Floor(math.Log10((high-low)/mostTicks)))
	for _, factor := range []float64{2, 2.5, 2} { // 1, 2, 5, 10
		if (high-low)/step > mostTicks {
			step *= factor
		}
	}
	var ticks []tick
	for i := range mostTicks + 1 {
		if v := (math.Ceil(low/step) + float64(i)) * step; v <= high {
			ticks = append(ticks, tick{place(v), formatRating(v)})
		}
	}
	return place, ticks
}

// CurvePoint is the accuracy that a number of ratings gives.
type CurvePoint struct {
	Ratings     int
	Correlation float64
}

// curveChart returns nil until there is a line to draw.
func curveChart(width, height float64, curve []CurvePoint) *chart {
	if len(curve) < 2 {
		return nil
	}
	dots := make([]dot, len(curve))
	for i, point := range curve {
		dots[i] = dot{X: float64(point.Ratings), Y: point.Correlation, Label: fmt.Sprintf("%.2f from %d ratings", point.Correlation, point.Ratings)}
	}
	perfect := []dot{{X: 0, Y: 1}, {X: dots[len(dots)-1].X, Y: 1}}
	c := newChart(width, height, "ratings", "correlation", dots, perfect)
	c.Joined = true
	return c
}

// curveAdvice says what the last third or more of the ratings added.
func curveAdvice(curve []CurvePoint) string {
	const fewestToJudge, worthwhile = 40, 0.01
	if len(curve) < 2 {
		return ""
	}
	last, half := curve[len(curve)-1], curve[0]
	for _, point := range curve {
		if 3*point.Ratings <= 2*last.Ratings {
			half = point
		}
	}
	switch gain := last.Correlation - half.Correlation; {
	case last.Ratings < fewestToJudge:
		return "It is too early to tell how much more ratings will help."
	case last.Correlation < 2/math.Sqrt(float64(last.Ratings)):
		return "So far the curve is no higher than chance."
	case gain >= worthwhile:
		return fmt.Sprintf("More ratings still help: the last %d added %.2f.", last.Ratings-half.Ratings, gain)
	default:
		return fmt.Sprintf("The curve has levelled off: the last %d ratings added less than %.2f.", last.Ratings-half.Ratings, worthwhile)
	}
}
