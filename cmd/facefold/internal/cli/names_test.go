package cli

import (
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"facefold/internal/testkit"
	"facefold/library/project"
)

func TestNamesGoOutAndComeBack(t *testing.T) {
	folder := withFaceModels(t)
	photos, list := filepath.Join(folder, "photos"), filepath.Join(folder, "faces.csv")
	scene(t, filepath.Join(photos, "a.png"), 0, 0, "s1/1", "s2/1")
	scene(t, filepath.Join(photos, "b.png"), 1, 0, "s1/2")
	scene(t, filepath.Join(photos, "c.png"), 2, 0, "s3/1")
	before := filesIn(photos)
	run(t, "names", photos).want(t, statusUsage, "--by FILE is missing")
	run(t, "enroll", filepath.Join(folder, "g"), photos, "--by", photos).want(t, statusFailed, "face region with a name")
	run(t, "names", photos, "--by", "folder").want(t, statusFailed, "which face is meant")
	write(list, "id,person\na.png,Ann\n")
	run(t, "names", photos, "--by", list).want(t, statusFailed, "add the number of the face, such as #1")
	write(list, "id,person,confidence,best_match\nb.png,Ann,0.9,Ann\n")
	run(t, "names", photos, "--by", list).want(t, statusFailed, "guesses", "best_match")

	write(list, "id,person,confidence,note\n"+
		"a.png#1,Ann & <Co>,1,\na.png#2,Bo,1,\nb.png,Bo,0.9,named after its group\nc.png,unnamed-1,0.9,\n")
	answer(t, typist{func() string { return "n\n" }}, "names", photos, "--by", list).
		want(t, statusFailed, "Will give names to 2 faces in 1 photo", "Will make 1 sidecar", "nothing was written")
	if !maps.Equal(filesIn(photos), before) {
		t.Error("something was written after a no")
	}
	run(t, "names", photos, "--by", list).want(t, statusDone, "Made 1 sidecar", "marks a guess", "b.png")
	run(t, "names", photos, "--by", list).want(t, statusDone, "already give names to 2 faces", "No sidecar was changed")
	if written := filesIn(photos)["a.png.xmp"]; !strings.Contains(written, "Ann &amp; &lt;Co&gt;") {
		t.Errorf("the sidecar is %s", written)
	}

	enrolled := mustRun(t, "enroll", filepath.Join(folder, "g"), photos, "--by", photos)
	enrolled.want(t, statusDone, "2 photos of 2 people")
	listed := filepath.Join(folder, "listed.csv")
	mustRun(t, "names", photos, "--by", photos, "-o", listed)
	if got := content(listed); got != "id,person\na.png#1,Ann & <Co>\na.png#2,Bo\n" {
		t.Errorf("the names come back as %q", got)
	}

	run(t, "stars", photos, "--undo").want(t, statusDone, "nothing to undo")
	run(t, "names", photos, "--undo").want(t, statusDone, "removed 1 sidecar")
	if !maps.Equal(filesIn(photos), before) {
		t.Error("the undo left something")
	}

	testkit.Must(project.Create(t.Context(), filepath.Join(photos, "facefold"), project.Settings{}))
	write(filepath.Join(photos, "facefold", "names.csv"), "id,person\nb.png,Ann\n")
	run(t, "names", photos).want(t, statusDone, "names of the project", "1 face in 1 photo")
}
