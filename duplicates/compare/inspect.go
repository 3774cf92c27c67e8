package compare

import (
	"image"
	"math"
	"slices"

	"facefold/duplicates/internal/plane"
)

// Relation is what two photos are to each other.
type Relation int

// The relations.
const (
	Unrelated Relation = iota
	// Alike photos show one moment, and each has something that the other lacks.
	Alike
	// Copies show one picture.
	Copies
)

// Verdict is the outcome of [Inspect].
type Verdict struct {
	Relation Relation
	// Likeness is the correlation of the details that both show.
	Likeness float64
	// Edits says, of two copies, what was done to each. At most one has an edit, and the other is then its original.
	Edits [2]Edit
	// IsTurned is set for copies of which one is turned or mirrored.
	IsTurned bool
}

// Swapped is the verdict on the same photos in the other order.
func (v Verdict) Swapped() Verdict {
	v.Edits[0], v.Edits[1] = v.Edits[1], v.Edits[0]
	return v
}

// Inspect compares two photos that [Glance] has found to match. It takes what [photo.Read] returns.
func Inspect(first, second []byte, match Match) (Verdict, error) {
	// Small print needs more pixels than a scene does.
	const photoPixels, drawingPixels = 1e6, 4e6
	pixels := photoPixels
	if match.isDrawn {
		pixels = drawingPixels
	}
	p, err := openPair(first, second, match, pixels)
	if err != nil {
		return Verdict{}, err
	}
	if p.a.coding.HasMorePictures || p.b.coding.HasMorePictures {
		return Verdict{}, nil // the others may differ
	}
	if p.warp.Area() <= 1 {
		return p.inspect(match, pixels)
	}
	verdict, err := p.swapped().inspect(match, pixels)
	return verdict.Swapped(), err
}

// inspect takes the photo that shows less as a.
func (p pair) inspect(match Match, pixels float64) (Verdict, error) {
	const leastLikeness, leastBusy = 0.85, 0.002
	if p.a.img.Rect.Size() == p.a.size && p.a.size == p.b.size && slices.Equal(p.a.img.Pix, p.b.img.Pix) {
		p.warp = plane.Identity
		return p.origin(1, nil)
	}
	size := p.commonSize(pixels)
	lumaA, lumaB := p.align(size)
	d := compareDetails(lumaA, lumaB, p.warp)
	notCopies := Verdict{Likeness: max(d.likeness, 0)}
	if d.areAlike(match) {
		notCopies.Relation = Alike
	}
	if d.likeness < leastLikeness || d.busy < leastBusy || isReframed(p.a.size, p.b.size, p.warp, size.X/2) {
		return notCopies, nil
	}
	marked, isExplained := d.watermarks(isDrawn(lumaA))
	if !isExplained {
		return notCopies, nil
	}
	if p.changesColour(size, d.changed) {
		return Verdict{}, nil // nothing changes its colour within a burst
	}
	verdict, err := p.origin(d.likeness, marked[:])
	if verdict.Relation != Copies {
		return notCopies, err
	}
	return verdict, err
}

// areAlike asks for more than an empty sky in common.
func (d details) areAlike(match Match) bool {
	const leastBusy, sameElsewhere = 0.05, 0.95
	return !match.isDrawn && d.busy >= leastBusy && (match.AreAlike(true) || d.likeness >= sameElsewhere)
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
