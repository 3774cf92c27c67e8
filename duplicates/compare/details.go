package compare

import (
	"image"
	"math"
	"slices"

	"facefold/duplicates/internal/plane"
	"facefold/internal/seq"
)

// detailCell is half the side of the windows in which details are compared.
const detailCell = 6

// visible is the mean square, in grey levels, from which band-passed detail shows.
const visible = 1.0

// details is how two aligned pictures agree.
type details struct {
	// a and b have the same blur and contrast.
	a, b plane.Plane
	// all has every window that both show, and changed those where one has something that the other lacks.
	all, changed []window
	// likeness is the correlation in the other windows.
	likeness float64
	// busy is the share of the windows in which both show the same details.
	busy float64
}

// compareDetails rests on this: resizing, filters and compression harm a picture alike all over.
// A place that differs far more than the others shows something else.
func compareDetails(a, b plane.Plane, warp plane.Warp) details {
	const sameDetails = 0.8 // as a correlation
	a, b = withEqualContrast(a, b)
	a, b = withEqualBlur(a, b)
	d := details{a: a, b: b, all: windowsOf(a.Band(1, 3), b.Band(1, 3), warp, detailCell)}
	floor, share := allowance(d.all)
	var same window
	for _, w := range d.all {
		if w.difference() > floor+share*w.energy() {
			d.changed = append(d.changed, w)
			continue
		}
		same.add(w, 1)
		if w.energy() > visible && w.correlation() > sameDetails {
			d.busy += 1 / float64(len(d.all))
		}
	}
	d.likeness = same.correlation()
	return d
}

// allowance returns how much a window may differ: by a floor for noise, and by a share of its energy for filters.
// Both are multiples of what is usual in this pair. Their upper bounds keep two exposures from passing for a bad copy.
func allowance(windows []window) (floor, share float64) {
	const beyondUsual = 30
	const leastFloor, mostFloor = 3 * visible, 24 * visible
	const leastShare, mostShare = 0.12, 0.6
	mean := sumOf(windows).energy() / float64(max(len(windows), 1))
	detailed := seq.Filter(windows, func(w window) bool { return w.energy() > mean })
	// Where most details have the very same pixels, no filter was at work, and any change counts.
	const none, slightest = 0.002, 0.25
	if quantile(detailed, 0.5, window.difference) < none {
		return slightest, 0
	}
	floor = beyondUsual * quantile(windows, 0.5, window.difference)
	share = beyondUsual * quantile(detailed, 0.25, func(w window) float64 { return w.difference() / w.energy() })
	return min(max(floor, leastFloor), mostFloor), min(max(share, leastShare), mostShare)
}

// withEqualContrast gives both the mean of their contrasts, and cuts off the tones that either could not hold.
func withEqualContrast(a, b plane.Plane) (_, _ plane.Plane) {
	small := image.Pt(side, side)
	m := plane.MomentsOf(a.Resized(small).Pix, b.Resized(small).Pix)
	gain := float32(math.Pow((m.BB+1)/(m.AA+1), 0.25))
	fromA := func(value float32) float32 { return (value - float32(m.MeanA)) * gain }
	fromB := func(value float32) float32 { return (value - float32(m.MeanB)) / gain }
	low := max(fromA(0), fromB(0))
	high := min(fromA(math.MaxUint8), fromB(math.MaxUint8))
	a = a.Map(func(value float32) float32 { return min(max(fromA(value), low), high) })
	b = b.Map(func(value float32) float32 { return min(max(fromB(value), low), high) })
	return a, b
}

// withEqualBlur blurs the sharper picture for as long as that brings most of it closer to the other.
func withEqualBlur(a, b plane.Plane) (_, _ plane.Plane) {
	const step, growth, mostSteps = 0.6, 1.25, 7
	bands := [2]plane.Plane{a.Band(1, 3), b.Band(1, 3)}
	windows := windowsOf(bands[0], bands[1], plane.Identity, detailCell)
	// gap is the usual log ratio of the energies, where there are details.
	gap := func(windows []window) float64 {
		least := quantile(windows, 0.5, window.energy)
		detailed := seq.Filter(windows, func(w window) bool { return w.energy() >= least })
		return quantile(detailed, 0.5, func(w window) float64 { return math.Log((w.aa + 1e-3) / (w.bb + 1e-3)) })
	}
	left := gap(windows)
	if left < 0 {
		b, a = withEqualBlur(b, a)
		return a, b
	}
	sigma := 0.0
	for next := step; next < step*math.Pow(growth, mostSteps+1) && left > 0.15; next *= growth {
		after := gap(windowsOf(bands[0].Blurred(next), bands[1], plane.Identity, detailCell))
		if math.Abs(after) < left {
			sigma = next
		}
		left = after
	}
	return a.Blurred(sigma), b
}

// A document or a screenshot has fewer [toneBits] than drawingBits, and a sign or a logo fewer than signBits.
const drawingBits, signBits = 3, 1.5

// toneBits is the entropy of 64 tones between the darkest and the brightest. A photograph has about 5 bits.
func toneBits(luma plane.Plane) float64 {
	const tones = 64
	darkest := slices.Min(luma.Pix)
	span := slices.Max(luma.Pix) - darkest + 1
	var counts [tones]int
	for _, value := range luma.Pix {
		counts[int((value-darkest)/span*tones)]++
	}
	bits := 0.0
	for _, count := range counts {
		if count > 0 {
			share := float64(count) / float64(len(luma.Pix))
			bits -= share * math.Log2(share)
		}
	}
	return bits
}
