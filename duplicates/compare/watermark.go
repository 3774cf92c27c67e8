package compare

import (
	"image"
	"math"
	"slices"

	"facefold/duplicates/internal/plane"
	"facefold/internal/seq"
)

// watermarks tells which of the two pictures has one, and whether that explains every change. A watermark adds fine
// strokes to a photograph, as a line of lettering, in a corner, or all over. On a form, what is added is the content.
func (d details) watermarks(isDrawn bool) (marked [2]bool, isExplained bool) {
	const leastBusy, leastLikeness, leastAdded = 0.15, 0.95, 2
	if len(d.changed) == 0 {
		return marked, true
	}
	if isDrawn || d.busy < leastBusy || d.likeness < leastLikeness {
		return marked, false
	}
	strokes := d.inChanged(d.a.Band(0, 1), d.b.Band(0, 1))
	marked = [2]bool{strokes.aa > leastAdded*strokes.bb, strokes.bb > leastAdded*strokes.aa}
	if marked == [2]bool{} {
		return marked, false
	}
	clean := d.a
	hasEdgeOfItsOwn := func(w window) bool { return w.aa > 2*w.bb }
	if marked[0] {
		clean = d.b
		hasEdgeOfItsOwn = func(w window) bool { return w.bb > 2*w.aa }
	}
	if len(seq.Filter(d.changed, hasEdgeOfItsOwn)) > len(d.changed)/25 {
		return marked, false
	}
	cells, grid := d.coarseCells()
	isShaped := liesInCorner(cells, grid) || d.hasThinStrokes() && (isLine(cells, grid) || isAllOver(cells, grid))
	return marked, isShaped && !d.isErased(clean)
}

// zoom is how many times as large the pictures are as those for which a watermark's measures are stated.
func (d details) zoom() float64 {
	const usualSide = 500
	return max(math.Sqrt(float64(len(d.a.Pix)))/usualSide, 1)
}

// coarseCells returns where the pictures differ, on a grid so coarse that the letters of a line join.
func (d details) coarseCells() (cells []image.Point, grid image.Point) {
	factor := int(d.zoom() + 0.5)
	reach := factor / 2
	for _, w := range d.changed {
		for _, step := range [4]image.Point{{-1, -1}, {-1, 1}, {1, -1}, {1, 1}} {
			cells = append(cells, w.cell.Add(step.Mul(reach)).Div(factor))
		}
	}
	_, cells = seq.Index(cells)
	return cells, d.a.Size().Div(detailCell * factor)
}

// isErased tells whether the picture without the strokes is much smoother there than right beside them.
// Then it is the one that was changed: blurred, painted over or damaged.
func (d details) isErased(clean plane.Plane) bool {
	const reach, leastShare, rounding = 3, 0.3, 0.15
	isChanged := seq.Set(seq.Map(d.changed, func(w window) image.Point { return w.cell }))
	grain := clean.Band(0, 1)
	var inside, beside []window
	for _, w := range windowsOf(grain, grain, plane.Identity, detailCell) {
		isChangedAt := func(step image.Point) bool { return isChanged[w.cell.Add(step)] }
		if isChanged[w.cell] {
			inside = append(inside, w)
		} else if slices.ContainsFunc([]image.Point{{0, reach}, {0, -reach}, {reach, 0}, {-reach, 0}}, isChangedAt) {
			beside = append(beside, w)
		}
	}
	const smoothest = 0.2 // since the windows at the rim reach beyond the patch
	return quantile(inside, smoothest, window.energy)+rounding < leastShare*quantile(beside, smoothest, window.energy)
}

// inChanged sums two planes' windows where the pictures differ.
func (d details) inChanged(a, b plane.Plane) window {
	isChanged := seq.Set(seq.Map(d.changed, func(w window) image.Point { return w.cell }))
	all := windowsOf(a, b, plane.Identity, detailCell)
	return sumOf(seq.Filter(all, func(w window) bool { return isChanged[w.cell] }))
}

// hasThinStrokes tells lettering from a thing that has come into view. Strokes are thin beside the picture's size.
func (d details) hasThinStrokes() bool {
	const leastFine = 0.12
	stroke := d.zoom()
	difference := d.a.Minus(d.b)
	energies := d.inChanged(difference.Band(0, stroke), difference.Blurred(2*stroke))
	return energies.aa > leastFine*energies.bb
}

func isAllOver(cells []image.Point, grid image.Point) bool {
	const leastShare = 0.1
	return float64(len(cells)) > leastShare*float64(grid.X*grid.Y)
}

func liesInCorner(cells []image.Point, grid image.Point) bool {
	reach := image.Pt(grid.X*3/10, grid.Y/5)
	low, high := cells[0], cells[0]
	for _, cell := range cells {
		low = image.Pt(min(low.X, cell.X), min(low.Y, cell.Y))
		high = image.Pt(max(high.X, cell.X), max(high.Y, cell.Y))
	}
	return (high.X < reach.X || low.X >= grid.X-reach.X) && (high.Y < reach.Y || low.Y >= grid.Y-reach.Y)
}

// isLine tells whether the cells form one long band without gaps, at any angle. Two eyes leave a gap.
func isLine(cells []image.Point, grid image.Point) bool {
	const leastLength, leastSlenderness, leastFilled = 0.12, 2.4, 0.88
	xs := seq.Map(cells, func(cell image.Point) float32 { return float32(cell.X) })
	ys := seq.Map(cells, func(cell image.Point) float32 { return float32(cell.Y) })
	m := plane.MomentsOf(xs, ys)
	sin, cos := math.Sincos(math.Atan2(2*m.AB, m.AA-m.BB) / 2)
	// A band's variance is a twelfth of its side squared, and each cell has a side of 1.
	length := math.Sqrt(12*(m.AA*cos*cos+2*m.AB*sin*cos+m.BB*sin*sin) + 1)
	thickness := math.Sqrt(12*(m.AA*sin*sin-2*m.AB*sin*cos+m.BB*cos*cos) + 1)
	places := seq.Distinct(seq.Map(cells, func(cell image.Point) int {
		return int(math.Round(float64(cell.X)*cos + float64(cell.Y)*sin))
	}))
	filled := float64(len(places)) / float64(places[len(places)-1]-places[0]+1)
	isLong := length > leastLength*float64(min(grid.X, grid.Y)) && length > leastSlenderness*thickness
	return isLong && filled >= leastFilled
}
