package entropy

import (
	"cmp"
	"context"
	"errors"

	"facefold/matrix"
)

// compareGroups measures the rows of each label. Entropies at different
// dimensions have different units, so all are given at the groups' median one.
func compareGroups(ctx context.Context, x matrix.F32, options Options) (groups []Group, shared int, err error) {
	rows := map[string][]int{}
	for i, label := range options.Groups {
		if label == "" {
			continue
		}
		if rows[label] == nil {
			groups = append(groups, Group{Name: label})
		}
		rows[label] = append(rows[label], i)
	}
	measured := make([]*measurement, len(groups))
	var dimensions []float64
	for g := range groups {
		switch measured[g], err = measure(ctx, x.Gather(rows[groups[g].Name]), options); {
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
