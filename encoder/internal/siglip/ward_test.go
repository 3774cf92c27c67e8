package siglip

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"facefold/internal/linalg"
	"facefold/internal/testkit"
	"facefold/matrix"
)

func centre(cluster rows) []float64 {
	mean := make([]float64, len(cluster[0]))
	for _, row := range cluster {
		floats.AddScaled(mean, 1/float64(len(cluster)), row)
	}
	return mean
}

// scatter is the sum of the rows' squared distances from their mean.
func scatter(cluster rows) (sum float64) {
	mean := centre(cluster)
	for _, row := range cluster {
		distance := floats.Distance(row, mean, 2)
		sum += distance * distance
	}
	return sum
}

// joinCheapest is Ward's step by its definition. The clusters before from are left alone.
func joinCheapest(clusters []rows, from int) []rows {
	least, first, second := math.Inf(1), 0, 0
	for i := from; i < len(clusters); i++ {
		for j := i + 1; j < len(clusters); j++ {
			cost := scatter(slices.Concat(clusters[i], clusters[j])) - scatter(clusters[i]) - scatter(clusters[j])
			if cost < least {
				least, first, second = cost, i, j
			}
		}
	}
	clusters[first] = slices.Concat(clusters[first], clusters[second])
	return slices.Delete(clusters, second, second+1)
}

func TestMergingInTwoGoesIsWardsClustering(t *testing.T) {
	config := Config{Side: 6 * patchSide, Registers: []int{0, 1}}
	for seed := range uint64(8) {
		x := testkit.Normal[float32](testkit.Random(seed), config.patchCount(), 5)
		copy(x.Row(1), x.Row(0)) // the registers would be the first to go
		var want []rows
		for _, row := range widened(x.Data, x.Cols) {
			want = append(want, rows{row})
		}
		set := config.patchTokens()
		for _, count := range []int{15, 12} {
			x = set.merge(x, set.wardJoins(linalg.Gram(x), count))
			for range count {
				want = joinCheapest(want, len(config.Registers))
			}
		}
		if x.Rows != len(want) {
			t.Fatalf("%d tokens are left, not %d", x.Rows, len(want))
		}
		for token, cluster := range want {
			testkit.Close(t, "mean", matrix.Convert[float64](x).Row(token), centre(cluster), 1e-5)
			if int(set.sizes[token]) != len(cluster) {
				t.Errorf("a token has the size %v, not %d", set.sizes[token], len(cluster))
			}
		}
	}
}

func TestTokensThatAreNoNumbersAreNotJoined(t *testing.T) {
	set := Config{Side: 2 * patchSide}.patchTokens()
	gram := matrix.F32{Rows: 4, Cols: 4, Data: slices.Repeat([]float32{float32(math.NaN())}, 16)}
	if joins := set.wardJoins(gram, 2); len(joins) > 0 {
		t.Errorf("joins %v", joins)
	}
}
