package tests

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// This file has the model and facefold's moves, and model_person_linux_test.go a person's.
// The model reads none of facefold's records. It compares the files before and after each process.

// world is a folder with photos/, the folder best/ that select fills, and tables.
type world struct {
	*user
	// marks counts the marks so far. Whatever a person makes holds a new one, so it can be found wherever it goes.
	marks int
	// discarded has the marks that the person has thrown away on purpose.
	discarded map[string]bool
	// edited has the content that the person gave to files in best/, and starred their stars in photos/.
	edited, starred map[string]string
	// touched has the marks of the photos whose copies select may withhold, or leave behind.
	touched map[string]bool
	// ranking has the names of the photos under photos/, the best first.
	ranking []string
	// tally counts what happened, to show that the test reaches it.
	tally map[string]int
}

func TestRerunsEditsAndKillsLoseNothingThatAPersonMade(t *testing.T) {
	stories := "8"
	if os.Getenv("FACEFOLD_TEST_SLOW") != "" {
		stories = "25"
	}
	if checks := flag.Lookup("rapid.checks"); checks.Value.String() == checks.DefValue {
		check(checks.Value.Set(stories))
		defer func() { check(checks.Value.Set(checks.DefValue)) }()
	}
	tally := map[string]int{}
	rapid.Check(t, func(r *rapid.T) {
		w := newWorld(t, r, tally)
		const rounds = 10
		for range rounds {
			for range rapid.IntRange(0, 3).Draw(r, "edits") {
				pickMove(r, w.personsMoves())(r)
			}
			pickMove(r, w.facefoldsMoves())(r)
		}
		w.selectPhotos(r, "--replace", never)
	})
	t.Log(tally)
}

type moves = map[string]func(*rapid.T)

func pickMove(r *rapid.T, all moves) func(*rapid.T) {
	name := pick(r, "move", slices.Sorted(maps.Keys(all)))
	return all[name]
}

func (w *world) facefoldsMoves() moves {
	return moves{
		"select":           func(r *rapid.T) { w.selectPhotos(r, pick(r, "flag", []string{"", "--add"}), moment(r)) },
		"select --replace": func(r *rapid.T) { w.selectPhotos(r, "--replace", moment(r)) },
		"stars":            func(r *rapid.T) { w.giveStars(r, moment(r)) },
		"stars, undone":    w.giveStarsAndUndo,
		"stars --undo":     func(r *rapid.T) { w.undo(r, moment(r)) },
	}
}

// moment draws after how many changes to the folders a process is killed.
func moment(r *rapid.T) int {
	return pick(r, "killed after", []int{never, never, never, never, never, never, 1, 3, 5, 8, 12, 17, 23, 30})
}

// step runs facefold, and checks what must hold after any run, killed or not.
func (w *world) step(r *rapid.T, killAfter int, line string) (ended ending, before, after files) {
	before = w.files()
	ended = w.runAndKill(killAfter, []string{".", "photos", "photos/trip", "best"}, line)
	after = w.files()
	r.Logf("facefold %s: status %d\n%s", line, ended.status, ended.stderr)
	w.tally["runs"]++
	if ended.status == killed && !maps.Equal(before, after) {
		w.tally["killed after a change"]++
	}
	left := after.marks()
	for mark, name := range before.marks() {
		if left[mark] == "" && !w.discarded[mark] {
			r.Fatalf("%s is lost; it was in %s", mark, name)
		}
	}
	for name, content := range w.edited {
		if after[name] != content {
			r.Fatalf("the person's %s has become %q", name, after[name])
		}
	}
	for name, stars := range w.starred {
		if got := starsIn(after[name]); got != stars {
			r.Fatalf("the person's %s stars in %s have become %q", stars, name, got)
		}
	}
	return ended, before, after
}

// stepWithTable is [world.step] for a command that also writes a table, which a person may have edited.
func (w *world) stepWithTable(r *rapid.T, killAfter int, line, table string) (ended ending, before, after files) {
	line += " --scores scores.csv -o " + table
	ended, before, after = w.step(r, killAfter, line)
	const refused = 2
	if ended.status != refused {
		return ended, before, after
	}
	if !markPattern.MatchString(before[table]) || !maps.Equal(before.visible(), after.visible()) {
		r.Fatalf("a run was refused for a table that nobody edited, or changed files first")
	}
	w.tally["edited tables refused"]++
	check(os.Rename(w.path(table), w.path(fmt.Sprint("notes", w.tally["runs"], ".csv"))))
	return w.step(r, killAfter, line)
}

func (w *world) selectPhotos(r *rapid.T, earlier string, killAfter int) {
	top := pick(r, "top", []int{2, 3, 5})
	way := pick(r, "way", []string{"--copy-to", "--copy-to", "--copy-to", "--copy-to", "--link-to"})
	line := fmt.Sprintf("select photos --top %d --keep-duplicates %s best %s", top, way, earlier)
	ended, before, after := w.stepWithTable(r, killAfter, line, "picks.csv")

	wantSame(r, "select changed the originals", before.in("photos"), after.in("photos"))
	originals := slices.Collect(maps.Values(after.in("photos")))
	for name, content := range after.in("best").visible() {
		if content != before[name] && !isLink(content) && !slices.Contains(originals, content) {
			r.Fatalf("%s is no whole copy of an original", name)
		}
	}
	switch {
	case ended.status == killed:
	case ended.status == 0:
		w.wantPicks(r, w.ranking[:top], earlier != "--add")
		if strings.Contains(ended.stderr, "ook back") {
			w.tally["runs that took picks back"]++
		}
	case earlier == "" && strings.Contains(ended.stderr, "--replace"):
		wantSame(r, "select stopped, but changed files", before.in("best").visible(), after.in("best").visible())
		w.tally["stops at earlier picks"]++
	default:
		r.Fatalf("select failed")
	}
}

// wantPicks checks that best/ has each pick once, and perhaps no other photo, but for those that the person touched.
func (w *world) wantPicks(r *rapid.T, picks []string, andNoOthers bool) {
	delivered := map[string]int{}
	for name := range w.files().in("best") {
		if isPhoto(name) {
			delivered[w.markOf(name)]++
		}
	}
	for _, name := range picks {
		mark := w.markOf("photos/" + name)
		if count := delivered[mark]; !w.touched[mark] && (count == 0 || count > 1 && andNoOthers) {
			r.Fatalf("best/ has the pick %s %d times", name, count)
		}
		delete(delivered, mark)
	}
	for mark := range delivered {
		if andNoOthers && mark != "" && !w.touched[mark] {
			r.Fatalf("best/ still has the earlier pick %s", mark)
		}
	}
}

// giveStars also returns the files as they were before.
func (w *world) giveStars(r *rapid.T, killAfter int) (ending, files) {
	ended, before, after := w.stepWithTable(r, killAfter, "stars photos", "stars.csv")
	w.wantOnlySidecarsChanged(r, ended, before, after)
	for _, name := range w.ranking {
		sidecars := after["photos/"+name+".xmp"] + after[stem("photos/"+name)+".xmp"]
		if ended.status == 0 && starsIn(sidecars) == "" {
			r.Fatalf("%s has no stars", name)
		}
	}
	return ended, before
}

func (w *world) undo(r *rapid.T, killAfter int) ending {
	ended, before, after := w.step(r, killAfter, "stars photos --undo")
	w.wantOnlySidecarsChanged(r, ended, before, after)
	for name := range before.in("photos").visible() {
		if _, stays := after[name]; !stays {
			w.touch(name) // the copy of this sidecar is now the last
		}
	}
	return ended
}

// giveStarsAndUndo kills the run, or the undoing, or both or neither.
func (w *world) giveStarsAndUndo(r *rapid.T) {
	w.rescore(r)
	run, before := w.giveStars(r, moment(r))
	want := before.in("photos")
	isRestored := func() bool { return maps.Equal(want.visible(), w.files().in("photos").visible()) }
	if isRestored() {
		return // the run changed nothing, so --undo would be about an earlier one
	}
	touched := maps.Clone(w.touched)
	undoing := w.undo(r, moment(r))
	if undoing.status == killed && !isRestored() {
		w.undo(r, never)
	}
	w.touched = touched // select never saw these sidecars
	after := w.files().in("photos")
	wantSame(r, "--undo did not restore the files", want.visible(), after.visible())
	for name := range after {
		if _, wasThere := want[name]; !wasThere && run.status == 0 && undoing.status == 0 {
			r.Fatalf("--undo left %s", name)
		}
	}
	w.tally["runs undone"]++
}

func (w *world) wantOnlySidecarsChanged(r *rapid.T, ended ending, before, after files) {
	if ended.status != 0 && ended.status != killed {
		r.Fatalf("stars failed")
	}
	wantSame(r, "stars changed the picks", before.in("best"), after.in("best"))
	for _, name := range differences(before.in("photos").visible(), after.in("photos").visible()) {
		content, exists := after[name]
		if path.Ext(name) != ".xmp" || exists && !strings.Contains(content, "</x:xmpmeta>") {
			r.Fatalf("%s has changed, and is no whole sidecar", name)
		}
		for _, mark := range markPattern.FindAllString(before[name], -1) {
			// A new sidecar starts as a copy of the photo's other one, so its marks may be there too.
			if !strings.Contains(content, mark) && (exists || after.in("photos").marks()[mark] == "") {
				r.Fatalf("%s has lost %s", name, mark)
			}
		}
	}
}

var starsPattern = regexp.MustCompile(`xmp:Rating="(\d)"`)

func starsIn(sidecar string) string {
	if found := starsPattern.FindStringSubmatch(sidecar); found != nil {
		return found[1]
	}
	return ""
}

func wantSame(r *rapid.T, fault string, want, got files) {
	if names := differences(want, got); names != nil {
		r.Fatalf("%s: %q", fault, names)
	}
}
