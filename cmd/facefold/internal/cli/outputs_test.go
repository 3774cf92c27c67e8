package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"facefold/internal/drawn"
	"facefold/internal/testkit"
)

const rated = " photos --ratings ratings.csv --method ridge "

// outputOf returns the last word of a command.
func outputOf(command string) string { return command[strings.LastIndex(command, " ")+1:] }

// wantRefusal runs a command that must stop before its work, and leave its output as it is.
func wantRefusal(t *testing.T, command, phrase string) {
	t.Helper()
	before := content(outputOf(command))
	line(t, command).want(t, statusUsage, phrase, "--force")
	if content(outputOf(command)) != before {
		t.Errorf("%s changed the file", command)
	}
}

// inProjectWithEverything adds to [inProject] all that some command needs.
func inProjectWithEverything(t *testing.T) {
	faces := inProject(t)
	for seed, name := range []string{"ann", "bob", "cy"} {
		testkit.Must(0, drawn.Save("people/"+name, drawn.Faces(3, uint64(seed+2)), 64))
	}
	rows := strings.Split(strings.TrimSpace(string(drawn.Ratings(faces))), "\n")[1:]
	write("raters.csv", "id,rating,rater\n"+strings.Join(rows, ",a\n")+",a\n"+strings.Join(rows, ",b\n")+",b\n")
	line(t, "enroll gallery people").want(t, statusDone)
	line(t, "score"+rated+"-o scores.csv --save model").want(t, statusDone)
}

func TestEachSortOfOutputIsKnownByTheRecord(t *testing.T) {
	inProjectWithEverything(t)
	const chosen = "select photos --scores scores.csv --top 3 --bottom 3 "
	tables := []string{
		"score" + rated + "-o s.csv",
		"score" + rated + "-o s.xlsx",
		"score" + rated + "-o s.parquet",
		"score" + rated + "--bom -o s.tsv",
		"predict model photos -o p.jsonl",
		"suggest photos -o list.txt",
		"suggest photos --pairs -o pairs",
		"audit" + rated + "-o audit.csv",
		"raters photos --ratings raters.csv -o conduct.csv",
		"evaluate" + rated + "-o e.csv",
		"evaluate people --identify --by folder --repeats 1 -o i.csv",
		"explain" + rated + "--by ratings.csv -o factors.csv",
		"explain" + rated + "--item face025.jpg -o item.csv",
		"identify gallery photos -o who.csv",
		"people photos -o groups.csv",
		"duplicates photos -o copies.csv",
		chosen + "-o best.csv",
		chosen + "--by ratings.csv --match rating --balance-table balance.csv",
		"stars photos --scores scores.csv -o stars.csv",
		"embed photos -o f.npz",
		"embed photos -o f.parquet",
		"embed photos -o f.csv",
	}
	others := []string{
		"score" + rated + "--save m",
		"score" + rated + "--summary s.json",
		"score" + rated + "--report s.html",
		"predict model photos --report p.html",
		"people photos --report g.html",
		"audit" + rated + "--corrected corrected.csv",
		"entropy photos --plot e.svg",
		"evaluate" + rated + "--plot v.png",
	}
	for i, command := range append(tables, others...) {
		path := outputOf(command)
		line(t, command).want(t, statusDone)
		result := content(path)

		write(path, result+"\n")
		wantRefusal(t, command, "has been changed")

		write(path, result) // as a copy is: the same bytes, at another time
		line(t, command).want(t, statusDone)
		if _, err := os.Stat(path + ".bak"); err == nil {
			t.Errorf("%s backed up an unchanged result", command)
		}

		result = content(path)
		testkit.Must(0, os.RemoveAll(filepath.Join(os.Getenv("FACEFOLD_CACHE"), "facefold-results")))
		if i >= len(tables) {
			wantRefusal(t, command, "is not on record")
			continue
		}
		line(t, command).want(t, statusDone, "copied to "+path+".bak")
		if content(path+".bak") != result {
			t.Errorf("%s: the backup differs", command)
		}
	}
}

func TestAHandEditStopsTheRun(t *testing.T) {
	inProject(t)
	write("photos/zcopy.jpg", content("photos/face000.jpg"))
	score, people, duplicates := "score"+rated+"-o s.csv", "people photos -o p.csv", "duplicates photos -o d.csv"
	withoutLastRow := func(text string) string { return text[:strings.LastIndex(text[:len(text)-1], "\n")+1] }
	for _, edit := range []struct {
		name, command string
		change        func(string) string
	}{
		{"a typed rating", score, func(text string) string { return strings.Replace(text, ",,", ",4,", 1) }},
		{"a deleted row", score, withoutLastRow},
		{"a spreadsheet's save", score, strings.NewReplacer("\n", "\r\n", ",", ";").Replace},
		{"merged people", people, strings.NewReplacer("person-02", "person-01", ".jpg,,", ".jpg,person-01,").Replace},
		{"swapped keep", duplicates, strings.NewReplacer("true", "false", "false", "true").Replace},
	} {
		path := outputOf(edit.command)
		line(t, edit.command+" --force").want(t, statusDone)
		edited := edit.change(content(path))
		if edited == content(path) {
			t.Fatalf("%s changed nothing in\n%s", edit.name, edited)
		}
		before := testkit.Must(os.Stat(path)).ModTime()
		write(path, edited)
		testkit.Must(0, os.Chtimes(path, before, before))
		mustRun(t, "cache", "clear")
		wantRefusal(t, edit.command, "has been changed")

		other := strings.ReplaceAll(edit.name, " ", "-") + ".csv"
		write(other, edited)
		line(t, strings.TrimSuffix(edit.command, path)+other).want(t, statusDone, other+".bak")
		if content(other+".bak") != edited {
			t.Errorf("%s under another name is lost", edit.name)
		}
	}
}

func TestNothingThatAPersonMadeIsReplaced(t *testing.T) {
	inProjectWithEverything(t)
	write("filled.csv", "id\nface000.jpg,3\n")
	write("photo.png", content("photos/face000.jpg"))
	write("locked.csv", content("scores.csv"))
	testkit.Must(0, os.Chmod("locked.csv", 0o444))
	write("mine.csv", content("ratings.csv"))
	for command, phrase := range map[string]string{
		"suggest photos -o ratings.csv":                   "is not on record",
		"predict model photos -o ratings.csv":             "is not on record",
		"embed photos -o ratings.csv":                     "is not on record",
		"stars photos --scores scores.csv -o ratings.csv": "is not on record",
		"suggest photos -o filled.csv":                    "is not on record",
		"entropy photos --plot photo.png":                 "is not on record",
		"score" + rated + "--save gallery":                "is not on record",
		"audit" + rated + "--corrected mine.csv":          "is not on record",
		"suggest photos -o scores.csv":                    "is an earlier table of scores",
		"score" + rated + "--summary model":               "is an earlier model",
		"score" + rated + "-o locked.csv":                 "is read-only",
	} {
		wantRefusal(t, command, phrase)
	}
	line(t, "enroll model people").want(t, statusFailed, "not a gallery")
	line(t, "score"+rated+"--save photo.png --force").want(t, statusDone)
	line(t, "score"+rated+"-o ratings.csv --force").want(t, statusUsage, "also an input")
}
