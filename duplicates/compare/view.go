package compare

import (
	"image"
	"math"
	"slices"

	"facefold/duplicates/internal/plane"
	"facefold/internal/linalg"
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

// surround is what a photo shows around another.
type surround int

const (
	morePicture surround = iota
	plainFrame
	letteredFrame
)

// surround takes what the other photo lacks for a frame if it has one tone, and meets the picture in a visible edge.
// Without such an edge it is the picture's own plain background, unless it is black or white.
func (v *view) surround() surround {
	const mostSide, margin, sameTone = 512, 0.015, 12
	const leastPlain, leastEdge, leastIfLettered, leastEdgeIfLettered = 0.995, 0.05, 0.8, 0.5
	luma := v.a.channel(plane.Luma).Resized(image.Pt(min(v.a.size.X, mostSide), min(v.a.size.Y, mostSide)))
	var outside, rim []float32
	for at, value := range luma.Pix {
		x, y := (float64(at%luma.Width)+0.5)/float64(luma.Width), (float64(at/luma.Width)+0.5)/float64(luma.Height)
		if !v.warp.Covers(x, y, -margin/2) {
			outside = append(outside, value)
		} else if !v.warp.Covers(x, y, margin) {
			rim = append(rim, value)
		}
	}
	if len(outside) == 0 {
		return plainFrame
	}
	tone := slices.Sorted(slices.Values(outside))[len(outside)/2]
	shareOfTone := func(values []float32) float64 {
		same := seq.Filter(values, func(value float32) bool { return math.Abs(float64(value-tone)) <= sameTone })
		return float64(len(same)) / float64(max(len(values), 1))
	}
	isBlackOrWhite := tone < 2 || tone > 253
	switch plain, edge := shareOfTone(outside), 1-shareOfTone(rim); {
	case plain >= leastPlain && (edge >= leastEdge || isBlackOrWhite):
		return plainFrame
	case plain >= leastIfLettered && edge >= leastEdgeIfLettered:
		return letteredFrame
	}
	return morePicture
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

// wasCompressedAfter goes by the blocks that the two photos have in common.
func (v *view) wasCompressedAfter(other *view) bool {
	return isRounded(v.commonRounding()) && other.commonRounding() > mostRounding
}

func (v *view) commonRounding() float64 {
	const mostGap = 25 // as a mean square of grey levels
	same := seq.Where(len(v.ownBlocks), func(i int) bool {
		return linalg.SquaredDistance(v.ownBlocks[i][:], v.otherBlocks[i][:]) < mostGap*float32(len(block{}))
	})
	return rounding(seq.At(v.ownBlocks, same), seq.At(v.otherBlocks, same), v.a.coding.Steps)
}

// isBelowNoise tells whether the other photo is this one with noise.
func (v *view) isBelowNoise() bool {
	const least, whiteness = 8, 1.5
	highest := v.spectrum.excess(blockSide - 1)
	return highest > least && highest > whiteness*math.Abs(v.spectrum.excess(3))
}

// isDithered goes by the palette, which a drawing may have from the start.
func (v *view) isDithered() bool { return hasFewColours(v.a.img) && toneBits(v.own) >= drawingBits }

// hasFewColours tells whether a picture that is not grey has no more than a palette holds.
func hasFewColours(img *image.RGBA) bool {
	const palette = 256
	colours := map[[4]uint8]bool{}
	isGrey := true
	for at := 0; at < len(img.Pix) && len(colours) <= palette; at += 4 {
		colour := [4]uint8(img.Pix[at:])
		colours[colour] = true
		isGrey = isGrey && colour[0] == colour[1] && colour[1] == colour[2]
	}
	return len(colours) <= palette && !isGrey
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
	if v.spectrum[6].correlation() > leastCorrelation {
		return steepness < mostSteepness
	}
	// A soft picture has only noise at the highest frequencies, so the middle ones must tell.
	const leastMiddleCorrelation, mostGain = 0.75, 2.6
	return steepness < 1 && v.spectrum[4].correlation() > leastMiddleCorrelation && v.spectrum.gain(4) < mostGain
}
