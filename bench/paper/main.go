// Command paper measures scoring on SCUT-FBP5500, and rewrites the tables in docs/results.md and docs/papers.md.
//
//	paper FOLDER TABLE...
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"facefold"
	"facefold/encoder"
	"facefold/evaluate"
	"facefold/internal/atomicfile"
	"facefold/internal/must"
	"facefold/internal/seq"
	"facefold/library"
	"facefold/matrix"
	"facefold/ratings"
	"facefold/score"
	"facefold/table"
)

var tables = map[string]func(*dataSet) string{
	"methods":       methodsTable,
	"distributions": distributionsTable,
	"curve":         curveTable,
	"refinements":   refinementsTable,
	"suggest":       suggestTable,
	"encoders":      encodersTable,
	"folds":         foldsTable,
	"panel":         panelTable,
	"generated":     generatedTable,
	"groups":        groupsTable,
	"photos":        photosTable,
	"taste":         tasteTable,
}

func main() {
	if len(os.Args) < 3 {
		log.Fatal("give the folder of SCUT-FBP5500 and the tables to make; `make paper` does")
	}
	data := loadDataSet(os.Args[1])
	for _, name := range os.Args[2:] {
		if tables[name] == nil {
			log.Fatalf("there is no table %q", name)
		}
		text := tables[name](data)
		fmt.Println(text)
		rewrite(name, text)
	}
}

// rewrite puts the text between the table's marks.
func rewrite(name, text string) {
	page := "docs/results.md"
	if name == "methods" || name == "distributions" {
		page = "docs/papers.md"
	}
	start, end := "<!-- table "+name+" -->\n", "<!-- end -->\n"
	before, rest, _ := strings.Cut(string(must.Get(os.ReadFile(page))), start)
	_, after, found := strings.Cut(rest, end)
	if !found {
		log.Fatalf("%s has no place for the table %q", page, name)
	}
	must.Succeed(atomicfile.Write(page, func(w io.Writer) error {
		_, err := io.WriteString(w, before+start+text+end+after)
		return err
	}))
}

func line(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |\n" }

func header(cells ...string) string {
	return line(cells...) + strings.Repeat("|---", len(cells)) + "|\n"
}

// figure drops the leading zero, as the paper does.
func figure(value float64, digits int) string {
	return strings.Replace(fmt.Sprintf("%.*f", digits, value), "0.", ".", 1)
}

func figures(values []float64) []string {
	return seq.Map(values, func(value float64) string { return figure(value, 3) })
}

// dataSet is some of the photos, with all that is known of them.
type dataSet struct {
	folder string
	ids    []string
	views  []matrix.View
	counts matrix.F64 // of the ratings 1 to 5
	means  []float64
	words  []score.Axis
}

var levels = []float64{1, 2, 3, 4, 5}

func embed(folder, name string) *library.Collection {
	report := encoder.Options{Progress: func(done, total int64) {
		if done%500 == 0 {
			log.Printf("%s: %d of %d photos", name, done, total)
		}
	}}
	options := library.Options{Photos: encoder.Settings{Encoder: name}, Report: report}
	items := must.Get(facefold.Load(context.Background(), []string{filepath.Join(folder, "Images")}, options))
	if slices.Contains(items.Rows, -1) {
		log.Fatal("some of the photos cannot be read")
	}
	return items
}

func loadDataSet(folder string) *dataSet {
	file := must.Get(ratings.Read(filepath.Join(folder, "distribution.csv"), ratings.Layout{}))
	items := embed(folder, encoder.SigLIP2)
	d := &dataSet{folder: folder, ids: items.IDs, views: items.Views, words: must.Get(items.Source.Words()), counts: matrix.New[float64](len(items.IDs), len(levels))}
	for record, item := range must.Get(file.Items(d.ids)) {
		copy(d.counts.Row(item), file.Distribution.Counts.Row(record))
	}
	d.means = seq.Map(d.distributions().Truths(), func(truth score.Truth) float64 { return truth.Value })
	return d
}

func (d *dataSet) only(items []int) *dataSet {
	return &dataSet{d.folder, seq.At(d.ids, items), matrix.GatherViews(d.views, items), d.counts.Gather(items), seq.At(d.means, items), d.words}
}

// with returns all the photos through another encoder.
func (d *dataSet) with(name string) *dataSet {
	other, items := *d, embed(d.folder, name)
	other.views, other.words = items.Views, must.Get(items.Source.Words())
	return &other
}

func (d *dataSet) prepare(settings score.Settings) *score.Items {
	settings.Words = d.words
	return must.Get(score.Prepare(context.Background(), d.views, settings))
}

// subset is "all", or the letters that its photos' names start with.
func (d *dataSet) subset(name string) *dataSet {
	return d.only(seq.Where(len(d.ids), func(item int) bool { return name == "all" || strings.HasPrefix(d.ids[item], name) }))
}

func (d *dataSet) meansOf(items []int) score.Ratings {
	return score.Ratings{Items: items, Values: seq.At(d.means, items)}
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
	return score.Ratings{Items: seq.UpTo(len(d.ids)), Levels: levels, Counts: d.counts}
}

func (d *dataSet) officialFolds() (protocol evaluate.Protocol) {
	for fold := 1; fold <= 5; fold++ {
		list := filepath.Join(d.folder, "folds", fmt.Sprintf("test_%d.txt", fold))
		names := must.Get(table.ReadNames(table.File(list)))
		protocol.Tests = append(protocol.Tests, must.Get(ratings.NewMatcher(d.ids).Match(names)))
	}
	return protocol
}

func (d *dataSet) evaluate(ratings score.Ratings, settings score.Settings, protocol evaluate.Protocol) []evaluate.Result {
	settings.Words = d.words
	return must.Get(evaluate.Scoring(context.Background(), d.views, []score.Ratings{ratings}, settings, protocol)).Results
}

func (d *dataSet) draws(settings score.Settings, protocol evaluate.Protocol) []evaluate.Result {
	protocol.Unstratified = true
	return d.evaluate(d.meansOf(seq.UpTo(len(d.ids))), settings, protocol)
}
