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

// AddMulT adds alpha·a·bᵀ to c. It ignores the columns of a that b lacks.
func AddMulT[T matrix.Float](c matrix.Dense[T], alpha T, a, b matrix.Dense[T]) {
	addProduct(whole(c), alpha, whole(a).part(0, a.Rows, 0, b.Cols), whole(b).t())
}

// Mirror copies the upper triangle of a square matrix over the lower one.
func Mirror[T matrix.Float](m matrix.Dense[T]) { mirror(whole(m)) }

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
	if c.rows <= 64 {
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

// addProduct adds alpha·a·b to c. Only c must not be transposed.
func addProduct[T matrix.Float](c block[T], alpha T, a, b block[T]) {
	_, inner := a.shape()
	switch shortest := min(c.rows, c.cols, inner); {
	case shortest == 0:
	case c.rows < tileRows || c.cols < tileRows && inner >= 16,
		c.rows*c.cols <= 256 && inner >= 256 && b.transposed && !a.transposed: // a few long dot products
		addThinProduct(c, alpha, a, b)
	case shortest < backendSide || assemblyTiler[T]() != nil:
		bestTiler[T]().addProduct(c, alpha, a, b)
	default:
		addProductOnBackend(c, alpha, a, b)
	}
}

// backendSide is the shortest side from which GoMLX is worth its copies.
// It never catches up with the tiles in assembly.
const backendSide = 512

// addThinProduct is [addProduct] for a result of very few rows or columns, which
// uses each element of the large operand too seldom to repay laying it out in tiles.
func addThinProduct[T matrix.Float](c block[T], alpha T, a, b block[T]) {
	if c.cols < c.rows {
		flipped := whole(matrix.New[T](c.cols, c.rows))
		c.t().copyTo(flipped)
		addThinProduct(flipped, alpha, b.t(), a.t())
		flipped.t().copyTo(c)
		return
	}
	_, inner := a.shape()
	if a.transposed {
		rows := whole(matrix.New[T](c.rows, inner))
		a.copyTo(rows)
		a = rows
	}
	size := max(64, (1<<18)/inner) &^ 15
	if !b.transposed {
		size = max(size, 1024) // shorter runs defeat the prefetcher
	}
	parallel.Range(c.cols, size, func(from, to int) {
		part := b.part(0, inner, from, to)
		for j := range part.rows {
			for i := range c.rows {
				if b.transposed {
					c.row(i)[from+j] += alpha * Dot(a.row(i), part.row(j))
				} else {
					Axpy(alpha*a.row(i)[j], part.row(j), c.row(i)[from:])
				}
			}
		}
	})
}
