package score_test

import (
	"math"
	"testing"

	"facefold/internal/testkit"
	"facefold/matrix"
	"facefold/score"
)

// The expected values are scikit-learn's on the same data, with t the mean
// squared distance: SVR(C=2, epsilon=0.1, gamma=1/t, tol=1e-9),
// Ridge(0.3 * X.var(0).sum()) and KNeighborsRegressor(1).
func TestBaselinesMatchScikitLearn(t *testing.T) {
	x, y := matrix.New[float32](46, 3), make([]float64, 40)
	for i := range x.Rows {
		for j, pace := range []float64{1, 2.3, 0.7} {
			x.Set(i, j, float32(math.Sin(float64(i)*pace+float64(j))))
		}
	}
	for i := range y {
		y[i] = float64(x.At(i, 0)) + square(float64(x.At(i, 1))) + 0.2*math.Cos(9*float64(i))
	}
	for method, c := range map[score.Method]struct {
		parameters score.Parameters
		want       []float64
		tolerance  float64
	}{
		score.SVR:     {score.Parameters{Width: new(0.5), Cost: new(2.0), Epsilon: new(0.1)}, []float64{1.554288, 0.430733, -0.828790, -0.284968, 1.010980, 1.338041}, 2e-4},
		score.Ridge:   {score.Parameters{Noise: new(0.3)}, []float64{1.176491, 0.335059, -0.374009, -0.282906, 0.533863, 1.313130}, 2e-6},
		score.Nearest: {score.Parameters{}, []float64{1.687961, 1.080576, -0.932453, 0.186436, 0.908073, 1.574354}, 2e-6},
	} {
		fit := fitFirst(t, x, y, score.Settings{Method: method, Parameters: c.parameters})
		testkit.Close(t, string(method), scoresOf(t, fit)[40:], c.want, c.tolerance)
	}
}
