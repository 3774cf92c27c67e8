package detail

import "image"

// levels is the number of scales. Each is half as fine as the one before.
const levels = 4

// bands holds the mean squares of the Haar wavelet's three differences, at one scale.
type bands struct{ across, down, diagonal float64 }

// A pyramid measures patches, one after another, in the same memory.
type pyramid struct {
	width, height int
	sums          []int32 // each of a square of the patch's pixels
}

// bandsOf returns the bands of a patch, the finest first. They are zero at a scale for which it is too small.
func (p *pyramid) bandsOf(patch *image.Gray) (all [levels]bands) {
	p.width, p.height, p.sums = patch.Rect.Dx(), patch.Rect.Dy(), p.sums[:0]
	for y := range p.height {
		for _, level := range patch.Pix[y*patch.Stride:][:p.width] {
			p.sums = append(p.sums, int32(level))
		}
	}
	for level := 0; level < levels && min(p.width, p.height) >= 2; level++ {
		all[level] = p.bands(1 << (2 * level))
		p.halve()
	}
	return all
}

// bands takes the differences at every position, and not at every other one,
// so that they do not depend on where a codec's blocks begin. Each sum is of so many pixels.
func (p *pyramid) bands(pixels int) bands {
	var across, down, diagonal int
	for y := range p.height - 1 {
		upper, lower := p.sums[y*p.width:][:p.width], p.sums[(y+1)*p.width:][:p.width]
		leftSum, leftStep := int(upper[0]+lower[0]), int(upper[0]-lower[0])
		for x := 1; x < len(upper); x++ {
			sum, step := int(upper[x]+lower[x]), int(upper[x]-lower[x])
			across += (sum - leftSum) * (sum - leftSum)
			down += (step + leftStep) * (step + leftStep)
			diagonal += (step - leftStep) * (step - leftStep)
			leftSum, leftStep = sum, step
		}
	}
	divisor := float64((p.width - 1) * (p.height - 1) * pixels * pixels)
	return bands{float64(across) / divisor, float64(down) / divisor, float64(diagonal) / divisor}
}

func (p *pyramid) halve() {
	width, height := p.width/2, p.height/2
	for y := range height {
		upper, lower := p.sums[2*y*p.width:], p.sums[(2*y+1)*p.width:]
		for x := range width {
			p.sums[y*width+x] = upper[2*x] + upper[2*x+1] + lower[2*x] + lower[2*x+1]
		}
	}
	p.width, p.height = width, height
}
