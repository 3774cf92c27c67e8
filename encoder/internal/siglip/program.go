package siglip

import (
	"fmt"
	"sync"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/gobackend"
	"github.com/gomlx/compute/shapes"

	"facefold/encoder/internal/quantized"
	"facefold/internal/linalg"
	"facefold/internal/must"
	_ "facefold/internal/sme" // before GoMLX picks its kernels
	"facefold/matrix"
)

// Each call stays on one core: whole photos side by side are faster than
// shared layers, and sums keep their order. The probe would take half a gigabyte.
var backend = sync.OnceValue(func() compute.Backend { return must.Get(gobackend.New("no_probe,intra_call_parallelism=1")) })

// window is some of the columns of a matrix.
type window struct {
	matrix.F32
	first, width int
}

func whole(m matrix.F32) window { return window{m, 0, m.Cols} }

func (w window) row(i int) []float32 { return w.Row(i)[w.first:][:w.width] }

// program is one operation on GoMLX, compiled once for each size of its inputs.
type program struct {
	// build gets inputs of the shape [1, rows, 1, width]: a batch of one, with one head.
	build func(f compute.Function, inputs []compute.Value) compute.Value

	lock     sync.Mutex
	compiled map[inputSizes]compute.Executable
}

type inputSizes [4][2]int

// run stores the result in dst or, if how is [quantized.Add], adds it.
func (p *program) run(dst window, how quantized.Finish, inputs ...window) {
	buffers := make([]compute.Buffer, len(inputs))
	var sizes inputSizes
	for i, input := range inputs {
		buffer, flat, err := backend().NewSharedBuffer(0, shapes.Make(dtypes.Float32, 1, input.Rows, 1, input.width))
		must.Succeed(err)
		for row := range input.Rows {
			copy(flat.([]float32)[row*input.width:], input.row(row))
		}
		buffers[i], sizes[i] = buffer, [2]int{input.Rows, input.width}
	}
	output := must.Get(p.executable(sizes, buffers).Execute(buffers, nil, 0))[0]
	result := matrix.F32{Rows: dst.Rows, Cols: dst.width, Data: must.Get(output.Data()).([]float32)}
	for row := range dst.Rows {
		if how == quantized.Add {
			linalg.Axpy(1, result.Row(row), dst.row(row))
		} else {
			copy(dst.row(row), result.Row(row))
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
