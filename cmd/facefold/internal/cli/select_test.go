package cli

import (
	"fmt"
	"io/fs"
	"maps"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"facefold/internal/seq"
	"facefold/internal/testkit"
)

// shownIn is [filesIn] without the hidden files.
func shownIn(folder string) map[string]string {
	files := filesIn(folder)
	maps.DeleteFunc(files, func(name, _ string) bool { return strings.HasPrefix(name, ".") })
	return files
}

func TestCopyingReplacesNothingAndCanBeRepeated(t *testing.T) {
	inFolder(t, map[string]string{
		"photos/a/x.jpg": "1", "photos/a/X.CR2": "raw", "photos/a/x.xmp": "edits", "photos/a/x.jpg.xmp": "stars", "photos/a/x.txt": "other",
		"photos/b/x.jpg": "2", "photos/b/x.jpg.xmp": "more stars", "photos/c/y.jpg": "3", "best/y.jpg": "a person's own",
		"scores.csv": "id,score\na/x.jpg,3\nb/x.jpg,2\nc/y.jpg,1\n",
	})
	before, picking := fmt.Sprint(filesIn("photos")), []string{"select", "photos", "--scores", "scores.csv", "--top", "3", "--keep-duplicates"}
	want := map[string]string{"x.jpg": "1", "x.CR2": "raw", "x.xmp": "edits", "x.jpg.xmp": "stars", "x-2.jpg": "2", "x-2.jpg.xmp": "more stars", "y.jpg": "a person's own", "y-2.jpg": "3"}
	for _, said := range []string{"Put 7 files", "Put 0 files"} {
		run(t, append(picking, "--copy-to", "best")...).want(t, statusDone, said)
		if got := shownIn("best"); fmt.Sprint(got) != fmt.Sprint(want) {
			t.Fatalf("got %q, want %q", got, want)
		}
		run(t, append(picking, "--link-to", "links")...).want(t, statusDone, said)
		want["x.jpg.xmp"] = "changed in the copy"
		testkit.Must(0, os.WriteFile("best/x.jpg.xmp", []byte(want["x.jpg.xmp"]), 0o666))
	}
	if testkit.Must(os.Lstat("links/x.jpg")).Mode()&fs.ModeSymlink != 0 {
		run(t, append(picking, "--copy-to", "links", "--add")...).want(t, statusDone, "Put 7 files") // a link is no copy
	}
	if fmt.Sprint(filesIn("photos")) != before || filesIn("links")["x-2.jpg"] != "2" {
		t.Errorf("the originals are %q, and the links %q", filesIn("photos"), filesIn("links"))
	}
}

func TestEachClassOrPersonGetsAFolderInside(t *testing.T) {
	inFolder(t, map[string]string{
		"photos/a.jpg": "1", "photos/b.jpg": "2", "photos/c.jpg": "3",
		"people.csv":  "id,person,confidence\na.jpg#1,../Ann,0.9\na.jpg#2,con,0.8\nb.jpg,,0.1\nc.jpg,con,0.95\n",
		"classes.csv": "id,score,low,high,rating,note,probability\na.jpg,1,,,,,0.6\nb.jpg,2,,,,,0.7\nc.jpg,1,,,,,0.9\n",
	})
	mustRun(t, "select", "photos", "--scores", "people.csv", "--keep-duplicates", "--copy-to", "out")
	wantList(t, slices.Sorted(maps.Keys(shownIn("out"))), "_._Ann/a.jpg con_/a.jpg con_/c.jpg")
	got := mustRun(t, "select", "photos", "--scores", "classes.csv", "--keep-duplicates", "--top", "1").columns()
	wantList(t, append(got["id"], got["set"]...), "c.jpg b.jpg 1 2")
}

func TestStimulusSetsAreBalancedAndMatched(t *testing.T) {
	random, files := testkit.Random(1), map[string]string{"x.csv": "id,a,b\n", "scores.csv": "id,score\n", "by.csv": "Name;Sex;Age\n"}
	age, female := map[string]float64{}, map[string]float64{}
	for i := range 600 {
		id := fmt.Sprint("p", i)
		age[id], female[id] = float64(18+random.IntN(50)), float64(i%2)
		files["x.csv"] += fmt.Sprintf("%s,%d,1\n", id, i)
		files["scores.csv"] += fmt.Sprintf("%s,%f\n", id, female[id]-age[id]/15+random.NormFloat64())
		files["by.csv"] += fmt.Sprintf("%s;%s;%v\n", id, []string{"M", "F"}[i%2], age[id])
	}
	inFolder(t, files)
	picking := []string{"select", "x.csv", "--scores", "scores.csv", "--keep-duplicates", "--by", "by.csv", "--balance", "sex", "--match", "age"}
	got := run(t, append(picking, "--top", "20", "--bottom", "20")...).want(t, statusDone, "Sex=F", "Age").columns()
	difference := func(of map[string]float64) float64 {
		values := seq.Map(got["id"], func(id string) float64 { return of[id] })
		return stat.Mean(values[:20], nil) - stat.Mean(values[20:], nil)
	}
	if scores := numbersOf(got["score"]); difference(female) != 0 || math.Abs(difference(age)) > 1 || stat.Mean(scores[:20], nil)-stat.Mean(scores[20:], nil) < 3.5 || !slices.IsSorted(seq.Map(scores[:20], func(s float64) float64 { return -s })) {
		t.Errorf("the sets differ by %v in sex and %v in age; scores %v", difference(female), difference(age), scores)
	}
	run(t, append(picking, "--top", "400", "--bottom", "400")...).want(t, statusFailed, "ask for fewer")
}

func TestItemsUnlikeAnyRatedOneArePassedOver(t *testing.T) {
	const unlike = "unlike any rated item"
	inFolder(t, map[string]string{
		"x.csv":       "id,u,v\na,1,1\nb,2,1\nc,3,1\nd,4,1\ne,5,1\nf,6,1\n",
		"scores.csv":  strings.ReplaceAll("id,score,note\na,6,@\nb,5,\nc,4,@\nd,3,\ne,2,\nf,1,2 faces; @\n", "@", unlike),
		"traits.csv":  "id,kind_score,kind_note,wise_score,wise_note\na,2,,2," + unlike + "\nb,1,,1,\n",
		"classes.csv": "id,score,note,probability\na,cat," + unlike + ",0.5\nb,cat,,0.9\n",
		"far.csv":     "id,score,note\na,2," + unlike + "\nb,1," + unlike + "\n",
	})
	for _, c := range []struct{ flags, taken, said string }{
		{"scores.csv --top 1", "b", "1 item unlike"},
		{"scores.csv --top 2 --bottom 1", "b d e", "3 items unlike"},
		{"scores.csv --top 4", "b d e", "3 items unlike"},
		{"scores.csv --top 2 --keep-unlike", "a b", ""},
		{"scores.csv --top 6", "a b c d e f", ""},
		{"traits.csv --top 1 --column kind", "a", ""},
		{"traits.csv --top 1 --column wise", "b", "--keep-unlike"},
		{"classes.csv", "b", "1 item unlike"},
	} {
		got := line(t, "select x.csv --keep-duplicates --scores "+c.flags).want(t, statusDone, c.said)
		wantList(t, got.columns()["id"], c.taken)
	}
	line(t, "select x.csv --keep-duplicates --scores far.csv --top 1").want(t, statusFailed, "--keep-unlike")
}
