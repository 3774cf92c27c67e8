package stats

import "slices"

// Curve joins points by straight lines, and is level beyond them. X ascends.
type Curve struct {
	X, Y []float64
}

// At returns the curve's height. It must have a point.
func (c Curve) At(x float64) float64 {
	switch right, _ := slices.BinarySearch(c.X, x); right {
	case 0:
		return c.Y[0]
	case len(c.X):
		return c.Y[right-1]
	default:
		return c.Y[right] + (c.Y[right-1]-c.Y[right])*(c.X[right]-x)/(c.X[right]-c.X[right-1])
	}
}
