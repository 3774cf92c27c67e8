package preprocess

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/score/internal/stats"
)

// Bend maps one column's values before they are scaled.
type Bend struct {
	Column int
	stats.Curve
}

// tableColumns is the most that a table of measurements is taken to have. Wider views are embeddings or pixels.
const tableColumns = 128

// columnsOf returns a row for each column.
func (s Scaler) columnsOf(view matrix.View, rows []int) matrix.F64 {
	x := matrix.New[float64](len(rows), view.X.Cols)
	for at, i := range rows {
		s.read(view, i, x.Row(at))
	}
	return x.Transpose()
}

// fences brings wild values, such as -99999 for unknown, near enough that they do not set their column's scale.
func (s Scaler) fences(view matrix.View, extremes []stats.Range, sample []int) (bends []Bend) {
	const glanced, room = 32, 2
	glance, columns := s.columnsOf(view, seq.Spaced(sample, glanced)), matrix.F64{}
	for j, extreme := range extremes {
		if _, wild := tameRange(glance.Row(j), extreme); !wild {
			continue
		} else if columns.Rows == 0 {
			columns = s.columnsOf(view, sample)
		}
		if tame, wild := tameRange(columns.Row(j), extreme); wild {
			ends := []float64{tame.Min - room*(tame.Max-tame.Min), tame.Max + room*(tame.Max-tame.Min)}
			bends = append(bends, Bend{j, stats.Curve{X: ends, Y: ends}})
		}
	}
	return bends
}

// tameRange grows from the middle four fifths of the values, until a gap many times as wide as all within it.
func tameRange(values []float64, extremes stats.Range) (tame stats.Range, wild bool) {
	const fewest = 10
	slices.Sort(values)
	n := len(values)
	tame, gap := stats.Range{Min: values[n/10], Max: values[n-1-n/10]}, 10.0
	if tame.Min == tame.Max { // a sparse column shows little of its range
		gap = 1000
	}
	outer, middle := slices.Concat(values[:n/10], values[n-n/10:], []float64{extremes.Min, extremes.Max}), values[n/2]
	slices.SortFunc(outer, func(a, b float64) int { return cmp.Compare(math.Abs(a-middle), math.Abs(b-middle)) })
	for _, value := range outer {
		if width := tame.Max - tame.Min; width > 0 && math.Abs(value-tame.Clamp(value)) > gap*width {
			return tame, n >= fewest
		}
		tame = stats.Range{Min: min(tame.Min, value), Max: max(tame.Max, value)}
	}
	return tame, false
}

// normalScores maps each skewed column to the normal quantiles of its ranks, and keeps the others' fences. It is nil if none is skewed.
func (s Scaler) normalScores(view matrix.View, sample []int) (bends []Bend) {
	const leastSkew, fewestLevels, knots = 1.5, 12, 33
	if view.X.Cols > tableColumns {
		return nil
	}
	columns := s.columnsOf(view, sample)
	for j := range columns.Rows {
		values := columns.Row(j)
		slices.Sort(values)
		n, levels := float64(len(values)), seq.Distinct(values)
		// Without its ends, one odd row does not make a column skewed.
		inner := values[(len(values)+99)/100 : len(values)-(len(values)+99)/100]
		if len(levels) < fewestLevels || !(math.Abs(stat.Skew(inner, nil)) > max(leastSkew, 4*math.Sqrt(6/n))) {
			continue
		}
		reach := distuv.UnitNormal.Quantile(1 - 0.5/n)
		x := seq.Distinct(seq.Tabulate(knots, func(k int) float64 { return values[int(n*distuv.UnitNormal.CDF(reach*(2*float64(k)/(knots-1)-1)))] }))
		bends = append(bends, Bend{j, stats.Curve{X: x, Y: seq.Map(x, func(value float64) float64 { return distuv.UnitNormal.Quantile(seq.MidRank(values, value)) })}})
	}
	if bends == nil {
		return nil
	}
	return append(bends, seq.Filter(s.Bends, func(fence Bend) bool {
		return !slices.ContainsFunc(bends, func(b Bend) bool { return b.Column == fence.Column })
	})...)
}

// isDiscrete tells whether different items can have equal rows, as they do with a few columns of categories or whole numbers.
func isDiscrete(views []matrix.View, sample []int) bool {
	const mostNats = 45
	rows, nats, levels := make([]int, len(sample)), 0.0, []int(nil)
	for _, view := range views {
		for j := range view.X.Cols {
			values, members := seq.Group(seq.Map(sample, func(i int) float32 { return view.X.At(i, j) }))
			if nats += stat.Entropy(seq.Map(members, func(rows []int) float64 { return float64(len(rows)) / float64(len(sample)) })); nats > mostNats {
				return false
			}
			rows, _ = seq.Index(seq.Tabulate(len(rows), func(i int) [2]int { return [2]int{rows[i], values[i]} }))
			levels = append(levels, len(members))
		}
	}
	distinct, varying := slices.Max(rows)+1, seq.Filter(levels, func(count int) bool { return count > 1 })
	// Where only copies share a value, a column has as many as there are different rows.
	return distinct < len(sample) && (len(varying) == 1 || 10*slices.Max(levels) <= 9*distinct)
}
