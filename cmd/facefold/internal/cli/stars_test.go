package cli

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"facefold/internal/testkit"
)

func sidecar(attributes, elements string) string {
	return `<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:xap="http://ns.adobe.com/xap/1.0/" xmlns:digiKam="http://www.digikam.org/ns/1.0/" ` + attributes + `>` + elements + `</rdf:Description></rdf:RDF></x:xmpmeta>`
}

// tool runs an independent program, or skips the test without it.
func tool(t *testing.T, name string, args ...string) string {
	t.Helper()
	if _, err := exec.LookPath(name); err != nil {
		t.Skip("needs " + name)
	}
	return strings.TrimSpace(string(testkit.Must(exec.CommandContext(t.Context(), name, args...).Output())))
}

// starredPhotos has 30 photos that score their number. The last is a raw file, and the one before it has a raw twin.
func starredPhotos(t *testing.T) {
	files := map[string]string{
		"scores.csv":        "id,score\n",
		"photos/00.jpg.xmp": sidecar(`xap:Rating="-1"`, ""),
		"photos/01.xmp":     sidecar("", "<xap:Rating> 1 </xap:Rating>"),
		"photos/02.jpg.XMP": sidecar(`xap:Rating='3' digiKam:PickLabel="1"`, ""),
		"photos/03.jpg.xmp": sidecar(`xap:Rating="5"`, ""),
		"photos/28.nef":     "raw", "photos/28.xmp": sidecar(`xap:Rating="2"`, ""),
		"photos/04.jpg.xmp": sidecar(`xap:Label="a &gt; b" xap:Rating="0"`, "<!-- kept -->"),
	}
	for i := range 30 {
		name, content := fmt.Sprintf("%02d.jpg", i), asJPEG(texture(uint64(i)), 50)
		if i == 29 {
			name, content = "29.raf", "FUJIFILMCCD-RAW "+content
		}
		files["photos/"+name], files["scores.csv"] = content, files["scores.csv"]+fmt.Sprintf("%s,%d\n", name, i)
	}
	inFolder(t, files)
}

// restar changes the stars in a sidecar that facefold wrote, as a manager would.
func restar(t *testing.T, path, stars string) {
	t.Helper()
	old := string(testkit.Must(os.ReadFile(path)))
	changed := regexp.MustCompile(`Rating="\d"`).ReplaceAllString(old, `Rating="`+stars+`"`)
	if changed == old {
		t.Fatalf("%s is %s", path, old)
	}
	testkit.Must(0, os.WriteFile(path, []byte(changed), 0o666))
}

func starsRead(t *testing.T) string {
	return strings.Join(mustRun(t, "score", "photos", "--encoder", "pixels", "--ratings", "photos").columns()["rating"], ",")
}

func TestStarsGoOutByQuantileAndDoNotComeBack(t *testing.T) {
	starredPhotos(t)
	before, own := filesIn("photos"), "0,1,0,5"+strings.Repeat(",", 25)+"2,"
	for range 2 {
		if got := starsRead(t); got != own {
			t.Fatalf("the ratings are %s, want %s", got, own)
		}
		run(t, "stars", "photos", "--scores", "scores.csv", "-o", "stars.csv").
			want(t, statusDone, "25 photos", "10%, 20%, 40%, 20%, 10%", "Skipped 5")
	}
	given := outcome{stdout: filesIn(".")["stars.csv"]}.columns()["stars"]
	if got := strings.Join(given, ""); got != "1112222233333333334444555" {
		t.Errorf("the stars are %s", got)
	}
	after := filesIn("photos")
	for name, content := range before {
		if after[name] != content && (name != "04.jpg.xmp" || !strings.Contains(after[name], `xap:Label="a &gt; b" xap:Rating="1"`) || !strings.Contains(after[name], "<!-- kept -->")) {
			t.Errorf("%s became %.500q", name, after[name])
		}
	}
	restar(t, "photos/27.jpg.xmp", "3")
	restar(t, "photos/26.jpg.xmp", "0")
	if got := starsRead(t); got != strings.Replace(own, ",2,", "3,2,", 1) {
		t.Errorf("after a change, the ratings are %s", got)
	}
	testkit.Must(0, os.WriteFile("photos/10.jpg.xmp", []byte("<x:xmpmeta"), 0o666))
	run(t, "stars", "photos", "--scores", "scores.csv").want(t, statusFailed, "10.jpg.xmp", "1 photo could not")
	if now := filesIn("photos"); now["10.jpg.xmp"] != "<x:xmpmeta" || !strings.Contains(now["26.jpg.xmp"], `Rating="0"`) {
		t.Error("a damaged sidecar, or cleared stars, were replaced")
	}
}

// scoredPhotos has 60 photos that score their number. It gives stars, in sidecars or as ratings, to some of them.
func scoredPhotos(t *testing.T, starred, rated map[int]int) {
	files := map[string]string{"scores.csv": "id,score,rating\n"}
	for i := range 60 {
		name := fmt.Sprintf("%02d.jpg", i)
		files["photos/"+name] = "photo"
		if starred[i] != 0 {
			files["photos/"+name+".xmp"] = sidecar(fmt.Sprintf(`xap:Rating="%d"`, starred[i]), "")
		}
		rating := ""
		if rated[i] != 0 {
			rating = fmt.Sprint(rated[i])
		}
		files["scores.csv"] += fmt.Sprintf("%s,%d,%s\n", name, i, rating)
	}
	inFolder(t, files)
}

// spaced gives each digit to one photo, from the first on and a step apart.
func spaced(digits string, first, step int) map[int]int {
	stars := map[int]int{}
	for i, digit := range digits {
		stars[first+i*step] = int(digit - '0')
	}
	return stars
}

func TestSharesComeOnlyFromAFairSample(t *testing.T) {
	const usual, own = "the usual shares: 10%, 20%, 40%, 20%, 10%", "your own shares: 30%, 10%, 20%, 20%, 20%"
	fair, favourites := spaced("1112334455", 3, 6), spaced("4454555454", 2, 6)
	for name, c := range map[string]struct {
		starred, rated map[int]int
		said           []string
	}{
		"fair stars":              {fair, nil, []string{own}},
		"fair ratings":            {nil, fair, []string{own}},
		"favourites":              {favourites, nil, []string{usual, "few are below 3"}},
		"rated favourites":        {nil, favourites, []string{usual, "your ratings"}},
		"favourites and ratings":  {favourites, fair, []string{own}},
		"the best and the worst":  {spaced("1111155555", 3, 6), nil, []string{usual, "few are 3"}},
		"all stars for the best":  {spaced("1112334455", 50, 1), nil, []string{usual, "unlike the rest"}},
		"too few":                 {spaced("12345", 5, 12), nil, []string{usual, "fewer than 10"}},
		"ratings on other scales": {nil, spaced("1112334457", 3, 6), []string{usual}},
	} {
		t.Run(name, func(t *testing.T) {
			scoredPhotos(t, c.starred, c.rated)
			answer(t, nil, "stars", "photos", "--scores", "scores.csv").want(t, statusFailed, c.said...)
		})
	}
}

func TestARatedPhotoGetsItsRatingAsStars(t *testing.T) {
	scoredPhotos(t, nil, map[int]int{0: 5, 59: 2})
	mustRun(t, "stars", "photos", "--scores", "scores.csv", "-o", "stars.csv")
	stars := outcome{stdout: filesIn(".")["stars.csv"]}.columns()["stars"]
	wantList(t, []string{stars[0], stars[1], stars[58], stars[59]}, "5 1 5 2")
}

// typist is a person at a terminal. Each time that it is read, it does the next thing and types what that returns.
type typist []func() string

func (p *typist) Read(into []byte) (int, error) {
	if len(*p) == 0 {
		return 0, io.EOF
	}
	next := (*p)[0]
	*p = (*p)[1:]
	return copy(into, next()), nil
}

// answer is [run] with somebody to ask.
func answer(t *testing.T, person typist, args ...string) outcome {
	var stdout, stderr bytes.Buffer
	a := newApp(&stdout, &stderr)
	a.runner.Confirm = a.confirmFrom(&person)
	status := a.run(t.Context(), args, a.commands())
	return outcome{stdout.String(), stderr.String(), status}
}

func TestStarsAsksBeforeItWrites(t *testing.T) {
	starredPhotos(t)
	args := []string{"stars", "photos", "--scores", "scores.csv"}
	before := filesIn(".")
	enter := typist{func() string { return "\n" }}
	answer(t, enter, args...).want(t, statusFailed,
		"Will make 25 sidecars", "Will change 1 sidecar", "save its metadata", "[y/N]", "nothing was written")
	if !maps.Equal(filesIn("."), before) {
		t.Fatal("it wrote without a yes")
	}

	saved := sidecar(`xap:Rating="2"`, "")
	saveFirst := func() string {
		testkit.Must(0, os.WriteFile("photos/20.xmp", []byte(saved), 0o666))
		return "y\n"
	}
	agree := func() string { return " Yes\r\n" }
	answer(t, typist{saveFirst, agree}, args...).want(t, statusDone, "new plan", "Will give 24", "Gave 24")
	if now := filesIn("photos"); now["20.xmp"] != saved || now["20.jpg.xmp"] != "" {
		t.Error("the stars that were saved meanwhile were replaced or hidden")
	}

	answer(t, nil, args...).want(t, statusDone, "No sidecar was changed")
	answer(t, nil, "stars", "photos", "--undo").want(t, statusDone, "removed 24 sidecars and restored 1")
	answer(t, nil, append(args, "--yes")...).want(t, statusDone, "Made 24 sidecars")
}

func TestUndoRestoresEveryByte(t *testing.T) {
	starredPhotos(t)
	original := filesIn("photos")
	mustRun(t, "stars", "photos", "--scores", "scores.csv")
	afterFirst := filesIn("photos")
	testkit.Must(0, os.WriteFile("other.csv", []byte("id,score\n04.jpg,2\n27.jpg,1\n"), 0o666))
	run(t, "stars", "photos", "--scores", "other.csv").want(t, statusDone, "changed 2")

	testkit.Must(0, os.Rename("photos", "moved"))
	t.Setenv("FACEFOLD_CACHE", t.TempDir())
	undone := run(t, "stars", "moved", "--scores", "other.csv", "--undo").want(t, statusDone, "An earlier run")
	if !maps.Equal(filesIn("moved"), afterFirst) || strings.Contains(undone.stderr, "hidden") {
		t.Errorf("the second run was not undone; it said %s", undone.stderr)
	}

	restar(t, "moved/27.jpg.xmp", "1")
	original["27.jpg.xmp"] = filesIn("moved")["27.jpg.xmp"]
	run(t, "stars", "moved", "--undo").want(t, statusDone, "Left 1 sidecar", "27.jpg.xmp")
	if now := filesIn("moved"); !maps.Equal(now, original) {
		t.Errorf("the files are %q", slices.Sorted(maps.Keys(now)))
	}
	run(t, "stars", "moved", "--undo").want(t, statusDone, "nothing to undo")
}

func TestWhatIsNoGuessIsLeft(t *testing.T) {
	scoredPhotos(t, map[int]int{1: 6}, nil)
	testkit.Must(0, os.WriteFile("photos/02.jpg.pp3", []byte("[General]\nRank=5\n"), 0o666))
	testkit.Must(0, os.WriteFile("photos/03.xmp", []byte(sidecar("", "")), 0o444))
	before := filesIn("photos")
	run(t, "stars", "photos", "--scores", "scores.csv").
		want(t, statusFailed, `xmp:Rating is "6"`, "03.xmp is read-only", "Gave 57", "Skipped 2")
	after := filesIn("photos")
	for _, name := range []string{"01.jpg.xmp", "02.jpg.xmp", "03.xmp", "03.jpg.xmp"} {
		if after[name] != before[name] {
			t.Errorf("%s became %s", name, after[name])
		}
	}
}
