package cli

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"facefold/internal/testkit"
	"facefold/photo"
)

// peopleFile writes features of the people numbered [from, to), with ids such as p3/0.jpg.
func peopleFile(t *testing.T, from, to, each int, seed uint64) string {
	const columns = 16
	text, noise := "id", testkit.Random(seed)
	for j := range columns {
		text += fmt.Sprint(",f", j)
	}
	for i := from * each; i < to*each; i++ {
		text += fmt.Sprintf("\np%d/%d.jpg", i/each, i%each)
		for _, value := range testkit.Normal[float64](testkit.Random(uint64(1000+i/each)), 1, columns).Data {
			text += fmt.Sprintf(",%.4f", value+0.05*noise.NormFloat64())
		}
	}
	return testkit.File(t, "people.csv", text+"\n")
}

func wantColumn(t *testing.T, columns map[string][]string, name string, want ...string) {
	t.Helper()
	if !slices.Equal(columns[name], want) {
		t.Errorf("%s: %q, want %q", name, columns[name], want)
	}
}

func TestEnrollIdentifyRemove(t *testing.T) {
	t.Setenv("FACEFOLD_CACHE", t.TempDir()) // --remove clears the faces there
	gallery, queries := filepath.Join(t.TempDir(), "g"), peopleFile(t, 8, 12, 1, 3)
	run(t, "enroll", gallery, peopleFile(t, 0, 9, 3, 1)).want(t, statusDone, "27 photos of 9 people")
	run(t, "enroll", gallery, peopleFile(t, 9, 10, 1, 2)).want(t, statusDone, "28 photos of 10 people")
	found := mustRun(t, "identify", gallery, queries).columns()
	wantColumn(t, found, "person", "p8", "p9", "", "")
	if confidence := testkit.Must(strconv.ParseFloat(found["confidence"][1], 64)); confidence < 0.9 || found["nearest"][1] != "p9/0.jpg" || strings.Count(found["runners_up"][1], "|") != 2 {
		t.Errorf("%v", found)
	}
	all := mustRun(t, "identify", gallery, queries, "--false-accept", "1").columns()
	wantColumn(t, all, "person", found["best_match"]...)

	mustRun(t, "enroll", gallery, "--remove", "p9", "p0")
	wantColumn(t, mustRun(t, "enroll", gallery, "--list").columns(), "person", "p1", "p2", "p3", "p4", "p5", "p6", "p7", "p8")
	wantColumn(t, mustRun(t, "identify", gallery, queries, "--rule", "entropy").columns(), "person", "p8", "", "", "")
}

func TestPeopleFromAFileOrAFlag(t *testing.T) {
	gallery := filepath.Join(t.TempDir(), "g")
	mustRun(t, "enroll", gallery, peopleFile(t, 0, 2, 2, 1), "--by", testkit.File(t, "who.csv", "id,who\np0/0.jpg,Ann\np0/1.jpg,Ann\np1/1.jpg,Bo\n"))
	mustRun(t, "enroll", gallery, peopleFile(t, 2, 3, 4, 1), "--person", "Jose\u0301")
	list := mustRun(t, "enroll", gallery, "--list").columns()
	wantColumn(t, list, "person", "Ann", "Bo", "José")
	wantColumn(t, list, "photos", "2", "1", "4")
}

func TestUpdatesAtOnceLoseNothing(t *testing.T) {
	gallery := filepath.Join(t.TempDir(), "g")
	var updates sync.WaitGroup
	for i := range 8 {
		input := peopleFile(t, 2*i, 2*i+2, 3, 1)
		updates.Go(func() { run(t, "enroll", gallery, input).want(t, statusDone) })
	}
	updates.Wait()
	wantColumn(t, mustRun(t, "enroll", gallery, "--list").columns(), "photos", slices.Repeat([]string{"3"}, 16)...)
}

// The fixture is never made again: every release must open it, and update it.
func TestVersion1GalleryOpens(t *testing.T) {
	gallery := testkit.File(t, "g", string(testkit.Must(os.ReadFile(version1("people.gallery")))))
	wantColumn(t, mustRun(t, "identify", gallery, peopleFile(t, 8, 12, 1, 3)).columns(), "person", "p8", "p9", "", "")
	run(t, "enroll", gallery, peopleFile(t, 10, 11, 2, 4)).want(t, statusDone, "32 photos of 11 people")
}

func TestGalleryRefusals(t *testing.T) {
	t.Setenv("FACEFOLD_CACHE", t.TempDir()) // --remove clears the faces there
	gallery, people := filepath.Join(t.TempDir(), "g"), peopleFile(t, 0, 4, 2, 1)
	mustRun(t, "enroll", gallery, people)
	narrow := testkit.File(t, "narrow.csv", "id,a,b\nx/1,1,2\ny/1,2,3\n")
	run(t, "enroll", people, people).want(t, statusFailed, "not a facefold gallery")
	run(t, "enroll", gallery, narrow).want(t, statusFailed, "do not match")
	run(t, "identify", gallery, narrow).want(t, statusFailed, "do not match")
	run(t, "enroll", gallery+"2", testkit.File(t, "flat.csv", "id,a,b\nx,1,2\ny,2,3\n")).want(t, statusFailed, "--by FILE")
	run(t, "enroll", gallery, "--remove", "ghost").want(t, statusFailed, "--list")
	run(t, "enroll", gallery).want(t, statusUsage, "PHOTOS is missing")
	run(t, "identify", gallery, people, "--false-accept", "5").want(t, statusUsage, "0.05")
	run(t, "identify", testkit.File(t, "new", "facefold gallery 99\n"), people).want(t, statusFailed, "newer facefold")
}

func TestGalleryRemembersItsONNXEncoder(t *testing.T) {
	folder, _ := testkit.Photos(t, 3)
	gallery, source := filepath.Join(t.TempDir(), "g"), filepath.Join(testkit.Root(), "encoder", "testdata", "onnx")
	model := testkit.File(t, "mine.onnx", string(testkit.Must(os.ReadFile(filepath.Join(source, "open.onnx")))))
	mustRun(t, "enroll", gallery, folder, "--person", "x", "--encoder", model, "--onnx-size", "16", "--onnx-channels", "bgr", "--onnx-mean", "1,2,3", "--onnx-std", "9")
	found := mustRun(t, "identify", gallery, folder).columns()
	wantColumn(t, found, "nearest", found["id"]...)
	run(t, "identify", gallery, folder, "--onnx-channels", "rgb").want(t, statusFailed, "--onnx-channels bgr --onnx-mean 1,2,3")
	if err := os.Remove(model); err != nil {
		t.Fatal(err)
	}
	run(t, "identify", gallery, folder).want(t, statusFailed, "--encoder")
	run(t, "identify", gallery, folder, "--encoder", filepath.Join(source, "sface.onnx")).want(t, statusFailed, "not the encoder that was recorded")
	mustRun(t, "identify", gallery, folder, "--encoder", filepath.Join(source, "open.onnx"))
}

func TestEachFaceOfAGroupPhotoGetsARow(t *testing.T) {
	t.Setenv("FACEFOLD_MODELS", testkit.Shared(t, "models"))
	orl, folder, gallery := testkit.Shared(t, "data/orl"), t.TempDir(), filepath.Join(t.TempDir(), "g")
	for _, person := range []string{"s7", "s21"} {
		mustRun(t, "enroll", gallery, filepath.Join(orl, person), "--person", person, "--encoder", "pixels", "--crop", "face")
	}
	group := image.NewRGBA(image.Rect(0, 0, 500, 200))
	save := func(name string) {
		file := testkit.Must(os.Create(filepath.Join(folder, name)))
		defer file.Close()
		if err := png.Encode(file, group); err != nil {
			t.Fatal(err)
		}
	}
	draw.Draw(group, group.Rect, image.NewUniform(color.Gray{Y: 70}), image.Point{}, draw.Src)
	save("empty.png")
	for i, name := range []string{"s7/1.pgm", "s21/2.pgm"} {
		face := photo.Resize(testkit.Must(photo.Decode(testkit.Must(os.ReadFile(filepath.Join(orl, name))), 0)), 138-46*i, 168-56*i)
		draw.Draw(group, face.Rect.Add(image.Pt(20+300*i, 10)), face, image.Point{}, draw.Src)
	}
	save("group.png")
	found := mustRun(t, "identify", gallery, folder).columns()
	wantColumn(t, found, "id", "empty.png", "group.png#1", "group.png#2")
	wantColumn(t, found, "best_match", "", "s7", "s21")
	if x, _ := strconv.Atoi(found["x"][2]); x < 310 || x > 345 || found["x"][0] != "" || !strings.Contains(found["note"][0], "no face") {
		t.Errorf("%v", found)
	}
	run(t, "enroll", gallery, folder, "--person", "both").want(t, statusFailed, "2 faces that share a photo")
}

func TestEvaluateIdentification(t *testing.T) {
	people, output := peopleFile(t, 0, 20, 4, 1), filepath.Join(t.TempDir(), "results.csv")
	mustRun(t, "evaluate", people, "--identify", "--enrolled", "3", "--rule", "auto,1nn", "--repeats", "2", "-o", output)
	if got, want := string(testkit.Must(os.ReadFile(output))), "auto,20,3,1,1,\n1nn,20,3,1,1,\n"; !strings.HasSuffix(got, want) {
		t.Errorf("%q, want it to end in %q", got, want)
	}
	open := mustRun(t, "evaluate", people, "--identify", "--strangers", "5", "--false-accept", "1", "--json")
	if !strings.Contains(open.stdout, `"strangers_named": 1`) || !strings.Contains(open.stdout, `"people": 15`) {
		t.Error(open.stdout)
	}
	run(t, "evaluate", people, "--identify", "--folds", "3").want(t, statusUsage, "does not go with --identify")
	run(t, "evaluate", people, "--strangers", "3").want(t, statusUsage, "goes with --identify")
}
