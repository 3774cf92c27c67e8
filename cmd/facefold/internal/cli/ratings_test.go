package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"facefold/internal/drawn"
	"facefold/internal/seq"
	"facefold/internal/testkit"
)

func write(path, content string) { testkit.Must(0, os.WriteFile(path, []byte(content), 0o666)) }

func content(path string) string { return string(testkit.Must(os.ReadFile(path))) }

// inProject moves into a folder with 30 photos, and ratings.csv for 20 of them.
func inProject(t *testing.T) []drawn.Face {
	photos, faces := testkit.Photos(t, 30)
	t.Chdir(t.TempDir())
	testkit.Must(0, os.Rename(photos, "photos"))
	write("ratings.csv", string(drawn.Ratings(faces[:20])))
	return faces
}

func line(t *testing.T, command string) outcome {
	return run(t, append(strings.Fields(command), "--encoder", "pixels")...)
}

func ratedIDs(o outcome) string {
	columns := o.columns()
	return strings.Join(seq.At(columns["id"], seq.Where(len(columns["id"]), func(i int) bool { return columns["rating"][i] != "" })), " ")
}

func TestARatingNeverLandsOnAnotherPhoto(t *testing.T) {
	inProject(t)
	for seed, folder := range []string{"years/2023", "years/2024", "photos/phone"} {
		testkit.Must(0, drawn.Save(folder, drawn.Faces(30, uint64(seed+2)), 64))
	}
	rows := func(folder string, from, to int) string {
		return strings.Join(seq.Tabulate(to-from, func(i int) string { return fmt.Sprintf("%sface%03d.jpg,%d\n", folder, from+i, i) }), "")
	}
	const firstFour = "face000.jpg face001.jpg face002.jpg face003.jpg"
	write("r.csv", rows("2023/", 0, 20))
	line(t, "score years/2024 --ratings r.csv").want(t, statusFailed, "is another photo")
	line(t, "rate years/2024 --ratings r.csv").want(t, statusFailed, "is another photo")
	for _, ratings := range []string{
		rows("2023/", 2, 20) + rows("2024/", 0, 4), rows("gone/", 4, 20) + rows("", 0, 4), rows(`D:\pics\2023\`, 0, 20) + rows(`D:\pics\2024\`, 0, 4), rows(`C:\Elsewhere\`, 0, 4),
	} {
		write("r.csv", ratings)
		if got := ratedIDs(line(t, "score years/2024 --ratings r.csv").want(t, statusDone)); got != firstFour {
			t.Errorf("rated %s from\n%s", got, ratings)
		}
	}
	for i := 4; i < 20; i++ {
		testkit.Must(0, os.Remove(filepath.Join("photos", fmt.Sprintf("face%03d.jpg", i))))
	}
	if got := ratedIDs(line(t, "score photos --ratings ratings.csv").want(t, statusDone, "16 ratings of no item")); got != firstFour {
		t.Errorf("after photos were deleted: %s", got)
	}
}

func TestSeveralFilesAreOneSet(t *testing.T) {
	faces := inProject(t)
	write("a.csv", string(drawn.Ratings(faces[:8])))
	write("b.csv", strings.Replace(string(drawn.Ratings(faces[8:20])), "id,rating", "file,smile", 1))
	if got, want := line(t, "score photos --ratings a.csv --ratings b.csv").want(t, statusDone).stdout, line(t, "score photos --ratings ratings.csv").stdout; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if sources := line(t, "audit photos --ratings a.csv --ratings b.csv").want(t, statusDone).columns()["source"]; len(seq.Distinct(sources)) != 2 {
		t.Errorf("audit's sources are %v", sources)
	}
	write("c.csv", "winner,loser\nface000.jpg,face001.jpg\n")
	line(t, "score photos --ratings c.csv --ratings a.csv").want(t, statusDone, "1 comparison")
	write("d.csv", "id,class\nface000.jpg,cat\n")
	line(t, "score photos --ratings a.csv --ratings d.csv").want(t, statusFailed, "different kinds")
	write("e.csv", "id,rating\nface020.jpg,60\nface021.jpg,80\n")
	line(t, "score photos --ratings a.csv --ratings e.csv").want(t, statusFailed, "one scale")
	line(t, "score photos --ratings a.csv --ratings ./a.csv").want(t, statusFailed, "twice")
}

func TestEachTraitGetsAScore(t *testing.T) {
	text := "photo,asked,rating\n"
	for _, face := range inProject(t)[:20] {
		text += fmt.Sprintf("%s,smile,%.1f\n%s,frown,%.1f\n", face.Name, face.Smile, face.Name, 6-face.Smile)
	}
	write("long.csv", text)
	line(t, "score photos --ratings long.csv").want(t, statusFailed, "--trait-column asked")
	if got := line(t, "score photos --ratings long.csv --trait-column asked").want(t, statusDone).columns(); got["smile_score"] == nil || got["frown_rating"][0] == got["smile_rating"][0] {
		t.Errorf("got %v", got)
	}
}

func TestRatingsAreNoFeatures(t *testing.T) {
	t.Chdir(t.TempDir())
	random, text := testkit.Random(1), "id,a,b,age\n"
	for i := range 60 {
		age := ""
		if i < 40 {
			age = fmt.Sprint(random.Float64())
		}
		text += fmt.Sprintf("p%d,%f,%f,%s\n", i, random.Float64(), random.Float64(), age)
	}
	write("all.csv", text)
	run(t, "score", "all.csv", "--ratings", "all.csv", "--column", "age", "--save", "model").want(t, statusDone, `not taken as features: "age"`, "no better than their mean")
	mustRun(t, "predict", "model", "all.csv")
	write("sizes.csv", "image,width,height\np0,3,4\np1,5,6\n")
	run(t, "score", "sizes.csv", "--ratings", "all.csv", "--column", "age").want(t, statusFailed, "it lists images")
}
