package cli

import (
	"fmt"
	"image"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"facefold/internal/atomicfile"
	"facefold/internal/testkit"
	"facefold/photo"
)

// scene pastes faces of ORL, such as "s1/1", on a striped background, and turns the whole by quarters.
func scene(t *testing.T, path string, background, quarters int, faces ...string) {
	const side = 400
	img := image.NewRGBA(image.Rect(0, 0, side, side))
	set := func(x, y int, pixel []uint8) {
		for range quarters {
			x, y = side-1-y, x
		}
		copy(img.Pix[img.PixOffset(x, y):], pixel[:4])
	}
	for i := range side * side {
		set(i%side, i/side, []uint8{uint8(background * 70), uint8(i % side / (9 + background) % 2 * 120), uint8(i / side / 2), 255})
	}
	for n, name := range faces {
		face := testkit.Must(photo.Decode(testkit.Must(os.ReadFile(testkit.Shared(t, "data/orl/"+name+".pgm"))), 0))
		for i := range len(face.Pix) / 4 {
			set(60+170*n+i%face.Rect.Dx(), 90+i/face.Rect.Dx(), face.Pix[4*i:])
		}
	}
	testkit.Must(0, os.MkdirAll(filepath.Dir(path), 0o777))
	testkit.Must(0, atomicfile.Write(path, func(w io.Writer) error { return png.Encode(w, img) }))
}

func withFaceModels(t *testing.T) (folder string) {
	t.Setenv("FACEFOLD_MODELS", testkit.Shared(t, "models"))
	t.Setenv("FACEFOLD_CACHE", t.TempDir())
	return t.TempDir()
}

func TestTheDefaultsNameTheFaceAndNotTheScene(t *testing.T) {
	folder := withFaceModels(t)
	var want []string
	for person := 1; person <= 6; person++ {
		name := fmt.Sprint("s", person)
		scene(t, filepath.Join(folder, "new", name+".png"), (person+1)%4, person%4, name+"/2")
		if want = append(want, name); person > 4 {
			want[person-1] = ""
			continue
		}
		scene(t, filepath.Join(folder, "known", name, "1.png"), person%4, 0, name+"/1")
	}
	gallery := filepath.Join(folder, "g")
	mustRun(t, "enroll", gallery, filepath.Join(folder, "known"))
	wantColumn(t, mustRun(t, "identify", gallery, filepath.Join(folder, "new")).columns(), "person", want...)
}

func TestFromUnnamedFacesToNamesAndGroups(t *testing.T) {
	folder := withFaceModels(t)
	at := func(name string) string { return filepath.Join(folder, name) }
	for i, faces := range [][]string{{"s1/1"}, {"s1/2"}, {"s1/3"}, {"s2/1"}, {"s2/2", "s1/4"}, {"s3/1"}, {}} {
		scene(t, at(fmt.Sprintf("photos/%d.png", i)), i, 0, faces...)
	}
	found := mustRun(t, "people", at("photos")).columns()
	if got := strings.Join(found["person"], " "); !strings.HasPrefix(got, "unnamed-1 unnamed-1 unnamed-1 unnamed-2 ") || !strings.HasSuffix(got, "  ") || found["person"][4] == found["person"][5] {
		t.Fatalf("%v", found)
	}
	run(t, "people", at("photos"), "-o", at("faces.csv"), "--report", at("faces.html")).want(t, statusDone, "2 people among 7 faces; 1 joined nobody")
	if page := string(testkit.Must(os.ReadFile(at("faces.html")))); strings.Count(page, "data:image/jpeg") != 7 || !strings.Contains(page, "<h2>unnamed-2</h2>") {
		t.Error("the report does not show each face")
	}
	run(t, "enroll", at("g"), at("photos"), "--by", at("faces.csv")).want(t, statusFailed, "replace labels such as unnamed-1")

	named := testkit.File(t, "named.csv", strings.ReplaceAll(string(testkit.Must(os.ReadFile(at("faces.csv")))), "unnamed-2", "Bo"))
	write(at("faces.csv"), content(named))
	run(t, "people", at("photos"), "-o", at("faces.csv")).want(t, statusUsage, "has been changed")
	run(t, "enroll", at("g"), at("photos"), "--by", named).want(t, statusDone, "2 photos of 1 person", "no name yet")

	ratings := testkit.File(t, "ratings.csv", "id,rating\n0.png,1\n1.png,2\n2.png,1\n3.png,4\n4.png,3\n")
	run(t, "score", at("photos"), "--encoder", "pixels", "--ratings", ratings, "--group", named).
		want(t, statusFailed, "only 2 groups", "no group, for 2 items")
}

func TestFeaturesForScoringNameNobody(t *testing.T) {
	folder := withFaceModels(t)
	photos, features := filepath.Join(folder, "photos"), filepath.Join(folder, "features.npz")
	scene(t, filepath.Join(photos, "1.png"), 1, 0, "s1/1")
	mustRun(t, "embed", photos, "--encoder", "pixels,sface", "-o", features)
	run(t, "people", features).want(t, statusFailed, "--encoder sface alone")
	gallery := filepath.Join(folder, "g")
	run(t, "enroll", gallery, features, "--person", "Ann").want(t, statusFailed, "--encoder sface alone")
}

func TestAColumnOfGroupsIsNotCalledLeftOut(t *testing.T) {
	features, ratings := "id,x\n", "id,rating,who\n"
	for i := range 24 {
		features += fmt.Sprintf("p%d,%d\n", i, i)
		ratings += fmt.Sprintf("p%d,%d,%d\n", i, i/3, i%6)
	}
	args := []string{"score", testkit.File(t, "x.csv", features), "--ratings", testkit.File(t, "ratings.csv", ratings)}
	mustRun(t, args...).want(t, statusDone, "Left out: the columns")
	if said := mustRun(t, append(args, "--group", "who")...).stderr; strings.Contains(said, "Left out") {
		t.Error(said)
	}
}
