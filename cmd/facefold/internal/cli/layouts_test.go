package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"facefold/internal/testkit"
)

// ratedBy returns a table that gives each of twelve items, p0 to p11, what rating returns.
func ratedBy(header string, rating func(item int) any) string {
	for item := range 12 {
		header += fmt.Sprintf("\np%d,%v", item, rating(item))
	}
	return header + "\n"
}

func twelveItems(t *testing.T) string {
	return testkit.File(t, "features.csv", ratedBy("id,x", func(item int) any { return float64(item) + 0.5 }))
}

func TestVotesForClassesGiveTheirProbabilities(t *testing.T) {
	votes := ratedBy("photo,sad,happy", func(item int) any { return fmt.Sprint(11-item, ",", item) })
	file := testkit.File(t, "r.csv", votes)
	got := mustRun(t, "score", twelveItems(t), "--ratings", file, "--as", "distribution").columns()
	if got["score"][0] != "sad" || got["score"][11] != "happy" || got["p_happy"] == nil {
		t.Errorf("got %v", got)
	}
}

func TestMostlyZerosNeedAWord(t *testing.T) {
	stars := testkit.File(t, "r.csv", ratedBy("photo,rating", func(item int) any { return max(item-7, 0) }))
	score := func(flags ...string) outcome {
		return run(t, append([]string{"score", twelveItems(t), "--ratings", stars}, flags...)...)
	}
	score().want(t, statusFailed, "8 of the 12", "--missing 0")
	score("--missing", "0").want(t, statusDone, "Read 4 ratings")
	score("--scale", "0,4").want(t, statusDone, "Read 12 ratings")
}

func TestMinusOneAmongLabelsNeedsAWord(t *testing.T) {
	labels := testkit.File(t, "r.csv", ratedBy("file_name,label", func(item int) any { return item%4 - 1 }))
	args := []string{"score", twelveItems(t), "--ratings", labels}
	run(t, args...).want(t, statusFailed, "--missing=-1", "--classes label")
	run(t, append(args, "--missing=-1", "--classes", "label")...).want(t, statusDone, "Read 9 ratings")
}

func TestAFolderHasAFileForEachParticipant(t *testing.T) {
	folder := t.TempDir()
	write := func(name string, factor int) {
		text := ratedBy("stimulus,response", func(item int) any { return factor * (1 + item*5/12) })
		testkit.Must(0, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o666))
	}
	write("ann.csv", 1)
	write("bob.csv", 1)
	listed := mustRun(t, "raters", twelveItems(t), "--ratings", folder).columns()
	if got := listed["rater"]; !slices.Equal(got, []string{"ann", "bob"}) {
		t.Errorf("the raters are %q", got)
	}
	write("cy.csv", 2)
	run(t, "score", twelveItems(t), "--ratings", folder).want(t, statusFailed, "cy.csv from 2 to 10")
}

func TestRatingsWithoutNamesNeedOneOrderOfThePhotos(t *testing.T) {
	photos, faces := testkit.Photos(t, 11)
	values := testkit.File(t, "r.csv", "gt\n0\n1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n")
	mustRun(t, "score", photos, "--encoder", "pixels", "--ratings", values)
	for i, face := range faces {
		testkit.Must(0, os.Rename(filepath.Join(photos, face.Name), fmt.Sprint(photos, "/", i, ".jpg")))
	}
	run(t, "score", photos, "--encoder", "pixels", "--ratings", values).want(t, statusFailed, "10.jpg", "2.jpg")
}
