package cli

import (
	"fmt"
	"path/filepath"
	"testing"

	"facefold/internal/testkit"
	"facefold/library/project"
)

// The page itself is tested in a browser, in the package tests.

func TestRateRefusesWhatWouldSpoilTheRatings(t *testing.T) {
	photos, _ := testkit.Photos(t, 2)
	run(t, "rate", photos, "--ratings", testkit.File(t, "r.csv", "id,rating\nface000.jpg,8\n")).want(t, statusFailed, "--scale")
	run(t, "rate", photos, "--ratings", testkit.File(t, "r.csv", "id,rating\nother.jpg,2\n")).want(t, statusFailed, "no name matches")
	run(t, "rate", photos, "--ratings", filepath.Join(photos, "absent", "r.csv")).want(t, statusFailed, "does not exist")
	run(t, "rate", testkit.File(t, "x.csv", "a\n1\n"), "--ratings", "r.csv").want(t, statusFailed, "photos are needed")
	run(t, "rate", photos, "--ratings", "r.csv", "--step", "3").want(t, statusUsage, "equal parts")
	run(t, "rate", photos, "--ratings", "r.csv", "--study", "3").want(t, statusUsage, "--rater")
	run(t, "rate", photos, "--ratings", "r.csv", "--study", "-1").want(t, statusUsage, "number of trials")
	run(t, "open", testkit.File(t, "photos.zip", "")).want(t, statusFailed, "--project")
	run(t, "open", photos, "--crop", "face").want(t, statusUsage, "facefold rate")
	run(t, "rate", photos, "--ratings", "r.csv", "--choices", "cat,NA").want(t, statusUsage, "empty cell")
	run(t, "rate", photos, "--ratings", "r.csv", "--pairs", "--scale", "1,7").want(t, statusUsage, "pairs")
	run(t, "rate", photos, "--ratings", testkit.File(t, "r.csv", "id,rating\nface000.jpg,2\n"), "--pairs").want(t, statusFailed, "left, right and winner")
}

func TestFlagsAddToAProjectsQuestionAndCannotChangeItsKind(t *testing.T) {
	type settings = project.Settings
	toSeven := settings{Question: "Warm?", Scale: &project.Scale{Min: 1, Max: 7}, Ends: [2]string{"cold", "warm"}}
	keepers := settings{Choices: []string{"keep", "reject"}}
	for _, c := range []struct {
		stored, asked settings
		want          string
	}{
		{toSeven, settings{}, "Warm? [cold warm] 7"},
		{toSeven, settings{Question: "Kind?", Scale: &project.Scale{Min: 1, Max: 7}}, "Kind? [cold warm] 7"},
		{toSeven, settings{Scale: &project.Scale{Min: 1, Max: 5}}, "error: scale 1,7"},
		{toSeven, settings{Pairs: true}, "error: scale 1,7"},
		{settings{Question: "Better?"}, settings{Pairs: true}, "Better? [ ] 3"},
		{settings{Pairs: true}, keepers, "error: about pairs"},
		{keepers, keepers, " [ ] 2"},
		{keepers, settings{Choices: []string{"a", "b"}}, "error: choices keep,reject"},
	} {
		flags := rateFlags{asked: c.asked}
		q, err := flags.question(&project.Project{Settings: c.stored})
		testkit.Check(t, c.want, func() string { return fmt.Sprintf("%s %s %d", q.Text, q.Ends, len(q.Options())) }, err)
	}
}
