package detail

import (
	"image"
	"math"
)

// bands describes the Haar wavelet's differences at one scale, in grey levels.
type bands struct {
	straight  float64 // the mean square of the difference across, plus that of the one down
	magnitude float64 // the same, of their absolute values
	diagonal  float64 // the mean square of the diagonal difference
}

// A pyramid measures patches, one after another, in the same memory.
type pyramid struct {
	width, height int
	sums          []int32 // each of a square of the patch's pixels
}

// bandsOf returns the bands of a patch, the finest first, and each half as fine as the one before.
// They are zero at a scale for which the patch is too small.
func (p *pyramid) bandsOf(patch *image.Gray, levels int) []bands {
	p.load(patch)
	all := make([]bands, levels)
	for level := range all {
		if level > 0 {
			p.halve()
		}
		if min(p.width, p.height) >= 2 {
			all[level] = p.bands(math.Pow(4, float64(level)))
		}
	}
	return all
}

func (p *pyramid) load(patch *image.Gray) {
	p.width, p.height = patch.Rect.Dx(), patch.Rect.Dy()
	if len(p.sums) < p.width*p.height {
		p.sums = make([]int32, p.width*p.height)
	}
	for y := range p.height {
		row := p.row(y)
		for x, level := range patch.Pix[y*patch.Stride:][:len(row)] {
			row[x] = int32(level)
		}
	}
}

func (p *pyramid) row(y int) []int32 { return p.sums[y*p.width:][:p.width] }

// bands takes the differences at every position, and not at every other one,
// so that they do not depend on where a codec's blocks begin. Each sum is of so many pixels.
func (p *pyramid) bands(pixels float64) bands {
	var total bands
	for y := range p.height - 1 {
		straight, magnitude, diagonal := differences(p.row(y), p.row(y+1))
		total.straight += float64(straight)
		total.magnitude += float64(magnitude)
		total.diagonal += float64(diagonal)
	}
	count := float64((p.width - 1) * (p.height - 1))
	return bands{
		straight:  total.straight / (count * pixels * pixels),
		magnitude: total.magnitude / (count * pixels),
		diagonal:  total.diagonal / (count * pixels * pixels),
	}
}

// differences sums what [bands] holds over the squares of 2×2 in two rows.
//
// The differences across and down are the sum and the difference of those along a square's two diagonals.
// So their squares add up to twice those two's, and their absolute values to twice the larger one's.
func differences(upper, lower []int32) (straight, magnitude, diagonal int64) {
	lower = lower[:len(upper)]
	for x := 1; x < len(upper); x++ {
		a, b, c, d := int64(upper[x-1]), int64(upper[x]), int64(lower[x-1]), int64(lower[x])
		falling, rising, twist := a-d, b-c, a+d-b-c
		straight += falling*falling + rising*rising
		magnitude += max(falling, -falling, rising, -rising)
		diagonal += twist * twist
	}
	return 2 * straight, 2 * magnitude, diagonal
}

func (p *pyramid) halve() {
	width, height := p.width/2, p.height/2
	for y := range height {
		upper, lower := p.row(2*y), p.row(2*y+1)
		for x := range width {
			p.sums[y*width+x] = upper[2*x] + upper[2*x+1] + lower[2*x] + lower[2*x+1]
		}
	}
	p.width, p.height = width, height
}
