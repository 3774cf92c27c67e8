package outputs

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"facefold/internal/cache"
	"facefold/internal/testkit"
)

// inEmptyFolder returns a plan for keep.csv there, with nothing on record.
func inEmptyFolder(t *testing.T) Plan {
	t.Setenv("FACEFOLD_CACHE", t.TempDir())
	t.Chdir(t.TempDir())
	return planFor("keep.csv")
}

func planFor(path string) Plan { return Plan{Files: []File{{"--output", path, Duplicates}}} }

// version returns one of many tables with the same columns.
func version(number int) string { return fmt.Sprintf("id,set,keep\na.jpg,%d,true\n", number) }

// edit saves keep.csv as a person would.
func edit(text string) { testkit.Must(0, os.WriteFile("keep.csv", []byte(text), 0o666)) }

func read(path string) string { return string(testkit.Must(os.ReadFile(path))) }

// run does what a task does, with meanwhile in place of the work.
func run(t *testing.T, p Plan, result string, meanwhile ...func()) (Saved, error) {
	if err := p.Check(t.Context()); err != nil {
		return Saved{}, err
	}
	return p.Save(p.Files[0].Path, func(staged string) error {
		for _, do := range meanwhile {
			do()
		}
		return os.WriteFile(staged, []byte(result), 0o666)
	})
}

func wantFiles(t *testing.T, want map[string]string) {
	t.Helper()
	got := map[string]string{}
	for _, file := range testkit.Must(os.ReadDir(".")) {
		got[file.Name()] = read(file.Name())
	}
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("the folder holds %q, want %q", got, want)
	}
}

func wantError(t *testing.T, err error, phrase string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), phrase) {
		t.Errorf("got %v, want %q", err, phrase)
	}
}

func TestAnEditDuringTheWorkStays(t *testing.T) {
	plan := inEmptyFolder(t)
	testkit.Must(run(t, plan, version(1)))
	_, err := run(t, plan, version(2), func() { edit(version(9)) })
	wantError(t, err, "has been changed since facefold wrote it, so it stays, and the new result is in keep.csv.new")
	wantFiles(t, map[string]string{"keep.csv": version(9), "keep.csv.new": version(2)})

	testkit.Must(0, os.Rename("keep.csv.new", "keep.csv"))
	testkit.Must(run(t, plan, version(3)))
	wantFiles(t, map[string]string{"keep.csv": version(3)})
}

func TestAFileThatAppearsDuringTheWorkStays(t *testing.T) {
	_, err := run(t, inEmptyFolder(t), version(1), func() { edit("my notes") })
	wantError(t, err, "is not on record")
	wantFiles(t, map[string]string{"keep.csv": "my notes", "keep.csv.new": version(1)})
}

func TestATableWithAColumnOfAPersonsStays(t *testing.T) {
	plan := inEmptyFolder(t)
	const mine = "id,set,keep,comment\na.jpg,1,true,sharper\n"
	edit(mine)
	_, err := run(t, plan, version(1))
	wantError(t, err, "has other columns")
	wantFiles(t, map[string]string{"keep.csv": mine, "keep.csv.new": version(1)})

	plan.Force = true
	testkit.Must(run(t, plan, version(1)))
	plan.Force = false
	testkit.Must(run(t, plan, version(2)))
}

func TestAKillAtAnyStepOfASaveLeavesARerunFree(t *testing.T) {
	for _, wasRenamed := range []bool{false, true} {
		plan := inEmptyFolder(t)
		edit(version(0)) // from another machine
		// The killed run did these steps of [Plan.Save], and never recorded the place.
		staged := testkit.File(t, "staged.csv", version(1))
		testkit.Must(plan.Files[0].makeWayFor(staged))
		testkit.Must(0, testkit.Must(entryFor(staged, Duplicates)).add())
		if wasRenamed {
			edit(version(1))
		}
		testkit.Must(run(t, plan, version(2)))
		wantFiles(t, map[string]string{"keep.csv": version(2), "keep.csv.bak": version(0)})
	}
}

func TestRunsAtOnceKnowEachOthersResults(t *testing.T) {
	plan := inEmptyFolder(t)
	edit(version(-1))
	var runs sync.WaitGroup
	for worker := range 4 {
		runs.Go(func() {
			for round := range 10 {
				if _, err := run(t, plan, version(10*worker+round)); err != nil {
					t.Error(err)
				}
			}
		})
	}
	runs.Wait()
	// Runs that meet at the unknown file may make a spare backup, but the first holds that file.
	if got := read("keep.csv.bak"); got != version(-1) {
		t.Errorf("the backup holds %q", got)
	}
}

func TestWithoutARecordEachOldTableIsBackedUp(t *testing.T) {
	plan := inEmptyFolder(t)
	t.Setenv("FACEFOLD_CACHE", testkit.File(t, "no folder", ""))
	for _, number := range []int{1, 1, 2, 3} {
		if saved := testkit.Must(run(t, plan, version(number))); saved.Unrecorded == nil {
			t.Error("the failure to record went unsaid")
		}
		testkit.Must(0, os.Chmod("keep.csv", 0o600))
	}
	wantFiles(t, map[string]string{"keep.csv": version(3), "keep.csv.bak": version(1), "keep.csv.2.bak": version(2)})
	if mode := testkit.Must(os.Stat("keep.csv.bak")).Mode(); mode != 0o600 && runtime.GOOS != "windows" {
		t.Errorf("the backup of a private file has the permissions %v", mode)
	}
}

func TestAnEditIsKnownByAnyPathToTheFile(t *testing.T) {
	testkit.Must(run(t, inEmptyFolder(t), version(1)))
	edit(version(9))
	paths := []string{testkit.Must(filepath.Abs("keep.csv"))}
	if os.Symlink("keep.csv", "link.csv") == nil && runtime.GOOS != "windows" {
		paths = append(paths, "link.csv")
	}
	for _, path := range paths {
		wantError(t, planFor(path).Check(t.Context()), "has been changed")
	}
}

func TestTheRecordForgetsItsOldestEntries(t *testing.T) {
	plan := inEmptyFolder(t)
	testkit.Must(run(t, plan, version(1)))
	folder, files := listRecord()
	longAgo := time.Now().Add(-time.Hour)
	for _, file := range files {
		testkit.Must(0, os.Chtimes(filepath.Join(folder, file.Name()), longAgo, longAgo))
	}
	for i := range mostEntries {
		testkit.Must(0, entry{nowhere, int64(i), "0", Plot}.add())
	}
	oldest := testkit.Must(cache.Results.Path(entry{nowhere, 0, "0", Plot}.name()))
	testkit.Must(0, os.Chtimes(oldest, longAgo, longAgo))

	testkit.Must(run(t, plan, version(1))) // which makes its entries new again
	record := readRecord()
	if _, err := os.Stat(oldest); err == nil || len(record) != keptEntries {
		t.Errorf("%d entries are left; the oldest: %v", len(record), err)
	}
	if !slices.ContainsFunc(record, func(e entry) bool { return e.place == placeOf("keep.csv") }) {
		t.Error("the newest result is forgotten")
	}
}
