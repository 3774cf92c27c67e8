package score

import (
	"context"
	"slices"

	"facefold/internal/pick"
	"facefold/matrix"
)

// observations are ratings as the methods see them: a row of targets for each of some different items.
type observations struct {
	items   []int
	y       matrix.F64
	noise   []float64 // each row's variance, relative to a usual rating's
	groups  []int     // rows that are left out together share a number
	classes bool      // y is one-hot
}

func (o observations) len() int { return len(o.items) }

func (o observations) subset(at []int) observations {
	return observations{pick.At(o.items, at), o.y.Gather(at), pick.At(o.noise, at), pick.At(o.groups, at), o.classes}
}

func (o observations) with(y matrix.F64) observations {
	o.y = y
	return o
}

// learner is a method with all its parameters chosen.
type learner struct {
	method     Method
	parameters Parameters
	evidence   float64   // of the tuning sets; comparable between the Gaussian priors
	shortcuts  []string  // the approximations taken
	rates      []float64 // of a Gaussian kernel, for each part
	solve      func(context.Context, observations) (solution, error)
}

// solution is a regressor, and what it would have said of each observation without that one's group.
type solution struct {
	*regressor
	heldOut  matrix.F64
	variance []float64 // of the held-out scores, without the noise
}

// learn solves, and cross-validates if the method has no formula for its held-out outputs.
func (it *Items) learn(ctx context.Context, l learner, seen observations) (solution, error) {
	s, err := l.solve(ctx, seen)
	if err != nil || s.heldOut.Rows > 0 {
		return s, err
	}
	// Fewer folds train on less, and so err on the side of caution.
	folds := 10
	if seen.len() > 200 {
		folds = 5
	}
	if it.Len() > mostNodes {
		folds = 3
	}
	s.heldOut, err = it.crossValidate(ctx, l, seen, folds)
	s.variance = make([]float64, seen.len())
	return s, err
}

func (it *Items) crossValidate(ctx context.Context, l learner, seen observations, folds int) (matrix.F64, error) {
	heldOut, groups := matrix.New[float64](seen.len(), seen.y.Cols), it.shuffledGroups(seen)
	folds = min(folds, len(groups))
	return heldOut, inRanges(ctx, folds, 1, func(fold, _ int) error {
		var train, test []int
		for g, members := range groups {
			if g%folds == fold {
				test = append(test, members...)
			} else {
				train = append(train, members...)
			}
		}
		s, err := l.solve(ctx, seen.subset(train))
		if err != nil {
			return err
		}
		outputs, err := s.outputs(ctx, it.rows, pick.At(seen.items, test))
		for i, at := range test {
			copy(heldOut.Row(at), outputs.Row(i))
		}
		return err
	})
}

func (it *Items) shuffledGroups(seen observations) [][]int {
	_, groups := number(seen.groups)
	return pick.At(groups, it.random("groups").Perm(len(groups)))
}

// tuningSets returns a few small sets of observations whose evidence adds up,
// so that tuning costs the same however many ratings there are. No set holds
// two of one group, whose agreement would pass for accuracy.
func (it *Items) tuningSets(seen observations) []observations {
	return it.dealSets(seen, 4, tuningSetSize)
}

const tuningSetSize = 450

func (it *Items) dealSets(seen observations, mostSets, largestSet int) []observations {
	groups := it.shuffledGroups(seen)
	count := min(mostSets, (len(groups)+largestSet-1)/largestSet)
	var sets []observations
	for round := 0; len(sets)+count <= mostSets; round++ {
		left := slices.DeleteFunc(slices.Clone(groups), func(members []int) bool { return len(members) <= round })
		if 2*len(left) < len(groups) {
			break
		}
		for share := range count {
			var at []int
			for g := share; g < len(left) && len(at) < largestSet; g += count {
				at = append(at, left[g][round])
			}
			sets = append(sets, seen.subset(at))
		}
	}
	return sets
}
