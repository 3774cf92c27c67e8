// Package linalg holds the dense kernels: products, Cholesky factors,
// symmetric eigenproblems and conjugate gradients.
//
// Results are new matrices, arguments are left as they are unless a function
// says otherwise, and everything may be called from several goroutines. No
// result depends on the number of cores. Shapes that do not fit together are
// the caller's bug, and panic.
package linalg
