package entropy

import (
	"flag"
	"fmt"
	"math"
	"testing"

	"facefold/internal/testkit"
)

var fullCoverage = flag.Bool("coverage", false, "measure the intervals' coverage over 200 runs of each shape, which takes minutes")

// coverage returns the percentages of runs whose intervals hold the true dimension and entropy.
func coverage(t *testing.T, s shape, n, m, runs int) (dimension, entropy float64) {
	trueBits := s.bits(float64(m))
	for run := range runs {
		seed := uint64(m<<16 + run)
		measured := testkit.Must(measure(t.Context(), s.draw(testkit.Random(seed), n, m), Options{Gamma: 1}))
		f := measured.figures(rounded(measured.dimension))
		if f.DimensionLow <= float64(m) && float64(m) <= f.DimensionHigh {
			dimension++
		}
		if f.EntropyLow <= trueBits && trueBits <= f.EntropyHigh {
			entropy++
		}
	}
	return 100 * dimension / float64(runs), 100 * entropy / float64(runs)
}

func TestIntervalsCoverTheTruth(t *testing.T) {
	testkit.Slow(t)
	var dimension, entropy float64
	for _, s := range []shape{sphere, torus} {
		for m := 1; m <= 5; m++ {
			d, e := coverage(t, s, 2500, m, 20)
			dimension, entropy = dimension+d/10, entropy+e/10
		}
	}
	near(t, "coverage of the dimension", dimension, 94.5, 4.5)
	near(t, "coverage of the entropy", entropy, 94.5, 4.5)
}

func TestIntervalsAllowForEdgesAndTails(t *testing.T) {
	testkit.Slow(t)
	for _, s := range []shape{cube, gaussian} {
		for _, m := range []int{2, 5} {
			dimension, entropy := coverage(t, s, 1000, m, 20)
			near(t, s.name+": coverage of the dimension", dimension, 92.5, 7.5)
			near(t, s.name+": coverage of the entropy", entropy, 92.5, 7.5)
		}
	}
}

func TestCoverageOfEachShape(t *testing.T) {
	if !*fullCoverage {
		t.Skip("takes minutes: pass -coverage")
	}
	for i, s := range []shape{sphere, torus, cube, gaussian} {
		for m := 1; m <= 5; m++ {
			if i == 3 && m == 1 { // a Gaussian has no finite entropy of order 0
				continue
			}
			t.Run(fmt.Sprint(s.name, " ", m), func(t *testing.T) {
				dimension, entropy := coverage(t, s, 2500, m, 200)
				t.Logf("dimension %.1f%%, entropy %.1f%%", dimension, entropy)
				near(t, "coverage of the dimension", dimension, 92.5, 7.5)
				near(t, "coverage of the entropy", entropy, 92.5, 7.5)
			})
		}
	}
}

func TestAccuracyOnEachSphere(t *testing.T) {
	if !*fullCoverage {
		t.Skip("goes with -coverage")
	}
	const runs = 10
	for m := 1; m <= 10; m++ {
		var dimension, entropy float64
		for run := range runs {
			random := testkit.Random(uint64(m<<20 + run))
			r := estimate(t, rotated(random, sphere.draw(random, 2500, m), 100), Options{})
			dimension += math.Abs(r.Dimension/float64(m)-1) / runs
			entropy += math.Abs(r.EntropyBits-sphere.bits(float64(m))) / runs
		}
		t.Logf("sphere %d: mean error %.1f%% and %.3f bits", m, 100*dimension, entropy)
		near(t, "error of the dimension", dimension, 0, 0.05)
		if m <= 5 {
			near(t, "error of the entropy", entropy, 0, 0.1)
		}
	}
}
