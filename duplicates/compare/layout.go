package compare

import (
	"image"
	"math"
	"slices"

	"facefold/duplicates/internal/plane"
	"facefold/internal/linalg"
)

// Layout says how well the large shapes of two photos agree, from 0 to 1, when the camera may have moved by a fifth
// of the frame. Unrelated scenes seldom pass 0.55. A changed face, or another one, hardly lowers it.
// It is 0 for photos in other colours, and for an upright one and a wide one.
func Layout(a, b *Thumbnail) float64 {
	const layoutSide, mostShift = 32, 6
	if (a.Width > a.Height) != (b.Width > b.Height) || a.isFlat() || b.isFlat() || !haveOnePalette(a, b) {
		return 0
	}
	shapes := func(t *Thumbnail) plane.Plane { return t.luma().Resized(image.Pt(layoutSide, layoutSide)).Band(0.9, 4) }
	shapesA, shapesB := shapes(a), shapes(b)
	best := 0.0
	for down := -mostShift; down <= mostShift; down++ {
		for across := -mostShift; across <= mostShift; across++ {
			best = max(best, shiftedCosine(shapesA, shapesB, image.Pt(across, down)))
		}
	}
	return best
}

// shiftedCosine compares two planes of one size where they overlap, once the second is moved.
func shiftedCosine(a, b plane.Plane, shift image.Point) float64 {
	whole := image.Rectangle{Max: a.Size()}
	overlap := whole.Intersect(whole.Add(shift))
	var aa, bb, ab float32
	for y := overlap.Min.Y; y < overlap.Max.Y; y++ {
		rowA := a.Row(y)[overlap.Min.X:overlap.Max.X]
		rowB := b.Row(y - shift.Y)[overlap.Min.X-shift.X:][:len(rowA)]
		aa += linalg.Dot(rowA, rowA)
		bb += linalg.Dot(rowB, rowB)
		ab += linalg.Dot(rowA, rowB)
	}
	return float64(ab) / math.Sqrt(float64(aa)*float64(bb)+1e-9)
}

// haveOnePalette compares the sorted chromas, which stay as they are when something moves.
func haveOnePalette(a, b *Thumbnail) bool {
	const mostOnAverage = 10
	for c := range a.chromas {
		own, other := a.chroma(c), b.chroma(c)
		slices.Sort(own.Pix)
		slices.Sort(other.Pix)
		difference := own.Minus(other).Pix
		if linalg.Dot(difference, difference) > mostOnAverage*mostOnAverage*float32(len(difference)) {
			return false
		}
	}
	return true
}

// IsDrawn tells whether the picture has as few tones as a document or a screenshot.
func (t *Thumbnail) IsDrawn() bool { return toneBits(t.luma()) < drawingBits }
