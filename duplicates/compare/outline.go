package compare

import (
	"math"

	"facefold/duplicates/internal/plane"
	"facefold/internal/linalg"
)

const outlineFrequencies = 10

// OutlineLength is that of [Thumbnail.Outline].
const OutlineLength = outlineFrequencies * outlineFrequencies

var outlineBasis = plane.CosineBasis(outlineFrequencies, side)

// Outline returns a vector of length 1 that stays as it is when the photo is mirrored, turned or made grey.
// That of a flat photo has zeros.
//
// It holds the luma's lowest cosine coefficients. Mirroring changes the signs of those with an odd frequency,
// and turning swaps the two frequencies, so those signs are dropped, and each such pair is sorted.
func (t *Thumbnail) Outline() []float32 {
	if t.isFlat() {
		return make([]float32, OutlineLength)
	}
	outline := t.luma().CosineBlocks(outlineBasis, 0)
	for v := range outlineFrequencies {
		for u := range outlineFrequencies {
			// A photo's coefficients fall with their frequency, and all are to count alike.
			value := float64(outline[v*outlineFrequencies+u]) * math.Hypot(float64(u), float64(v))
			if u%2 == 1 || v%2 == 1 {
				value = math.Abs(value)
			}
			outline[v*outlineFrequencies+u] = float32(value)
		}
	}
	for v := range outlineFrequencies {
		for u := range v {
			below, above := &outline[v*outlineFrequencies+u], &outline[u*outlineFrequencies+v]
			*below, *above = min(*below, *above), max(*below, *above)
		}
	}
	return linalg.Normalize(outline)
}
