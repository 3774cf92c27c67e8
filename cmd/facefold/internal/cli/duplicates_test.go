package cli

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"strings"
	"testing"


	"facefold/internal/seq"
	"facefold/internal/testkit"
	"facefold/photo"
)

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
