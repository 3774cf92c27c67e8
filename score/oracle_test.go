package score_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"facefold/graph"
	"facefold/internal/testkit"
	"facefold/matrix"
	"facefold/score"
)

// The oracles here are dense textbook solves on gonum, and share nothing with the package.

func dense(x matrix.F32) *mat.Dense {
	return mat.NewDense(x.Rows, x.Cols, matrix.Convert[float64](x).Data)
}

func squaredDistances(x matrix.F32) (d *mat.Dense, mean float64) {
	d = mat.NewDense(x.Rows, x.Rows, nil)
	d.Apply(func(i, j int, _ float64) (total float64) {
		for c := range x.Cols {
			total += square(float64(x.At(i, c)) - float64(x.At(j, c)))
		}
		return total
	}, d)
	return d, mat.Sum(d) / float64(x.Rows*(x.Rows-1))
}

func gaussianKernel(x matrix.F32, width float64) *mat.Dense {
	k, t := squaredDistances(x)
	k.Apply(func(_, _ int, d float64) float64 { return math.Exp(-d / (2 * width * t)) }, k)
	return k
}

// linearKernel is the centred Gram matrix at a mean diagonal of 1.
func linearKernel(x matrix.F32) *mat.Dense {
	centred := dense(x)
	for c := range x.Cols {
		center := mat.Sum(centred.ColView(c)) / float64(x.Rows)
		for i := range x.Rows {
			centred.Set(i, c, centred.At(i, c)-center)
		}
	}
	var k mat.Dense
	k.Mul(centred, centred.T())
	k.Scale(float64(x.Rows)/mat.Trace(&k), &k)
	return &k
}

// krige solves the bordered system of kriging with an unknown constant, for each item.
func krige(prior *mat.Dense, rated []int, y []float64, noise float64) []float64 {
	n, l := prior.RawMatrix().Rows, len(rated)
	system, right := mat.NewDense(l+1, l+1, nil), mat.NewVecDense(l+1, nil)
	for a, i := range rated {
		for b, j := range rated {
			system.Set(a, b, prior.At(i, j))
		}
		system.Set(a, a, system.At(a, a)+noise)
		system.Set(a, l, 1)
		system.Set(l, a, 1)
		right.SetVec(a, y[i])
	}
	var weights mat.VecDense
	if err := weights.SolveVec(system, right); err != nil {
		panic(err)
	}
	scores := slices.Repeat([]float64{weights.AtVec(l)}, n)
	for i := range scores {
		for a, j := range rated {
			scores[i] += prior.At(i, j) * weights.AtVec(a)
		}
	}
	return scores
}

// affinities is the 10-neighbour graph, by sorting.
func affinities(x matrix.F32) *mat.Dense {
	d, t := squaredDistances(x)
	s := mat.NewDense(x.Rows, x.Rows, nil)
	for i := range x.Rows {
		reach := slices.Sorted(slices.Values(d.RawRowView(i)))[10]
		for j, distance := range d.RawRowView(i) {
			if j != i && distance <= reach {
				s.Set(i, j, math.Exp(-distance/t))
				s.Set(j, i, math.Exp(-distance/t))
			}
		}
	}
	return s
}

func laplacian(s *mat.Dense, normalized bool) *mat.Dense {
	var l mat.Dense
	l.Apply(func(i, j int, weight float64) float64 {
		first, second := mat.Sum(s.RowView(i)), mat.Sum(s.RowView(j))
		if i == j {
			weight = -first
		}
		if normalized {
			weight /= math.Sqrt(first * second)
		}
		return -weight
	}, s)
	return &l
}

func identity(n int) *mat.Dense { return mat.NewDense(n, n, matrix.Identity(n).Data) }

func solved(a, b mat.Matrix) *mat.Dense {
	var x mat.Dense
	if err := x.Solve(a, b); err != nil {
		panic(err)
	}
	return &x
}

// penalized returns (B⁻¹ + w·L)⁻¹ = (I + w·B·L)⁻¹·B, for L that ignores the scores' mean.
func penalized(b *mat.Dense, x matrix.F32, w float64) *mat.Dense {
	var a mat.Dense
	a.Product(b, centring(x.Rows), laplacian(affinities(x), true), centring(x.Rows))
	a.Scale(w, &a)
	a.Add(&a, identity(x.Rows))
	return solved(&a, b)
}

func TestPosteriorAndHeldOutScoresMatchDenseRefits(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		random := testkit.Random(rapid.Uint64().Draw(r, "seed"))
		x, _, y := embeddings(random, 30, rapid.SampledFrom([]int{3, 8, 50}).Draw(r, "columns"), 0.3)
		noise, width, weight := rapid.Float64Range(0.01, 1).Draw(r, "noise"), rapid.Float64Range(0.2, 4).Draw(r, "width"), 0.7
		settings := score.Settings{Parameters: score.Parameters{Noise: &noise}, Groups: make([]string, x.Rows)}
		var prior *mat.Dense
		switch settings.Method = rapid.SampledFrom([]score.Method{score.Kernel, score.LapRLS, score.Ridge, score.FME}).Draw(r, "method"); settings.Method {
		case score.Kernel:
			prior, settings.Parameters.Width = gaussianKernel(x, width), &width
		case score.LapRLS:
			prior, settings.Parameters.Width, settings.Parameters.GraphWeight = penalized(gaussianKernel(x, width), x, weight), &width, &weight
		case score.Ridge:
			prior = linearKernel(x)
		case score.FME:
			prior, settings.Parameters.GraphWeight = penalized(linearKernel(x), x, weight), &weight
		}
		settings.Groups[0], settings.Groups[3], settings.Groups[4] = "one person", "one person", "one person"
		items, rated := prepare(t, x, settings), upTo(12)
		fit, groups := testkit.Must(items.Fit(t.Context(), first(y[:12]))), testkit.Must(items.Groups(t.Context()))
		near := func(what string, got, want float64) {
			if math.Abs(got-want) > 1e-3 {
				r.Fatalf("%s is %v, want %v", what, got, want)
			}
		}
		for i, want := range krige(prior, rated, y, noise) {
			if estimate := testkit.Must(fit.EstimatesOf(t.Context(), []int{i}))[0]; estimate.Note == "" {
				near("a score", estimate.Score, want)
			}
		}
		for i, heldOut := range fit.HeldOut() {
			others := slices.DeleteFunc(slices.Clone(rated), func(j int) bool { return groups[j] == groups[i] })
			near("a held-out score", heldOut.Score, krige(prior, others, y, noise)[i])
		}
	})
}

func TestFlexibleHeldOutScoresMatchRefits(t *testing.T) {
	x, _, y := embeddings(testkit.Random(3), 60, 4, 0.2)
	parameters := score.Parameters{Beta: new(10.0), Mu: new(0.5), Gamma: new(2.0)}
	items := prepare(t, x, score.Settings{Method: score.NFME, Parameters: parameters})
	for i, heldOut := range testkit.Must(items.Fit(t.Context(), first(y[:10]))).HeldOut() {
		without := first(y[:10]).Renumbered(func(item int) (int, bool) { return item, item != i })
		testkit.Close(t, "held out", []float64{heldOut.Score}, scoresOf(t, testkit.Must(items.Fit(t.Context(), without)))[i:i+1], 1e-7)
	}
}

func TestClassicLGCAndRMGTMatchTheirClosedForms(t *testing.T) {
	const n, l = 50, 9
	x, _, _ := embeddings(testkit.Random(4), n, 3, 0)
	labels, y := score.Ratings{Items: upTo(l)}, mat.NewDense(n, 3, nil)
	for i := range l {
		class := min(i%4, 2)
		labels.Classes = append(labels.Classes, string(rune('a'+class)))
		y.Set(i, class, 1)
	}
	var system mat.Dense
	system.Scale(1/0.01, laplacian(affinities(x), true))
	system.Add(&system, identity(n))

	// RMGT minimises tr FᵀCF with the rated rows fixed and each column's sum given: one Lagrange multiplier a class.
	c, bordered, right := laplacian(affinities(x), false), mat.NewDense(n+1, n+1, nil), mat.NewDense(n+1, 3, nil)
	right.Copy(y)
	for i := range n {
		if bordered.Set(n, i, 1); i < l {
			bordered.Set(i, i, 1)
		} else {
			bordered.SetRow(i, append(slices.Clone(c.RawRowView(i)), 1))
		}
	}
	for class := range 3 {
		right.Set(n, class, mat.Sum(y.ColView(class))*n/l)
	}
	for method, want := range map[score.Method]*mat.Dense{score.LGC: solved(&system, y), score.RMGT: solved(bordered, right)} {
		fit := testkit.Must(prepare(t, x, score.Settings{Method: method}).Fit(t.Context(), labels))
		for i, estimate := range testkit.Must(fit.Estimates(t.Context())) {
			row := want.RawRowView(i)
			if class := string(rune('a' + slices.Index(row, slices.Max(row)))); estimate.Class != class {
				t.Errorf("%s puts item %d in %s, want %s", method, i, estimate.Class, class)
			}
		}
	}
}

func TestACallersGraphNeedsNoFeatures(t *testing.T) {
	var path []graph.Edge
	for i := range 20 {
		path = append(path, graph.Edge{From: i, To: i + 1, Weight: 1})
	}
	g := testkit.Must(graph.FromEdges(23, append(path, graph.Edge{From: 21, To: 22, Weight: 1})))
	items := testkit.Must(score.Prepare(t.Context(), nil, score.Settings{Method: score.GFHF, Graph: g}))
	fit := testkit.Must(items.Fit(t.Context(), score.Ratings{Items: []int{0, 10, 20}, Values: []float64{0, 10, 20}}))
	estimates := testkit.Must(fit.Estimates(t.Context()))
	for i, estimate := range estimates[:21] {
		testkit.Close(t, "the harmonic function on a path", []float64{estimate.Score + 1}, []float64{float64(i + 1)}, 1e-6)
	}
	if cut := estimates[22]; cut.Note != score.NoteCutOff || cut.Score != 10 || cut.Low > 0 || cut.High < 20 {
		t.Errorf("the item that is cut off got %+v", cut)
	}
}
