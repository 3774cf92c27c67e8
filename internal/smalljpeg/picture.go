package smalljpeg

import "image"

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

// plane samples the kept cosines of each block at the centres of its side×side pixels.
func (d *decoder) plane(c *component) *image.Gray {
	side := d.side
	var scales, block [16]float32
	for k, place := range keptPlaces[side] {
		if place >= 0 {
			scales[place] = d.quantisers[c.quantiser][k] / 8
		}
	}
	rows := d.units.Y * c.sampling.Y
	out := image.NewGray(image.Rect(0, 0, c.columns*side, rows*side))
	coefficients := c.coefficients
	for row := range rows {
		for column := range c.columns {
			for i, coefficient := range coefficients[:side*side] {
				block[i] = float32(coefficient) * scales[i]
			}
			coefficients = coefficients[side*side:]
			inverseCosine(&block, side)
			for y := range side {
				pixels := out.Pix[(row*side+y)*out.Stride+column*side:][:side]
				for x := range pixels {
					pixels[x] = uint8(min(max(int32(block[y*side+x]+128.5), 0), 255))
				}
			}
		}
	}
	return out
}

// inverseCosine transforms a side×side block in place, scaled so that a lone DC value is copied to every pixel.
func inverseCosine(b *[16]float32, side int) {
	switch side {
	case 2:
		b[0], b[1], b[2], b[3] = b[0]+b[1], b[0]-b[1], b[2]+b[3], b[2]-b[3]
		b[0], b[1], b[2], b[3] = b[0]+b[2], b[1]+b[3], b[0]-b[2], b[1]-b[3]
	case 4:
		for i := 0; i < 16; i += 4 {
			b[i], b[i+1], b[i+2], b[i+3] = inverseCosine4(b[i], b[i+1], b[i+2], b[i+3])
		}
		for i := range 4 {
			b[i], b[i+4], b[i+8], b[i+12] = inverseCosine4(b[i], b[i+4], b[i+8], b[i+12])
		}
	}
}

func inverseCosine4(f0, f1, f2, f3 float32) (_, _, _, _ float32) {
	const near, far = 1.3065630, 0.5411961 // √2·cos(π/8) and √2·cos(3π/8)
	outer, inner := near*f1+far*f3, far*f1-near*f3
	return f0 + f2 + outer, f0 - f2 + inner, f0 - f2 - inner, f0 + f2 - outer
}
