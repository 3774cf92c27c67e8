package classify

import (
	"testing"

	"facefold/internal/testkit"
)

func TestFiguresByHand(t *testing.T) {
	classes := []int{0, 0, 0, 1, 1}
	probabilities := [][]float64{{0.9, 0.1}, {0.6, 0.4}, {0.3, 0.7}, {0.6, 0.4}, {0.2, 0.8}}
	// Of the six pairs of different classes, four are in order and one is tied.
	got := []float64{BalancedAccuracy(classes, probabilities), AUC(classes, probabilities)}
	testkit.Close(t, "balanced accuracy and AUC", got, []float64{(2.0/3 + 0.5) / 2, 4.5 / 6}, 1e-12)
}
