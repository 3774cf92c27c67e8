package scaledjpeg

import "image"

// Coefficients are what one pass over a file has kept. They give the photo at the size that they were read for, and
// at every smaller one, with the very pixels that a pass for that size would give.
type Coefficients struct{ d *decoder }

// Read keeps what a photo shrunk by 1, 2, 4 or 8 needs, and what [Coefficients.Parts] does.
// It is quickest if the parts, which may be none, lie on a grid.
func Read(data []byte, shrink int, parts []image.Rectangle) (Coefficients, error) {
	d := &decoder{layout: newLayout(8 / shrink), parts: parts}
	if err := d.decode(data); err != nil {
		return Coefficients{}, err
	}
	for _, c := range d.components {
		if !c.scanned || d.quantisers[c.quantiser][0] == 0 {
			return Coefficients{}, errDeclined
		}
	}
	if len(d.components) == 0 {
		return Coefficients{}, errDeclined
	}
	return Coefficients{d}, nil
}

// Serves tells whether [Coefficients.Image] can give that size. Those of a file that broke off serve only their own,
// since a pass for another may get further.
func (c Coefficients) Serves(shrink int) bool {
	return c.d != nil && (8/shrink == c.d.side || 8/shrink < c.d.side && !c.d.brokeOff)
}

// HasParts tells whether any were asked for.
func (c Coefficients) HasParts() bool { return len(c.d.parts) > 0 }

// Image returns an [image.Gray] or an [image.YCbCr] whose sides are those of the photo divided by shrink.
func (c Coefficients) Image(shrink int) image.Image { return c.d.picture(newLayout(8 / shrink)) }

// lowest returns the lowest side×side coefficients of each block, of which from×from are given.
func lowest(coefficients []int16, from, side int) []int16 {
	if side == from {
		return coefficients
	}
	kept := make([]int16, 0, len(coefficients)/(from*from)*side*side)
	for block := 0; block < len(coefficients); block += from * from {
		for row := range side {
			for column := range side { // quicker than a call to copy so few
				kept = append(kept, coefficients[block+row*from+column])
			}
		}
	}
	return kept
}
