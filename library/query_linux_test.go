package library_test

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	"facefold"
	"facefold/internal/cache"
	"facefold/internal/testkit"
	"facefold/library"
	"facefold/table"
)

// BenchmarkQueries times select on 100,000 catalogued photos, each query once it has run before: as a process,
// and on an open library. FACEFOLD_BENCH_FOLDER keeps the photos for the next run.
func BenchmarkQueries(b *testing.B) {
	program := filepath.Join(b.TempDir(), "facefold")
	testkit.Must(exec.Command("go", "build", "-o", program, "facefold/cmd/facefold").Output())
	weights := testkit.Must(cache.Weights.Path())
	folder := library.CachedPhotos(b, 100_000)
	_ = os.Symlink(weights, testkit.Must(cache.Weights.Path())) // without the link, the text tower is downloaded
	b.Chdir(folder)
	lib := testkit.Must(library.Open(b.Context(), []string{"photos"}, library.Options{}))
	defer lib.Close()
	writeTables(b, lib)

	scores := facefold.Scored{Scores: table.File("scores.csv")}
	classes := facefold.Scored{Scores: table.File("classes.csv")}
	faces := []table.Source{table.File("faces.csv")}
	for _, query := range []struct {
		name    string
		request facefold.SelectRequest
	}{
		{"top", facefold.SelectRequest{Scored: scores, Top: 100}},
		{"where", facefold.SelectRequest{Scored: scores, By: faces, Where: []string{"person=p1", "person=p2"}, Top: 20}},
		{"each", facefold.SelectRequest{Scored: scores, By: faces, Each: "person", Top: 10}},
		{"search", facefold.SelectRequest{Search: "at the beach", Top: 30}},
		{"uniqueness", facefold.SelectRequest{Where: []string{"uniqueness>0.99"}, Show: []string{"uniqueness"}}},
		{"varied", facefold.SelectRequest{Scored: scores, By: faces, Varied: true, Top: 50}},
		{"sure", facefold.SelectRequest{Scored: classes, Sure: 0.95}},
	} {
		b.Run(query.name+"/process", func(b *testing.B) {
			library.TimeRuns(b, folder, append([]string{program, "select", "photos"}, flagsOf(query.request)...))
		})
		b.Run(query.name+"/open", func(b *testing.B) {
			testkit.Must(facefold.Select(b.Context(), lib, query.request))
			start := cpuSeconds()
			for b.Loop() {
				if query.request.Search != "" { // or the library would have kept the answer
					query.request.Search += " "
				}
				testkit.Must(facefold.Select(b.Context(), lib, query.request))
			}
			b.ReportMetric((cpuSeconds()-start)/float64(b.N), "cpu-s")
		})
	}
}

func cpuSeconds() float64 {
	var usage syscall.Rusage
	testkit.Must(0, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()
}

func flagsOf(r facefold.SelectRequest) []string {
	flags := []string{"--top", strconv.Itoa(r.Top), "--each", r.Each}
	flags = append(flags, fmt.Sprint("--varied=", r.Varied))
	if r.Scores != nil {
		flags = append(flags, "--scores", r.Scores.Content().Name)
	}
	if r.Search != "" {
		flags = append(flags, "--search", r.Search)
	}
	if r.Sure > 0 {
		flags = append(flags, "--sure", fmt.Sprint(r.Sure))
	}
	for _, source := range r.By {
		flags = append(flags, "--by", source.Content().Name)
	}
	for _, condition := range r.Where {
		flags = append(flags, "--where", condition)
	}
	for _, column := range r.Show {
		flags = append(flags, "--show", column)
	}
	return flags
}

// writeTables writes the scores, two classes that follow them, and faces of 20 people, one a photo on average.
func writeTables(b *testing.B, lib *library.Library) {
	if _, err := os.Stat("faces.csv"); err == nil {
		return
	}
	data := testkit.Must(facefold.Learn(b.Context(), lib, facefold.LearnRequest{Ratings: []string{"ratings.csv"}}))
	scores := testkit.Must(data.Score(b.Context()))
	testkit.Must(0, scores.Table().WriteFile("scores.csv"))
	random := testkit.Random(1)
	classes := bytes.NewBufferString("id,score,probability,p_low,p_high,fingerprint\n")
	faces := bytes.NewBufferString("id,person,confidence,fingerprint\n")
	for item, id := range scores.Items.IDs {
		fingerprint := scores.Items.Fingerprints[item]
		high := 1 / (1 + math.Exp(3*(3-scores.Columns[0].Estimates[item].Score)))
		class := "low"
		if high > 0.5 {
			class = "high"
		}
		fmt.Fprintf(classes, "%s,%s,%v,%v,%v,%s\n", id, class, max(high, 1-high), 1-high, high, fingerprint)
		for face := range random.IntN(3) {
			fmt.Fprintf(faces, "%s#%d,p%d,0.9,%s\n", id, face+1, random.IntN(20), fingerprint)
		}
	}
	testkit.Must(0, os.WriteFile("classes.csv", classes.Bytes(), 0o666))
	testkit.Must(0, os.WriteFile("faces.csv", faces.Bytes(), 0o666))
}
