// Package graph joins items to their nearest neighbours, and works with the
// Laplacian of the result: solves, smoothest modes, and fusion of several graphs.
package graph
