package entropy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"facefold/internal/seq"
	"facefold/matrix"
)

// Options controls [Estimate]. The zero value is usable.
type Options struct {
	// K is each row's number of edges, at most 30. The default is 3, or 2 for five rows.
	K int
	// Gamma is the power of the edge lengths, from 0.1 to 4. The default is 1.
	Gamma float64
	// Dimension, unless 0, is the dimension at which entropies are given, in
	// place of the rounded estimate. Set it to compare separate calls.
	Dimension int
	// Groups, unless nil, has a label for each row; "" means none.
	Groups []string
	// Resampling, unless zero, also runs the published procedure.
	Resampling Resampling
	Seed       uint64
}

// Check returns an error if a setting is out of range.
func (o Options) Check() error {
	switch {
	case o.K < 0 || o.K > 30:
		return fmt.Errorf("k is %d, and must be from 1 to 30", o.K)
	case o.Gamma != 0 && !(o.Gamma >= 0.1 && o.Gamma <= 4):
		return fmt.Errorf("gamma is %g, and must be from 0.1 to 4", o.Gamma)
	case o.Dimension < 0:
		return fmt.Errorf("the dimension is %d, and must be at least 1", o.Dimension)
	}
	return o.Resampling.check()
}

// Estimate measures the rows of x as they are: it rescales nothing. Of each set
// of equal or nearly equal rows it keeps the first, and it leaves out wild ones. Five rows must remain.
func Estimate(ctx context.Context, x matrix.F32, options Options) (*Result, error) {
	if err := options.Check(); err != nil {
		return nil, err
	}
	if options.Groups != nil && len(options.Groups) != x.Rows {
		return nil, fmt.Errorf("there are %d labels for %d rows", len(options.Groups), x.Rows)
	}
	if isPairwise(x) {
		return nil, errDistances
	}
	options.Gamma = cmp.Or(options.Gamma, 1)
	m, err := measure(ctx, x, options)
	if err != nil {
		return nil, err
	}
	result := &Result{
		Figures: m.figures(cmp.Or(options.Dimension, rounded(m.dimension))),
		K:       m.k, Gamma: m.gamma, Approximate: m.recall < 1, Line: m.line(),
	}
	if result.Scales, err = m.scales(ctx, options.Seed); err != nil {
		return nil, err
	}
	if options.Resampling != (Resampling{}) {
		if result.Resampled, err = m.resample(ctx, options.Resampling, options.Seed); err != nil {
			return nil, err
		}
	}
	if options.Groups != nil {
		if result.Groups, result.SharedDimension, err = compareGroups(ctx, x, options); err != nil {
			return nil, err
		}
	}
	result.Notes = m.notes(result.Scales)
	return result, nil
}

func rounded(dimension float64) int { return max(int(math.Round(dimension)), 1) }

func (m *measurement) notes(scales []Scale) (notes []string) {
	note := func(applies bool, format string, args ...any) {
		if applies {
			notes = append(notes, fmt.Sprintf(format, args...))
		}
	}
	note(m.duplicates+m.nearDuplicates > 0, "Left out as copies of other items: %d exact duplicates, and %d near ones or frames of a burst.", m.duplicates, m.nearDuplicates)
	note(m.outliers > 0, "Left out as outliers, far from all the rest: %d. Is a number such as -99999 standing for unknown?", m.outliers)
	note(m.constant > 0, "Constant columns, which add nothing: %d of %d.", m.constant, m.x.Cols)
	note(m.recall < 1, "With this many items the neighbour search is approximate: it found about %.0f%% of the true neighbours.", 100*m.recall)
	note(m.x.Rows < 100, "With only %d items the figures describe their overall spread more than a manifold.", m.x.Rows)
	level, found := plateau(scales)
	note(found, "The dimension falls from %.1f at the shortest distances to a steady %.1f from %.3g on, as it does when noise surrounds a manifold of that dimension.",
		scales[0].Dimension, level.Dimension, level.Distance)
	return notes
}

// compareGroups measures the rows of each label. Entropies at different
// dimensions have different units, so all are given at the groups' median one.
func compareGroups(ctx context.Context, x matrix.F32, options Options) (groups []Group, shared int, err error) {
	_, members := seq.Group(options.Groups)
	members = seq.Filter(members, func(rows []int) bool { return options.Groups[rows[0]] != "" })
	groups = seq.Map(members, func(rows []int) Group { return Group{Name: options.Groups[rows[0]]} })
	measured := make([]*measurement, len(groups))
	var dimensions []float64
	for g := range groups {
		switch measured[g], err = measure(ctx, x.Gather(members[g]), options); {
		case errors.Is(err, errTooFew):
			groups[g].Problem = err.Error()
		case err != nil:
			return nil, 0, err
		default:
			dimensions = append(dimensions, measured[g].dimension)
		}
	}
	if len(dimensions) == 0 {
		return nil, 0, errors.New("no group has enough distinct items for an estimate, which needs five, or three more than k")
	}
	shared = cmp.Or(options.Dimension, rounded(median(dimensions)))
	for g, m := range measured {
		if m != nil {
			groups[g].Figures = new(m.figures(shared))
		}
	}
	return groups, shared, nil
}
