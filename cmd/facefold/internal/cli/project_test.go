package cli

import (
	"fmt"
	"image"
	"image/draw"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"facefold/internal/atomicfile"
	"facefold/internal/drawn"
	"facefold/internal/testkit"
	"facefold/library"
	"facefold/library/project"
	"facefold/photo"
)

func newProject(t *testing.T, photos string) *library.Library {
	settings := project.Settings{Scale: &project.Scale{Min: 1, Max: 5}}
	return testkit.Must(library.Create(t.Context(), photos, settings, library.Options{}))
}

func TestCommandsTakeFromTheProjectWhatNoFlagSupplies(t *testing.T) {
	photos, faces := testkit.Photos(t, 30)
	lib, ratings := newProject(t, photos), testkit.File(t, "ratings.csv", string(drawn.Ratings(faces[:20])))
	for _, face := range faces[:20] {
		testkit.Must(0, lib.Decide(t.Context(), project.Ratings, face.Name, fmt.Sprintf("%.2f", face.Smile)))
	}
	path := project.Ratings.In(lib.Projects()[0].Folder)
	testkit.Must(0, os.WriteFile(path, append(testkit.Must(os.ReadFile(path)), "face025.jpg,lovely,\n"...), 0o666))
	with := func(args ...string) outcome { return run(t, append(args, "--encoder", "pixels")...) }

	scored := with("score", photos).want(t, statusDone, "Using the ratings of the project", "line 22: ")
	flagged := with("score", photos, "--ratings", ratings, "--scale", "1,5")
	if scored.stdout != flagged.stdout || strings.Contains(flagged.stderr+scored.stderr, "Skipped") {
		t.Errorf("the project gave other scores than its flags:\n%s", scored.stderr)
	}
	best := with("select", photos, "--top", "3", "--scores", testkit.File(t, "scores.csv", scored.stdout)).columns()["id"]
	if got := with("select", photos, "--top", "3").columns()["id"]; len(best) != 3 || !slices.Equal(got, best) {
		t.Errorf("selected %v without scores, and %v with them", got, best)
	}
	testkit.Must(0, lib.Decide(t.Context(), project.Picks, best[0], project.Reject))
	got := with("select", photos, "--top", "2").want(t, statusDone, "1 rejected photo").columns()["id"]
	if !slices.Equal(got, best[1:]) {
		t.Errorf("selected %v after %s was rejected", got, best[0])
	}
	with("score", photos, "-o", path, "--force").want(t, statusUsage, "is also an input")
	albums := project.Albums.In(lib.Projects()[0].Folder)
	testkit.Must(0, os.Remove(albums))
	with("score", photos, "-o", albums).want(t, statusUsage, "is also an input")
	with("stars", photos).want(t, statusDone, "Gave 29 photos")
	with("score", photos, "--project", t.TempDir()).want(t, statusFailed, "is no project")
}

func TestStarsFollowTheProjectWhateverTheScores(t *testing.T) {
	files := copiesOfOne()
	files["scores.csv"] = "id,score\nother0.jpg,9\nother1.jpg,8\nother2.jpg,1\n"
	inFolder(t, files)
	lib := newProject(t, "photos")
	testkit.Must(0, lib.Decide(t.Context(), project.Picks, "other0.jpg", project.Reject))
	testkit.Must(0, lib.Decide(t.Context(), project.Ratings, "other1.jpg", "1"))
	testkit.Must(0, lib.Decide(t.Context(), project.Ratings, "other2.jpg", "5"))
	mustRun(t, "stars", "photos", "--scores", "scores.csv", "-o", "given.csv")
	if got := filesIn(".")["given.csv"]; got != "id,score,stars\nother1.jpg,8,1\nother2.jpg,1,5\n" {
		t.Error(got)
	}
}

func TestAPickDecidesWhichDuplicateIsKept(t *testing.T) {
	photos, faces := testkit.Photos(t, 30)
	testkit.Must(0, atomicfile.Copy(filepath.Join(photos, faces[0].Name), filepath.Join(photos, "zcopy.jpg")))
	testkit.Must(0, newProject(t, photos).Decide(t.Context(), project.Picks, "zcopy.jpg", project.Keep))
	found := mustRun(t, "duplicates", photos, "--encoder", "pixels").want(t, statusDone, "Using the picks")
	got := found.columns()
	spare := slices.Index(got["keep"], "false")
	wantList(t, got["id"][spare-1:spare+1], "zcopy.jpg "+faces[0].Name)
}

func TestScoresStayWithTheirPictures(t *testing.T) {
	card, faces := testkit.Photos(t, 12)
	ratings := testkit.File(t, "ratings.csv", string(drawn.Ratings(faces)))
	scores := testkit.File(t, "scores.csv", mustRun(t, "score", card, "--encoder", "pixels", "--ratings", ratings).stdout)
	top := func(folder string) outcome {
		return run(t, "select", folder, "--scores", scores, "--top", "1", "--keep-duplicates")
	}

	otherCard := t.TempDir()
	testkit.Must(0, drawn.Save(otherCard, drawn.Faces(12, 99), 64))
	top(otherCard).want(t, statusFailed, "another picture")
	run(t, "stars", otherCard, "--scores", scores).want(t, statusFailed, "another picture")

	features := filepath.Join(t.TempDir(), "card.npz")
	mustRun(t, "embed", card, "--encoder", "pixels", "-o", features)
	fromFeatures := testkit.File(t, "scores.csv", mustRun(t, "score", features, "--ratings", ratings).stdout)
	run(t, "stars", otherCard, "--scores", fromFeatures).want(t, statusFailed, "another picture")

	best := top(card).columns()["id"][0]
	testkit.Must(0, os.Rename(filepath.Join(card, best), filepath.Join(card, "renamed.jpg")))
	if got := top(card).columns()["id"]; !slices.Equal(got, []string{"renamed.jpg"}) {
		t.Errorf("after %s was renamed, the best is %v", best, got)
	}
}

func TestTheScoreOfADeletedCopyIsNoSecondScore(t *testing.T) {
	photos, faces := testkit.Photos(t, 2)
	fingerprint := photo.Fingerprint(filepath.Join(photos, faces[0].Name))
	rows := fmt.Sprintf("id,score,fingerprint\ncopy.jpg,1,%s\n%s,4,%[1]s\n", fingerprint, faces[0].Name)
	got := mustRun(t, "select", photos, "--scores", testkit.File(t, "scores.csv", rows), "--top", "1", "--keep-duplicates")
	if got.stdout != "id,score,set\n"+faces[0].Name+",4,top\n" {
		t.Error(got.stdout)
	}
}

// saveGroup puts portraits side by side, each smaller than the one before.
func saveGroup(t *testing.T, path string, portraits ...string) {
	group := image.NewRGBA(image.Rect(0, 0, 350*len(portraits), 350))
	for i, name := range portraits {
		data := testkit.Must(os.ReadFile(testkit.Shared(t, "data/scut-fbp5500/Images/"+name)))
		small := photo.Resize(testkit.Must(photo.Decode(data, 0)), 350-70*i, 350-70*i)
		draw.Draw(group, small.Rect.Add(image.Pt(350*i, 0)), small, image.Point{}, draw.Src)
	}
	testkit.Must(0, atomicfile.Write(path, func(w io.Writer) error { return png.Encode(w, group) }))
}

func TestNamesStayWithTheirFaces(t *testing.T) {
	t.Setenv("FACEFOLD_MODELS", testkit.Shared(t, "models"))
	t.Setenv("FACEFOLD_CACHE", t.TempDir())
	photos, gallery := t.TempDir(), filepath.Join(t.TempDir(), "people.gallery")
	saveGroup(t, filepath.Join(photos, "group.png"), "AF1.jpg", "CM1.jpg", "AM1.jpg")
	saveGroup(t, filepath.Join(photos, "solo.png"), "CF1.jpg")
	lib := newProject(t, photos)
	for id, name := range map[string]string{"group.png#1": "Ann", "group.png#2": "Bob", "solo.png": "Nan"} {
		testkit.Must(0, lib.Decide(t.Context(), project.Names, id, name))
	}
	people := mustRun(t, "people", photos).want(t, statusDone, "Using the names")
	if got := people.columns()["person"]; got[0] != "Ann" || got[1] != "Bob" || got[3] != "Nan" {
		t.Fatalf("the people are %q", got)
	}
	table := testkit.File(t, "faces.csv", people.stdout)
	enrolled := func(args ...string) string {
		_ = os.Remove(gallery)
		mustRun(t, append([]string{"enroll", gallery, photos}, args...)...)
		return fmt.Sprint(mustRun(t, "enroll", gallery, "--list").columns()["person"])
	}
	// A face's number does not matter, as long as its box does not move.
	renumbered := strings.NewReplacer("#1", "#3", "#3", "#1").Replace(people.stdout)
	if got := enrolled("--by", testkit.File(t, "faces.csv", renumbered)); got != "[Ann Bob Nan]" {
		t.Errorf("enrolled %s", got)
	}
	if got := mustRun(t, "identify", gallery, photos, "--false-accept", "1").columns()["person"]; got[0] != "Ann" {
		t.Errorf("the faces are now %q", got)
	}

	saveGroup(t, filepath.Join(photos, "group.png"), "CM1.jpg", "AM1.jpg") // Ann is cropped out
	if byTable, byProject := enrolled("--by", table), enrolled(); byTable != "[Nan]" || byProject != "[Nan]" {
		t.Errorf("after the crop, the table enrolled %s and the project %s", byTable, byProject)
	}
}

func TestRemovingAPersonLeavesNothingOfThemInTheCache(t *testing.T) {
	t.Setenv("FACEFOLD_MODELS", testkit.Shared(t, "models"))
	t.Setenv("FACEFOLD_CACHE", t.TempDir())
	photos := t.TempDir()
	gallery := filepath.Join(t.TempDir(), "people.gallery")
	for person, portrait := range map[string]string{"ann": "AF1.jpg", "bob": "CM1.jpg"} {
		testkit.Must(0, os.Mkdir(filepath.Join(photos, person), 0o777))
		saveGroup(t, filepath.Join(photos, person, portrait+".png"), portrait)
	}
	mustRun(t, "enroll", gallery, photos)
	mustRun(t, "embed", photos, "--encoder", "pixels", "-o", filepath.Join(t.TempDir(), "x.npz"))
	mustRun(t, "enroll", gallery, "--remove", "ann")
	segments := testkit.Must(filepath.Glob(os.Getenv("FACEFOLD_CACHE") + "/*/segments/*/0"))
	if len(segments) != 1 || testkit.Must(os.Stat(segments[0])).Size() != 4*64*64 {
		t.Errorf("more is left than the pixels of Bob's photo: %q", segments)
	}
	mustRun(t, "cache", "clear", photos).want(t, statusDone, "Forgot 1 photo.")
}
