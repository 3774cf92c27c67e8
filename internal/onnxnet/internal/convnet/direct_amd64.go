//go:build goexperiment.simd

package convnet

import (
	"math"
	"slices"

	"facefold/internal/lanes"
	"facefold/matrix"
)

// A clippedAffine maps each value to Scale·x + Shift, or to floor if that is more.
// A kernel applies it before it stores its sums.
type clippedAffine struct {
	scale, shift []float32
	floor        float32
}

// split returns the part of the map that a kernel can apply, and what does the rest in place.
func (c *Channelwise) split() (clippedAffine, func([]float32)) {
	noFloor, nothing := float32(math.Inf(-1)), func([]float32) {}
	if c.Top == math.MaxFloat32 && slices.Min(c.Slope) == slices.Max(c.Slope) {
		switch c.Slope[0] {
		case 0:
			return clippedAffine{c.Scale, c.Shift, 0}, nothing
		case 1:
			return clippedAffine{c.Scale, c.Shift, noFloor}, nothing
		}
	}
	same := Unchanged(len(c.Scale))
	return clippedAffine{same.Scale, same.Shift, noFloor}, c.inPlace
}

// mostTerms is the depth up to which [Conv.Apply] adds a sum's terms in one run, as the kernel does.
// So both give the same bits. A deeper layer has few pixels in a line, and gains nothing from a chain.
const mostTerms = 128

// direct is a [Conv] that reads its input where it lies, and applies its map before it stores a sum.
type direct struct {
	*Conv
	panels [][]float32 // for each group of outputs, their weights term by term
}

func newDirect(c *Conv, byTap matrix.F32) Sliding {
	if !lanes.Available || byTap.Cols > mostTerms {
		return nil
	}
	d := direct{Conv: c}
	for first := 0; first < byTap.Rows; first += groupOutputs {
		group := matrix.New[float32](groupOutputs, byTap.Cols)
		copy(group.Data, byTap.Data[first*byTap.Cols:])
		d.panels = append(d.panels, group.Transpose().Data)
	}
	return d
}

func (d direct) start(channels int) stage {
	outputs := len(d.Scale)
	fused, rest := d.split()
	spare := make([]float32, groupOutputs)
	scale, shift := slices.Concat(fused.scale, spare), slices.Concat(fused.shift, spare)
	fill := func(out []float32, lines [][]float32) {
		job := convolution{
			lines: &lines[0], height: len(lines), run: d.Size[1] * channels, step: d.Stride[1] * channels,
			outputs: outputs, groups: (len(out)/outputs + groupPixels - 1) / groupPixels, floor: fused.floor,
		}
		_ = out[:(job.groups*groupPixels-1)*outputs+groupOutputs*len(d.panels)]
		_ = lines[0][(job.groups*groupPixels-1)*job.step+job.run-1]
		_ = d.panels[0][job.height*job.run*groupOutputs-1]
		// The last group of outputs may spill into the next pixels, so it comes first.
		for p, panel := range slices.Backward(d.panels) {
			first := p * groupOutputs
			job.out, job.panel = &out[first], &panel[0]
			job.scale, job.shift = &scale[first], &shift[first]
			convolveAVX2(&job)
		}
		rest(out)
	}
	return stage{d.Window, outputs, 0, fill}
}

// convolution is one group of outputs along a line. Its lengths count floats.
type convolution struct {
	lines  *[]float32
	height int // the number of lines
	run    int // under the window, in each line
	step   int // from one window to the next
	panel  *float32

	out     *float32
	outputs int // from one pixel to the next
	groups  int // of pixels

	scale, shift *float32
	floor        float32
}

// convolveAVX2 is in assembly, since Go's compiler does not fold a broadcast into its load.
//
//go:noescape
func convolveAVX2(job *convolution)

// directFill returns nil if the channels do not fill vectors.
func (d *Depthwise) directFill(channels int) lineFiller {
	const stretch = 1024 // floats of the result, whose inputs stay in the L1 cache from one vector to the next
	if !fillsVectors(channels) {
		return nil
	}
	fused, rest := d.split()
	atOnce := max(stretch/channels, 16)
	return func(out []float32, lines [][]float32) {
		job := filtering{weights: &d.weights[0], scale: &fused.scale[0], shift: &fused.shift[0], floor: fused.floor}
		job.channels, job.step = channels, d.Stride[1]*channels
		pixels := len(out) / channels
		_, _ = lines[0][(pixels-1)*job.step+3*channels-1], d.weights[9*channels-1]
		for first := 0; first < pixels; first += atOnce {
			from := first * job.step
			job.above, job.level, job.below = &lines[0][from], &lines[1][from], &lines[2][from]
			job.out, job.pixels = &out[first*channels], min(atOnce, pixels-first)
			filterAVX2(&job)
		}
		rest(out)
	}
}

// filtering is a stretch of a line of a [Depthwise] layer. Its lengths count floats.
type filtering struct {
	above, level, below *float32
	step                int // from one window to the next
	weights             *float32

	out              *float32
	pixels, channels int

	scale, shift *float32
	floor        float32
}

// filterAVX2 gives the bits of [filter], in half of its instructions.
//
//go:noescape
func filterAVX2(job *filtering)
