package entropy

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"facefold/internal/linalg"
	"facefold/internal/testkit"
	"facefold/matrix"
)

func estimate(t *testing.T, x matrix.F32, options Options) *Result {
	t.Helper()
	result, err := Estimate(t.Context(), x, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func near(t *testing.T, what string, got, want, within float64) {
	t.Helper()
	if !(math.Abs(got-want) <= within) {
		t.Errorf("%s is %.4g, want %.4g ± %g", what, got, want, within)
	}
}

func meanLength(t *testing.T, x matrix.F32, k, p int, gamma float64) float64 {
	m := testkit.Must(measure(t.Context(), x, Options{K: k, Gamma: gamma}))
	l := ladder{sizes: []int{p}, weights: [][]float64{edgeWeights(x.Rows, p, k, m.depth)}}
	return float64(p) * l.perRow(m.whole.lengths)[0]
}

func TestGoldenLengthsAndBeta(t *testing.T) {
	var golden struct {
		X       [][]float32
		Lengths []struct {
			K, P          int
			Gamma, Length float64
		} `json:"mean_length_of_first_12_rows"`
		Beta []struct {
			K              int
			M, Gamma, Beta float64
		}
	}
	testkit.Golden(t, "methods.json", &golden)
	for _, g := range golden.Lengths {
		near(t, "mean length", meanLength(t, testkit.Rows(golden.X[:12]), g.K, g.P, g.Gamma), g.Length, 1e-6*g.Length)
	}
	for _, g := range golden.Beta {
		near(t, "β", math.Exp(logBeta(g.M, g.K, g.Gamma)), g.Beta, 1e-6*g.Beta)
	}
}

func TestMeanLengthIsTheMeanOverEverySubset(t *testing.T) {
	const n, k, p, gamma = 10, 2, 5, 1.5
	x := testkit.Normal[float32](testkit.Random(1), n, 4)
	total, count := 0.0, 0.0
	for subset := range uint(1 << n) {
		if bits.OnesCount(subset) != p {
			continue
		}
		count++
		for i := range n {
			var lengths []float64
			for j := range n {
				if j != i && subset>>i&(subset>>j)&1 == 1 {
					lengths = append(lengths, math.Pow(float64(linalg.SquaredDistance(x.Row(i), x.Row(j))), gamma/2))
				}
			}
			slices.Sort(lengths)
			for _, length := range lengths[:min(k, len(lengths))] {
				total += length
			}
		}
	}
	near(t, "mean length", meanLength(t, x, k, p, gamma), total/count, 1e-5)
}

func TestResamplingAgreesWithTheExactLine(t *testing.T) {
	r := estimate(t, sphere.draw(testkit.Random(2), 400, 3), Options{Resampling: Resampling{Runs: 8, Subsets: 5, Sizes: 10}})
	near(t, "dimension", r.Resampled.Dimension, r.Line.Dimension, 0.04)
	near(t, "rounded dimension", r.Resampled.RoundedDimension, 3, 0)
	near(t, "entropy", r.Resampled.EntropyBits, 3*(r.Line.Intercept-logBeta(3, 3, 1))/math.Ln2, 0.1)
}

func TestSpheresInManyColumns(t *testing.T) {
	for m := 1; m <= 10; m++ {
		random := testkit.Random(uint64(m))
		r := estimate(t, rotated(random, sphere.draw(random, 2500, m), 100), Options{})
		near(t, "dimension", r.Dimension, float64(m), 0.05*float64(m))
		if m <= 5 {
			near(t, fmt.Sprint("entropy of sphere ", m), r.EntropyBits, sphere.bits(float64(m)), 0.1)
			near(t, "TwoNN", r.TwoNN, float64(m), 0.1*float64(m))
			near(t, "MLE", r.MLE, float64(m), 0.05*float64(m))
		}
	}
}

func TestOtherGraphsGiveTheSameAnswer(t *testing.T) {
	x := sphere.draw(testkit.Random(3), 1000, 3)
	for _, options := range []Options{{K: 1}, {K: 8}, {Gamma: 0.5}, {Gamma: 2}} {
		r := estimate(t, x, options)
		near(t, "dimension", r.Dimension, 3, 0.15)
		near(t, "entropy", r.EntropyBits, sphere.bits(3), 0.1)
		near(t, "alpha", r.Alpha, 1-r.Gamma/3, 1e-12)
	}
}

func TestScalingMovesOnlyTheEntropy(t *testing.T) {
	x := swissRoll(testkit.Random(4), 1000)
	plain := estimate(t, x, Options{})
	near(t, "dimension of the Swiss roll", plain.Dimension, 2, 0.15)
	for i := range x.Data {
		x.Data[i] = 8*x.Data[i] + 20000
	}
	moved := estimate(t, x, Options{})
	near(t, "dimension", moved.Dimension, plain.Dimension, 1e-3)
	near(t, "entropy", moved.EntropyBits, plain.EntropyBits+2*3, 1e-3)
}

func TestNoiseShowsAcrossScales(t *testing.T) {
	random := testkit.Random(6)
	x := rotated(random, sphere.draw(random, 2500, 2), 40)
	if r := estimate(t, x, Options{}); len(r.Notes) > 0 {
		t.Errorf("a clean sphere got notes: %q", r.Notes)
	}
	linalg.Axpy(0.01, testkit.Normal[float32](random, x.Rows, x.Cols).Data, x.Data)
	r := estimate(t, x, Options{})
	if first, last := r.Scales[0], r.Scales[len(r.Scales)-1]; first.Dimension < 4 || last.Dimension > 2.4 || !strings.Contains(fmt.Sprint(r.Notes), "noise") {
		t.Errorf("scales %.3g, notes %q", r.Scales, r.Notes)
	}
}

func TestDuplicatesAreCountedAndLeftOut(t *testing.T) {
	const n = 600
	random := testkit.Random(7)
	x := rotated(random, sphere.draw(random, n, 3), 10)
	clean := estimate(t, x, Options{})
	for _, c := range []struct {
		originals, copiesEach int
		noise                 float32
	}{{3, 1, 0}, {n, 2, 0}, {1, 2000, 0}, {3, 1, 1e-4}, {200, 1, 1e-3}, {n, 4, 1e-6}, {20, 40, 1e-4}, {1, 1000, 1e-4}} {
		more := x.Clone()
		for i := range c.originals * c.copiesEach {
			more.Data = append(more.Data, x.Row(i%c.originals)...)
			more.Rows++
			linalg.Axpy(c.noise, testkit.Normal[float32](random, 1, x.Cols).Data, more.Row(n+i))
		}
		r := estimate(t, more, Options{})
		found := r.Duplicates
		if c.noise > 0 {
			found = r.NearDuplicates
		}
		if copies := more.Rows - n; found < copies || found > copies+copies/100 || r.N != more.Rows-found || len(r.Notes) != 1 {
			t.Errorf("%+v: %d exact and %d near duplicates, n = %d, notes %q", c, r.Duplicates, r.NearDuplicates, r.N, r.Notes)
		}
		near(t, "dimension", r.Dimension, clean.Dimension, 0.03)
		near(t, "entropy", r.EntropyBits, clean.EntropyBits, 0.03)
	}
}

func TestGroupsShareOneDimension(t *testing.T) {
	random := testkit.Random(8)
	small, large := sphere.draw(random, 500, 2), sphere.draw(random, 304, 2)
	linalg.Scale(2, large.Data)
	x := matrix.F32{Rows: 804, Cols: 3, Data: slices.Concat(small.Data, large.Data)}
	labels := slices.Concat(slices.Repeat([]string{"small"}, 500), slices.Repeat([]string{"large"}, 300), []string{"few", "few", "few", ""})
	r := estimate(t, x, Options{Groups: labels})
	if r.SharedDimension != 2 || len(r.Groups) != 3 || r.Groups[1].N != 300 || r.Groups[2].Figures != nil || !strings.Contains(r.Groups[2].Problem, "there are 3") {
		t.Fatalf("shared dimension %d, groups %+v", r.SharedDimension, r.Groups)
	}
	near(t, "bits gained by doubling a surface's radius", r.Groups[1].EntropyBits-r.Groups[0].EntropyBits, 2, 0.15)
}

func TestRefusals(t *testing.T) {
	good := testkit.Normal[float32](testkit.Random(9), 20, 3)
	broken := good.Clone()
	broken.Set(4, 1, float32(math.NaN()))
	for want, c := range map[string]struct {
		x       matrix.F32
		options Options
	}{
		"needs 5, and there are 4":   {good.Slice(0, 4), Options{}},
		"needs 5, and there are 0":   {good.Slice(0, 0), Options{}},
		"needs 5, and there are 2":   {good.Gather([]int{0, 1, 0, 1, 0, 1}), Options{}},
		"needs 21, and there are 20": {good, Options{K: 18}},
		"every column is constant":   {matrix.New[float32](20, 3), Options{}},
		"row 4, column 1":            {broken, Options{}},
		"gamma is -1":                {good, Options{Gamma: -1}},
		"2 labels for 20 rows":       {good, Options{Groups: []string{"a", "b"}}},
		"no group has enough":        {good, Options{Groups: make([]string, 20)}},
		"Q of at least 2":            {good, Options{Resampling: Resampling{1, 1, 1}}},
	} {
		if _, err := Estimate(t.Context(), c.x, c.options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Estimate(ctx, good, Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancelling: %v", err)
	}
}

func TestAnyDataGivesOrderedFiniteFiguresOrARefusal(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		rows, cols := rapid.IntRange(5, 90).Draw(r, "rows"), rapid.IntRange(1, 12).Draw(r, "cols")
		random := testkit.Random(rapid.Uint64().Draw(r, "seed"))
		fill := rapid.SampledFrom([]func(at int) float64{
			func(int) float64 { return random.NormFloat64() },
			func(int) float64 { return float64(random.IntN(3)) },
			func(int) float64 { return math.Exp(8 * random.NormFloat64()) },
			func(at int) float64 { return float64(at) },
			func(at int) float64 { return float64(1 - min(at%(cols+1), 1)) }, // all distances equal
		}).Draw(r, "fill")
		x := matrix.New[float32](rows, cols)
		for at := range x.Data {
			x.Data[at] = float32(fill(at))
		}
		options := Options{K: rapid.IntRange(0, 6).Draw(r, "k"), Gamma: rapid.SampledFrom([]float64{0, 0.1, 4}).Draw(r, "gamma")}
		f, err := Estimate(t.Context(), x, options)
		if errors.Is(err, errTooFew) {
			return
		}
		if _, marshalErr := json.Marshal(f); err != nil || marshalErr != nil {
			r.Fatalf("%v, %v: %+v", err, marshalErr, f)
		}
		if !slices.IsSorted([]float64{0, f.DimensionLow, f.Dimension, f.DimensionHigh, float64(cols)}) || !slices.IsSorted([]float64{f.EntropyLow, f.EntropyBits, f.EntropyHigh}) {
			r.Fatalf("%+v", f.Figures)
		}
	})
}

func TestTheThreadCountChangesNothing(t *testing.T) {
	x := torus.draw(testkit.Random(10), 1200, 3)
	with := func(threads int) *Result {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(threads))
		return estimate(t, x, Options{Seed: 3})
	}
	if !reflect.DeepEqual(with(1), with(5)) {
		t.Error("one thread and five disagree")
	}
}
