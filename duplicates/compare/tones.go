package compare

import (
	"image"
	"math"

	"facefold/duplicates/internal/plane"
)

// changesTone tells whether one photo is plainly darker, harder, more saturated or tinted. That is another exposure,
// or somebody's work. A grey copy may have any tones, since programs mix the colours differently.
func (p pair) changesTone() bool {
	const mostStep, mostSaturation, faint = 5, 1.25, 3
	if p.a.isGrey != p.b.isGrey {
		return false
	}
	// They are overlaid before they shrink, so that both are averaged over the same places.
	averaged := func(c plane.Channel) (a, b plane.Plane) {
		a, b = p.overlaid(c, image.Pt(2*side, 2*side))
		return a.Resized(image.Pt(side/2, side/2)), b.Resized(image.Pt(side/2, side/2))
	}
	a, b := averaged(plane.Luma)
	gaps := a.Minus(b)
	if math.Sqrt(quantile(windowsOf(gaps, gaps, p.warp, 1), 0.7, window.energy)) > mostStep {
		return true
	}
	var chroma window
	for _, channel := range plane.Chromas {
		a, b := averaged(channel)
		windows := windowsOf(a, b, p.warp, 1)
		chroma.add(sumOf(windows), 1/float64(max(len(windows), 1)))
		gaps := a.Minus(b)
		if math.Sqrt(quantile(windowsOf(gaps, gaps, p.warp, 1), 0.25, window.energy)) > mostStep {
			return true
		}
	}
	saturation := math.Sqrt((chroma.aa + faint*faint) / (chroma.bb + faint*faint))
	return max(saturation, 1/saturation) > mostSaturation
}

// changesColour looks for a small thing in another colour, which neither the luma nor the thumbnails show.
func (p pair) changesColour(size image.Point, marked []window) bool {
	const least, most, beyondUsual = 16, 32, 8
	if p.a.isGrey || p.b.isGrey {
		return false
	}
	cells := size.Div(detailCell)
	if min(cells.X, cells.Y) < 1 {
		return false
	}
	for _, channel := range plane.Chromas {
		a, b := p.overlaid(channel, cells)
		m := plane.MomentsOf(a.Pix, b.Pix)
		gain := min(max(math.Sqrt((m.AA+1)/(m.BB+1)), 0.5), 2) // of the saturation
		gaps := a.Minus(b.Map(func(value float32) float32 { return float32(m.MeanA + gain*(float64(value)-m.MeanB)) }))
		for _, w := range marked {
			for y := max(w.cell.Y-1, 0); y < min(w.cell.Y+3, cells.Y); y++ {
				clear(gaps.Row(y)[max(w.cell.X-1, 0):min(w.cell.X+3, cells.X)])
			}
		}
		windows := windowsOf(gaps, gaps, p.warp, 1)
		usual, worst := math.Sqrt(quantile(windows, 0.5, window.energy)), math.Sqrt(quantile(windows, 1, window.energy))
		if worst > min(max(least, beyondUsual*usual), most) {
			return true
		}
	}
	return false
}
