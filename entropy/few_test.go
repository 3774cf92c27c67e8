package entropy

import (
	"math"
	"testing"

	"facefold/matrix"
)

// Three points at 0, 1 and 3 have a graph of length 4, and their pairs one of
// mean length 4 too. So the slope is 0, m = 1, β = 1/2 and H = log 8.
func TestOfFewByHand(t *testing.T) {
	distances := matrix.F64{Rows: 3, Cols: 3, Data: []float64{0, 1, 3, 1, 0, 2, 3, 2, 0}}
	if got := OfFew(distances, 3); math.Abs(got-math.Log(8)) > 1e-9 {
		t.Errorf("%v nats, want log 8", got)
	}
}
