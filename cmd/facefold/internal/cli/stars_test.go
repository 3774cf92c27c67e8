package cli

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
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
		run(t, "stars", "photos", "--scores", "scores.csv", "-o", "stars.csv").want(t, statusDone, "25 photos", "10%, 20%, 40%, 20%, 10%", "Skipped 5")
	}
	if got := strings.Join(outcome{stdout: filesIn(".")["stars.csv"]}.columns()["stars"], ""); got != "1112222233333333334444555" {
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

func TestStarsAgreeWithOtherPrograms(t *testing.T) {
	starredPhotos(t)
	tool(t, "exiftool", "-overwrite_original", "-XMP:Rating=4", "photos/05.jpg")
	tool(t, "exiftool", "-overwrite_original", "-EXIF:Rating=3", "photos/06.jpg")
	tool(t, "exiftool", "-XMP:Subject=cat", "-o", "photos/27.jpg.xmp")
	mustRun(t, "stars", "photos", "--scores", "scores.csv")
	for _, name := range []string{"photos/27.jpg.xmp", "photos/29.xmp", "photos/29.raf.xmp"} {
		if a, b := tool(t, "exiftool", "-s3", "-Rating", name), tool(t, "exiv2", "-Pv", "-K", "Xmp.xmp.Rating", name); a != "5" || b != "5" {
			t.Errorf("%s: exiftool reads %q, and exiv2 %q", name, a, b)
		}
	}
	tool(t, "exiftool", "-overwrite_original", "-XMP:Label=Red", "photos/26.jpg.xmp") // another program rewrites it, and changes no star
	tool(t, "exiv2", "-M", "set Xmp.xmp.Rating 2", "photos/27.jpg.xmp")
	if got, want := starsRead(t), "0,1,0,5,,4,3"+strings.Repeat(",", 21)+"2,2,"; got != want || tool(t, "exiftool", "-s3", "-Subject", "photos/27.jpg.xmp") != "cat" {
		t.Errorf("the ratings are %s, want %s", got, want)
	}
}
