// Package convnet has the layers of plain convolutional networks, for one image on one core.
//
// GoMLX runs them too, but its quick convolution leaves stray pointers that crash the
// garbage collector, and its other one is several times slower than these.
package convnet

import (
	"math"
	"slices"

	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/matrix"
)

// Image has a row for each pixel, and a column for each channel.
type Image struct {
	Height, Width int
	matrix.F32
}

func (m Image) line(y int) []float32 { return m.Data[y*m.Width*m.Cols:][:m.Width*m.Cols] }

// Memory hands out images, and takes back those that are no longer needed.
type Memory struct{ free [][]float32 }

// New returns an image with any values in it.
func (m *Memory) New(height, width, channels int) Image {
	size, best := height*width*channels, -1
	for i, free := range m.free {
		if cap(free) >= size && (best < 0 || cap(free) < cap(m.free[best])) {
			best = i
		}
	}
	img := Image{height, width, matrix.F32{Rows: height * width, Cols: channels}}
	if best < 0 {
		img.Data = make([]float32, size)
	} else {
		img.Data, m.free = m.free[best][:size], slices.Delete(m.free, best, best+1)
	}
	return img
}

// Free takes back an image.
func (m *Memory) Free(img Image) { m.free = append(m.free, img.Data) }

// Channelwise maps each value to y = Scale·x + Shift, multiplies a negative y by Slope, and keeps it below Top.
// That is a bias, a batch norm and a ReLU of any kind.
type Channelwise struct {
	Scale, Shift, Slope []float32
	Top                 float32
}

// Unchanged returns the map that does nothing.
func Unchanged(channels int) *Channelwise {
	ones := func() []float32 { return slices.Repeat([]float32{1}, channels) }
	return &Channelwise{ones(), make([]float32, channels), ones(), math.MaxFloat32}
}

// Apply returns the mapped image.
func (c *Channelwise) Apply(m *Memory, x Image) Image {
	out := m.New(x.Height, x.Width, x.Cols)
	copy(out.Data, x.Data)
	c.inPlace(out.Data)
	return out
}

// Window is how a kernel slides over an image: down, and then across.
type Window struct {
	Size, Stride [2]int
	Pads         [4]int // before, and then after
}

// resultSize takes that of the input.
func (w Window) resultSize(height, width int) (_, _ int) {
	steps := func(axis, length int) int {
		return (length+w.Pads[axis]+w.Pads[2+axis]-w.Size[axis])/w.Stride[axis] + 1
	}
	return steps(0, height), steps(1, width)
}

// corner returns where the window of a pixel of the result starts.
func (w Window) corner(y, x int) (top, left int) {
	return y*w.Stride[0] - w.Pads[0], x*w.Stride[1] - w.Pads[1]
}

// MaxPool gives each window's largest values.
type MaxPool struct{ Window }

func (p MaxPool) start(channels int) stage {
	var highest []float32
	fill := func(out []float32, lines [][]float32) {
		highest = append(highest[:0], lines[0]...)
		for _, line := range lines[1:] {
			raise(highest, line)
		}
		for range p.Size[1] - 1 { // each pass takes in one more pixel to the right
			raise(highest, highest[channels:])
		}
		for to, from := 0, 0; to < len(out); to, from = to+channels, from+p.Stride[1]*channels {
			copy(out[to:to+channels], highest[from:])
		}
	}
	return stage{p.Window, channels, float32(math.Inf(-1)), fill}
}

// Conv is a convolution of all channels, as a product with the patches under its windows.
type Conv struct {
	Window
	*Channelwise
	packed linalg.Packed
	// Direct is the same layer for a [Chain], or nil if only [Conv.Apply] suits its shape and this CPU.
	Direct Sliding
}

// NewConv takes weights by output, input, row and column.
func NewConv(window Window, outputs int, weights []float32) *Conv {
	taps, patch := window.Size[0]*window.Size[1], len(weights)/outputs
	byTap := matrix.F32{Rows: outputs, Cols: patch, Data: weights}
	if taps > 1 {
		byTap = matrix.New[float32](outputs, patch)
		for o := range outputs {
			copy(byTap.Row(o), matrix.F32{Rows: patch / taps, Cols: taps, Data: weights[o*patch:][:patch]}.Transpose().Data)
		}
	}
	c := &Conv{Window: window, Channelwise: Unchanged(outputs), packed: linalg.PackT(byTap)}
	c.Direct = newDirect(c, byTap)
	return c
}

// Apply returns the result.
func (c *Conv) Apply(m *Memory, x Image) Image {
	const band = 256 // pixels at a time, which stay in the cache
	height, width := c.resultSize(x.Height, x.Width)
	out := m.New(height, width, c.packed.Cols)
	pointwise := c.Window == Window{Size: [2]int{1, 1}, Stride: [2]int{1, 1}}
	patches := m.New(1, band, c.Size[0]*c.Size[1]*x.Cols)
	defer m.Free(patches)
	for from := 0; from < out.Rows; from += band {
		to := min(from+band, out.Rows)
		in, sums := patches.Slice(0, to-from), out.Slice(from, to)
		if pointwise {
			in = x.Slice(from, to)
		}
		for i, row, column := 0, from/out.Width, from%out.Width; i < in.Rows && !pointwise; i++ {
			c.cutPatch(in.Row(i), &x, row, column)
			if column++; column == out.Width {
				row, column = row+1, 0
			}
		}
		clear(sums.Data)
		c.packed.AddMul(sums, in)
		c.inPlace(sums.Data)
	}
	return out
}

func (c *Conv) cutPatch(patch []float32, x *Image, row, column int) {
	top, left := c.corner(row, column)
	first, end := max(left, 0), min(left+c.Size[1], x.Width)
	if top < 0 || top+c.Size[0] > x.Height || end-first < c.Size[1] {
		clear(patch)
	} else if c.Size[1]*x.Cols == 9 { // the first layer, where a call to copy costs more than the copying
		for y := range c.Size[0] {
			line := [9]float32(x.Data[((top+y)*x.Width+left)*x.Cols:])
			*(*[9]float32)(patch[9*y:]) = line
		}
		return
	}
	for y := max(top, 0); y < min(top+c.Size[0], x.Height) && first < end; y++ {
		copy(patch[((y-top)*c.Size[1]+first-left)*x.Cols:], x.Data[(y*x.Width+first)*x.Cols:(y*x.Width+end)*x.Cols])
	}
}

// Depthwise is a 3×3 convolution of each channel by itself, padded by one pixel.
type Depthwise struct {
	Window
	*Channelwise
	weights []float32 // by tap, then by channel
}

// NewDepthwise takes weights by channel, row and column.
func NewDepthwise(window Window, weights []float32) *Depthwise {
	byChannel := matrix.F32{Rows: len(weights) / 9, Cols: 9, Data: weights}
	return &Depthwise{window, Unchanged(byChannel.Rows), byChannel.Transpose().Data}
}

func (d *Depthwise) start(channels int) stage {
	fill := d.directFill(channels)
	if fill == nil {
		fill = func(out []float32, lines [][]float32) {
			filter(out, [3][]float32(lines), d.weights, d.Stride[1])
			d.inPlace(out)
		}
	}
	return stage{d.Window, channels, 0, fill}
}

// Dense multiplies a lone pixel by weights that have a row for each output.
type Dense struct {
	Weights matrix.F32
	*Channelwise
}

// Apply returns the result.
func (d *Dense) Apply(m *Memory, x Image) Image {
	out := m.New(1, 1, d.Weights.Rows)
	copy(out.Data, seq.Tabulate(out.Cols, func(o int) float32 { return linalg.Dot(x.Data, d.Weights.Row(o)) }))
	d.inPlace(out.Data)
	return out
}

// Doubled repeats each pixel, down and across.
func Doubled(m *Memory, x Image) Image {
	out := m.New(2*x.Height, 2*x.Width, x.Cols)
	for pixel := range out.Rows {
		copy(out.Row(pixel), x.Row(pixel/out.Width/2*x.Width+pixel%out.Width/2))
	}
	return out
}

// Mean returns the mean pixel.
func Mean(m *Memory, x Image) Image {
	out := m.New(1, 1, x.Cols)
	clear(out.Data)
	for pixel := range x.Rows {
		linalg.Axpy(1/float32(x.Rows), x.Row(pixel), out.Data)
	}
	return out
}
