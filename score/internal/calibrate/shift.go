package calibrate

import (
	"slices"

	"facefold/internal/linalg"
	"facefold/matrix"
	"facefold/score/internal/preprocess"
	"facefold/score/internal/stats"
)

// meanShifts returns how far the score z of each listed row lies below a weighted mean of the nodes' scores s.
// With x and c for the leading components of the row and a node, the weight is exp(−(‖x − c‖² + (z − s)²)/bandwidth).
// Up to a constant for the row, that exponent is the inner product of (x, z, 1) and (2c, 2s, −‖c‖² − s²)/bandwidth.
func (c *Correction) meanShifts(f preprocess.Features, rows []int, scores, nodeScores []float64) []float64 {
	const bandwidth, furthest = 0.3, 0.5
	const rowsAtOnce = 24 // their weights stay in the CPU's cache
	shifts := make([]float64, len(rows))
	if len(nodeScores) == 0 {
		return shifts
	}
	columns := c.Nodes.Cols
	nodes := matrix.New[float32](len(nodeScores), columns+2)
	for j, s := range nodeScores {
		node, lengthSquared := nodes.Row(j), s*s
		for k, place := range c.Nodes.Row(j) {
			node[k] = float32(2 * place / bandwidth)
			lengthSquared += place * place
		}
		node[columns], node[columns+1] = float32(2*s/bandwidth), float32(-lengthSquared/bandwidth)
	}
	packedNodes := linalg.PackT(nodes)
	leading := f.Of(preprocess.LeadingComponents)[0]
	items := matrix.New[float32](len(rows), columns+2)
	for i, row := range rows {
		copy(items.Row(i), leading.Row(row))
		items.Set(i, columns, float32(scores[i]))
		items.Set(i, columns+1, 1)
	}

	room, release := linalg.Borrow[float32](rowsAtOnce, nodes.Rows)
	defer release()
	values := matrix.Convert[float32](matrix.Column(nodeScores)).Data
	ones := slices.Repeat([]float32{1}, nodes.Rows)
	for from := 0; from < len(rows); from += rowsAtOnce {
		some := items.Slice(from, min(from+rowsAtOnce, len(rows)))
		exponents := room.Slice(0, some.Rows)
		clear(exponents.Data)
		packedNodes.AddMul(exponents, some)
		for i := range some.Rows {
			weights := exponents.Row(i)
			linalg.Axpy(-linalg.Highest(weights), ones, weights)
			linalg.Exp(weights)
			mean := float64(linalg.Dot(weights, values)) / float64(linalg.Dot(weights, ones))
			shifts[from+i] = stats.Clamp(mean-scores[from+i], -furthest, furthest)
		}
	}
	return shifts
}
