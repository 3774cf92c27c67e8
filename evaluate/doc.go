// Package evaluate measures scoring and identification on data that they have
// not seen. It owns the splits and the metrics; the methods are the other packages'.
package evaluate
