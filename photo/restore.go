package photo

import (
	"image"
	"math"
)

// denoise removes white noise, of a standard deviation in levels, from an image's luma. It drops the small cosine
// coefficients of blocks, and averages that over several placings of the blocks (Yu and Sapiro, 2011).
func denoise(img *image.RGBA, deviation float64) {
	const thresholdInDeviations = 2.7
	size, luma := img.Rect.Size(), lumaOf(img)
	sums, weights := make([]float32, area(img.Rect)), make([]float32, area(img.Rect))
	for _, corner := range blockCorners(size) {
		var b block
		for i := range b {
			b[i] = luma.at(corner.X+i%blockSide, corner.Y+i/blockSide)
		}
		weight := 1 / float32(b.dropBelow(float32(thresholdInDeviations*deviation)))
		for i, value := range b {
			if p := corner.Add(image.Pt(i%blockSide, i/blockSide)); p.In(img.Rect) {
				sums[p.Y*size.X+p.X] += weight * value
				weights[p.Y*size.X+p.X] += weight
			}
		}
	}
	for i, sum := range sums {
		addToLuma(img, i, sum/weights[i]-luma.values[i])
	}
}

// sharpen adds a share of the luma's finest detail again: what a blur with a deviation of one pixel takes away.
func sharpen(img *image.RGBA, share float32) {
	luma := lumaOf(img)
	blur := func(p *plane, x, y, right, down int) float32 {
		near := p.at(x-right, y-down) + p.at(x+right, y+down)
		far := p.at(x-2*right, y-2*down) + p.at(x+2*right, y+2*down)
		return (6*p.at(x, y) + 4*near + far) / 16
	}
	across := newPlane(luma.size, func(x, y int) float32 { return blur(&luma, x, y, 1, 0) })
	blurred := newPlane(luma.size, func(x, y int) float32 { return blur(&across, x, y, 0, 1) })
	for i, level := range luma.values {
		addToLuma(img, i, share*(level-blurred.values[i]))
	}
}

func lumaOf(img *image.RGBA) plane {
	grey := Grey(img, img.Rect)
	return newPlane(img.Rect.Size(), func(x, y int) float32 { return float32(grey.Pix[y*grey.Stride+x]) })
}

// addToLuma takes a pixel's index, row after row.
func addToLuma(img *image.RGBA, pixel int, levels float32) {
	change := int32(round(float64(levels)))
	for channel := 4 * pixel; channel < 4*pixel+3; channel++ {
		img.Pix[channel] = toByte(int32(img.Pix[channel]) + change)
	}
}

const blockSide = 8

// blockCorners covers an image with blocks several times. No two placings share the edge of a row or a column.
func blockCorners(size image.Point) (corners []image.Point) {
	for placing := range blockSide {
		for top := -placing; top < size.Y; top += blockSide {
			for left := -(3 * placing % blockSide); left < size.X; left += blockSide {
				corners = append(corners, image.Pt(left, top))
			}
		}
	}
	return corners
}

// A block is a square of values, row after row.
type block [blockSide * blockSide]float32

// cosines has the orthonormal basis of the discrete cosine transform in its rows, and inverseCosines in its columns.
var cosines, inverseCosines = func() (forward, inverse block) {
	for frequency := range blockSide {
		for x := range blockSide {
			value := math.Cos(math.Pi*float64(frequency*(2*x+1))/(2*blockSide)) * math.Sqrt(2.0/blockSide)
			if frequency == 0 {
				value /= math.Sqrt2
			}
			forward[frequency*blockSide+x], inverse[x*blockSide+frequency] = float32(value), float32(value)
		}
	}
	return forward, inverse
}()

// dropBelow removes the cosines that are weaker than a threshold, but not the mean. It counts those that are left.
func (b *block) dropBelow(threshold float32) (kept int) {
	b.transform(&cosines)
	b.transform(&cosines)
	for i, coefficient := range b {
		if i > 0 && coefficient*coefficient < threshold*threshold {
			b[i] = 0
		} else {
			kept++
		}
	}
	b.transform(&inverseCosines)
	b.transform(&inverseCosines)
	return kept
}

// transform multiplies each row by a basis and makes it a column, so two calls transform both axes.
func (b *block) transform(basis *block) {
	var out block
	for y := range blockSide {
		r := (*[blockSide]float32)(b[y*blockSide:])
		for k := range blockSide {
			w := (*[blockSide]float32)(basis[k*blockSide:])
			out[k*blockSide+y] = r[0]*w[0] + r[1]*w[1] + r[2]*w[2] + r[3]*w[3] + r[4]*w[4] + r[5]*w[5] + r[6]*w[6] + r[7]*w[7]
		}
	}
	*b = out
}
