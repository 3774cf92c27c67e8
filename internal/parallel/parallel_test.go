package parallel

import (
	"context"
	"errors"
	"slices"
	"testing"
)

func TestEachIndexIsVisitedOnce(t *testing.T) {
	for _, n := range []int{0, 1, 7, 1000} {
		visits := make([]int, n)
		Range(n, 7, func(from, to int) {
			for i := from; i < to; i++ {
				visits[i]++
			}
		})
		if slices.ContainsFunc(visits, func(count int) bool { return count != 1 }) {
			t.Errorf("n=%d: visits %v", n, visits)
		}
	}
}

func TestAnEndedContextStopsTheLoop(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	err := Blocks(ctx, 10, 1, func(int, int) { t.Error("work ran") })
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
