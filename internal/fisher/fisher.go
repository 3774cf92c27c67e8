// Package fisher gives intervals for correlations, by Fisher's transformation.
package fisher

import "math"

// Z is the transformation, kept finite.
func Z(correlation float64) float64 { return math.Atanh(max(min(correlation, 1-1e-9), 1e-9-1)) }

// Interval is the 95% interval of a correlation of n pairs. more is any further variance of its Z.
func Interval(correlation float64, n int, more float64) (low, high float64) {
	if n <= 3 {
		return -1, 1
	}
	margin := 1.96 * math.Sqrt(1/float64(n-3)+more)
	return math.Tanh(Z(correlation) - margin), math.Tanh(Z(correlation) + margin)
}
