package compare

import (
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
	// IsRelettered is set for unrelated pictures that have other words on one template.
	IsRelettered bool
}

// Swapped is the verdict on the same photos in the other order.
func (v Verdict) Swapped() Verdict {
	v.Edits[0], v.Edits[1] = v.Edits[1], v.Edits[0]
	return v
}

// Inspect compares two photos that [Glance] has found to match. It takes what [photo.Read] returns.
func Inspect(first, second []byte, match Match) (Verdict, error) {
	// Small print needs more pixels than a scene does, and so does a blink in two frames from one camera.
	const usualPixels, mostPixels = 1e6, 8e6
	pixels := usualPixels
	if match.isDrawn || match.isSameSize {
		pixels = mostPixels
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
	if p.a.size == p.b.size && slices.Equal(p.a.img.Pix, p.b.img.Pix) {
		p.warp = plane.Identity
		return p.origin(1, nil)
	}
	size := p.commonSize(pixels)
	lumaA, lumaB := p.align(size)
	d := compareDetails(lumaA, lumaB, p.warp)
	notCopies := Verdict{Likeness: max(d.likeness, 0)}
	notCopies.IsRelettered = p.warp == plane.Identity && isRelettered(lumaA, lumaB)
	if d.areAlike(match) && !notCopies.IsRelettered {
		notCopies.Relation = Alike
	}
	if d.likeness < leastLikeness || d.busy < leastBusy || isReframed(p.a.size, p.b.size, p.warp, size.X/2) {
		return notCopies, nil
	}
	marked, isExplained := watermarksIn(lumaA, lumaB, p.warp, d)
	if !isExplained {
		return notCopies, nil
	}
	// An arrow means something else once it is turned, and a logo once it is grey.
	isOtherSign := (p.isTurned() || p.a.isGrey != p.b.isGrey) && toneBits(lumaA) < signBits
	if isOtherSign || p.changesColour(size, d.changed) {
		return Verdict{}, nil // nor does anything change its colour within a burst
	}
	if p.changesTone() {
		return notCopies, nil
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
