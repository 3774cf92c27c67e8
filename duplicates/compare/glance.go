package compare

import (
	"image"
	"math"
	"slices"

	"facefold/duplicates/internal/plane"
	"facefold/internal/linalg"
	"facefold/internal/seq"
)

// Match is what the thumbnails of two photos have in common.
type Match struct {
	// Likeness is the correlation of their details where they overlap, or 0 if they cannot be aligned.
	Likeness float64
	// MayBeCopies is set if only [Inspect] can tell.
	MayBeCopies bool

	// mismatch is how far the details differ where they differ most: 0 for equal, and about 1 for unrelated.
	// usualMismatch is that of most places, which a watermark leaves low.
	mismatch, usualMismatch float64
	// busy is the share of the places that have details.
	busy                float64
	warp                plane.Warp // from the first photo to the second
	isGrey              [2]bool
	isDrawn, isSameSize bool
}

var noMatch = Match{mismatch: 1, usualMismatch: 1}

// Glance aligns the [Thumbnails] of two photos, however one is turned, mirrored or framed.
func Glance(first, second []Thumbnail) Match {
	const perfect = 0.02
	best := noMatch
	for i := range first {
		for j := range second {
			if best.mismatch < perfect {
				break
			}
			if match := glanceAt(&first[i], &second[j], i+j == 0); match.isBetterThan(best) {
				best = match
			}
		}
	}
	if best == noMatch {
		return best
	}
	insideA, insideB := &first[len(first)-1], &second[len(second)-1]
	best.isGrey = [2]bool{first[0].isGrey(), second[0].isGrey()}
	best.isDrawn = insideA.IsDrawn() || insideB.IsDrawn()
	best.isSameSize = first[0].size() == second[0].size()
	best.MayBeCopies = best.mayBeCopies(&first[0], &second[0])
	return best
}

// isBetterThan asks for a clear lead, since the plainer reading is tried first: the whole photo, and upright.
func (m Match) isBetterThan(other Match) bool {
	const lead = 0.7
	return m.usualMismatch+m.mismatch/4 < lead*(other.usualMismatch+other.mismatch/4)
}

func (m Match) mayBeCopies(a, b *Thumbnail) bool {
	const mostUsualMismatch = 0.04
	if a.Exposure.Differs(b.Exposure) {
		return a.levels == b.levels // then somebody may only have set the clock
	}
	return m.usualMismatch <= mostUsualMismatch && !isReframed(a.size(), b.size(), m.warp, side/2)
}

// isReframed tells whether two photos of one size show the scene shifted, by more than one of so many pixels would.
// A crop has fewer pixels than its original, so these are two frames from one camera.
func isReframed(a, b image.Point, warp plane.Warp, pixels int) bool {
	_, distance := nearestOrientation(warp)
	return a == b && distance*float64(pixels) > 1
}

// nearestOrientation also returns how far it lies from the warp.
func nearestOrientation(warp plane.Warp) (nearest plane.Warp, distance float64) {
	distance = math.Inf(1)
	for _, orientation := range plane.Orientations {
		if own := warp.Distance(orientation); own < distance {
			nearest, distance = orientation, own
		}
	}
	return nearest, distance
}

// AreAlike tells whether the photos could be frames of one moment. Copies differ by under 0.1, and portraits of two
// people by over 0.45. If other evidence backs the pair, it may lie further into the gap.
func (m Match) AreAlike(isBacked bool) bool {
	const mostMismatch, mostIfBacked, leastOverlap = 0.2, 0.4, 0.7
	const leastBusy = 0.25 // a bird in an empty sky can be aligned with any other
	isClose := m.mismatch <= mostMismatch || isBacked && m.mismatch <= mostIfBacked
	if !isClose || m.isDrawn || m.busy < leastBusy {
		return false
	}
	return min(m.warp.Overlap(), m.warp.Inverse().Overlap()) >= leastOverlap
}

// glanceAt tries the upright thumbnails even if they correlate little, if mayBeShifted is set.
func glanceAt(a, b *Thumbnail, mayBeShifted bool) Match {
	const smallSteps, halfSteps, leastCorrelation, leastOverlap = 10, 5, 0.93, 0.5
	if a.isFlat() && b.isFlat() { // white on transparency, for one, which only the files show
		return Match{mismatch: 1, warp: plane.Identity}
	}
	smallA, smallB := squareOf(a.smoothed[:], smallSide), squareOf(b.smoothed[:], smallSide)
	best := noMatch
	for _, start := range likelyOrientations(smallA, smallB, mayBeShifted) {
		warp, correlation := plane.Align(smallA, smallB, start, smallSteps, leastCorrelation)
		if correlation == 0 {
			continue
		}
		lumaA, lumaB := a.luma(), b.luma()
		halfA, halfB := smoothedTo(lumaA, side/2), smoothedTo(lumaB, side/2)
		warp, correlation = plane.Align(halfA, halfB, warp, halfSteps, leastCorrelation)
		if correlation == 0 || min(warp.Overlap(), warp.Inverse().Overlap()) < leastOverlap || changesColour(a, b, warp) {
			continue
		}
		if match := matchAt(lumaA, lumaB, warp); match.isBetterThan(best) {
			best = match
			best.warp = a.part.Inverse().Then(warp).Then(b.part)
		}
	}
	return best
}

// likelyOrientations may return several for a picture that is nearly symmetric, as a portrait is.
func likelyOrientations(a, b plane.Plane, mayBeShifted bool) (likely []plane.Warp) {
	const leastIfShifted, least, margin = 0.3, 0.8, 0.01
	var correlations [len(plane.Orientations)]float64
	for i, orientation := range plane.Orientations {
		correlations[i] = plane.MomentsOf(a.Pix, b.Turned(orientation).Pix).Correlation()
	}
	for i, correlation := range correlations {
		isShifted := i == 0 && mayBeShifted && correlation > leastIfShifted
		if isShifted || correlation > max(least, slices.Max(correlations[:])-margin) {
			likely = append(likely, plane.Orientations[i])
		}
	}
	return likely
}

// changesColour tells whether some patch differs by more than a white balance would make it.
func changesColour(a, b *Thumbnail, warp plane.Warp) bool {
	const most = 30
	if a.isGrey() || b.isGrey() {
		return false
	}
	for c := range a.chromas {
		own := a.chroma(c)
		difference := own.Minus(b.chroma(c).Warped(warp, own.Size())).Blurred(1)
		for at, step := range difference.Pix {
			u, v := (float64(at%smallSide)+0.5)/smallSide, (float64(at/smallSide)+0.5)/smallSide
			if math.Abs(float64(step)) > most && warp.Covers(u, v, 1.0/smallSide) {
				return true
			}
		}
	}
	return false
}

// matchAt compares a window at a time, since two people in one studio differ only in the face.
func matchAt(a, b plane.Plane, warp plane.Warp) Match {
	const cellSide, usual = 4, 0.6
	details := func(p plane.Plane) plane.Plane {
		band := p.Band(1, 3)
		linalg.Scale(side, linalg.Normalize(band.Pix))
		return band
	}
	windows := windowsOf(details(a), details(b.Warped(warp, a.Size())), warp, cellSide)
	if len(windows) == 0 {
		return noMatch
	}
	mismatch := func(w window) float64 {
		const quiet = 0.5 // of the mean energy
		return w.difference() / (w.energy() + quiet)
	}
	const faint = 0.02 // of the energy of the busiest window
	busiest := quantile(windows, 1, window.energy)
	busy := seq.Filter(windows, func(w window) bool { return w.energy() > faint*busiest })
	return Match{
		busy:          float64(len(busy)) / float64(len(windows)),
		Likeness:      max(sumOf(windows).correlation(), 0),
		mismatch:      quantile(windows, 1, mismatch),
		usualMismatch: quantile(windows, usual, mismatch),
	}
}
