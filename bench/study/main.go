// Command study replays SCUT-FBP5500's real raters of the CM photos through a study, and judges its norms.
//
//	study FOLDER [FEATURES]
//
// FOLDER holds CM_Ratings.xlsx and Images. FEATURES, a file from facefold embed, spares embedding those.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/stat"

	"facefold"
	"facefold/internal/linalg"
	"facefold/internal/must"
	"facefold/internal/seq"
	"facefold/library"
	"facefold/matrix"
	"facefold/ratings"
	"facefold/study"
	"facefold/table"
)

// half is the number of raters who may take part, and of those who judge.
const half = 30

var (
	draws  = flag.Int("draws", 10, "random splits of the raters")
	people = flag.Int("people", half, "participants")
	trials = flag.String("trials", "12,25,31,38,50,75", "trials for each participant, a row for each")
	seed   = flag.Uint64("seed", 0, "seed of the first split")
)

func main() {
	flag.Parse()
	if flag.NArg() == 0 {
		log.Fatal("give the folder of SCUT-FBP5500")
	}
	if *people > half {
		log.Fatalf("at most %d can take part, since the others judge", half)
	}
	items := loadCM(flag.Arg(0), flag.Arg(1))
	panel := loadPanel(flag.Arg(0), items.IDs)
	for count := 6; count <= 8; count++ {
		pcs := seq.Tabulate(*draws, func(draw int) float64 { return plainMeans(panel, count, *seed+uint64(draw)) })
		fmt.Printf("Plain means of %d ratings a face: PC %.3f\n", count, stat.Mean(pcs, nil))
	}
	fmt.Println("| ratings a face | faces rated | PC | lowest | their plain means | PC, corrected | stated | " +
		"largest gap | forecast for .95 |\n|---|---|---|---|---|---|---|---|---|")
	for count := range strings.SplitSeq(*trials, ",") {
		each := must.Get(strconv.Atoi(count))
		outcomes := seq.Tabulate(*draws, func(draw int) outcome { return replay(items, panel, each, *seed+uint64(draw)) })
		printRow(float64(*people*each)/float64(panel.Cols), outcomes)
	}
}

func loadCM(folder, features string) *library.Collection {
	if features == "" {
		features = filepath.Join(folder, "Images")
	}
	all := must.Get(library.Load(context.Background(), []string{features}, library.Options{}))
	chosen := seq.Where(len(all.IDs), func(item int) bool { return strings.HasPrefix(all.IDs[item], "CM") })
	items := library.NewCollection(matrix.GatherViews(all.Views, seq.At(all.Rows, chosen)), all.Source)
	items.IDs = seq.At(all.IDs, chosen)
	return items
}

// loadPanel returns a row of ratings for each rater.
func loadPanel(folder string, ids []string) matrix.F64 {
	layout := ratings.Layout{Values: []string{"Rating"}, Trait: ratings.NoTraits}
	file := must.Get(ratings.Open(table.File(filepath.Join(folder, "CM_Ratings.xlsx")), layout))
	read := must.Get(file.Read(ratings.NewMatcher(ids)))
	raters, names := seq.Index(read.Raters)
	panel := matrix.New[float64](len(names), len(ids))
	for record, item := range must.Get(read.Items(ids)) {
		panel.Set(raters[record], item, read.Columns[0].Values[record])
	}
	return panel
}

// outcome has correlations with the judges' mean, and what the study said of itself.
type outcome struct{ norms, plain, corrected, stated, forecast, measured float64 }

// replay lets some raters take part one after another, each giving the rating that they really gave.
func replay(items *library.Collection, panel matrix.F64, each int, seed uint64) outcome {
	ctx, raters := context.Background(), rand.New(rand.NewPCG(seed, 0)).Perm(panel.Rows)
	folder := must.Get(os.MkdirTemp("", "facefold-replay"))
	defer os.RemoveAll(folder)
	plan := study.NewPlan()
	plan.Blocks = []study.Block{{Trait: "beauty", Scale: []float64{1, 5}, Trials: each}}
	options := study.Options{Ratings: filepath.Join(folder, "answers.csv"), Seed: seed}
	s := must.Get(study.Open(ctx, library.Of(items, library.Options{}), plan, options))
	defer s.Close()

	places := seq.Places(items.IDs)
	for _, rater := range raters[:*people] {
		v := study.Visitor{Browser: fmt.Sprint(rater), ID: fmt.Sprint(rater)}
		must.Succeed(s.Join(v))
		for at, ids := range s.Schedule(v.ID) {
			rating := table.SpellScore(panel.At(rater, places[ids[0]]))
			must.Succeed(s.Answer(v, study.Answer{Trial: at + 1, Value: rating}))
		}
	}
	norms := must.Get(s.Norms(ctx))
	judges := panel.Gather(raters[half:])
	truth, trait := linalg.ColumnMeans(judges), norms.Traits[0]
	o := outcome{stated: trait.Reliability, forecast: math.NaN(), measured: float64(trait.Measured)}
	if trait.Needed != nil {
		o.forecast = float64((*people+trait.Needed[1])*each) / float64(panel.Cols)
	}
	o.norms = stat.Correlation(must.Get(norms.Table()).Columns[1].Numbers, truth, nil)
	o.corrected = o.norms / math.Sqrt(cronbachAlpha(judges))
	must.Succeed(norms.Use(func(data *facefold.Dataset, _ *facefold.Scores) error {
		given := data.Ratings()[0]
		means := slices.Repeat([]float64{stat.Mean(given.Values, nil)}, panel.Cols)
		for _, t := range given.Truths() {
			means[t.Item] = t.Value
		}
		o.plain = stat.Correlation(means, truth, nil)
		return nil
	}))
	return o
}

// plainMeans returns the PC of the usual design, in which each face gets so many of the raters, drawn at random.
func plainMeans(panel matrix.F64, count int, seed uint64) float64 {
	random := rand.New(rand.NewPCG(seed, 0))
	raters := random.Perm(panel.Rows)
	means := seq.Tabulate(panel.Cols, func(item int) float64 {
		return stat.Mean(seq.At(panel.Col(item), seq.At(raters, random.Perm(half)[:count])), nil)
	})
	return stat.Correlation(means, linalg.ColumnMeans(panel.Gather(raters[half:])), nil)
}

// cronbachAlpha is the share of the variance of the raters' mean that is no noise.
func cronbachAlpha(raters matrix.F64) float64 {
	k, ofEach := float64(raters.Rows), 0.0
	for rater := range raters.Rows {
		ofEach += stat.Variance(raters.Row(rater), nil)
	}
	ofSum := k * k * stat.Variance(linalg.ColumnMeans(raters), nil)
	return k / (k - 1) * (1 - ofEach/ofSum)
}

func printRow(rate float64, outcomes []outcome) {
	mean := func(of func(outcome) float64) float64 { return stat.Mean(seq.Map(outcomes, of), nil) }
	norms := seq.Map(outcomes, func(o outcome) float64 { return o.norms })
	gaps := seq.Map(outcomes, func(o outcome) float64 { return math.Abs(o.stated - o.corrected) })
	row := fmt.Sprintf("| %.3f | %.3f | %.3f | %.3f | %.3f | %.3f |",
		stat.Mean(norms, nil), slices.Min(norms), mean(func(o outcome) float64 { return o.plain }),
		mean(func(o outcome) float64 { return o.corrected }), mean(func(o outcome) float64 { return o.stated }),
		slices.Max(gaps))
	fmt.Printf("| %.2f | %.0f %s %.1f |\n", rate, mean(func(o outcome) float64 { return o.measured }),
		strings.ReplaceAll(row, "0.", "."),
		mean(func(o outcome) float64 { return o.forecast }))
}
