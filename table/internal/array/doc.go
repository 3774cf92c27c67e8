// Package array reads the arrays of NumPy's .npy and .npz files and of
// MATLAB's .mat files (version 5), a range of rows at a time, and writes NumPy's.
package array
