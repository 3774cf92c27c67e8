package matching

import (
	"cmp"
	"math"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"

	"facefold/internal/testkit"
)

// confounded returns the two halves of some units whose merit is noise plus the first of three covariates.
func confounded(units, count int, seed uint64) []Pool {
	random := testkit.Random(seed)
	all := make([]Unit, units)
	for i := range all {
		age := random.NormFloat64()
		covariates := []float64{age, age + random.NormFloat64()/4, float64(random.IntN(2))}
		all[i] = Unit{Merit: age + random.NormFloat64(), Covariates: covariates}
	}
	slices.SortFunc(all, func(a, b Unit) int { return cmp.Compare(b.Merit, a.Merit) })
	lower := all[units/2:]
	slices.Reverse(lower)
	for i := range lower {
		lower[i].Merit *= -1
	}
	return []Pool{{Side: 0, Count: count, Units: all[:units/2]}, {Side: 1, Count: count, Units: lower}}
}

func TestLargeGroupsAreMatchedQuicklyAndKeepTheirMerit(t *testing.T) {
	pools := confounded(60_000, 6_000, 1)
	start := time.Now()
	chosen := Choose(t.Context(), pools)
	// It takes a fraction of a second. Swaps alone take minutes.
	if took := time.Since(start); took > 30*time.Second {
		t.Errorf("took %v", took)
	}
	merit := 0.0
	for at, units := range chosen {
		if len(slices.Compact(units)) != pools[at].Count {
			t.Fatalf("pool %d gave %d units", at, len(units))
		}
		for _, unit := range units {
			merit += pools[at].Units[unit].Merit / float64(len(units))
		}
	}
	// With equal means only the noise tells the groups apart, and the outer tenths of a normal lie 3.51 apart.
	gap := floats.Norm(newState(pools).gapOf(chosen), math.Inf(1))
	if gap > closeEnough || merit < 3.45 {
		t.Errorf("the groups differ by %.3f in a covariate, and by %.3f in merit", gap, merit)
	}
}

func TestSmallGroupsAreMatched(t *testing.T) {
	for seed := range uint64(30) {
		pools := confounded(600, 10+3*int(seed), seed)
		if gap := newState(pools).gapOf(Choose(t.Context(), pools)); !isClose(gap) {
			t.Errorf("seed %d leaves a gap of %.3f", seed, gap)
		}
	}
}
