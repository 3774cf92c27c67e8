package cli

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"facefold/internal/atomicfile"
	"facefold/internal/seq"
	"facefold/internal/testkit"
	"facefold/library/project"
	"facefold/photo"
)

// withCopies has 20 photos that score their number, and versions of the best that score higher still.
func withCopies(t *testing.T) {
	files := map[string]string{"scores.csv": "id,score\nblurred.jpg,30\nsmall.jpg,29\ncropped.jpg,28\ncopy/19.jpg,18.5\n"}
	best := texture(19)
	for i := range 20 {
		files[fmt.Sprintf("photos/%02d.jpg", i)] = asJPEG(texture(uint64(i)), 95)
		files["scores.csv"] += fmt.Sprintf("%02d.jpg,%d\n", i, i)
	}
	files["photos/copy/19.jpg"] = files["photos/19.jpg"]
	files["photos/small.jpg"] = asJPEG(photo.Resize(best, 120, 120), 40)
	files["photos/blurred.jpg"] = asJPEG(photo.Resize(photo.Resize(best, 70, 70), 240, 240), 95)
	files["photos/cropped.jpg"] = asJPEG(best.SubImage(image.Rect(6, 2, 196, 194)), 95)
	inFolder(t, files)
}

func TestTheOriginalIsKept(t *testing.T) {
	withCopies(t)
	got := mustRun(t, "duplicates", "photos", "--encoder", "pixels", "--scores", "scores.csv").columns()
	wantList(t, got["id"], "19.jpg blurred.jpg copy/19.jpg cropped.jpg small.jpg")
	wantList(t, got["keep"], "true false false false false")

	picking := []string{"select", "photos", "--encoder", "pixels", "--scores", "scores.csv"}
	ends := run(t, append(picking, "--top", "3", "--bottom", "2")...)
	got = ends.want(t, statusDone, "Passed over 4 duplicates").columns()
	wantList(t, got["id"], "19.jpg 18.jpg 17.jpg 01.jpg 00.jpg")
	wantList(t, got["set"], "top top top bottom bottom")
	got = mustRun(t, append(picking, "--top", "2", "--keep-duplicates")...).columns()
	wantList(t, got["id"], "blurred.jpg small.jpg")
	got = run(t, append(picking, "--top", "90", "--bottom", "30")...).want(t, statusDone, "only 20 items").columns()
	if ids := got["id"]; len(seq.Distinct(ids)) != 20 || len(ids) != 20 {
		t.Errorf("too few for both ends: %q", ids)
	}
	run(t, picking...).want(t, statusFailed, "--top or --bottom")
	run(t, append(picking, "--top", "1", "--copy-to", "photos/best")...).want(t, statusUsage, "outside")
}

func TestManyCopiesAreOneSetAndAnotherColourIsNone(t *testing.T) {
	files := map[string]string{}
	for i := range 30 {
		files[fmt.Sprintf("photos/other%d.jpg", i)] = asJPEG(texture(uint64(10+i)), 90)
		files[fmt.Sprintf("photos/a%d.jpg", i)] = asJPEG(texture(1), 90)
		files[fmt.Sprintf("photos/b%d.jpg", i)] = asJPEG(photo.Resize(texture(1), 100, 100), 90)
	}
	for name, paint := range map[string]color.RGBA{"red": {200, 30, 30, 255}, "green": {30, 120, 30, 255}} {
		img := texture(2)
		draw.Draw(img, image.Rect(0, 160, 200, 200), image.NewUniform(paint), image.Point{}, draw.Src)
		files["photos/"+name+".jpg"] = asJPEG(img, 90)
	}
	inFolder(t, files)
	if sets := duplicatesIn(t, "photos")["set"]; strings.Join(sets, "") != strings.Repeat("1", 60) {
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
		ids := mustRun(t, "duplicates", testkit.File(t, "x.csv", text)).columns()["id"]
		if len(ids) < 4 || len(ids) > 10 || strings.Join(ids[:4], " ") != "r0 r1 r2 r3" {
			t.Errorf("%d columns: %q", columns, ids)
		}
	}
}

// copiesOfOne has one picture as a.jpg, a smaller b.jpg and a cropped c.jpg, among some others.
func copiesOfOne() map[string]string {
	img := testkit.Scene(1, 200, 150)
	files := map[string]string{
		"photos/a.jpg": asJPEG(img, 90),
		"photos/b.jpg": asJPEG(photo.Resize(img, 120, 90), 90),
		"photos/c.jpg": asJPEG(img.SubImage(image.Rect(6, 2, 196, 144)), 90),
	}
	for i := range 8 {
		files[fmt.Sprintf("photos/other%d.jpg", i)] = asJPEG(testkit.Scene(uint64(10+i), 200, 150), 90)
	}
	return files
}

func duplicatesIn(t *testing.T, input string, flags ...string) map[string][]string {
	t.Setenv("HF_HUB_OFFLINE", "1") // bursts ask for the face detector
	return mustRun(t, append([]string{"duplicates", input, "--encoder", "pixels"}, flags...)...).columns()
}

func TestARatingComesBeforeTheOriginal(t *testing.T) {
	const others = "other0.jpg,3,3\nother1.jpg,2,\n"
	for name, c := range map[string]struct{ rows, ids, keep string }{
		"rated higher":  {"a.jpg,1,1\nb.jpg,5,5\nc.jpg,3,\n", "b.jpg a.jpg c.jpg", "true false true"},
		"the only one":  {"a.jpg,4,\nb.jpg,5,5\nc.jpg,3,\n", "b.jpg a.jpg c.jpg", "true true false"},
		"only, and low": {"a.jpg,4,\nb.jpg,1,1\nc.jpg,3,\n", "a.jpg b.jpg c.jpg", "true true false"},
		"low original":  {"a.jpg,4,1\nb.jpg,5,\nc.jpg,3,\n", "a.jpg b.jpg c.jpg", "true false false"},
		"a mere score":  {"a.jpg,4,\nb.jpg,5,\nc.jpg,3,\n", "a.jpg b.jpg c.jpg", "true false false"},
	} {
		t.Run(name, func(t *testing.T) {
			files := copiesOfOne()
			files["scores.csv"] = "id,score,rating\n" + c.rows + others
			inFolder(t, files)
			got := duplicatesIn(t, "photos", "--scores", "scores.csv")
			wantList(t, got["id"], c.ids)
			wantList(t, got["keep"], c.keep)
			top := mustRun(t, "select", "photos", "--encoder", "pixels", "--scores", "scores.csv", "--top", "2")
			wantList(t, top.columns()["id"], got["id"][0]+" other0.jpg")
		})
	}
}

func sidecarRated(stars int) string {
	return fmt.Sprintf(`<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:Rating="%d"/></rdf:RDF></x:xmpmeta>`, stars)
}

func TestSelectPassesOverWhatAManagerHasAsRejected(t *testing.T) {
	files := copiesOfOne()
	files["photos/other0.jpg.xmp"] = sidecarRated(-1)
	files["scores.csv"] = "id,score\nother0.jpg,5\nother1.jpg,4\nother2.jpg,3\n"
	inFolder(t, files)
	got := run(t, "select", "photos", "--scores", "scores.csv", "--top", "1", "--keep-duplicates")
	wantList(t, got.want(t, statusDone, "1 rejected photo").columns()["id"], "other1.jpg")
}

func TestCaptionsOnOneTemplateAreAllKept(t *testing.T) {
	files := copiesOfOne()
	for name, caption := range map[string]string{"x.jpg": "HAPPY-BIRTHDAY-ANN", "y.jpg": "GET-WELL-SOON-BOB"} {
		img := testkit.Scene(10, 200, 150)
		testkit.Print(img, 30, 80, caption, color.White)
		files["photos/"+name] = asJPEG(img, 90)
	}
	inFolder(t, files)
	got := duplicatesIn(t, "photos")
	wantList(t, got["id"][3:], "other0.jpg x.jpg y.jpg")
	wantList(t, got["keep"][3:], "true true true")
}

func TestTheProjectsRatingsAndPeoplesStarsCountToo(t *testing.T) {
	files := copiesOfOne()
	files["photos/c.jpg.xmp"] = sidecarRated(4)
	inFolder(t, files)
	got := duplicatesIn(t, "photos")
	wantList(t, got["id"], "c.jpg a.jpg b.jpg")
	wantList(t, got["keep"], "true true false")

	lib := newProject(t, "photos")
	testkit.Must(0, lib.Decide(t.Context(), project.Ratings, "b.jpg", "5"))
	got = duplicatesIn(t, "photos")
	wantList(t, got["id"], "b.jpg a.jpg c.jpg")
	wantList(t, got["keep"], "true true true")

	testkit.Must(0, lib.Decide(t.Context(), project.Picks, "a.jpg", project.Keep))
	got = duplicatesIn(t, "photos")
	wantList(t, got["keep"], "true false false")
	wantList(t, got["why"][:1], "picked by a person")
}

func TestSelectTakesTheBestOfASetWithinEachClass(t *testing.T) {
	files := copiesOfOne()
	files["classes.csv"] = "id,score,probability\na.jpg,cat,0.9\nb.jpg,dog,0.8\nc.jpg,cat,0.95\n"
	inFolder(t, files)
	got := mustRun(t, "select", "photos", "--encoder", "pixels", "--scores", "classes.csv").columns()
	wantList(t, got["id"], "a.jpg b.jpg")
	wantList(t, got["set"], "cat dog")
}

func TestASlowPanIsBurstsThatAreAllKept(t *testing.T) {
	const frames, step, side = 60, 5, 120
	panorama := testkit.Scene(2, frames*step+side, side)
	files := map[string]string{}
	for i := range frames {
		frame := panorama.SubImage(image.Rect(i*step, 0, i*step+side, side))
		files[fmt.Sprintf("photos/%02d.jpg", i)] = asJPEG(frame, 90)
	}
	inFolder(t, files)
	testkit.Must(0, newProject(t, "photos").Decide(t.Context(), project.Picks, "30.jpg", project.Reject))
	got := duplicatesIn(t, "photos")
	if len(got["id"]) < frames/2 || !slices.Contains(got["id"], "30.jpg") {
		t.Fatalf("the bursts have only %q", got["id"])
	}
	best := 0.0
	for row, id := range got["id"] {
		frame := numbersOf([]string{id[:2]})[0]
		if got["best"][row] == "true" {
			best = frame
		}
		isKept := got["keep"][row] == "true"
		if got["kind"][row] != "burst" || isKept == (id == "30.jpg") || math.Abs(frame-best)*step > side/3 {
			t.Errorf("%s is a %s of frame %v, and its keep is %v", id, got["kind"][row], best, isKept)
		}
	}
}

func TestALinkAndItsTargetAreOneItem(t *testing.T) {
	files := copiesOfOne()
	files["outside/other1.jpg"] = files["photos/other1.jpg"]
	inFolder(t, files)
	links := map[string]string{"0.jpg": "other0.jpg", "1.jpg": "../outside/other1.jpg", "2.jpg": "b.jpg"}
	for link, target := range links {
		link = filepath.Join("photos", link)
		if os.Symlink(target, link) != nil || !atomicfile.SameFile(link, filepath.Join("photos", target)) {
			t.Skip("this system makes no symbolic links")
		}
	}
	testkit.Must(0, os.Link("photos/other2.jpg", "photos/3.jpg"))
	got := duplicatesIn(t, "photos")
	wantList(t, got["id"], "other1.jpg 1.jpg a.jpg b.jpg c.jpg")
	wantList(t, got["keep"], "true false true true false")
}

func TestACopyWithARawTwinIsKept(t *testing.T) {
	files := copiesOfOne()
	files["photos/b.nef"] = "the sensor's values"
	files["photos/a.cr2"] = "those of another sensor"
	inFolder(t, files)
	wantList(t, duplicatesIn(t, "photos")["keep"], "true true false")
}

func TestARawFileGoesOnlyForItsEqual(t *testing.T) {
	const size = 100_000 // some cameras' files all have one size
	raw := func(quality int) string {
		preview := asJPEG(testkit.Scene(3, 200, 150), quality)
		return preview + strings.Repeat("\x00", size-len(preview))
	}
	files := copiesOfOne()
	files["photos/x.arw"], files["photos/y.arw"], files["photos/z.arw"] = raw(90), raw(90), raw(60)
	inFolder(t, files)
	got := duplicatesIn(t, "photos")
	wantList(t, got["id"][3:], "x.arw y.arw z.arw")
	wantList(t, got["keep"][3:], "true false true")
}

func TestPhotosInATableAreComparedByTheirPixels(t *testing.T) {
	type photoRow struct {
		ID    string `parquet:"id"`
		Image []byte `parquet:"image"`
	}
	type embeddedRow struct {
		photoRow
		Embedding []float32 `parquet:"embedding,list"`
	}
	files, random := copiesOfOne(), testkit.Random(1)
	var rows []photoRow
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(files))) {
		rows = append(rows, photoRow{filepath.Base(name), []byte(files[name])})
	}
	inFolder(t, nil)
	testkit.Must(0, parquet.WriteFile("photos.parquet", rows))
	testkit.Must(0, parquet.WriteFile("embedded.parquet", seq.Map(rows, func(row photoRow) embeddedRow {
		return embeddedRow{row, testkit.Normal[float32](random, 1, 40).Data}
	})))
	wantList(t, duplicatesIn(t, "photos.parquet")["id"], "a.jpg c.jpg b.jpg")
	got := mustRun(t, "duplicates", "embedded.parquet").columns()
	wantList(t, got["why"][len(got["why"])-1:], "a smaller copy of a.jpg")
}

func TestFeaturesThatAreOnlyCloseAreNotSpare(t *testing.T) {
	inFolder(t, copiesOfOne())
	testkit.Must(0, atomicfile.Copy("photos/other0.jpg", "photos/same.jpg"))
	mustRun(t, "embed", "photos", "--encoder", "pixels", "-o", "features.npz")
	got := mustRun(t, "duplicates", "features.npz").columns()
	spare := seq.Where(len(got["id"]), func(row int) bool { return got["keep"][row] == "false" })
	if len(spare) != 1 || got["id"][spare[0]] != "other0.jpg" || !slices.Contains(got["id"], "b.jpg") {
		t.Errorf("%q", got)
	}
}
