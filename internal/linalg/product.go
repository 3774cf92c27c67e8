package linalg

import (
	"fmt"

	"facefold/internal/parallel"
	"facefold/matrix"
)

// Mul returns a·b.
func Mul[T matrix.Float](a, b matrix.Dense[T]) matrix.Dense[T] { return product(whole(a), whole(b)) }

// MulT returns a·bᵀ.
func MulT[T matrix.Float](a, b matrix.Dense[T]) matrix.Dense[T] {
	return product(whole(a), whole(b).t())
}

// TMul returns aᵀ·b.
func TMul[T matrix.Float](a, b matrix.Dense[T]) matrix.Dense[T] {
	return product(whole(a).t(), whole(b))
}

// Gram returns a·aᵀ, exactly symmetric, for about half the work of [MulT].
func Gram[T matrix.Float](a matrix.Dense[T]) matrix.Dense[T] { return gram(whole(a)) }

// Scatter returns aᵀ·a, exactly symmetric, for about half the work of [TMul].
func Scatter[T matrix.Float](a matrix.Dense[T]) matrix.Dense[T] { return gram(whole(a).t()) }

func product[T matrix.Float](a, b block[T]) matrix.Dense[T] {
	rows, inner := a.shape()
	innerB, cols := b.shape()
	if inner != innerB {
		panic(fmt.Sprintf("linalg: product of %d×%d and %d×%d", rows, inner, innerB, cols))
	}
	c := matrix.New[T](rows, cols)
	addProduct(whole(c), 1, a, b)
	return c
}

func gram[T matrix.Float](a block[T]) matrix.Dense[T] {
	rows, _ := a.shape()
	c := matrix.New[T](rows, rows)
	addUpperGram(whole(c), 1, a)
	mirror(whole(c))
	return c
}

// addUpperGram adds alpha·a·aᵀ to the upper triangle of c, and spoils the lower one.
func addUpperGram[T matrix.Float](c block[T], alpha T, a block[T]) {
	if c.rows <= 128 {
		addProduct(c, alpha, a, a.t())
		return
	}
	at := half(c.rows)
	c11, c12, _, c22 := c.quarters(at)
	a1, a2 := a.splitRows(at)
	addUpperGram(c11, alpha, a1)
	addProduct(c12, alpha, a1, a2.t())
	addUpperGram(c22, alpha, a2)
}

// addProduct adds alpha·a·b to c. At most one of a and b is transposed, and c is not.
func addProduct[T matrix.Float](c block[T], alpha T, a, b block[T]) {
	const (
		thin  = 8       // with a side this short, copying the operands costs more than multiplying
		small = 1 << 18 // multiplications that take about as long as compiling a product
	)
	_, inner := a.shape()
	switch work := c.rows * c.cols * inner; {
	case work == 0:
	case min(c.rows, c.cols, inner) <= thin || work <= small:
		addProductInPlace(c, alpha, a, b)
	default:
		addProductOnBackend(c, alpha, a, b)
	}
}

// addProductInPlace is [addProduct] by vector operations on the operands where they lie.
func addProductInPlace[T matrix.Float](c block[T], alpha T, a, b block[T]) {
	_, inner := a.shape()
	if c.cols < 8 && !b.transposed && !a.transposed {
		columns := whole(matrix.New[T](b.cols, b.rows))
		b.t().copyTo(columns)
		b = columns.t()
	}
	down, across := a.steps()
	parallel.Range(c.rows, 1+(1<<18)/(inner*c.cols), func(from, to int) {
		for i := from; i < to; i++ {
			out := c.row(i)
			for j := range b.rows {
				if b.transposed {
					out[j] += alpha * Dot(a.row(i), b.row(j))
				} else {
					Axpy(alpha*a.data[i*down+j*across], b.row(j), out)
				}
			}
		}
	})
}
