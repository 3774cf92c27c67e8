package photo

import (
	"image"
	"image/draw"

	"facefold/internal/parallel"
)

// rowsPerTask is how many rows of pixels a core takes at a time.
const rowsPerTask = 256

// The grey levels that may lie behind what is transparent.
const (
	onWhite = 255
	onGrey  = 128
)

// flatten converts any image to opaque 8-bit RGB, on a grey level. It tells whether that shows anywhere.
// It never changes img, and may return it.
func flatten(img image.Image, backdrop int) (_ *image.RGBA, isTransparent bool) {
	if planes, ok := img.(*image.YCbCr); ok {
		return jpegColors.toRGBA(planes), false
	}
	out, ok := img.(*image.RGBA)
	if ok && out.Rect.Min == (image.Point{}) && len(out.Pix) == 4*area(out.Rect) && out.Opaque() {
		return out, false
	}
	out = image.NewRGBA(image.Rectangle{Max: img.Bounds().Size()})
	parallel.Range(out.Rect.Dy(), rowsPerTask, func(from, to int) {
		draw.Draw(out, image.Rect(0, from, out.Rect.Dx(), to), img, img.Bounds().Min.Add(image.Pt(0, from)), draw.Src)
	})
	for i := 0; i < len(out.Pix); i += 4 {
		// The colours are premultiplied, so the backdrop adds what is missing of alpha.
		if p := out.Pix[i : i+4 : i+4]; p[3] != 255 {
			behind := uint8(int(255-p[3]) * backdrop / 255)
			p[0], p[1], p[2], p[3] = p[0]+behind, p[1]+behind, p[2]+behind, 255
			isTransparent = true
		}
	}
	return out, isTransparent
}

// A colorMatrix turns luma and chroma into RGB, in 16.16 fixed point.
type colorMatrix struct {
	black, luma                             int32
	redByCr, greenByCb, greenByCr, blueByCb int32
}

// jpegColors has the five-digit factors of JFIF, as libjpeg does.
var jpegColors = colorMatrix{luma: 1 << 16, redByCr: 91881, greenByCb: 22554, greenByCr: 46802, blueByCb: 116130}

// newColorMatrix takes the shares of red and blue in luma. Unless the range is
// full, luma runs from 16 to 235 and chroma from 16 to 240, as in video.
func newColorMatrix(red, blue float64, fullRange bool) colorMatrix {
	black, lumaGain, chromaGain := int32(0), 1.0, 2.0
	if !fullRange {
		black, lumaGain, chromaGain = 16, 255.0/219, 2*255.0/224
	}
	fixed := func(x float64) int32 { return int32(x*(1<<16) + 0.5) }
	green := 1 - red - blue
	return colorMatrix{
		black: black, luma: fixed(lumaGain),
		redByCr: fixed(chromaGain * (1 - red)), greenByCr: fixed(chromaGain * (1 - red) * red / green),
		blueByCb: fixed(chromaGain * (1 - blue)), greenByCb: fixed(chromaGain * (1 - blue) * blue / green),
	}
}

func (m colorMatrix) toRGBA(src *image.YCbCr) *image.RGBA {
	size := src.Rect.Size()
	out := image.NewRGBA(image.Rectangle{Max: size})
	parallel.Range(size.Y, rowsPerTask, func(from, to int) {
		blues, reds := newChromaRows(src, src.Cb), newChromaRows(src, src.Cr)
		for y := from; y < to; y++ {
			cbs, crs, row := blues.at(y), reds.at(y), out.Pix[y*out.Stride:]
			lumas := src.Y[y*src.YStride:][:size.X]
			for x := m.convertVectors(row, lumas, cbs, crs); x < len(lumas); x++ {
				grey := (int32(lumas[x])-m.black)*m.luma + 1<<15
				cb, cr := int32(cbs[x])-128, int32(crs[x])-128
				p := row[4*x : 4*x+4 : 4*x+4]
				p[0] = toByte((grey + m.redByCr*cr) >> 16)
				p[1] = toByte((grey - m.greenByCb*cb - m.greenByCr*cr) >> 16)
				p[2] = toByte((grey + m.blueByCb*cb) >> 16)
				p[3] = 255
			}
		}
	})
	return out
}

func toByte(value int32) uint8 { return uint8(min(max(value, 0), 255)) }

// chromaRows brings a chroma plane to full size, a row at a time. Halved
// chroma is interpolated, as libjpeg does; merely repeating it would leave
// blocks of colour that an encoder notices.
type chromaRows struct {
	plane      []uint8
	stride     int
	size, step image.Point // of the plane; pixels to a sample
	blended    []uint16
	row        []uint8
}

var chromaSteps = [...]image.Point{
	image.YCbCrSubsampleRatio444: {1, 1}, image.YCbCrSubsampleRatio422: {2, 1},
	image.YCbCrSubsampleRatio420: {2, 2}, image.YCbCrSubsampleRatio440: {1, 2},
	image.YCbCrSubsampleRatio411: {4, 1}, image.YCbCrSubsampleRatio410: {4, 2},
}

func newChromaRows(src *image.YCbCr, plane []uint8) *chromaRows {
	step := chromaSteps[src.SubsampleRatio]
	size := image.Pt(divideUp(src.Rect.Dx(), step.X), divideUp(src.Rect.Dy(), step.Y))
	return &chromaRows{plane, src.CStride, size, step, make([]uint16, size.X), make([]uint8, size.X*step.X)}
}

func divideUp(a, b int) int { return (a + b - 1) / b }

func (c *chromaRows) at(y int) []uint8 {
	near := c.plane[y/c.step.Y*c.stride:][:c.size.X]
	far := near
	if c.step.Y == 2 {
		far = c.plane[min(max(y/2+y%2*2-1, 0), c.size.Y-1)*c.stride:][:c.size.X]
	} else if c.step.X == 1 {
		return near
	}
	for x := blendChromaVectors(c.blended, near, far); x < len(near); x++ {
		c.blended[x] = 3*uint16(near[x]) + uint16(far[x])
	}
	if c.step.X != 2 {
		for x := range c.row {
			c.row[x] = uint8((c.blended[x/c.step.X] + 1 + uint16(y%2)) >> 2)
		}
		return c.row
	}
	leftBias, rightBias := uint16(8), uint16(7) // halves are rounded up and down in turn
	if c.step.Y == 1 {
		leftBias, rightBias = 4, 8
	}
	double := func(x int) {
		here, left, right := c.blended[x], c.blended[max(x-1, 0)], c.blended[min(x+1, len(near)-1)]
		c.row[2*x], c.row[2*x+1] = uint8((3*here+left+leftBias)>>4), uint8((3*here+right+rightBias)>>4)
	}
	double(0)
	for x := 1 + doubleChromaVectors(c.row[2:], c.blended, leftBias, rightBias); x < len(near); x++ {
		double(x)
	}
	return c.row
}
