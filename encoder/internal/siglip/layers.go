package siglip

import (
	"fmt"
	"sync"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"

	"facefold/encoder/internal/quantized"
	"facefold/internal/linalg"
	"facefold/internal/must"
	"facefold/matrix"
)

// dense is a layer x·Wᵀ + b. It may cut its work into parts that run side by side.
type dense interface {
	Apply(dst, x matrix.F32, how quantized.Finish, parts int)
	// Weights returns one row of W.
	Weights(output int) []float32
}

// floatDense is a [dense] in float32. It is always applied in the same way.
type floatDense struct {
	load    func() (weights matrix.F32, bias []float32)
	once    sync.Once
	program program
}

func (d *floatDense) Apply(dst, x matrix.F32, how quantized.Finish, _ int) {
	d.once.Do(func() {
		config := compute.DenseConfig{WeightLayout: compute.DenseLayoutOutputsInput}
		if how == quantized.GELU {
			config.Activation.Type = compute.ActivationGeluApproximate
		}
		d.program.build = func(f compute.Function, in []compute.Value) compute.Value {
			weights, bias := d.load()
			return must.Get(f.FusedDense(in[0], must.Get(f.Constant(weights.Data, weights.Rows, weights.Cols)), must.Get(f.Constant(bias, len(bias))), config))
		}
	})
	d.program.run(linalg.Whole(dst), how, linalg.Whole(x))
}

func (d *floatDense) Weights(output int) []float32 {
	weights, _ := d.load()
	return weights.Row(output)
}

// layerNorm gives each row mean 0 and variance 1, then a learned scale and shift.
type layerNorm struct {
	scale, shift []float32
	*program
}

const normEpsilon = 1e-6

func newLayerNorm(from source, prefix string, width int) layerNorm {
	scale, shift := from.vector(prefix+"weight", width), from.vector(prefix+"bias", width)
	return layerNorm{scale, shift, &program{build: func(f compute.Function, in []compute.Value) compute.Value {
		config := compute.FusedLayerNormConfig{Axes: []int{3}, Epsilon: normEpsilon}
		return must.Get(f.FusedLayerNorm(in[0], must.Get(f.Constant(scale, width)), must.Get(f.Constant(shift, width)), config))
	}}}
}

func (n layerNorm) apply(dst, x matrix.F32) {
	n.run(linalg.Whole(dst), quantized.Store, linalg.Whole(x))
}

var backend = linalg.SerialBackend

// program is one operation on GoMLX, compiled once for each size of its inputs.
type program struct {
	// build gets inputs of the shape [1, rows, 1, width]: a batch of one, with one head.
	build func(f compute.Function, inputs []compute.Value) compute.Value

	lock     sync.Mutex
	compiled map[inputSizes]compute.Executable
}

type inputSizes [4][2]int

// run stores the result in dst or, if how is [quantized.Add], adds it.
func (p *program) run(dst linalg.Window, how quantized.Finish, inputs ...linalg.Window) {
	buffers := make([]compute.Buffer, len(inputs))
	var sizes inputSizes
	for i, input := range inputs {
		buffer, flat, err := backend().NewSharedBuffer(0, shapes.Make(dtypes.Float32, 1, input.Rows, 1, input.Width))
		must.Succeed(err)
		for row := range input.Rows {
			copy(flat.([]float32)[row*input.Width:], input.Row(row))
		}
		buffers[i], sizes[i] = buffer, [2]int{input.Rows, input.Width}
	}
	output := must.Get(p.executable(sizes, buffers).Execute(buffers, nil, 0))[0]
	result := matrix.F32{Rows: dst.Rows, Cols: dst.Width, Data: must.Get(output.Data()).([]float32)}
	for row := range dst.Rows {
		if how == quantized.Add {
			linalg.Axpy(1, result.Row(row), dst.Row(row))
		} else {
			copy(dst.Row(row), result.Row(row))
		}
	}
	for _, buffer := range append(buffers, output) {
		must.Succeed(buffer.Finalize())
	}
}

func (p *program) executable(sizes inputSizes, inputs []compute.Buffer) compute.Executable {
	p.lock.Lock()
	defer p.lock.Unlock()
	if executable, ok := p.compiled[sizes]; ok {
		return executable
	}
	builder := backend().Builder("siglip")
	parameters := make([]compute.Value, len(inputs))
	for i, input := range inputs {
		parameters[i] = must.Get(builder.Main().Parameter(fmt.Sprint(i), must.Get(input.Shape()), nil))
	}
	must.Succeed(builder.Main().Return([]compute.Value{p.build(builder.Main(), parameters)}, nil))
	if p.compiled == nil {
		p.compiled = map[inputSizes]compute.Executable{}
	}
	p.compiled[sizes] = must.Get(builder.Compile())
	return p.compiled[sizes]
}
