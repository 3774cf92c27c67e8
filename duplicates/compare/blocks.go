package compare

import (
	"image"
	"math"

	"facefold/duplicates/internal/plane"
	"facefold/internal/seq"
)

// blockSide is that of JPEG's blocks.
const blockSide = 8

var blockBasis = plane.CosineBasis(blockSide, blockSide)

// block has the cosine coefficients of a square of pixels, row after row.
type block = [blockSide * blockSide]float32

// blocksOf cuts a plane into blocks, the first of which starts so many pixels from the corner.
func blocksOf(p plane.Plane, offset int) []block {
	all := p.CosineBlocks(blockBasis, offset)
	return seq.Tabulate(len(all)/len(block{}), func(i int) block { return block(all[i*len(block{}):]) })
}

// ringOf is a coefficient's frequency, from 0 to 7. Those in the corner beyond count as 7.
func ringOf(at int) int {
	return min(int(math.Hypot(float64(at%blockSide), float64(at/blockSide))+0.5), blockSide-1)
}

// patches returns the middle of a's luma at its full size, cut along its blocks, and what b shows there.
// Both images must be decoded whole.
func (p pair) patches() (a, b plane.Plane) {
	const mostSide, reach = 512, 8
	first := p.a.coding.FirstBlock
	if min(p.a.size.X, p.a.size.Y) < blockSide {
		first = image.Point{}
	}
	room := p.a.size.Sub(first)
	size := image.Pt(min(room.X, mostSide), min(room.Y, mostSide))
	corner := first.Add(room.Sub(size).Div(2 * blockSide).Mul(blockSide))
	patch := image.Rectangle{corner, corner.Add(size)}
	a = plane.Of(p.a.img, patch, plane.Luma)
	if p.warp == plane.Identity && p.a.size == p.b.size {
		return a, plane.Of(p.b.img, patch, plane.Luma)
	}
	toB := plane.Into(patch, p.a.size).Then(p.warp)
	source := toB.Bounds(p.b.size).Inset(-reach).Intersect(p.b.img.Rect)
	b = plane.Of(p.b.img, source, plane.Luma)
	if density := p.density(); density > 1.05 {
		b = b.Blurred(0.3 * math.Sqrt(density*density-1))
	}
	return a, b.Warped(toB.Then(plane.Into(source, p.b.size).Inverse()), size)
}

// gridStrength is how much sparser the coefficients are along the blocks than across them.
// It is 0 for a picture that was never compressed in these blocks.
func gridStrength(p plane.Plane) float64 {
	size := func(blocks []block) (mean float64) {
		for _, b := range blocks {
			product := 1.0
			for _, value := range b[1:] {
				product *= math.Abs(float64(value)) + 0.5
			}
			mean += math.Log(product) / float64((len(b)-1)*len(blocks))
		}
		return mean
	}
	return size(blocksOf(p, blockSide/2)) - size(blocksOf(p, 0))
}

// spectrum has, for each ring of frequencies, the energies of two aligned planes.
type spectrum [blockSide]window

func spectrumOf(a, b []block) (s spectrum) {
	var sums [len(block{})]window
	for i := range a {
		for at := range sums {
			x, y := float64(a[i][at]), float64(b[i][at])
			sums[at].add(window{aa: x * x, bb: y * y, ab: x * y}, 1)
		}
	}
	for at := 1; at < len(sums); at++ {
		s[ringOf(at)].add(sums[at], 1/float64(max(len(a), 1)))
	}
	return s
}

// gain is how many times as strong b is as a, in one ring.
func (s spectrum) gain(ring int) float64 { return math.Sqrt((s[ring].bb + 1e-6) / (s[ring].aa + 1e-6)) }

// excess is the energy that b has beyond a's, for each coefficient of a ring.
func (s spectrum) excess(ring int) float64 {
	coefficients := seq.Where(len(block{}), func(at int) bool { return ringOf(at) == ring })
	return (s[ring].bb - s[ring].aa) / float64(len(coefficients))
}

// unexplained is the mean square, in grey levels, of what a has and no filter of b gives.
func (s spectrum) unexplained() (sum float64) {
	for _, ring := range s {
		sum += ring.aa * (1 - ring.correlation()*ring.correlation()) / float64(len(block{}))
	}
	return sum
}

// rounding compares the coefficients that a JPEG a has kept with those of b. If a was compressed straight from b, the
// errors are uniform within half a step. The variance is relative to theirs, and is infinite if many lie further out.
func rounding(a, b []block, steps [64]int) (variance float64) {
	const uniform, mostOutside = 1.0 / 12, 0.05
	var sum, count, outside float64
	for at := 1; at < len(steps); at++ {
		step := float64(steps[at])
		if step < 2 { // rounding the pixels hides it
			continue
		}
		for i := range a {
			if math.Abs(float64(a[i][at])) < step/2 {
				continue
			}
			gap := math.Abs(float64(a[i][at] - b[i][at]))
			sum += gap * gap / (step * step)
			count++
			if gap > step/2+1 {
				outside++
			}
		}
	}
	if count == 0 || outside > mostOutside*count {
		return math.Inf(1)
	}
	return sum / count / uniform
}
