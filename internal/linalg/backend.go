package linalg

import (
	"reflect"
	"sync"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/gobackend"
	"github.com/gomlx/compute/shapes"

	"facefold/internal/must"
	_ "facefold/internal/sme" // before GoMLX picks its kernels
	"facefold/matrix"
)

// Without no_probe, GoMLX may allocate half a gigabyte to measure the memory's speed.
var backend = sync.OnceValue(func() compute.Backend { return must.Get(gobackend.New("no_probe")) })

// SerialBackend is GoMLX with each call on one core: whole photos side by side
// are faster than shared layers, and sums keep their order.
var SerialBackend = sync.OnceValue(func() compute.Backend {
	b := must.Get(gobackend.New("no_probe,intra_call_parallelism=1"))
	// GoMLX's worker pool would let the calls run only one at a time. The option that turns it off prints to standard output.
	reflect.ValueOf(b).Elem().FieldByName("Scheduler").Interface().(interface{ SetMaxParallelism(int) }).SetMaxParallelism(0)
	return b
})

// addProductOnBackend is [addProduct] on GoMLX. Compiling one product takes
// microseconds, so nothing is kept from call to call.
func addProductOnBackend[T matrix.Float](c block[T], alpha T, a, b block[T]) {
	// GoMLX multiplies only what it holds a copy of; cutting bounds those copies.
	const longest = 2048
	switch _, inner := a.shape(); max(c.rows, c.cols, inner, longest) {
	case longest:
		runProduct(c, alpha, a, b)
	case c.rows:
		c1, c2 := c.splitRows(half(c.rows))
		a1, a2 := a.splitRows(half(c.rows))
		addProductOnBackend(c1, alpha, a1, b)
		addProductOnBackend(c2, alpha, a2, b)
	case c.cols:
		c1, c2 := c.splitCols(half(c.cols))
		b1, b2 := b.splitCols(half(c.cols))
		addProductOnBackend(c1, alpha, a, b1)
		addProductOnBackend(c2, alpha, a, b2)
	default:
		a1, a2 := a.splitCols(half(inner))
		b1, b2 := b.splitRows(half(inner))
		addProductOnBackend(c, alpha, a1, b1)
		addProductOnBackend(c, alpha, a2, b2)
	}
}

func runProduct[T matrix.Float](c block[T], alpha T, a, b block[T]) {
	innerAxis := 0
	if b.transposed {
		b, innerAxis = b.t(), 1
	}
	left, right := upload(a), upload(b)
	builder := backend().Builder("product")
	main := builder.Main()
	x := must.Get(main.Parameter("a", must.Get(left.Shape()), nil))
	y := must.Get(main.Parameter("b", must.Get(right.Shape()), nil))
	z := must.Get(main.DotGeneral(x, []int{1}, nil, y, []int{innerAxis}, nil, compute.DotGeneralConfig{}))
	must.Succeed(main.Return([]compute.Value{z}, nil))
	executable := must.Get(builder.Compile())
	defer executable.Finalize()

	result := must.Get(executable.Execute([]compute.Buffer{left, right}, nil, 0))[0]
	values := must.Get(result.Data()).([]T)
	for i := range c.rows {
		Axpy(alpha, values[i*c.cols:][:c.cols], c.row(i))
	}
	must.Succeed(result.Finalize())
}

func upload[T matrix.Float](b block[T]) compute.Buffer {
	rows, cols := b.shape()
	buffer, flat, err := backend().NewSharedBuffer(0, shapes.Make(dtypes.FromGenericsType[T](), rows, cols))
	must.Succeed(err)
	b.copyTo(block[T]{rows: rows, cols: cols, stride: cols, data: flat.([]T)})
	return buffer
}
