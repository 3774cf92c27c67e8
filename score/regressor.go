package score

import (
	"context"
	"math"
	"slices"
	"sync"

	"facefold/internal/linalg"
	"facefold/internal/parallel"
	"facefold/matrix"
)

// regressor is what every method comes down to. With b an item's basis values,
// its outputs are Weights·b, and their variance is Base + ‖Gain·b‖² − ‖Loss·b‖²
// in the units of Noise, the variance of a rating about the score.
type regressor struct {
	Basis   basis      `json:"basis"`
	Weights matrix.F64 `json:"weights"`
	Base    float64    `json:"base"`
	Gain    staircase  `json:"gain"`
	Loss    staircase  `json:"loss"`
	Noise   float64    `json:"noise"`

	// own, unless empty, holds the outputs of the collection's own items, where the method gives them more than the regressor.
	own matrix.F64
	// ownVariance is then theirs, about the same for all.
	ownVariance float64
}

func (g *regressor) addConstants(constants []float64) {
	for output, constant := range constants {
		g.Weights.Row(output)[0] += constant
	}
}

// staircase is a matrix cut into bands of rows, each without its trailing
// columns of zeros. That halves the work and the file for a triangular one.
type staircase []matrix.F64

func newStaircase(m matrix.F64) (bands staircase) {
	height := max(128, m.Rows/12)
	for top := 0; top < m.Rows; top += height {
		band, width := m.Slice(top, min(top+height, m.Rows)), 1
		for i := range band.Rows {
			for j := band.Cols; j > width; j-- {
				if band.At(i, j-1) != 0 {
					width = j
				}
			}
		}
		bands = append(bands, band.Columns(0, width))
	}
	return bands
}

// times returns b·Mᵀ. The staircase has a band.
func (s staircase) times(b matrix.F64) matrix.F64 {
	return matrix.Beside(tabulate(len(s), func(i int) matrix.F64 { return s.bandTimes(i, b) })...)
}

func (s staircase) bandTimes(band int, b matrix.F64) matrix.F64 {
	if s[band].Cols < b.Cols {
		b = b.Columns(0, s[band].Cols)
	}
	return linalg.MulT(b, s[band])
}

// addSquares adds sign·‖M·bᵢ‖² to each total.
func (s staircase) addSquares(sign float64, b matrix.F64, totals []float64) {
	for band := range s {
		linalg.Axpy(sign, squaredLengths(s.bandTimes(band, b)), totals)
	}
}

// forecast is a regressor's answer for some items.
type forecast struct {
	outputs  matrix.F64
	variance []float64 // of the scores, without the noise; NaN unless asked for
	cutOff   []bool    // may be nil
}

func (g *regressor) forecast(ctx context.Context, r rows, withVariance bool) (forecast, error) {
	b, cutOff, err := g.Basis.expand(ctx, r)
	if err != nil {
		return forecast{}, err
	}
	f := forecast{outputs: linalg.MulT(b, g.Weights), cutOff: cutOff}
	switch {
	case g.own.Rows > 0 && r.items != nil:
		f.outputs, f.variance = g.own.Gather(r.items), slices.Repeat([]float64{g.ownVariance}, r.len())
	case !withVariance:
		f.variance = slices.Repeat([]float64{math.NaN()}, r.len())
	default:
		f.variance = slices.Repeat([]float64{g.Base}, r.len())
		g.Gain.addSquares(1, b, f.variance)
		g.Loss.addSquares(-1, b, f.variance)
		for i, variance := range f.variance {
			f.variance[i] = max(variance, 0)
		}
	}
	return f, nil
}

// outputs returns only the outputs of the listed rows.
func (g *regressor) outputs(ctx context.Context, r rows, at []int) (matrix.F64, error) {
	outputs := matrix.New[float64](len(at), g.Weights.Rows)
	return outputs, inBlocks(ctx, r, at, func(from int, block rows) error {
		f, err := g.forecast(ctx, block, false)
		copy(outputs.Data[from*outputs.Cols:], f.outputs.Data)
		return err
	})
}

const blockRows = 512

// inBlocks visits the listed rows a block at a time, on all cores, so that
// memory does not grow with their number. from is the block's place in at.
func inBlocks(ctx context.Context, r rows, at []int, visit func(from int, block rows) error) error {
	return inRanges(ctx, len(at), blockRows, func(from, to int) error { return visit(from, r.gather(at[from:to])) })
}

// inRanges is [parallel.Blocks] for work that can fail.
func inRanges(ctx context.Context, n, size int, work func(from, to int) error) error {
	var failure error
	var first sync.Once
	ended := parallel.Blocks(ctx, n, size, func(from, to int) {
		if err := work(from, to); err != nil {
			first.Do(func() { failure = err })
		}
	})
	if ended != nil {
		return ended
	}
	return failure
}

// expandAll returns the basis values of the listed rows.
func (b basis) expandAll(ctx context.Context, r rows, at []int) (matrix.F64, error) {
	blocks := make([]matrix.F64, (len(at)+blockRows-1)/blockRows)
	err := inBlocks(ctx, r, at, func(from int, block rows) (err error) {
		blocks[from/blockRows], _, err = b.expand(ctx, block)
		return err
	})
	if err != nil {
		return matrix.F64{}, err
	}
	data := tabulate(len(blocks), func(i int) []float64 { return blocks[i].Data })
	return matrix.F64{Rows: len(at), Cols: blocks[0].Cols, Data: slices.Concat(data...)}, nil
}
