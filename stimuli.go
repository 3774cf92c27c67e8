package facefold

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"facefold/internal/matching"
	"facefold/internal/seq"
	"facefold/internal/words"
	"facefold/library"
	"facefold/table"
)

// Comparison is one attribute, or the score, in the two sets. The mean of a class is its share.
type Comparison struct {
	Name                         string
	Top, TopSD, Bottom, BottomSD float64
	// SMD is the standardised mean difference: top less bottom, over their pooled standard deviation.
	SMD float64
}

// stimuli takes equally many from each class of the balanced columns, and then trades picks until the matched
// columns agree. If compare is set, the selection gets a comparison of the two ends.
func (s *selector) stimuli(ctx context.Context, picks []Pick, compare bool) (ends [2][]Pick, err error) {
	columns, err := s.stimulusColumns(ctx)
	if err != nil {
		return ends, err
	}
	if picks, err = s.withoutGaps(picks, columns); err != nil {
		return ends, err
	}
	strata, err := s.strata(ctx, picks, columns[:len(s.Balance)])
	if err != nil {
		return ends, err
	}
	matched := measuresOf(columns[len(s.Balance):], picks)
	var pools []matching.Pool
	var candidates [][]Pick // of each pool
	for _, stratum := range strata {
		lists, err := s.candidates(ctx, stratum.picks, stratum.counts, stratum.name)
		if err != nil {
			return ends, err
		}
		for end, list := range lists {
			candidates = append(candidates, list)
			pools = append(pools, matching.Pool{Side: end, Count: stratum.counts[end], Units: unitsOf(list, end, matched)})
		}
	}
	for p, chosen := range matching.Choose(ctx, pools) {
		ends[pools[p].Side] = append(ends[pools[p].Side], seq.At(candidates[p], chosen)...)
	}
	if compare {
		s.selection.Balance = []Comparison{compareEnds(scoreColumn, ends, func(p Pick) float64 { return p.Score })}
		for _, measure := range measuresOf(columns, picks) {
			s.selection.Balance = append(s.selection.Balance, compareEnds(measure.name, ends, measure.of))
		}
	}
	return ends, ctx.Err()
}

// stimulusColumns returns the balanced columns, and then the matched ones.
func (s *selector) stimulusColumns(ctx context.Context) (columns []library.Column, err error) {
	for _, name := range slices.Concat(s.Balance, s.Match) {
		column, err := s.frame.Column(ctx, name)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(columns, func(other library.Column) bool { return other.Name == column.Name }) {
			return nil, fmt.Errorf("SelectRequest.Balance and SelectRequest.Match name %s twice", column.Name)
		}
		if isMatched := len(columns) >= len(s.Balance); isMatched || column.IsNumeric() {
			if err := column.CheckMeasure(); err != nil {
				return nil, err
			}
		}
		columns = append(columns, column)
	}
	return columns, nil
}

func (s *selector) withoutGaps(picks []Pick, columns []library.Column) (whole []Pick, err error) {
	var lacking []string
	for _, pick := range picks {
		if slices.ContainsFunc(columns, func(c library.Column) bool { return !c.Has(pick.row) }) {
			lacking = append(lacking, pick.ID)
		} else {
			whole = append(whole, pick)
		}
	}
	names := strings.Join(seq.Map(columns, func(c library.Column) string { return c.Name }), " or ")
	if whole == nil {
		return nil, fmt.Errorf("every item has a gap in %s", names)
	}
	s.notify.List(lacking, "Left out %s for a gap in %s:", words.Count(len(lacking), "item"), names)
	return whole, nil
}

// measure is a number for each pick.
type measure struct {
	name string
	of   func(Pick) float64
}

// measuresOf has one for a column of numbers or times, and for any other one of 0 and 1 for each class.
// A photo with several numbers or times has their mean.
func measuresOf(columns []library.Column, picks []Pick) (measures []measure) {
	for _, column := range columns {
		if column.Kind != library.Texts {
			mean := func(p Pick) float64 { return stat.Mean(column.Measures(p.row), nil) }
			measures = append(measures, measure{name: column.Name, of: mean})
			continue
		}
		for _, class := range column.Groups(rowsOf(picks)) {
			isIn := func(p Pick) float64 {
				if slices.Contains(column.Texts(p.row), class.Value) {
					return 1
				}
				return 0
			}
			measures = append(measures, measure{name: column.Name + "=" + class.Value, of: isIn})
		}
	}
	return measures
}

func unitsOf(picks []Pick, end int, matched []measure) []matching.Unit {
	return seq.Map(picks, func(p Pick) matching.Unit {
		unit := matching.Unit{Merit: p.Score, Covariates: seq.Map(matched, func(m measure) float64 { return m.of(p) })}
		if end == 1 {
			unit.Merit = -p.Score
		}
		return unit
	})
}

// candidates returns enough from each end of a class to choose among.
func (s *selector) candidates(ctx context.Context, picks []Pick, counts [2]int, class string) ([2][]Pick, error) {
	const spare = 30
	wanted := counts
	if len(s.Match) > 0 {
		wanted = [2]int{spare * min(counts[0]+10, len(picks)), spare * min(counts[1]+10, len(picks))}
		if len(picks) < 4*(counts[0]+counts[1]) { // the ends must then divide as the counts do
			wanted = [2]int{spare * counts[0], spare * counts[1]}
		}
	}
	ends, err := s.ends(ctx, picks, wanted)
	if err == nil && (len(ends[0]) < counts[0] || len(ends[1]) < counts[1]) {
		err = fmt.Errorf("the sets need %d items %s, and there are only %d: ask for fewer", counts[0]+counts[1], strings.TrimSuffix("with "+class, "with "), len(ends[0])+len(ends[1]))
	}
	return ends, err
}

func compareEnds(name string, ends [2][]Pick, of func(Pick) float64) Comparison {
	c := Comparison{Name: name}
	c.Top, c.TopSD = stat.MeanStdDev(seq.Map(ends[0], of), nil)
	c.Bottom, c.BottomSD = stat.MeanStdDev(seq.Map(ends[1], of), nil)
	if pooled := math.Hypot(c.TopSD, c.BottomSD) / math.Sqrt2; pooled > 0 {
		c.SMD = (c.Top - c.Bottom) / pooled
	} else if c.Top != c.Bottom {
		c.SMD = math.NaN()
	}
	return c
}

// BalanceTable has a row for each comparison.
func (s *Selection) BalanceTable() table.Result {
	return table.Result{Columns: []table.ResultColumn{
		table.Texts("column", s.Balance, func(c Comparison) string { return c.Name }),
		table.Numbers("top", s.Balance, func(c Comparison) float64 { return c.Top }),
		table.Numbers("top_sd", s.Balance, func(c Comparison) float64 { return c.TopSD }),
		table.Numbers("bottom", s.Balance, func(c Comparison) float64 { return c.Bottom }),
		table.Numbers("bottom_sd", s.Balance, func(c Comparison) float64 { return c.BottomSD }),
		table.Numbers("smd", s.Balance, func(c Comparison) float64 { return c.SMD }),
	}}
}
