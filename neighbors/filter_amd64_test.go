//go:build goexperiment.simd

package neighbors

import "testing"

func TestTheFilterForAVX2MatchesItsReference(t *testing.T) {
	defer func(has bool) { hasVNNI = has }(hasVNNI)
	hasVNNI = false
	TestFilterMatchesItsReference(t)
}
