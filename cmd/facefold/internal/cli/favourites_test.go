package cli

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// withStars has 40 photos, and gives the first ones these stars. A dot leaves a photo unstarred, and x rejects it.
func withStars(t *testing.T, stars string) {
	files := map[string]string{}
	for i := range 40 {
		files[fmt.Sprintf("photos/%02d.jpg", i)] = asJPEG(texture(uint64(i)), 50)
	}
	for i, given := range stars {
		if rating := strings.ReplaceAll(string(given), "x", "-1"); rating != "." {
			files[fmt.Sprintf("photos/%02d.jpg.xmp", i)] = sidecar(`xap:Rating="`+rating+`"`, "")
		}
	}
	inFolder(t, files)
}

func TestWhichStarsAreFavourites(t *testing.T) {
	for stars, areFavourites := range map[string]bool{
		"555":                    true,
		"4545454545x":            true,
		"45454523":               false,
		strings.Repeat("45", 11): false, // they outnumber the rest
	} {
		withStars(t, stars)
		scored := line(t, "score photos --ratings photos").want(t, statusDone)
		isRanking := !slices.ContainsFunc(scored.columns()["low"], func(cell string) bool { return cell != "" })
		if isRanking != areFavourites || strings.Contains(scored.stderr, "unstarred photos") != areFavourites {
			t.Errorf("the stars %s give %s", stars, scored.stderr)
		}
	}
}

func TestEveryJobKnowsARankingFromFavourites(t *testing.T) {
	withStars(t, "45555")
	// The favourite with 4 stars has an unstarred frame of the same moment, which must not take its place.
	write("photos/0.jpg", asJPEG(texture(0), 95))
	line(t, "score photos --ratings photos -o scores.csv --save m.model --report r.html --summary s.json").
		want(t, statusDone, "5 favourites", "36 unstarred photos")
	for _, file := range []string{"r.html", "s.json"} {
		for _, claim := range []string{"xpect a correlation", "expected_pc", "Learning curve", "Suspect", "description"} {
			if text := content(file); strings.Contains(text, claim) || !strings.Contains(text, "favourites") {
				t.Errorf("%s has %q, or no word of favourites", file, claim)
			}
		}
	}
	predicted := line(t, "predict m.model photos").want(t, statusDone)
	if got, want := predicted.columns()["low"], make([]string, 41); !slices.Equal(got, want) {
		t.Errorf("the saved model has the intervals %v", got)
	}
	top := line(t, "select photos --scores scores.csv --top 5").want(t, statusDone).columns()["id"]
	wantList(t, slices.Sorted(slices.Values(top)), "00.jpg 01.jpg 02.jpg 03.jpg 04.jpg")
	suggested := line(t, "suggest photos --ratings photos -n 10").want(t, statusDone).columns()["id"]
	if len(suggested) != 10 || slices.Contains(suggested, "01.jpg") {
		t.Errorf("it suggests %v", suggested)
	}
	line(t, "evaluate photos --ratings photos").want(t, statusFailed, "only favourites")
	line(t, "audit photos --ratings photos").want(t, statusFailed, "only favourites")

	line(t, "stars photos --scores scores.csv").want(t, statusDone, "36 photos", "the usual shares")
	again := line(t, "score photos --ratings photos").want(t, statusDone, "5 favourites")
	if again.stdout != content("scores.csv") {
		t.Error("facefold's own stars changed the ranking")
	}
}
