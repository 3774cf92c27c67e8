package scaledjpeg

import (
	"image"

	"facefold/internal/parallel"
)

// ratios is indexed by the luma blocks in a unit.
var ratios = map[image.Point]image.YCbCrSubsampleRatio{
	{1, 1}: image.YCbCrSubsampleRatio444, {2, 1}: image.YCbCrSubsampleRatio422,
	{1, 2}: image.YCbCrSubsampleRatio440, {2, 2}: image.YCbCrSubsampleRatio420,
	{4, 1}: image.YCbCrSubsampleRatio411, {4, 2}: image.YCbCrSubsampleRatio410,
}

func (d *decoder) picture() (image.Image, error) {
	var planes []*image.Gray
	for _, c := range d.components {
		if !c.scanned || d.quantisers[c.quantiser][0] == 0 {
			return nil, errDeclined
		}
		planes = append(planes, d.plane(c))
	}
	bounds := image.Rect(0, 0, (d.size.X*d.side+4)/8, (d.size.Y*d.side+4)/8)
	switch len(planes) {
	case 0:
		return nil, errDeclined
	case 1:
		return planes[0].SubImage(bounds), nil
	}
	return &image.YCbCr{
		Y: planes[0].Pix, Cb: planes[1].Pix, Cr: planes[2].Pix,
		YStride: planes[0].Stride, CStride: planes[1].Stride,
		SubsampleRatio: ratios[d.components[0].sampling], Rect: bounds,
	}, nil
}

func (d *decoder) plane(c *component) *image.Gray {
	side := d.side
	var quantisers [64]int32
	for k, place := range d.places {
		if place >= 0 {
			quantisers[place] = d.quantisers[c.quantiser][k]
		}
	}
	rows := d.units.Y * c.sampling.Y
	out := image.NewGray(image.Rect(0, 0, c.columns*side, rows*side))
	parallel.Range(rows, 64, func(from, to int) {
		var block [64]int32
		for row := from; row < to; row++ {
			for column := range c.columns {
				for i, coefficient := range c.coefficients[(row*c.columns+column)*side*side:][:side*side] {
					block[i&63] = int32(coefficient) * quantisers[i&63]
				}
				inverseCosine(&block, side)
				for y := range side {
					pixels := out.Pix[(row*side+y)*out.Stride+column*side:][:side]
					for x := range pixels {
						pixels[x] = uint8(min(max(block[(y*side+x)&63]+128, 0), 255))
					}
				}
			}
		}
	})
	return out
}
