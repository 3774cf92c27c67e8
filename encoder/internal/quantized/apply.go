package quantized

import (
	"math"
	"slices"
	"sync"

	"facefold/internal/parallel"
	"facefold/matrix"
)

// Finish says what becomes of a layer's result.
type Finish int

// The result is stored, added to what is there, or stored after GELU (the form with tanh).
const (
	Store Finish = iota
	Add
	GELU
)

// kernels is the arithmetic, in one instruction set.
type kernels struct {
	// quantize fills dst[0], dst[stride], ... from the chunks of one row.
	quantize func(dst []inputChunk, stride int, row []float32)
	// multiply adds x times a tile to sums. Their length is a multiple of rowGroup.
	multiply func(sums [][Panel]float32, x []inputChunk, t *tile)
	// finish moves sums plus bias to the start of the rows of dst, which are stride apart, and leaves zeros.
	finish func(dst []float32, stride int, sums [][Panel]float32, bias *[Panel]float32, how Finish)
	// softmax is [Softmax].
	softmax func(rows matrix.F32)
	// normalise is [Normalise].
	normalise func(dst, x, scale, shift []float32, epsilon float32)
}

// rowGroup is the fewest rows that every kernel can take at once.
const rowGroup = 4

var (
	inputPool = sync.Pool{New: func() any { return new([]inputChunk) }}
	sumsPool  = sync.Pool{New: func() any { return new([][Panel]float32) }}
)

// Input is the rows that a layer takes, in 8 bits. It need not be there in float32 all at once.
type Input struct {
	kernels
	rows, padded int
	chunks       *[]inputChunk // by chunk, then by row
}

// NewInput returns an input to be filled with [Input.Set], and released after use.
func NewInput(rows, cols int) Input { return best().newInput(rows, cols) }

func (k kernels) newInput(rows, cols int) Input {
	padded := (rows + rowGroup - 1) / rowGroup * rowGroup
	return Input{k, rows, padded, borrow[inputChunk](&inputPool, cols/Chunk*padded)}
}

// Set fills whole chunks of a row, from a column on.
func (in Input) Set(row, first int, values []float32) {
	in.quantize((*in.chunks)[first/Chunk*in.padded+row:], in.padded, values)
}

// Release lets another input have the memory.
func (in Input) Release() { inputPool.Put(in.chunks) }

// Apply puts the layer's result for each row of x in that row of dst. It cuts
// the work into the given number of parts, which run side by side. A row's
// result depends neither on that number nor on the other rows.
func (d Dense) Apply(dst, x matrix.F32, how Finish, parts int) {
	d.apply(best(), dst, x, how, parts)
}

func (d Dense) apply(k kernels, dst, x matrix.F32, how Finish, parts int) {
	in := k.newInput(x.Rows, x.Cols)
	defer in.Release()
	parallel.Parts(x.Rows, parts, func(from, to int) {
		for row := from; row < to; row++ {
			in.Set(row, 0, x.Row(row))
		}
	})
	d.ApplyTo(dst, 0, in, how, parts)
}

// ApplyTo is [Dense.Apply] for as many outputs as dst has columns, from the first on.
func (d Dense) ApplyTo(dst matrix.F32, first int, in Input, how Finish, parts int) {
	chunks := len(*in.chunks) / in.padded
	parallel.Parts(dst.Cols/Panel, parts, func(from, to int) {
		sums := borrow[[Panel]float32](&sumsPool, in.padded)
		defer sumsPool.Put(sums)
		clear(*sums)
		for i := from; i < to; i++ {
			panel := first/Panel + i
			for c := range chunks {
				in.multiply(*sums, (*in.chunks)[c*in.padded:][:in.padded], &d.tiles[panel*chunks+c])
			}
			in.finish(dst.Data[i*Panel:], dst.Cols, (*sums)[:in.rows], (*[Panel]float32)(d.bias[panel*Panel:]), how)
		}
	})
}

// Normalise is a layer norm of one row, whose length is a multiple of [Panel].
func Normalise(dst, x, scale, shift []float32, epsilon float32) {
	best().normalise(dst, x, scale, shift, epsilon)
}

// Softmax replaces each row by its exponentials, scaled to sum to 1, to about four digits.
// The rows' length is a multiple of [SoftmaxStep].
func Softmax(rows matrix.F32) { best().softmax(rows) }

// SoftmaxStep is two vectors.
const SoftmaxStep = 16

// borrow takes a slice of n values, whatever they are, from a pool.
func borrow[T any](pool *sync.Pool, n int) *[]T {
	held := pool.Get().(*[]T)
	*held = slices.Grow((*held)[:0], n)[:n]
	return held
}

// Accelerated tells whether this CPU has vector kernels. Without them, use float32.
func Accelerated() bool { return len(vectorKernels()) > 0 }

var best = sync.OnceValue(func() kernels { return choose(vectorKernels()) })

// choose returns the last kernels that agree with the portable ones. Few machines
// can test all of them, and a fault must not spoil features.
func choose(all []kernels) kernels {
	for _, k := range slices.Backward(all) {
		// The same rounded input, since a value halfway between two integers may go either way.
		reference := kernels{k.quantize, multiplyPortable, finishPortable, softmaxPortable, normalisePortable}
		if near(k.sample(), reference.sample(), 1e-3) && near(k.sample(), portable.sample(), 0.1) {
			return k
		}
	}
	return portable
}

func near(a, b []float32, tolerance float32) bool {
	return slices.EqualFunc(a, b, func(a, b float32) bool { return max(a-b, b-a) <= tolerance*(1+max(b, -b)) })
}

// sample applies a small fixed layer to its own weights.
func (k kernels) sample() []float32 {
	x, y := matrix.New[float32](Panel+rowGroup, 2*Chunk), matrix.New[float32](Panel+rowGroup, Panel)
	for i := range x.Data {
		x.Data[i] = float32(math.Sin(float64(i*i))) / 4
	}
	layer := In(make([]byte, Size(Panel, x.Cols)), Panel, x.Cols)
	layer.Set(x.Slice(0, Panel), x.Data[:Panel])
	layer.apply(k, y, x, GELU, 1)
	layer.apply(k, y, x, Add, 1)
	k.softmax(y.Slice(0, rowGroup))
	k.normalise(y.Row(rowGroup), y.Row(rowGroup), x.Row(0), x.Row(1), 1e-6)
	return y.Data
}
