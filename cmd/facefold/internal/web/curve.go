package web

import (
	"fmt"
	"html/template"
	"math"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"

	"facefold/cmd/facefold/internal/chart"
	"facefold/internal/seq"
	"facefold/score"
)

// guide returns a dashed line between two points.
func guide(from, to plotter.XY) *plotter.Line {
	line := chart.Line(plotter.XYs{from, to}, 0)
	line.Width, line.Dashes = 1, []vg.Length{4, 4}
	return line
}

// curveChart is empty until there is a line to draw.
func curveChart(width, height vg.Length, curve []score.CurvePoint) template.HTML {
	if len(curve) < 2 {
		return ""
	}
	points := seq.Map(curve, func(point score.CurvePoint) plotter.XY { return plotter.XY{X: float64(point.Ratings), Y: point.PC} })
	p := chart.New("", "answers", "correlation")
	p.Add(guide(plotter.XY{Y: 1}, plotter.XY{X: points[len(points)-1].X, Y: 1}), chart.Line(points, 0))
	return chart.Inline(p, width, height, 3, seq.Map(points, func(point plotter.XY) chart.Dot {
		return chart.Dot{X: point.X, Y: point.Y, Label: fmt.Sprintf("%.2f from %.0f answers", point.Y, point.X)}
	}))
}

// curveAdvice says what the last third or more of the ratings added.
func curveAdvice(curve []score.CurvePoint) string {
	const fewestToJudge, fewestToStop, worthwhile = 40, 300, 0.01
	if len(curve) < 2 {
		return ""
	}
	last, half := curve[len(curve)-1], curve[0]
	for _, point := range curve {
		if 3*point.Ratings <= 2*last.Ratings {
			half = point
		}
	}
	switch gain := last.PC - half.PC; {
	case last.Ratings < fewestToJudge:
		return "It is too early to tell how much more answers will help."
	case last.PC < 2/math.Sqrt(float64(last.Ratings)):
		return "So far the curve is no higher than chance."
	case gain >= worthwhile:
		return fmt.Sprintf("More answers still help: the last %d added %.2f.", last.Ratings-half.Ratings, gain)
	case last.Ratings < fewestToStop: // a curve from so few is often flat by chance, and then climbs on
		return fmt.Sprintf(
			"The last %d answers added little, but it takes a few hundred to tell whether more would.",
			last.Ratings-half.Ratings,
		)
	default:
		return fmt.Sprintf(
			"The curve has levelled off: the last %d answers added less than %.2f.",
			last.Ratings-half.Ratings,
			worthwhile,
		)
	}
}
