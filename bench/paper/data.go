package main

import (
	"context"
	"fmt"
	"log"
	"path/filepath"
	"slices"
	"strings"

	"facefold"
	"facefold/encoder"
	"facefold/evaluate"
	"facefold/internal/must"
	"facefold/matrix"
	"facefold/score"
	"facefold/table"
)

// dataSet is some of the photos, with all that is known of them.
type dataSet struct {
	folder string
	ids    []string
	views  []matrix.View
	counts matrix.F64 // of the ratings 1 to 5
	means  []float64
}

var levels = []float64{1, 2, 3, 4, 5}

func embed(folder, name string) *facefold.Collection {
	report := encoder.Options{Progress: func(done, total int64) {
		if done%500 == 0 {
			log.Printf("%s: %d of %d photos", name, done, total)
		}
	}}
	options := facefold.Options{Photos: encoder.Settings{Encoder: name}, Report: report}
	items := must.Get(facefold.Load(context.Background(), []string{filepath.Join(folder, "Images")}, options))
	if slices.Contains(items.Rows, -1) {
		log.Fatal("some of the photos cannot be read")
	}
	return items
}

func loadDataSet(folder string) *dataSet {
	file := must.Get(table.ReadRatings(filepath.Join(folder, "distribution.csv"), table.RatingOptions{}))
	items := embed(folder, encoder.SigLIP2)
	d := &dataSet{folder: folder, ids: items.IDs, views: items.Views, counts: matrix.New[float64](len(items.IDs), len(levels))}
	for record, item := range must.Get(file.Items(d.ids)) {
		copy(d.counts.Row(item), file.Distribution.Counts.Row(record))
	}
	for _, truth := range d.distributions().Truths() {
		d.means = append(d.means, truth.Value)
	}
	return d
}

func upTo(n int) (items []int) {
	for item := range n {
		items = append(items, item)
	}
	return items
}

func (d *dataSet) only(items []int) *dataSet {
	some := &dataSet{folder: d.folder, counts: d.counts.Gather(items)}
	for _, item := range items {
		some.ids, some.means = append(some.ids, d.ids[item]), append(some.means, d.means[item])
	}
	for _, view := range d.views {
		some.views = append(some.views, view.Gather(items))
	}
	return some
}

// subset is "all", or the letters that its photos' names start with.
func (d *dataSet) subset(name string) *dataSet {
	return d.only(slices.DeleteFunc(upTo(len(d.ids)), func(item int) bool { return name != "all" && !strings.HasPrefix(d.ids[item], name) }))
}

func (d *dataSet) meansOf(items []int) score.Ratings {
	ratings := score.Ratings{Items: items}
	for _, item := range items {
		ratings.Values = append(ratings.Values, d.means[item])
	}
	return ratings
}

// singleRatings lists each of the 60 ratings of a photo. The methods see their mean, and the ε-error their spread.
func (d *dataSet) singleRatings() (ratings score.Ratings) {
	for at, count := range d.counts.Data {
		ratings.Items = append(ratings.Items, slices.Repeat([]int{at / len(levels)}, int(count))...)
		ratings.Values = append(ratings.Values, slices.Repeat([]float64{levels[at%len(levels)]}, int(count))...)
	}
	return ratings
}

func (d *dataSet) distributions() score.Ratings {
	return score.Ratings{Items: upTo(len(d.ids)), Levels: levels, Counts: d.counts}
}

func (d *dataSet) officialFolds() (protocol evaluate.Protocol) {
	for fold := 1; fold <= 5; fold++ {
		names := must.Get(table.ReadNames(filepath.Join(d.folder, "folds", fmt.Sprintf("test_%d.txt", fold))))
		protocol.Tests = append(protocol.Tests, must.Get(table.NewMatcher(d.ids).Match(names)))
	}
	return protocol
}

func (d *dataSet) evaluate(ratings score.Ratings, settings score.Settings, protocol evaluate.Protocol) []evaluate.Result {
	return must.Get(evaluate.Scoring(context.Background(), d.views, []score.Ratings{ratings}, settings, protocol)).Results
}

func (d *dataSet) draws(settings score.Settings, protocol evaluate.Protocol) []evaluate.Result {
	protocol.Unstratified = true
	return d.evaluate(d.meansOf(upTo(len(d.ids))), settings, protocol)
}
