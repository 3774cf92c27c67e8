package photo

import (
	"image"
	"image/color"
	"sync"

	"facefold/internal/parallel"
)

// A conversion turns the pixels of one photo into sRGB. A nil one leaves them alone.
type conversion struct {
	*colorSpace
	light [1 << signalBits]float32 // the space's curve
	// Light up to the knee is kept. That from there to the peak is squeezed in below white.
	knee, peak float32
}

const signalBits = 12

// newConversion takes the whole photo, at any size, since the tone curve of an HDR photo depends on its highlights.
// One that has none above white is left as it is, so that it equals its SDR copy.
func newConversion(space *colorSpace, img image.Image) *conversion {
	const lowestKnee = 0.5 // white then shows at about 90% of the signal, as in ITU-R BT.2408
	if space == nil {
		return nil
	}
	c := &conversion{colorSpace: space, knee: 1, peak: 1}
	for i := range c.light {
		c.light[i] = float32(space.curve(float64(i) / float64(len(c.light)-1)))
	}
	if space.isHDR {
		c.peak = max(c.brightestCell(pixelsOf(img)), 1)
		c.knee = max(1/c.peak, lowestKnee)
	}
	return c
}

// pixelsOf gives access to all the bits of an image.
func pixelsOf(img image.Image) image.RGBA64Image {
	_, hasChroma := img.(*image.YCbCr) // which its own methods would not interpolate
	if pixels, ok := img.(image.RGBA64Image); ok && !hasChroma {
		return pixels
	}
	flat, _ := flatten(img, onWhite)
	return flat
}

// brightestCell takes means over a grid, so that neither a glint nor a codec's ringing darkens the whole photo.
func (c *conversion) brightestCell(img image.RGBA64Image) (peak float32) {
	const cells, samples = 40, 8 // along a side of the photo, and of a cell
	bounds := img.Bounds()
	for cell := range cells * cells {
		var red, green, blue int
		for sample := range samples * samples {
			x := (cell%cells*samples + sample%samples) * bounds.Dx() / (cells * samples)
			y := (cell/cells*samples + sample/samples) * bounds.Dy() / (cells * samples)
			pixel := img.RGBA64At(bounds.Min.X+x, bounds.Min.Y+y)
			red, green, blue = red+int(pixel.R), green+int(pixel.G), blue+int(pixel.B)
		}
		const count = samples * samples
		r, g, b := c.lightOf(color.RGBA64{R: uint16(red / count), G: uint16(green / count), B: uint16(blue / count)})
		peak = max(peak, r, g, b)
	}
	return peak
}

func (c *conversion) lightOf(pixel color.RGBA64) (red, green, blue float32) {
	const unused = 16 - signalBits
	red, green, blue = c.matrix.times(c.light[pixel.R>>unused], c.light[pixel.G>>unused], c.light[pixel.B>>unused])
	if c.isHLG {
		gain := hlgGain(red, green, blue)
		return gain * red, gain * green, gain * blue
	}
	return red, green, blue
}

// toneGain is the factor for a pixel whose brightest channel has some light. One factor for all three keeps the hue.
// The curve is a hyperbola that leaves the knee without a bend, and reaches white at the peak.
func (c *conversion) toneGain(light float32) float32 {
	if light <= c.knee || c.knee == 1 {
		return 1
	}
	excess := light - c.knee
	bend := 1/(1-c.knee) - 1/(c.peak-c.knee)
	return (c.knee + excess/(1+bend*excess)) / light
}

// srgbLevels has the level for each step of light from black to white.
var srgbLevels = sync.OnceValue(func() []uint8 {
	levels := make([]uint8, 1<<14)
	for i := range levels {
		levels[i] = uint8(round(255 * lightToSRGB(float64(i)/float64(len(levels)-1))))
	}
	return levels
})

// apply clips the colours that sRGB lacks. It keeps transparency.
func (c *conversion) apply(img image.Image) image.Image {
	if c == nil {
		return img
	}
	pixels, levels := pixelsOf(img), srgbLevels()
	if flat, ok := pixels.(*image.RGBA); ok && !c.isHDR && flat.Opaque() {
		return c.applyToBytes(flat)
	}
	bounds := pixels.Bounds()
	out := image.NewNRGBA(image.Rectangle{Max: bounds.Size()})
	last := len(levels) - 1
	parallel.Range(bounds.Dy(), rowsPerTask, func(from, to int) {
		for y := from; y < to; y++ {
			row := out.Pix[y*out.Stride:]
			for x := range bounds.Dx() {
				pixel := unmultiplied(pixels.RGBA64At(bounds.Min.X+x, bounds.Min.Y+y))
				red, green, blue := c.lightOf(pixel)
				gain := c.toneGain(max(red, green, blue)) * float32(last)
				p := row[4*x : 4*x+4 : 4*x+4]
				p[0] = levels[min(max(int(gain*red+0.5), 0), last)]
				p[1] = levels[min(max(int(gain*green+0.5), 0), last)]
				p[2] = levels[min(max(int(gain*blue+0.5), 0), last)]
				p[3] = uint8(pixel.A >> 8)
			}
		}
	})
	return out
}

// applyToBytes is a quicker [conversion.apply] for the usual photo of a phone: opaque, of 8 bits, and not HDR.
func (c *conversion) applyToBytes(img *image.RGBA) *image.RGBA {
	var light [256]float32
	for level := range light {
		light[level] = c.light[level*0x101>>(16-signalBits)]
	}
	levels := srgbLevels()
	last := len(levels) - 1
	gain := float32(last)
	out := image.NewRGBA(image.Rectangle{Max: img.Rect.Size()})
	parallel.Range(img.Rect.Dy(), rowsPerTask, func(from, to int) {
		for y := from; y < to; y++ {
			stored, row := img.Pix[y*img.Stride:], out.Pix[y*out.Stride:][:out.Stride]
			for at := 0; at < len(row); at += 4 {
				in, p := stored[at:at+4:at+4], row[at:at+4:at+4]
				red, green, blue := c.matrix.times(light[in[0]], light[in[1]], light[in[2]])
				p[0] = levels[min(max(int(gain*red+0.5), 0), last)]
				p[1] = levels[min(max(int(gain*green+0.5), 0), last)]
				p[2] = levels[min(max(int(gain*blue+0.5), 0), last)]
				p[3] = 255
			}
		}
	})
	return out
}

// unmultiplied takes the alpha out of a pixel's colours.
func unmultiplied(pixel color.RGBA64) color.RGBA64 {
	if pixel.A == 0xffff {
		return pixel
	}
	return color.RGBA64(color.NRGBA64Model.Convert(pixel).(color.NRGBA64))
}
