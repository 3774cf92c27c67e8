package cli

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"facefold/internal/seq"
	"facefold/internal/testkit"
	"facefold/photo"
)

// texture is a picture with fine detail, unlike that of any other seed.
func texture(seed uint64) *image.RGBA {
	random, coarse := testkit.Random(seed), image.NewRGBA(image.Rect(0, 0, 9, 9))
	for i := range coarse.Pix {
		coarse.Pix[i] = byte(random.IntN(200))
	}
	img := photo.Resize(coarse, 200, 200)
	for i := range img.Pix {
		img.Pix[i] += byte(random.IntN(40))
	}
	return img
}

func asJPEG(img image.Image, quality int) string {
	var data bytes.Buffer
	testkit.Must(0, jpeg.Encode(&data, img, &jpeg.Options{Quality: quality}))
	return data.String()
}

// inFolder makes a new working folder with these files, and gives the test a cache of its own.
func inFolder(t *testing.T, files map[string]string) {
	t.Setenv("FACEFOLD_CACHE", t.TempDir())
	t.Chdir(t.TempDir())
	for name, content := range files {
		testkit.Must(0, os.MkdirAll(filepath.Dir(name), 0o777))
		testkit.Must(0, os.WriteFile(name, []byte(content), 0o666))
	}
}

func filesIn(folder string) map[string]string {
	files := map[string]string{}
	testkit.Must(0, fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name] = string(testkit.Must(os.ReadFile(filepath.Join(folder, name))))
		}
		return err
	}))
	return files
}

func wantList(t *testing.T, got []string, want string) {
	t.Helper()
	if strings.Join(got, " ") != want {
		t.Errorf("got %q, want %s", got, want)
	}
}

func namesIn(folder string) (names []string) {
	for name := range filesIn(folder) {
		names = append(names, name)
	}
	return seq.Distinct(names)
}

func numbersOf(cells []string) []float64 {
	return seq.Map(cells, func(cell string) float64 { return testkit.Must(strconv.ParseFloat(cell, 64)) })
}

// withCopies has 20 photos that score their number, and versions of the best that score higher still.
func withCopies(t *testing.T) {
	files, best := map[string]string{"scores.csv": "id,score\nblurred.jpg,30\nsmall.jpg,29\ncropped.jpg,28\ncopy/19.jpg,18.5\n"}, texture(19)
	for i := range 20 {
		files[fmt.Sprintf("photos/%02d.jpg", i)] = asJPEG(texture(uint64(i)), 95)
		files["scores.csv"] += fmt.Sprintf("%02d.jpg,%d\n", i, i)
	}
	files["photos/copy/19.jpg"], files["photos/small.jpg"] = files["photos/19.jpg"], asJPEG(photo.Resize(best, 120, 120), 40)
	files["photos/blurred.jpg"] = asJPEG(photo.Resize(photo.Resize(best, 70, 70), 240, 240), 95)
	files["photos/cropped.jpg"] = asJPEG(best.SubImage(image.Rect(6, 2, 196, 194)), 95)
	inFolder(t, files)
}

func TestTheSharpestAndLargestDuplicateIsKept(t *testing.T) {
	withCopies(t)
	got := mustRun(t, "duplicates", "photos", "--encoder", "pixels", "--scores", "scores.csv").columns()
	wantList(t, got["id"], "19.jpg blurred.jpg copy/19.jpg cropped.jpg small.jpg")
	wantList(t, got["keep"], "true false false false false")

	picking := []string{"select", "photos", "--encoder", "pixels", "--scores", "scores.csv"}
	got = run(t, append(picking, "--top", "3", "--bottom", "2")...).want(t, statusDone, "Passed over 4 duplicates").columns()
	wantList(t, got["id"], "19.jpg 18.jpg 17.jpg 01.jpg 00.jpg")
	wantList(t, got["set"], "top top top bottom bottom")
	wantList(t, mustRun(t, append(picking, "--top", "2", "--keep-duplicates")...).columns()["id"], "blurred.jpg small.jpg")
	if ids := run(t, append(picking, "--top", "90", "--bottom", "30")...).want(t, statusDone, "only 20 items").columns()["id"]; len(seq.Distinct(ids)) != 20 || len(ids) != 20 {
		t.Errorf("too few for both ends: %q", ids)
	}
	run(t, picking...).want(t, statusFailed, "--top or --bottom")
	run(t, append(picking, "--top", "1", "--copy-to", "photos/best")...).want(t, statusUsage, "outside")
}

func TestManyCopiesAreOneSetAndAnotherColourIsNone(t *testing.T) {
	files := map[string]string{}
	for i := range 30 {
		files[fmt.Sprintf("photos/other%d.jpg", i)] = asJPEG(texture(uint64(10+i)), 90)
		files[fmt.Sprintf("photos/a%d.jpg", i)], files[fmt.Sprintf("photos/b%d.jpg", i)] = asJPEG(texture(1), 90), asJPEG(photo.Resize(texture(1), 100, 100), 90)
	}
	for name, paint := range map[string]color.RGBA{"red": {200, 30, 30, 255}, "green": {30, 120, 30, 255}} {
		img := texture(2)
		draw.Draw(img, image.Rect(0, 160, 200, 200), image.NewUniform(paint), image.Point{}, draw.Src)
		files["photos/"+name+".jpg"] = asJPEG(img, 90)
	}
	inFolder(t, files)
	if sets := mustRun(t, "duplicates", "photos", "--encoder", "pixels").columns()["set"]; strings.Join(sets, "") != strings.Repeat("1", 60) {
		t.Errorf("the sets are %q", sets)
	}
}

func TestDuplicatesAmongFeatures(t *testing.T) {
	for _, columns := range []int{2, 8, 300} {
		random := testkit.Random(1)
		x, text := testkit.Normal[float64](random, 400, columns), "id"
		for j := range columns {
			x.Set(1, j, x.At(0, j))
			x.Set(3, j, x.At(2, j)+1e-3*random.NormFloat64())
			text += fmt.Sprint(",x", j)
		}
		for i := range x.Rows {
			text += fmt.Sprintf("\nr%d,%s", i, strings.ReplaceAll(strings.Trim(fmt.Sprint(x.Row(i)), "[]"), " ", ","))
		}
		if ids := mustRun(t, "duplicates", testkit.File(t, "x.csv", text)).columns()["id"]; len(ids) < 4 || len(ids) > 10 || strings.Join(ids[:4], " ") != "r0 r1 r2 r3" {
			t.Errorf("%d columns: %q", columns, ids)
		}
	}
}

func TestCopyingReplacesNothingAndCanBeRepeated(t *testing.T) {
	inFolder(t, map[string]string{
		"photos/a/x.jpg": "1", "photos/a/X.CR2": "raw", "photos/a/x.xmp": "edits", "photos/a/x.jpg.xmp": "stars", "photos/a/x.txt": "other",
		"photos/b/x.jpg": "2", "photos/b/x.jpg.xmp": "more stars", "photos/c/y.jpg": "3", "best/y.jpg": "a person's own",
		"scores.csv": "id,score\na/x.jpg,3\nb/x.jpg,2\nc/y.jpg,1\n",
	})
	before, picking := fmt.Sprint(filesIn("photos")), []string{"select", "photos", "--scores", "scores.csv", "--top", "3", "--keep-duplicates"}
	want := map[string]string{"x.jpg": "1", "x.CR2": "raw", "x.xmp": "edits", "x.jpg.xmp": "stars", "x-2.jpg": "2", "x-2.jpg.xmp": "more stars", "y.jpg": "a person's own", "y-2.jpg": "3"}
	for _, said := range []string{"Put 7 files", "Put 0 files"} {
		run(t, append(picking, "--copy-to", "best")...).want(t, statusDone, said)
		if got := filesIn("best"); fmt.Sprint(got) != fmt.Sprint(want) {
			t.Fatalf("got %q, want %q", got, want)
		}
		run(t, append(picking, "--link-to", "links")...).want(t, statusDone, said)
		want["x.jpg.xmp"] = "changed in the copy"
		testkit.Must(0, os.WriteFile("best/x.jpg.xmp", []byte(want["x.jpg.xmp"]), 0o666))
	}
	if testkit.Must(os.Lstat("links/x.jpg")).Mode()&fs.ModeSymlink != 0 {
		run(t, append(picking, "--copy-to", "links")...).want(t, statusDone, "Put 7 files") // a link is no copy
	}
	if fmt.Sprint(filesIn("photos")) != before || filesIn("links")["x-2.jpg"] != "2" {
		t.Errorf("the originals are %q, and the links %q", filesIn("photos"), filesIn("links"))
	}
}

func TestEachClassOrPersonGetsAFolderInside(t *testing.T) {
	inFolder(t, map[string]string{
		"photos/a.jpg": "1", "photos/b.jpg": "2", "photos/c.jpg": "3",
		"people.csv":  "id,person,confidence\na.jpg#1,../Ann,0.9\na.jpg#2,con,0.8\nb.jpg,,0.1\nc.jpg,con,0.95\n",
		"classes.csv": "id,score,low,high,rating,note,probability\na.jpg,1,,,,,0.6\nb.jpg,2,,,,,0.7\nc.jpg,1,,,,,0.9\n",
	})
	mustRun(t, "select", "photos", "--scores", "people.csv", "--keep-duplicates", "--copy-to", "out")
	wantList(t, namesIn("out"), "_._Ann/a.jpg con_/a.jpg con_/c.jpg")
	got := mustRun(t, "select", "photos", "--scores", "classes.csv", "--keep-duplicates", "--top", "1").columns()
	wantList(t, append(got["id"], got["set"]...), "c.jpg b.jpg 1 2")
}

func TestStimulusSetsAreBalancedAndMatched(t *testing.T) {
	random, files := testkit.Random(1), map[string]string{"x.csv": "id,a,b\n", "scores.csv": "id,score\n", "by.csv": "Name;Sex;Age\n"}
	age, female := map[string]float64{}, map[string]float64{}
	for i := range 600 {
		id := fmt.Sprint("p", i)
		age[id], female[id] = float64(18+random.IntN(50)), float64(i%2)
		files["x.csv"] += fmt.Sprintf("%s,%d,1\n", id, i)
		files["scores.csv"] += fmt.Sprintf("%s,%f\n", id, female[id]-age[id]/15+random.NormFloat64())
		files["by.csv"] += fmt.Sprintf("%s;%s;%v\n", id, []string{"M", "F"}[i%2], age[id])
	}
	inFolder(t, files)
	picking := []string{"select", "x.csv", "--scores", "scores.csv", "--keep-duplicates", "--by", "by.csv", "--balance", "sex", "--match", "age"}
	got := run(t, append(picking, "--top", "20", "--bottom", "20")...).want(t, statusDone, "Sex=F", "Age").columns()
	difference := func(of map[string]float64) float64 {
		values := seq.Map(got["id"], func(id string) float64 { return of[id] })
		return stat.Mean(values[:20], nil) - stat.Mean(values[20:], nil)
	}
	if scores := numbersOf(got["score"]); difference(female) != 0 || math.Abs(difference(age)) > 1 || stat.Mean(scores[:20], nil)-stat.Mean(scores[20:], nil) < 3.5 || !slices.IsSorted(seq.Map(scores[:20], func(s float64) float64 { return -s })) {
		t.Errorf("the sets differ by %v in sex and %v in age; scores %v", difference(female), difference(age), scores)
	}
	run(t, append(picking, "--top", "400", "--bottom", "400")...).want(t, statusFailed, "ask for fewer")
}
