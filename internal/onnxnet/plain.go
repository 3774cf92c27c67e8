package onnxnet

import (
	"math"
	"slices"
	"sync"

	"github.com/gomlx/compute-onnx/support/protos"

	"facefold/internal/linalg"
	"facefold/internal/onnxnet/internal/convnet"
	"facefold/internal/seq"
	"facefold/matrix"
)

// A value is a result in a plain convolutional network. It is held with the channels last, whatever its shape in ONNX.
type value struct {
	inputs   []*value
	compute  func(m *convnet.Memory, inputs []convnet.Image) convnet.Image
	channels int
	form     form
	tail     *convnet.Channelwise // the map that compute ends with, while a next node may still join it
	chain    *convnet.Chain       // what compute runs, while a next node may still join it
	step     int
	lastUse  int
}

// form is a value's shape in ONNX.
type form int

const (
	planes  form = iota // [1, channels, height, width]
	vector              // [1, channels]
	byPixel             // any with the channels last; only a final result may have it
)

// plainNetwork translates nodes into layers.
type plainNetwork struct {
	*Model
	values map[string]*value
	uses   map[string]int
	steps  []*value
}

// onConvnet reports false for a network that is not plain.
func (m *Model) onConvnet(in Layout, nodes []*protos.NodeProto, outputs []string) (runner, bool) {
	p := &plainNetwork{Model: m, uses: map[string]int{}, steps: []*value{{channels: in.Planes}}}
	p.values = map[string]*value{m.proto.Graph.Input[0].Name: p.steps[0]}
	for _, name := range slices.Concat(append(seq.Map(nodes, (*protos.NodeProto).GetInput), outputs)...) {
		p.uses[name]++
	}
	for _, n := range nodes {
		if in.ChannelsLast || len(n.Input) == 0 || p.values[n.Input[0]] == nil {
			return nil, false
		}
		result := p.translate(node{n}, p.values[n.Input[0]])
		if p.values[n.Output[0]] = result; result == nil {
			return nil, false
		} else if p.uses[n.Output[0]] > 1 {
			result.tail, result.chain = nil, nil
		}
	}
	results := seq.Map(outputs, func(name string) *value { return p.values[name] })
	if slices.Contains(results, nil) {
		return nil, false
	}
	for _, result := range results {
		result.lastUse = len(p.steps)
	}
	return newPlainRunner(p.steps, results), true
}

func newPlainRunner(steps, results []*value) runner {
	memories := &sync.Pool{New: func() any { return new(convnet.Memory) }}
	return func(pixels matrix.F32, width int) [][]float32 {
		memory, images := memories.Get().(*convnet.Memory), make([]convnet.Image, len(steps))
		images[0] = convnet.Image{Height: pixels.Rows / width, Width: width, F32: pixels}
		freeAfter := func(step int, used []*value) {
			for i, v := range used {
				if v.lastUse == step && v.step > 0 && slices.Index(used, v) == i {
					memory.Free(images[v.step])
				}
			}
		}
		for _, v := range steps[1:] {
			images[v.step] = v.compute(memory, seq.Map(v.inputs, func(input *value) convnet.Image { return images[input.step] }))
			freeAfter(v.step, v.inputs)
		}
		outputs := seq.Map(results, func(v *value) []float32 {
			if v.form == planes {
				return images[v.step].Transpose().Data
			}
			return slices.Clone(images[v.step].Data)
		})
		freeAfter(len(steps), results)
		memories.Put(memory)
		return outputs
	}
}

func (p *plainNetwork) step(v value) *value {
	v.step = len(p.steps)
	for _, input := range v.inputs {
		input.lastUse = v.step
	}
	p.steps = append(p.steps, &v)
	return &v
}

// layer adds a step with one input. tail may be nil.
func (p *plainNetwork) layer(x *value, channels int, f form, tail *convnet.Channelwise, apply func(*convnet.Memory, convnet.Image) convnet.Image) *value {
	compute := func(m *convnet.Memory, inputs []convnet.Image) convnet.Image { return apply(m, inputs[0]) }
	return p.step(value{inputs: []*value{x}, compute: compute, channels: channels, form: f, tail: tail})
}

// slide adds a layer to the chain that gives x, or starts one. tail may be nil.
func (p *plainNetwork) slide(x *value, channels int, tail *convnet.Channelwise, layer convnet.Sliding) *value {
	if x.chain == nil {
		chain := new(convnet.Chain)
		x = p.layer(x, channels, planes, nil, chain.Apply)
		x.chain = chain
	}
	*x.chain = append(*x.chain, layer)
	x.channels, x.tail = channels, tail
	return x
}

// mapped returns x if a map can join its tail, and else a copy that ends with a map of its own.
func (p *plainNetwork) mapped(x *value, f form) *value {
	if x.tail != nil && x.form == f {
		return x
	}
	tail := convnet.Unchanged(x.channels)
	return p.layer(x, x.channels, f, tail, tail.Apply)
}

// translate returns nil for a node that convnet has no layer for.
func (p *plainNetwork) translate(n node, x *value) *value {
	window, slides := windowOf(n)
	switch op := n.OpType; {
	case op == "Identity" || op == "Dropout":
		return x
	case op == "Sigmoid":
		return p.layer(x, x.channels, x.form, nil, sigmoid)
	case op == "Reshape" && x.form == byPixel:
		return x
	case x.form == byPixel:
	case op == "Transpose" && slices.Equal(n.ints("perm"), []int{0, 2, 3, 1}):
		return p.mapped(x, byPixel)
	case op == "Conv" && slides:
		return p.conv(n, x, window)
	case op == "MaxPool" && slides && n.int("ceil_mode", 0) == 0:
		return p.slide(x, x.channels, nil, convnet.MaxPool{Window: window})
	case op == "GlobalAveragePool":
		return p.layer(x, x.channels, planes, nil, convnet.Mean)
	case op == "Resize" && slices.Equal(p.floats(n.input(2)), []float32{1, 1, 2, 2}) && n.text("mode", "nearest") == "nearest" &&
		n.text("coordinate_transformation_mode", "") == "asymmetric" && n.text("nearest_mode", "") == "floor":
		return p.layer(x, x.channels, planes, nil, convnet.Doubled)
	case op == "Flatten" && n.int("axis", 1) == 1:
		return p.layer(x, 0, vector, nil, flatten) // its length is known only at run time
	case op == "Gemm" && x.form == vector:
		return p.dense(n, x)
	case (op == "Add" || op == "Sum") && len(n.Input) == 2 && p.values[n.Input[1]] != nil:
		if y := p.values[n.Input[1]]; x.form == y.form && x.channels == y.channels {
			return p.step(value{inputs: []*value{x, y}, compute: sum, channels: x.channels, form: x.form})
		}
	case x.channels > 0:
		return p.channelwise(n, x)
	}
	return nil
}

func windowOf(n node) (w convnet.Window, ok bool) {
	size := n.ints("kernel_shape")
	if len(size) != 2 || n.text("auto_pad", "NOTSET") != "NOTSET" || slices.Max(n.ints("dilations", 1)) != 1 {
		return w, false
	}
	return convnet.Window{Size: [2]int(size), Stride: [2]int(n.ints("strides", 1, 1)), Pads: [4]int(n.ints("pads", 0, 0, 0, 0))}, true
}

func (p *plainNetwork) conv(n node, x *value, w convnet.Window) *value {
	weights, groups := p.floats(n.Input[1]), n.int("group", 1)
	if weights == nil || n.input(2) != "" && p.floats(n.Input[2]) == nil || int(p.constants[n.Input[1]].Dims[1])*groups != x.channels {
		return nil
	}
	outputs := int(p.constants[n.Input[1]].Dims[0])
	var result *value
	switch {
	case groups == 1:
		c := convnet.NewConv(w, outputs, weights)
		if c.Direct != nil {
			result = p.slide(x, outputs, c.Channelwise, c.Direct)
		} else {
			result = p.layer(x, outputs, planes, c.Channelwise, c.Apply)
		}
	case groups == x.channels && outputs == groups && w.Size == [2]int{3, 3} && w.Pads == [4]int{1, 1, 1, 1}:
		d := convnet.NewDepthwise(w, weights)
		result = p.slide(x, outputs, d.Channelwise, d)
	default:
		return nil
	}
	copy(result.tail.Shift, p.floats(n.input(2)))
	return result
}

func (p *plainNetwork) dense(n node, x *value) *value {
	weights, bias := p.floats(n.Input[1]), p.floats(n.input(2))
	if weights == nil || n.int("transA", 0) != 0 || n.int("transB", 0) != 1 || n.float("alpha", 1) != 1 || n.float("beta", 1) != 1 {
		return nil
	}
	outputs := int(p.constants[n.Input[1]].Dims[0])
	if n.input(2) != "" && len(bias) != outputs {
		return nil
	}
	d := &convnet.Dense{Weights: matrix.F32{Rows: outputs, Cols: len(weights) / outputs, Data: weights}, Channelwise: convnet.Unchanged(outputs)}
	copy(d.Shift, bias)
	return p.layer(x, outputs, vector, d.Channelwise, d.Apply)
}

// channelwise joins a scaling or a rectifier to the layer before it.
func (p *plainNetwork) channelwise(n node, x *value) *value {
	result := p.mapped(x, x.form)
	tail, operand := result.tail, p.perChannel(n.input(1), x)
	switch low, high := p.floats(n.input(1)), p.floats(n.input(2)); {
	case n.OpType == "Relu":
		clear(tail.Slope)
		result.tail = nil
	case n.OpType == "PRelu" && operand != nil:
		tail.Slope, result.tail = operand, nil
	case n.OpType == "Clip" && slices.Equal(low, []float32{0}) && len(high) == 1:
		clear(tail.Slope)
		tail.Top, result.tail = high[0], nil
	case n.OpType == "Sub" && operand != nil:
		linalg.Axpy(-1, operand, tail.Shift)
	case n.OpType == "Mul" && operand != nil:
		rescale(tail, operand)
	case n.OpType == "BatchNormalization" && n.int("training_mode", 0) == 0 && n.int("spatial", 1) == 1:
		terms := seq.Map(n.Input[1:], p.floats) // gain, bias, mean and variance
		if slices.ContainsFunc(terms, func(term []float32) bool { return len(term) != x.channels }) {
			return nil
		}
		linalg.Axpy(-1, terms[2], tail.Shift)
		rescale(tail, seq.Tabulate(x.channels, func(c int) float32 {
			return terms[0][c] / float32(math.Sqrt(float64(terms[3][c]+n.float("epsilon", 1e-5))))
		}))
		linalg.Axpy(1, terms[1], tail.Shift)
	default:
		return nil
	}
	return result
}

// perChannel returns a constant's value for each channel of x, or nil if it is not of that kind.
func (p *plainNetwork) perChannel(name string, x *value) []float32 {
	values, dims, after := p.floats(name), p.constants[name].GetDims(), map[form]int{planes: 2}[x.form]
	if len(values) == 1 {
		return slices.Repeat(values, x.channels)
	} else if len(values) == x.channels && len(dims) > after && int(dims[len(dims)-1-after]) == x.channels {
		return values
	}
	return nil
}

func rescale(c *convnet.Channelwise, factors []float32) {
	for i, factor := range factors {
		c.Scale[i], c.Shift[i] = c.Scale[i]*factor, c.Shift[i]*factor
	}
}

func sigmoid(m *convnet.Memory, x convnet.Image) convnet.Image {
	out := m.New(x.Height, x.Width, x.Cols)
	for i, value := range x.Data {
		out.Data[i] = float32(1 / (1 + math.Exp(float64(-value))))
	}
	return out
}

func flatten(m *convnet.Memory, x convnet.Image) convnet.Image {
	out := m.New(1, 1, len(x.Data))
	copy(out.Data, x.Transpose().Data)
	return out
}

// sum repeats a lone pixel over the other image.
func sum(m *convnet.Memory, terms []convnet.Image) convnet.Image {
	out := m.New(max(terms[0].Height, terms[1].Height), max(terms[0].Width, terms[1].Width), terms[0].Cols)
	clear(out.Data)
	for _, term := range terms {
		if term.Rows != 1 && term.Rows != out.Rows {
			panic("the operator Add is not supported on images of different sizes")
		}
		for part := range slices.Chunk(out.Data, len(term.Data)) {
			linalg.Axpy(1, term.Data, part)
		}
	}
	return out
}
