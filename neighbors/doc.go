// Package neighbors finds nearest neighbours by Euclidean distance.
//
// Rows are rounded to 16-bit integers, whose distances are exact and twice as
// quick as float32 products. They bound the true distances from below, and so
// rule out nearly every pair; the rest are measured from the differences of
// the original rows. The rounding therefore never changes a result, and
// distances stay accurate for rows that are nearly equal or far from the origin.
//
// The exact search passes every pair through that filter once. The approximate
// one groups the rows into cells and passes only the pairs in nearby cells, as
// many as a sample of exact answers shows to be needed.
package neighbors
