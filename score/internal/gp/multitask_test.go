package gp

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/mat"

	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/internal/testkit"
	"facefold/matrix"
	"facefold/score/internal/preprocess"
)

// rating is one observation of the oracle's.
type rating struct {
	task, item int
	value      float64
}

// twoTasks has the related task on the items 0 to 7, and the predicted one on 9 down to 4.
// Three families have several items, and one of those has the unrated item 10.
func twoTasks() (Inputs, MultiTask, Observations, []rating) {
	random := testkit.Random(1)
	x := testkit.Normal[float32](random, 12, 2)
	in := Inputs{Features: preprocess.Features{PCAScores: x}.With(preprocess.ScaledView, x)}
	var all []rating
	tasks := seq.Map([][]int{seq.UpTo(8), {9, 8, 7, 6, 5, 4}}, func(items []int) Observations {
		y := testkit.Normal[float64](random, len(items), 1)
		for i, item := range items {
			all = append(all, rating{len(all) / 8, item, y.Data[i]})
		}
		return Observations{Items: items, Y: y, Noise: linalg.Ones(len(items)).Data, Groups: items}
	})
	familyOf := map[int]int{}
	for item := range 11 {
		familyOf[item] = item
	}
	familyOf[1], familyOf[3], familyOf[10], familyOf[9] = 0, 4, 4, 8
	prior := MultiTask{
		Rates:            []float64{0.3},
		ConstantVariance: 5,
		Related:          tasks[:1],
		Direction:        []float64{1},
		Grouping:         Grouping{GroupOf: familyOf, FamilyOf: familyOf},
		TaskCovariance: TaskCovariance{
			Signal: testkit.Rows([][]float64{{1.5, 0.8}, {0.8, 1}}),
			Own:    testkit.Rows([][]float64{{0.4, 0.25}, {0.25, 0.3}}),
			Family: testkit.Rows([][]float64{{0.2, 0.15}, {0.15, 0.2}}),
		},
	}
	return in, prior, tasks[1], all
}

// The oracle conditions one dense normal distribution, in which the unknown constant has a very large variance.
func TestSeveralTasksMatchDenseConditioning(t *testing.T) {
	in, prior, own, all := twoTasks()
	isOfOneFamily := func(a, b int) bool { return max(a, b) < 11 && prior.FamilyOf[a] == prior.FamilyOf[b] }
	covariance := func(a, b rating) float64 {
		distance := float64(linalg.SquaredDistance(in.PCAScores.Row(a.item), in.PCAScores.Row(b.item)))
		c := prior.Signal.At(a.task, b.task) * math.Exp(-0.3*distance)
		if a.item == b.item {
			c += prior.Own.At(a.task, b.task)
		} else if isOfOneFamily(a.item, b.item) {
			c += prior.Family.At(a.task, b.task)
		}
		if a.task == b.task {
			c += []float64{prior.ConstantVariance, 1e6}[a.task]
		}
		return c
	}
	want := func(item int, given []rating) []float64 {
		n, asked := len(given), rating{task: 1, item: item}
		a := mat.NewDense(n, n, seq.Tabulate(n*n, func(at int) float64 { return covariance(given[at/n], given[at%n]) }))
		k := mat.NewVecDense(n, seq.Map(given, func(r rating) float64 { return covariance(asked, r) }))
		var weights mat.VecDense
		testkit.Must(0, weights.SolveVec(a, k))
		mean := mat.Dot(&weights, mat.NewVecDense(n, seq.Map(given, func(r rating) float64 { return r.value })))
		return []float64{mean, covariance(asked, asked) - mat.Dot(&weights, k)}
	}

	posterior := testkit.Must(prior.Solve(t.Context(), in, own))
	predicted := testkit.Must(posterior.Predict(t.Context(), in.Features, true))
	testkit.Close(t, "a new item", []float64{predicted.Means.At(11, 0), predicted.Variance[11] + 0.3}, want(11, all), 1e-4)
	for i, item := range own.Items {
		others := seq.Filter(all, func(r rating) bool { return !isOfOneFamily(r.item, item) })
		testkit.Close(
			t,
			"held out",
			[]float64{posterior.HeldOut.At(i, 0), posterior.Variance[i] + 0.3},
			want(item, others),
			1e-4,
		)
	}
	for _, one := range posterior.Informed {
		testkit.Close(
			t,
			"informed",
			[]float64{predicted.Means.At(one.Item, 0) + one.Shift[0], one.Variance},
			want(one.Item, all),
			1e-4,
		)
	}
	if len(posterior.Informed) != 5 {
		t.Errorf("%d items are informed, want 5", len(posterior.Informed))
	}
}

func TestTheTasksGradientMatchesFiniteDifferences(t *testing.T) {
	in, prior, own, _ := twoTasks()
	own.Noise = []float64{0.5, 1, 2, 0.7, 3, 1}
	stack := NewStack(append(prior.Related, own), prior.Grouping)
	centers := in.Gather(stack.Distinct)
	kernel := NewKernelBasis(centers, prior.Rates).Gram(centers)
	system := func(x []float64) System {
		symmetric := func(v []float64) matrix.F64 { return testkit.Rows([][]float64{{v[0], v[1]}, {v[1], v[2]}}) }
		c := TaskCovariance{Signal: symmetric(x[:3]), Own: symmetric(x[3:])}
		return testkit.Must(stack.Factorize(kernel, c, 5))
	}
	at := []float64{1.5, 0.8, 1, 0.4, 0.25, 0.3}
	want := fd.Gradient(
		nil,
		func(x []float64) float64 { return system(x).LogEvidence() },
		at,
		&fd.Settings{Formula: fd.Central},
	)
	g := stack.Gradient(kernel, system(at).Gradient())
	got := []float64{
		g.Signal.At(0, 0),
		2 * g.Signal.At(0, 1),
		g.Signal.At(1, 1),
		g.Own.At(0, 0),
		2 * g.Own.At(0, 1),
		g.Own.At(1, 1),
	}
	testkit.Close(t, "gradient", got, want, 1e-5)
}
