package linalg

import (
	"math/bits"
	"sync"
	"unsafe"

	"facefold/matrix"
)

// spare has a pool for each size of buffer. Those of pool p hold 2ᵖ float64.
var spare [bits.UintSize]sync.Pool

// Borrow returns a matrix that holds anything, not zeros, and a function that gives its memory back.
// Work that goes batch by batch borrows its large matrices, or it would spend its time collecting garbage.
func Borrow[T matrix.Float](rows, cols int) (m matrix.Dense[T], release func()) {
	words := (rows*cols*int(unsafe.Sizeof(T(0))) + 7) / 8
	size := bits.Len(uint(max(words, 1) - 1))
	buffer, found := spare[size].Get().(*[]float64)
	if !found {
		buffer = new(make([]float64, 1<<size))
	}
	data := unsafe.Slice((*T)(unsafe.Pointer(&(*buffer)[0])), rows*cols)
	return matrix.Dense[T]{Rows: rows, Cols: cols, Data: data}, func() { spare[size].Put(buffer) }
}
