package library

import (
	"bytes"
	"fmt"
	"image"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"facefold/encoder"
	"facefold/internal/linalg"
	"facefold/internal/testkit"
	"facefold/library/internal/catalogue"
	"facefold/matrix"
	"facefold/photo"
	"facefold/photo/detail"
)

// BenchmarkCachedPhotos times the program on photos whose features are in the catalogue, and gives its peak memory.
// The features are generated. A million take 13 GB of disk; FACEFOLD_BENCH_FOLDER keeps them for the next run.
func BenchmarkCachedPhotos(b *testing.B) {
	program := filepath.Join(b.TempDir(), "facefold")
	testkit.Must(exec.Command("go", "build", "-o", program, "facefold/cmd/facefold").Output())
	for _, count := range []int{100_000, 1_000_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			folder := CachedPhotos(b, count)
			score := []string{program, "score", "photos", "--ratings", "ratings.csv", "-o", "scores.csv"}
			b.Run("score", func(b *testing.B) { TimeRuns(b, folder, score) })
			top := []string{program, "select", "photos", "--scores", "scores.csv", "--top", "100"}
			b.Run("select", func(b *testing.B) { TimeRuns(b, folder, top) })
		})
	}
}

// CachedPhotos returns a folder with generated photos and their ratings, and makes its cache the one in use.
func CachedPhotos(b *testing.B, count int) string {
	folder := filepath.Join(os.Getenv("FACEFOLD_BENCH_FOLDER"), fmt.Sprint(count))
	if !filepath.IsAbs(folder) {
		folder = b.TempDir()
	}
	b.Setenv("FACEFOLD_CACHE", filepath.Join(folder, "cache"))
	if _, err := os.Stat(filepath.Join(folder, "ratings.csv")); err != nil {
		generate(folder, count)
	}
	return folder
}

// TimeRuns runs a command once before it times it.
func TimeRuns(b *testing.B, folder string, command []string) {
	run := func() {
		process := exec.Command(command[0], command[1:]...)
		process.Dir = folder
		if said, err := process.CombinedOutput(); err != nil {
			b.Fatalf("%v: %s", err, said)
		}
		b.ReportMetric((process.ProcessState.UserTime() + process.ProcessState.SystemTime()).Seconds(), "cpu-s")
		b.ReportMetric(float64(process.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)*1024/1e9, "peak-GB")
	}
	run()
	for b.Loop() {
		run()
	}
}

// generate makes tiny photos, a hundred ratings, and features as the default encoder would have stored them.
func generate(folder string, count int) {
	const perFolder, rated = 1000, 100
	random := testkit.Random(1)
	files := make([]photo.File, count)
	for i := range files {
		id := fmt.Sprintf("%04d/%07d.pgm", i/perFolder, i)
		files[i] = photo.File{ID: id, Path: filepath.Join(folder, "photos", id)}
		if i%perFolder == 0 {
			testkit.Must(0, os.MkdirAll(filepath.Dir(files[i].Path), 0o777))
		}
		testkit.Must(0, os.WriteFile(files[i].Path, tinyPhoto(pictureOf(i)), 0o666))
	}
	awaitStamp(files[count-1].Path)

	e := newEmbedding(testkit.Must(encoder.Open(encoder.Settings{}, encoder.Options{})), encoder.Options{})
	defer e.close()
	features := newFeatureSource(random)
	ratings := bytes.NewBufferString("id,rating\n")
	var views []matrix.F32
	var taste float64
	for i, key := range keysOf(files) {
		if pictureOf(i) == i {
			views, taste = features.next()
		}
		facts := packCrops(photo.Fingerprint(files[i].Path), []image.Rectangle{{}}, 0)
		digest := catalogue.DigestOf(tinyPhoto(pictureOf(i)))
		entry := catalogue.NewEntry(key, catalogue.StampOf(files[i].Path), digest, facts, views)
		e.shelves[0].Store(&entry)
		if i%(count/rated) == 0 {
			fmt.Fprintf(ratings, "%s,%.2f\n", files[i].ID, 3+taste+0.3*random.NormFloat64())
		}
	}
	testkit.Must(0, os.WriteFile(filepath.Join(folder, "ratings.csv"), ratings.Bytes(), 0o666))
}

// pictureOf makes one photo in fifty a copy of the one before.
func pictureOf(number int) int {
	const period = 50
	if number%period == period-1 {
		return number - 1
	}
	return number
}

// tinyPhoto is noise, with enough pixels that no two pictures are alike by chance.
func tinyPhoto(picture int) []byte {
	const side = 16
	random := rand.New(rand.NewPCG(uint64(picture), 0))
	file := fmt.Appendf(nil, "P5 %d %d 255\n", side, side)
	for range side * side {
		file = append(file, byte(random.Uint32()))
	}
	return file
}

// featureSource draws four views of 768 columns that share a few causes, with noise in every column.
// The view of detail is only noise.
type featureSource struct {
	random   *rand.Rand
	loadings matrix.F32
	noise    []float32
}

const generatedViews, generatedWidth, generatedCauses = 4, 768, 32

func newFeatureSource(random *rand.Rand) featureSource {
	return featureSource{
		random:   random,
		loadings: testkit.Normal[float32](random, generatedViews*generatedWidth, generatedCauses),
		noise:    testkit.Normal[float32](random, 1, 1<<22).Data,
	}
}

// next also returns the first cause, which the ratings follow.
func (s featureSource) next() (views []matrix.F32, taste float64) {
	causes := testkit.Normal[float32](s.random, 1, generatedCauses).Data
	noise := s.noise[s.random.IntN(len(s.noise)-s.loadings.Rows):]
	for v := range generatedViews {
		view := matrix.New[float32](1, generatedWidth)
		for j := range view.Data {
			column := v*generatedWidth + j
			view.Data[j] = linalg.Dot(causes, s.loadings.Row(column)) + 2*noise[column]
		}
		views = append(views, view)
	}
	return append(views, testkit.Normal[float32](s.random, 1, detail.Columns)), float64(causes[0])
}
