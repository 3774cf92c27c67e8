package compare

import (
	"math"

	"facefold/duplicates/internal/plane"
)

// isRelettered tells whether two lumas of one size are one template with other words on it, as memes and screenshots
// are. Their middle tones are then equal, where a camera's would have noise, and they differ in white or black strokes.
func isRelettered(a, b plane.Plane) bool {
	const rounding, stroke, margin = 2, 100, 25
	isInk := func(value float32) bool { return value < margin || value > math.MaxUint8-margin }
	var middle, equal, changed, inked int
	var inkedIn [2]int
	for at, own := range a.Pix {
		other := b.Pix[at]
		step := math.Abs(float64(own - other))
		hasInk := isInk(own) || isInk(other)
		if !hasInk {
			middle++
		}
		if !hasInk && step <= rounding {
			equal++
		}
		if step < stroke {
			continue
		}
		changed++
		if hasInk {
			inked++
		}
		for i, value := range [2]float32{own, other} {
			if isInk(value) {
				inkedIn[i]++
			}
		}
	}
	share := func(part, whole int) float64 { return float64(part) / float64(max(whole, 1)) }
	eachHasItsOwn := share(min(inkedIn[0], inkedIn[1]), changed) >= 0.15
	return share(equal, middle) >= 0.7 && share(inked, changed) >= 0.6 && eachHasItsOwn
}
