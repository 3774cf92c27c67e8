package compare

import (
	"image"
	"math"
	"slices"

	"facefold/duplicates/internal/plane"
	"facefold/internal/seq"
)

// watermarksIn is [details.watermarks] at the size for which its measures are stated, where strokes are thin and the
// letters of a line join. Each change that the pictures show at their own size must show there too.
func watermarksIn(a, b plane.Plane, warp plane.Warp, d details) (marked [2]bool, isExplained bool) {
	const usualSide, negligible = 500, 1.3
	zoom := math.Sqrt(float64(len(a.Pix))) / usualSide
	if len(d.changed) == 0 || zoom < negligible {
		return d.watermarks(toneBits(a) < drawingBits)
	}
	size := image.Pt(max(int(float64(a.Width)/zoom), 1), max(int(float64(a.Height)/zoom), 1))
	small := compareDetails(a.Resized(size), b.Resized(size), warp)
	isNearChange := map[image.Point]bool{}
	for _, cell := range small.changedCells() {
		// The reach also covers the edge of the picture, which has no windows.
		const reach = 3
		for y := -reach; y <= reach; y++ {
			for x := -reach; x <= reach; x++ {
				isNearChange[cell.Add(image.Pt(x, y))] = true
			}
		}
	}
	for _, cell := range d.changedCells() {
		if !isNearChange[image.Pt(int(float64(cell.X)/zoom), int(float64(cell.Y)/zoom))] {
			return marked, false
		}
	}
	return small.watermarks(toneBits(a) < drawingBits)
}

func (d details) changedCells() []image.Point {
	return seq.Map(d.changed, func(w window) image.Point { return w.cell })
}

// watermarks tells which of the two pictures has one, and whether that explains every change. A watermark adds fine
// strokes to a photograph, as a line of lettering, in a corner, or all over. On a form, what is added is the content.
func (d details) watermarks(isDrawn bool) (marked [2]bool, isExplained bool) {
	const leastBusy, leastLikeness, leastAdded = 0.15, 0.95, 1.5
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
	cells, grid := d.changedCells(), d.a.Size().Div(detailCell)
	isShaped := liesInCorner(cells, grid) || d.hasThinStrokes() && (isLine(cells, grid) || isAllOver(cells, grid))
	// If lettering was blurred out, the picture that still has it is the original.
	isErased := d.isSmoothed(clean) && d.keepsMeanTone()
	return marked, isShaped && !isErased
}

// keepsMeanTone tells whether the change cancels out over a larger area, as that of a blur does.
func (d details) keepsMeanTone() bool {
	const area, mostLeft = 8, 0.06
	difference := d.a.Minus(d.b)
	energies := d.inChanged(difference.Blurred(area), difference)
	return energies.aa < mostLeft*energies.bb
}

// isSmoothed tells whether the picture without the strokes is much smoother there than right beside them.
func (d details) isSmoothed(clean plane.Plane) bool {
	const reach, leastShare, rounding = 3, 0.3, 0.15
	isChanged := seq.Set(d.changedCells())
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
	isChanged := seq.Set(d.changedCells())
	all := windowsOf(a, b, plane.Identity, detailCell)
	return sumOf(seq.Filter(all, func(w window) bool { return isChanged[w.cell] }))
}

// hasThinStrokes tells lettering from a thing that has come into view.
func (d details) hasThinStrokes() bool {
	const leastFine = 0.12
	difference := d.a.Minus(d.b)
	energies := d.inChanged(difference.Band(0, 1), difference.Blurred(2))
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
