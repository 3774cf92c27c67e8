package linalg

import "slices"

// Widen copies x to dst, which is at least as long.
func Widen(dst []float64, x []float32) { widen(dst[:len(x)], x) }

// Narrow rounds x into dst, which is at least as long.
func Narrow(dst []float32, x []float64) { narrow(dst[:len(x)], x) }

// Subtract takes y[j] and then c from each x[j].
func Subtract(x, y []float64, c float64) { subtract(x, y[:len(x)], c) }

// Standardize sets dst[j] to (x[j] − center[j])·scale[j], held within ±limit.
func Standardize(dst []float32, x, center, scale []float64, limit float64) {
	standardize(dst[:len(x)], x, center[:len(x)], scale[:len(x)], limit)
}

// Standardize32 sets dst[j] to (factor·x[j] − center[j])·scale[j], held within ±limit.
func Standardize32(dst []float32, factor float32, x, center, scale []float32, limit float32) {
	standardize32(dst[:len(x)], factor, x, center[:len(x)], scale[:len(x)], limit)
}

// Tally sums rows, column by column, as offsets from an origin. What it does with a NaN depends on the CPU.
type Tally struct {
	Origin        []float64
	Sums, Squares []float64 // of the offsets
	Low, High     []float64 // of the values, and the origin
}

// NewTally returns the tally of no rows.
func NewTally(origin []float64) *Tally {
	return &Tally{
		Origin:  origin,
		Sums:    make([]float64, len(origin)),
		Squares: make([]float64, len(origin)),
		Low:     slices.Clone(origin),
		High:    slices.Clone(origin),
	}
}

// Add counts the row factor·x.
func (t *Tally) Add(factor float64, x []float64) { tally(t, factor, x[:len(t.Origin)]) }

// Include counts the rows of another tally, which has the same origin.
func (t *Tally) Include(other *Tally) {
	for j := range t.Origin {
		t.Sums[j] += other.Sums[j]
		t.Squares[j] += other.Squares[j]
		t.Low[j] = min(t.Low[j], other.Low[j])
		t.High[j] = max(t.High[j], other.High[j])
	}
}

// Highest returns the largest element of x, which has at least one and no NaN.
func Highest(x []float32) float32 { return highest(x) }

func plainWiden(dst []float64, x []float32) {
	for j, value := range x {
		dst[j] = float64(value)
	}
}

func plainNarrow(dst []float32, x []float64) {
	for j, value := range x {
		dst[j] = float32(value)
	}
}

func plainSubtract(x, y []float64, c float64) {
	for j, value := range x {
		x[j] = value - y[j] - c
	}
}

func plainStandardize(dst []float32, x, center, scale []float64, limit float64) {
	for j, value := range x {
		dst[j] = float32(min(max((value-center[j])*scale[j], -limit), limit))
	}
}

func plainStandardize32(dst []float32, factor float32, x, center, scale []float32, limit float32) {
	for j, value := range x {
		// The conversion keeps the compiler from fusing the product with the difference.
		dst[j] = min(max((float32(factor*value)-center[j])*scale[j], -limit), limit)
	}
}

func plainTally(t *Tally, factor float64, x []float64) { t.addFrom(0, factor, x) }

func (t *Tally) addFrom(first int, factor float64, x []float64) {
	for j := first; j < len(x); j++ {
		value := float64(factor * x[j])
		offset := value - t.Origin[j]
		t.Sums[j] += offset
		t.Squares[j] += float64(offset * offset)
		t.Low[j] = min(t.Low[j], value)
		t.High[j] = max(t.High[j], value)
	}
}

func plainHighest(x []float32) float32 { return slices.Max(x) }
