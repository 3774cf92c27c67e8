package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"facefold/internal/drawn"
	"facefold/internal/seq"
	"facefold/internal/testkit"
)

// sample is a photo and its labels.
type sample struct {
	ID     string  `parquet:"id"`
	Image  []byte  `parquet:"image"`
	Rating float64 `parquet:"rating"`
}

// drawnSamples changes to a new folder, with the same as loose photos and ratings.csv.
func drawnSamples(t *testing.T, count int) []sample {
	folder, faces := testkit.Photos(t, count)
	t.Chdir(t.TempDir())
	testkit.Must(0, os.CopyFS("photos", os.DirFS(folder)))
	ratings := "id,rating\n"
	samples := seq.Map(faces, func(face drawn.Face) sample {
		data := testkit.Must(os.ReadFile(filepath.Join(folder, face.Name)))
		s := sample{ID: face.Name, Image: data, Rating: float64(len(data) % 5)}
		ratings += fmt.Sprintf("%s,%v\n", s.ID, s.Rating)
		return s
	})
	testkit.Must(0, os.WriteFile("ratings.csv", []byte(ratings), 0o666))
	return samples
}

func writeShard(t *testing.T, path string, samples []sample) {
	if filepath.Ext(path) == ".parquet" {
		testkit.Must(0, os.MkdirAll(filepath.Dir(path), 0o777))
		testkit.Must(0, parquet.WriteFile(path, samples))
		return
	}
	var members []testkit.Member
	for _, s := range samples {
		labels := fmt.Sprintf(`{"rating": %v, "id": "x", "width": 64}`, s.Rating)
		members = append(members,
			testkit.Member{Name: s.ID, Content: string(s.Image)},
			testkit.Member{Name: strings.TrimSuffix(s.ID, ".jpg") + ".json", Content: labels})
	}
	testkit.WriteArchive(t, path, members...)
}

func withPixels(t *testing.T, line string) outcome {
	t.Helper()
	return run(t, append(strings.Fields(line), "--encoder", "pixels")...)
}

func TestShardsGiveWhatTheirPhotosWould(t *testing.T) {
	samples := drawnSamples(t, 16)
	want := withPixels(t, "score photos --ratings ratings.csv").want(t, statusDone).columns()
	for _, kind := range []string{"tar", "zip", "parquet"} {
		// Both halves have the same keys.
		second := slices.Clone(samples[8:])
		for i := range second {
			second[i].ID = samples[i].ID
		}
		a, b := kind+"/a."+kind, kind+"/b."+kind
		writeShard(t, a, samples[:8])
		writeShard(t, b, second)
		writeShard(t, "all."+kind, samples)
		for _, line := range []string{
			"score all." + kind + " --ratings all." + kind,
			"score all." + kind + " --ratings ratings.csv",
			"score " + a + " " + b + " --ratings " + b + " --ratings " + a,
			"score " + kind + " --ratings " + kind + " -o " + kind + ".csv --report " + kind + ".html",
		} {
			got := withPixels(t, line).want(t, statusDone)
			if got.stdout != "" && !slices.Equal(got.columns()["rating"], want["rating"]) {
				t.Errorf("%s: the ratings are %q, want %q", line, got.columns()["rating"], want["rating"])
			}
			if got.stdout != "" && !slices.Equal(got.columns()["fingerprint"], want["fingerprint"]) {
				t.Errorf("%s: the photos are others", line)
			}
		}
		if page := testkit.Must(os.ReadFile(kind + ".html")); !strings.Contains(string(page), "data:image/jpeg") {
			t.Errorf("%s: the report shows no photo", kind)
		}
		choose := fmt.Sprintf("select %s --scores %[1]s.csv --keep-duplicates --copy-to %[1]s-best --top ", kind)
		withPixels(t, choose+"16").want(t, statusDone)
		wantCopies(t, kind+"-best", samples, 16)
		withPixels(t, choose+"3 --replace").want(t, statusDone)
		wantCopies(t, kind+"-best", samples, 3)
	}
}

// wantCopies fails unless a folder holds so many different photos of the samples, under names that say JPEG.
func wantCopies(t *testing.T, folder string, samples []sample, count int) {
	t.Helper()
	isSample := seq.Set(seq.Map(samples, func(s sample) string { return string(s.Image) }))
	copies := testkit.Must(filepath.Glob(filepath.Join(folder, "*.jpg")))
	for _, path := range copies {
		content := string(testkit.Must(os.ReadFile(path)))
		if !isSample[content] {
			t.Errorf("%s is no new photo of the input", path)
		}
		delete(isSample, content)
	}
	if len(copies) != count {
		t.Errorf("%s holds %q, want %d photos", folder, copies, count)
	}
}

func TestLabelsOfOneShardAreNotThoseOfAnother(t *testing.T) {
	samples := drawnSamples(t, 16)
	writeShard(t, "train.tar", samples[:8])
	for i := range 8 {
		samples[8+i].ID = samples[i].ID
	}
	writeShard(t, "test.tar", samples[8:])
	withPixels(t, "score test.tar --ratings train.tar").want(t, statusFailed, "is another photo")
}

func TestLabelsOfNumberedRowsStayWithTheirPictures(t *testing.T) {
	samples := drawnSamples(t, 16)
	for i := range samples {
		samples[i].ID, samples[i].Rating = "", float64(i)
	}
	writeShard(t, "data/train.parquet", samples[:8])
	writeShard(t, "data/test.parquet", samples[8:])
	withPixels(t, "score data/test.parquet --ratings data/train.parquet").want(t, statusFailed, "no name matches")
	got := withPixels(t, "score data --ratings data/train.parquet").want(t, statusDone).columns()
	wantList(t, got["rating"][8:], "0 1 2 3 4 5 6 7")
	got = withPixels(t, "score photos --ratings data/test.parquet").want(t, statusDone).columns()
	wantList(t, got["rating"][8:], "8 9 10 11 12 13 14 15")
}

func TestATableInsideAnArchiveCanBeNamed(t *testing.T) {
	members := seq.Map(drawnSamples(t, 8), func(s sample) testkit.Member {
		return testkit.Member{Name: "images/" + s.ID, Content: string(s.Image)}
	})
	labels := testkit.Member{Name: "labels.csv", Content: string(testkit.Must(os.ReadFile("ratings.csv")))}
	testkit.WriteArchive(t, "a.zip", append(members, labels)...)
	withPixels(t, "score a.zip --ratings a.zip").want(t, statusFailed, "labels.csv")
	withPixels(t, "score a.zip --ratings a.zip/labels.csv").want(t, statusDone, "Read 8 ratings")
	withPixels(t, "score a.zip --ratings a.zip/absent.csv").want(t, statusFailed, "absent.csv")
	got := withPixels(t, "duplicates a.zip/images/face001.jpg --against photos").want(t, statusDone)
	wantList(t, pairsIn(got), "face001.jpg=face001.jpg")
}

func TestNoNameInAShardLeadsOutOfTheDestination(t *testing.T) {
	samples := drawnSamples(t, 4)
	for i, name := range []string{"../../up.jpg", "/root.jpg", `..\..\back.jpg`, "a/c:con?.jpg"} {
		samples[i].ID, samples[i].Rating = name, float64(i)
	}
	for _, kind := range []string{"tar", "zip", "parquet"} {
		writeShard(t, "in."+kind, samples)
		withPixels(t, fmt.Sprintf("score in.%s --ratings in.%[1]s -o %[1]s.csv", kind)).want(t, statusDone)
		choose := fmt.Sprintf("select in.%s --scores %[1]s.csv --top 4 --keep-duplicates ", kind)
		withPixels(t, choose+"--copy-to a/b/"+kind).want(t, statusDone)
		wantCopies(t, "a/b/"+kind, samples, 4)
		withPixels(t, choose+"--link-to links").want(t, statusFailed, "no link can lead")
	}
}

func TestNumberedRowsGoBesideAFolder(t *testing.T) {
	type nameless struct {
		Image []byte `parquet:"image"`
	}
	samples := drawnSamples(t, 6)
	testkit.Must(0, parquet.WriteFile("rows.parquet", []nameless{{samples[2].Image}}))
	got := withPixels(t, "duplicates photos rows.parquet").want(t, statusDone).columns()
	if !slices.Contains(got["id"], "rows.parquet/0") || !slices.Contains(got["id"], "photos/face002.jpg") {
		t.Errorf("the duplicates are %q", got["id"])
	}
	type embedded struct {
		nameless
		Embedding []float32 `parquet:"embedding,list"`
	}
	row := embedded{nameless{samples[2].Image}, testkit.Normal[float32](testkit.Random(1), 1, 40).Data}
	testkit.Must(0, parquet.WriteFile("both.parquet", []embedded{row}))
	got = mustRun(t, "select", "photos", "both.parquet", "--where", "shard=both.parquet").columns()
	wantList(t, got["id"], "both.parquet/0")
}

func TestWhatShardsCannotDoIsSaid(t *testing.T) {
	samples := drawnSamples(t, 6)
	writeShard(t, "a.tar", samples)
	writeShard(t, "packed/a.tar.gz", samples)
	writeShard(t, "photos/backup.zip", samples)
	withPixels(t, "duplicates packed/a.tar.gz").want(t, statusFailed, "gunzip")
	withPixels(t, "duplicates packed").want(t, statusFailed, "gunzip")
	withPixels(t, "score photos --ratings ratings.csv -o s.csv").want(t, statusDone, "1 .zip file", "given as an input")
	run(t, "stars", "a.tar", "--scores", "s.csv", "--yes").want(t, statusFailed, "no sidecar can lie")
}

func TestGroupsAreComparedByShardOrByLabel(t *testing.T) {
	type row struct {
		Embedding []float32 `parquet:"embedding,list"`
		Side      int       `parquet:"side"`
	}
	t.Chdir(t.TempDir())
	testkit.Must(0, os.Mkdir("data", 0o777))
	random := testkit.Random(1)
	for name, shift := range map[string]float32{"test": 20, "train": 0, "val": 0} {
		testkit.Must(0, parquet.WriteFile("data/"+name+".parquet", seq.Tabulate(200, func(i int) row {
			embedding := testkit.Normal[float32](random, 1, 3).Data
			embedding[0] += shift
			return row{embedding, i % 2}
		})))
	}
	got := mustRun(t, "entropy", "data", "--by", "shard", "--compare").columns()
	wantList(t, got["a"], "data/val.parquet data/val.parquet data/test.parquet")
	wantList(t, got["b"], "data/test.parquet data/train.parquet data/train.parquet")
	wantList(t, []string{got["divergence"][0], got["low"][1], got["divergence"][2]}, "1 0 1")
	got = mustRun(t, "entropy", "data/train.parquet", "data/val.parquet", "--by", "side", "--compare").columns()
	wantList(t, slices.Concat(got["a"], got["b"], got["low"]), "0 1 0")
	run(t, "entropy", "data", "--by", "sid", "--compare").want(t, statusFailed, `"side"`)
	run(t, "entropy", "data", "--compare").want(t, statusUsage, "--by")
}

func TestShardsAndTheirLabelsAreColumns(t *testing.T) {
	samples := drawnSamples(t, 6)
	for i := range samples {
		samples[i].Rating = float64(5 * i) // as text, 5 would be the largest
	}
	for _, kind := range []string{"tar", "parquet"} {
		writeShard(t, kind+"/a."+kind, samples[:3])
		writeShard(t, kind+"/b."+kind, samples[3:])
		got := mustRun(t, "select", kind, "--where", "shard.rating>=10", "--where", "shard.rating<20",
			"--show", "shard.rating,shard").columns()
		wantList(t, got["shard.rating"], "10 15")
		wantList(t, got["shard"], fmt.Sprintf("%s/a.%[1]s %[1]s/b.%[1]s", kind))
		run(t, "select", kind, "--where", "ratin=1").want(t, statusFailed, "rating")
	}
	// A table of scores has a column rating of its own.
	withPixels(t, "score tar --ratings tar/a.tar -o s.csv").want(t, statusDone)
	got := mustRun(t, "select", "tar", "--scores", "s.csv", "--where", "shard.rating=25", "--show", "width").columns()
	wantList(t, slices.Concat(got["id"], got["width"]), "b.tar/face005.jpg 64")
}
