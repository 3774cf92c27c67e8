package cli

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"facefold/internal/seq"
	"facefold/internal/testkit"
	"facefold/matrix"
)

func pairsIn(o outcome) []string {
	columns := o.columns()
	return seq.Tabulate(len(columns["id"]), func(i int) string { return columns["id"][i] + "=" + columns["other"][i] })
}

func TestLeaksBetweenPhotosShardsAndFeatures(t *testing.T) {
	files := copiesOfOne()
	var train []testkit.Member
	test := map[string]string{"test/same.jpg": files["photos/other1.jpg"], "test/twice.jpg": files["photos/other1.jpg"]}
	for name, content := range files {
		if name = strings.TrimPrefix(name, "photos/"); name == "b.jpg" || name == "other0.jpg" {
			test["test/"+name] = content
		} else {
			train = append(train, testkit.Member{Name: name, Content: content})
		}
	}
	inFolder(t, test)
	testkit.WriteArchive(t, "train.tar", train...)
	found := withPixels(t, "duplicates test --against train.tar").want(t, statusDone, "3 of 4 items", "their photos")
	got := pairsIn(found)
	wantList(t, seq.Distinct(got), "b.jpg=a.jpg b.jpg=c.jpg same.jpg=other1.jpg twice.jpg=other1.jpg")
	got = pairsIn(withPixels(t, "duplicates train.tar --against test --likeness 1").want(t, statusDone))
	wantList(t, got, "other1.jpg=same.jpg other1.jpg=twice.jpg")

	// The photos are embedded as the file records, on whichever side it is.
	withPixels(t, "embed train.tar -o train.npz").want(t, statusDone)
	if got := pairsIn(mustRun(t, "duplicates", "test", "--against", "train.npz")); !slices.Contains(got, "b.jpg=a.jpg") {
		t.Errorf("against features: %q", got)
	}
	if got := pairsIn(mustRun(t, "duplicates", "train.npz", "--against", "test")); !slices.Contains(got, "a.jpg=b.jpg") {
		t.Errorf("of features: %q", got)
	}
	run(t, "duplicates", "test", "--against", "train.npz", "-o", "train.npz").want(t, statusUsage)
}

// A shell spreads train-*.tar into several words, and none of them may pass for a part of the test set.
func TestAllTheInputsAfterAgainstAreTheOtherSet(t *testing.T) {
	files := copiesOfOne()
	inFolder(t, map[string]string{
		"test/a.jpg":   files["photos/other1.jpg"],
		"train0/b.jpg": files["photos/other0.jpg"],
		"train1/c.jpg": files["photos/other1.jpg"],
	})
	found := withPixels(t, "duplicates test --against train0 train1").want(t, statusDone, "1 of 1 item")
	wantList(t, pairsIn(found), "a.jpg=train1/c.jpg")
}

// writeRows adds a column that lies far from zero, and further in each row.
func writeRows(name string, x matrix.F32, times []int) {
	var text strings.Builder
	text.WriteString("id,big")
	for j := range x.Cols {
		fmt.Fprintf(&text, ",x%d", j)
	}
	for i := range x.Rows {
		fmt.Fprintf(&text, "\n%s%d,%d", name[:2], i, 1e12+times[i])
		for _, value := range x.Row(i) {
			fmt.Fprint(&text, ",", value)
		}
	}
	testkit.Must(0, os.WriteFile(name, []byte(text.String()), 0o666))
}

func TestLikenessMovesTheThreshold(t *testing.T) {
	t.Chdir(t.TempDir())
	random := testkit.Random(1)
	train, test := testkit.Normal[float32](random, 300, 40), testkit.Normal[float32](random, 20, 40)
	for row, noise := range []float32{0, 0.1, 0.9} {
		for j, value := range train.Row(row) {
			test.Set(row, j, value+noise*test.At(row, j))
		}
	}
	writeRows("train.csv", train, seq.UpTo(300))
	writeRows("test.csv", test, seq.UpTo(20))
	for flags, want := range map[string]string{
		"":                 "te0=tr0 te1=tr1",
		"--likeness 0.99":  "te0=tr0",
		"--likeness 0.275": "te0=tr0 te1=tr1 te2=tr2",
	} {
		wantList(t, pairsIn(mustRun(t, strings.Fields("duplicates test.csv --against train.csv "+flags)...)), want)
		sets := mustRun(t, strings.Fields("duplicates test.csv train.csv "+flags)...).columns()["id"]
		wantList(t, seq.Distinct(sets), strings.Join(seq.Distinct(strings.Fields(strings.ReplaceAll(want, "=", " "))), " "))
	}
	writeRows("one.csv", test.Slice(1, 2), []int{1})
	wantList(t, pairsIn(mustRun(t, "duplicates", "train.csv", "--against", "one.csv")), "tr1=on0")
	wantList(t, pairsIn(mustRun(t, "duplicates", "one.csv", "--against", "one.csv")), "on0=on0")
	narrow := testkit.File(t, "narrow.csv", "id,a\np,1.5\nq,2.5\n")
	run(t, "duplicates", narrow, "--against", "train.csv").want(t, statusFailed, "narrow.csv")
	run(t, "duplicates", "test.csv", "--likeness", "90").want(t, statusUsage, "--likeness")
}
