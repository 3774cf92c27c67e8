package matrix_test

import (
	"fmt"
	"testing"

	"facefold/duplicates"
	"facefold/entropy"
	"facefold/evaluate"
	"facefold/graph"
	"facefold/identify"
	"facefold/internal/linalg"
	"facefold/internal/seq"
	"facefold/internal/testkit"
	"facefold/matrix"
	"facefold/neighbors"
	"facefold/score"
)

// untidyView has ten people, an exact copy, a near one and an outlier, so that the code for those runs too.
func untidyView(t *testing.T, rows, columns int, unit bool) matrix.View {
	random := testkit.Random(uint64(columns))
	x, people := testkit.Normal[float32](random, rows, columns), testkit.Normal[float32](random, 10, columns)
	for i := range rows {
		linalg.Axpy(1, people.Row(i%10), x.Row(i))
	}
	copy(x.Row(11), x.Row(1))
	copy(x.Row(12), x.Row(2))
	x.Row(12)[0] += 0.01
	x.Row(rows - 1)[0] = -99999
	for i := 0; unit && i < rows; i++ {
		linalg.Normalize(x.Row(i))
	}
	return matrix.View{Name: fmt.Sprint("view", columns), X: testkit.ReadOnly(t, x)}
}

// Views may be mapped files, where a write is a segmentation fault.
func TestNoPackageWritesToItsViews(t *testing.T) {
	const rows = 120
	table, embedding := untidyView(t, rows, 6, false), untidyView(t, rows, 12*12, true)
	face := untidyView(t, rows, 128, false)
	face.Name = "sface"
	people := seq.Tabulate(rows, func(i int) string { return fmt.Sprint("person", i%10) })
	for _, views := range [][]matrix.View{{table}, {embedding}, {face}, {embedding, table}} {
		ctx, x := t.Context(), views[0].X
		testkit.Must(entropy.Estimate(ctx, x, entropy.Options{Groups: people}))
		testkit.Must(duplicates.Candidates(ctx, views, 0))
		testkit.Must(neighbors.Query(ctx, x, x, 3))
		for _, search := range []neighbors.Search{neighbors.Exact, neighbors.Approximate} {
			lists := testkit.Must(neighbors.All(ctx, x, 5, neighbors.Options{Search: search}))
			graph.Gaussian(lists, graph.MeanSquaredDistance(x))
		}
		identifyFrom(t, views, people)
		scoreFrom(t, views)
	}
}

func identifyFrom(t *testing.T, views []matrix.View, people []string) {
	ctx, photos := t.Context(), seq.UpTo(len(people))
	testkit.Must(identify.Group(ctx, identify.Faces{Views: views, Photos: photos}, 0))
	var gallery identify.Gallery
	ids := seq.Map(photos, func(i int) string { return fmt.Sprint(i) })
	testkit.Must(gallery.Add(ctx, identify.Photos{People: people, IDs: ids, Views: views}))
	testkit.Must(testkit.Must(gallery.Identifier(ctx, identify.Settings{})).Identify(ctx, views))
	for _, rule := range identify.Rules() {
		if rule == identify.TwoDPCA && (len(views) > 1 || views[0].X.Cols != 12*12) {
			continue // it takes only square images
		}
		testkit.Must(identify.BestMatches(ctx, rule, views, people, views))
	}
	protocol := evaluate.IdentificationProtocol{Enrolled: []int{2}, Repeats: 1}
	testkit.Must(evaluate.Identification(ctx, views, people, protocol))
}

func scoreFrom(t *testing.T, views []matrix.View) {
	ctx, x := t.Context(), views[0].X
	ratings := score.Ratings{Items: seq.UpTo(40)}
	ratings.Values = seq.Map(ratings.Items, func(i int) float64 { return float64(x.At(i, 1)) })
	for _, method := range []score.Method{score.Auto, score.LGC, score.FME, score.NFME, score.Ridge} {
		items := testkit.Must(score.Prepare(ctx, views, score.Settings{Method: method}))
		fit := testkit.Must(items.Fit(ctx, ratings))
		testkit.Must(fit.Estimates(ctx))
		testkit.Must(fit.Model().Predict(ctx, views))
	}
	protocol := evaluate.Protocol{Tests: [][]int{ratings.Items[:10]}}
	testkit.Must(evaluate.Scoring(ctx, views, []score.Ratings{ratings}, score.Settings{}, protocol))
}
