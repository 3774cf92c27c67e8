package compare

import (
	"image"
	"math"
	"slices"

	"facefold/duplicates/internal/plane"
	"facefold/internal/seq"
)

// view is a pair as its first photo sees it, on that one's own pixels.
type view struct {
	pair
	isMarked bool
	// own and other are the [pair.patches].
	own, other             plane.Plane
	ownBlocks, otherBlocks []block
	spectrum               spectrum
}

func newView(p pair) *view {
	v := &view{pair: p}
	v.own, v.other = p.patches()
	v.ownBlocks, v.otherBlocks = blocksOf(v.own, 0), blocksOf(v.other, 0)
	v.spectrum = spectrumOf(v.ownBlocks, v.otherBlocks)
	return v
}

// showsMore tells whether the other photo lacks more of this one than a row or two of pixels.
func (v *view) showsMore() bool {
	const negligible = 0.004
	return !v.warp.Covers(0, 0, -negligible) || !v.warp.Covers(1, 1, -negligible) ||
		!v.warp.Covers(0, 1, -negligible) || !v.warp.Covers(1, 0, -negligible)
}

// isFramed tells whether all that the other photo lacks has one tone, and meets the picture in a visible edge.
// Without such an edge it is the picture's own plain background.
func (v *view) isFramed() bool {
	const samples, margin, sameTone, leastPlain, leastEdge = 128, 0.015, 8, 0.97, 0.05
	luma := v.a.channel(plane.Luma).Resized(image.Pt(min(v.a.size.X, 4*samples), min(v.a.size.Y, 4*samples)))
	var outside, rim []float32
	for at, value := range luma.Pix {
		x, y := (float64(at%luma.Width)+0.5)/float64(luma.Width), (float64(at/luma.Width)+0.5)/float64(luma.Height)
		if !v.warp.Covers(x, y, -margin/4) {
			outside = append(outside, value)
		} else if !v.warp.Covers(x, y, margin) {
			rim = append(rim, value)
		}
	}
	if len(outside) == 0 {
		return true
	}
	tone := slices.Sorted(slices.Values(outside))[len(outside)/2]
	shareOfTone := func(values []float32) float64 {
		same := seq.Filter(values, func(value float32) bool { return math.Abs(float64(value-tone)) <= sameTone })
		return float64(len(same)) / float64(max(len(values), 1))
	}
	return shareOfTone(outside) >= leastPlain && shareOfTone(rim) <= 1-leastEdge
}

func (v *view) isSmaller() bool { return v.density() > 1.02 }

// wasEnlarged tells whether the other, larger photo was made from this one, or from a still smaller one.
func (v *view) wasEnlarged() bool {
	return v.hasLeftItsBlocks() || v.hasAllOfOther() || v.isFarSharper()
}

// hasAllOfOther tells whether the larger photo has nothing more, and is weaker at this one's finest details.
func (v *view) hasAllOfOther() bool {
	const leastCorrelation, mostGain, mostUnexplained = 0.93, 0.92, 1.6
	isWeaker := v.spectrum[6].correlation() > leastCorrelation && v.spectrum.gain(6) < mostGain
	return isWeaker && newView(v.swapped()).spectrum.unexplained() < mostUnexplained
}

// isFarSharper asks for more than sharpening gives. The low ring shows that it is detail, and not noise.
func (v *view) isFarSharper() bool {
	const mostMiddleGain, mostLowGain, leastCorrelation = 0.35, 0.75, 0.5
	isReal := v.spectrum.gain(2) < mostLowGain*v.contrast() && v.spectrum[2].correlation() > leastCorrelation
	return isReal && v.spectrum.gain(4) < mostMiddleGain*v.contrast()
}

// hasLeftItsBlocks tells whether the other photo shows the blocks in which this one was compressed.
func (v *view) hasLeftItsBlocks() bool {
	const leastShare, beyondChance = 0.17, 2.5
	left := gridStrength(v.other)
	return left*math.Sqrt(float64(len(v.ownBlocks))) > beyondChance && left > leastShare*gridStrength(v.own)
}

// rounding says nothing of a WebP file, whose own errors can pass for those of a coarse JPEG.
func (v *view) rounding() float64 {
	if v.b.coding.Format == "WebP" {
		return math.Inf(1)
	}
	return rounding(v.ownBlocks, v.otherBlocks, v.a.coding.Steps)
}

// isBelowNoise tells whether the other photo is this one with noise.
func (v *view) isBelowNoise() bool {
	const least, whiteness = 8, 1.5
	highest := v.spectrum.excess(blockSide - 1)
	return highest > least && highest > whiteness*math.Abs(v.spectrum.excess(3))
}

// hasFewColours tells whether a photograph in colour has no more than a palette holds.
func (v *view) hasFewColours() bool {
	const palette = 256
	colours := map[[4]uint8]bool{}
	for at := 0; at < len(v.a.img.Pix) && len(colours) <= palette; at += 4 {
		colours[[4]uint8(v.a.img.Pix[at:])] = true
	}
	return len(colours) <= palette && !v.a.isGrey && !isDrawn(v.own)
}

// contrast is how many times as much the other photo has, over large areas.
func (v *view) contrast() float64 {
	means := func(blocks []block) []float32 { return seq.Map(blocks, func(b block) float32 { return b[0] }) }
	m := plane.MomentsOf(means(v.ownBlocks), means(v.otherBlocks))
	return math.Sqrt((m.BB + 1) / (m.AA + 1))
}

func (v *view) isSofter() bool { return v.spectrum.gain(4) > 1.15*v.contrast() }

// isBelowSharpening tells, if this photo is the softer, whether the other is this one sharpened.
func (v *view) isBelowSharpening() bool {
	const leastCorrelation, mostSteepness = 0.62, 1.7
	steepness := math.Log(v.spectrum.gain(6)/v.contrast()) / math.Log(v.spectrum.gain(4)/v.contrast())
	return v.spectrum[6].correlation() > leastCorrelation && steepness < mostSteepness
}

// isClipped tells whether this photo has more contrast, and pays with tones that became black or white.
func (v *view) isClipped() bool {
	const leastShare = 0.002
	clipped := func(p plane.Plane) float64 {
		return float64(len(seq.Filter(p.Pix, func(value float32) bool { return value < 2 || value > 253 })))
	}
	return v.contrast() < 0.95 && clipped(v.own) > clipped(v.other)+leastShare*float64(len(v.own.Pix))
}
