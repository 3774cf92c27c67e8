package entropy

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"facefold/internal/linalg"
	"facefold/internal/testkit"
	"facefold/matrix"
)

func TestAWildRowIsLeftOutAndReported(t *testing.T) {
	x := sphere.draw(testkit.Random(5), 1000, 3)
	clean := estimate(t, x, Options{})
	for _, wild := range []float32{-99999, 30} {
		x.Set(0, 0, wild)
		r := estimate(t, x, Options{})
		near(t, "dimension", r.Dimension, clean.Dimension, 0.02)
		near(t, "entropy", r.EntropyBits, clean.EntropyBits, 0.02)
		if r.Outliers != 1 || !strings.Contains(fmt.Sprint(r.Notes), "outliers") {
			t.Errorf("%d outliers, notes %q", r.Outliers, r.Notes)
		}
	}
}

func TestABurstCountsOnce(t *testing.T) {
	for _, c := range []struct {
		scenes, bursts, frames int
		noise                  float32
		drifts                 bool
	}{{600, 600, 2, 0.03, false}, {500, 500, 5, 0.02, false}, {400, 400, 5, 0.05, false}, {300, 300, 10, 0.04, false}, {800, 100, 10, 0.03, false}, {300, 300, 10, 0.015, true}, {100, 100, 70, 0.02, false}} {
		random := testkit.Random(8)
		x := sphere.draw(random, c.scenes, 5)
		for scene := range c.bursts {
			for frame, from := 1, scene; frame < c.frames; frame++ {
				row := slices.Clone(x.Row(from))
				linalg.Axpy(c.noise, testkit.Normal[float32](random, 1, x.Cols).Data, row)
				if c.drifts {
					from = x.Rows
				}
				x.Rows, x.Data = x.Rows+1, append(x.Data, row...)
			}
		}
		r := estimate(t, x, Options{})
		if math.Abs(r.Dimension-5) > 0.5 || math.Abs(float64(r.N)/float64(c.scenes)-1) > 0.1 || !strings.Contains(fmt.Sprint(r.Notes), "burst") {
			t.Errorf("%+v: n = %d, dimension %.2f, notes %q", c, r.N, r.Dimension, r.Notes)
		}
	}
}

func TestADistanceMatrixIsRefused(t *testing.T) {
	x, distances := sphere.draw(testkit.Random(9), 50, 2), matrix.New[float32](50, 50)
	for at := range distances.Data {
		distances.Data[at] = linalg.SquaredDistance(x.Row(at/50), x.Row(at%50))
	}
	if _, err := Estimate(t.Context(), distances, Options{}); !errors.Is(err, errDistances) {
		t.Errorf("got %v", err)
	}
}

func TestACoiledCurveHasNoBursts(t *testing.T) {
	random := testkit.Random(10)
	for _, turns := range []float64{8, 30, 100} {
		r := estimate(t, filled(2500, 3, func(row []float32) {
			along := 2 * math.Pi * random.Float64()
			radius := 2 + math.Cos(turns*along)
			copy(row, []float32{float32(radius * math.Cos(along)), float32(radius * math.Sin(along)), float32(math.Sin(turns * along))})
		}), Options{})
		if r.N < 2350 {
			t.Errorf("%v turns: %d rows are left, of dimension %.2f", turns, r.N, r.Dimension)
		}
	}
}
