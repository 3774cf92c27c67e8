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
	"facefold/ratings"
	"facefold/table"
)

// Comparison is one attribute, or the score, in the two sets. The mean of a class is its share.
type Comparison struct {
	Name                         string
	Top, TopSD, Bottom, BottomSD float64
	// SMD is the standardised mean difference: top less bottom, over their pooled standard deviation.
	SMD float64
}

// stimuli takes equally many from each class of the balanced columns, and then trades picks until the matched columns agree.
func (s *selector) stimuli(ctx context.Context, items *library.Collection, picks []Pick) ([]Pick, []Comparison, error) {
	named := items.WithFaces(seq.Map(picks, func(p Pick) string { return p.ID })...)
	placeOf := seq.Places(named.IDs)
	columns, err := s.By.read(named, slices.Concat(s.Balance, s.Match), s.notify)
	if err != nil {
		return nil, nil, err
	} else if len(columns) != len(s.Balance)+len(s.Match) {
		return nil, nil, fmt.Errorf("%s: name each column once", s.By.name())
	}
	lacks := func(p Pick) bool {
		return slices.ContainsFunc(columns, func(c ratings.Column) bool { return !c.Has(placeOf[p.ID]) })
	}
	lacking := seq.Map(seq.Filter(picks, lacks), func(p Pick) string { return p.ID })
	s.notify.List(lacking, "Left out %s for a gap in %s:", words.Count(len(lacking), "item"), s.By.name())
	if picks = slices.DeleteFunc(slices.Clone(picks), lacks); len(picks) == 0 {
		return nil, nil, fmt.Errorf("%s has those columns for no scored item", s.By.name())
	}
	numbers, classes := seq.Index(seq.Map(picks, func(p Pick) string {
		spell := func(c ratings.Column) string { return c.Name + "=" + c.Text(placeOf[p.ID]) }
		return strings.Join(seq.Map(columns[:len(s.Balance)], spell), ", ")
	}))
	if most := max(s.Top, s.Bottom); len(classes) > most {
		return nil, nil, fmt.Errorf("SelectRequest.Balance gives %d classes, too many for sets of %d: for a measure such as age, use SelectRequest.Match", len(classes), most)
	}
	matched := slices.Concat(seq.Map(columns[len(s.Balance):], ratings.Column.Numeric)...)
	var pools []matching.Pool
	var candidates [][]Pick // of each pool
	_, strata := seq.Group(numbers)
	for k, members := range strata {
		share := func(count int) int { return (count + len(strata) - 1 - k) / len(strata) }
		counts := [2]int{share(s.Top), share(s.Bottom)}
		ends, err := s.candidates(ctx, seq.At(picks, members), counts, classes[k])
		if err != nil {
			return nil, nil, err
		}
		for end, list := range ends {
			candidates, pools = append(candidates, list), append(pools, matching.Pool{Side: end, Count: counts[end], Units: seq.Map(list, func(p Pick) matching.Unit {
				covariates := seq.Map(matched, func(c ratings.Column) float64 { return c.Values[placeOf[p.ID]] })
				return matching.Unit{Merit: p.Score * float64(1-2*end), Covariates: covariates}
			})})
		}
	}
	var ends [2][]Pick
	for p, chosen := range matching.Choose(ctx, pools) {
		ends[pools[p].Side] = append(ends[pools[p].Side], seq.At(candidates[p], chosen)...)
	}
	balance := []Comparison{compareEnds("score", ends, func(p Pick) float64 { return p.Score })}
	for _, c := range slices.Concat(seq.Map(columns, ratings.Column.Numeric)...) {
		balance = append(balance, compareEnds(c.Name, ends, func(p Pick) float64 { return c.Values[placeOf[p.ID]] }))
	}
	return inSets(ends), balance, ctx.Err()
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
