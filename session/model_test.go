package session

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"facefold/internal/seq"
	"facefold/internal/testkit"
	"facefold/ratings"
)

// world is what the file must hold, kept apart from the session: the ratings of each photo, in no order.
type world struct {
	t      *testing.T
	runs   [2]*desk
	path   string
	want   map[string][]string
	done   [2][]step
	edited map[string]bool
	saves  int
	copy   []byte // what a spreadsheet has open
}

type step struct {
	change Change
	id     string
	from   []string
	to     []string
}

// onDisk reads the file with no help from the product.
func (w *world) onDisk() map[string][]string {
	got := map[string][]string{}
	text, _ := os.ReadFile(w.path)
	for _, line := range strings.Split(string(text), "\n")[1:] {
		if cells := strings.Split(line, ","); len(cells) > 1 && cells[1] != "" {
			got[cells[0]] = append(got[cells[0]], cells[1])
		}
	}
	return got
}

func spelled(ratings map[string][]string) string {
	var all []string
	for id, values := range ratings {
		all = append(all, seq.Map(values, func(value string) string { return id + "=" + value })...)
	}
	slices.Sort(all)
	return strings.Join(all, " ")
}

func (w *world) actions() map[string]func(*rapid.T) {
	run, item, value := rapid.IntRange(0, 1), rapid.IntRange(0, 3), rapid.SampledFrom([]string{"1", "2", "3"})
	did := func(r int, change Change, id string, from, to []string) {
		w.done[r] = append(w.done[r], step{change, id, from, to})
		w.want[id] = append(without(w.want[id], from), to...)
	}
	return map[string]func(*rapid.T){
		"rate": func(t *rapid.T) {
			r, i, v := run.Draw(t, "run"), item.Draw(t, "item"), value.Draw(t, "value")
			change := testkit.Must(w.runs[r].Answer(Card{i, i}, v))
			did(r, change, w.runs[r].items[i].ID, nil, []string{v})
		},
		"correct": func(t *rapid.T) {
			r, i, v := run.Draw(t, "run"), item.Draw(t, "item"), rapid.SampledFrom([]string{"", "4"}).Draw(t, "value")
			id := w.runs[r].items[i].ID
			from, to := w.onDisk()[id], []string(nil)
			if v != "" {
				to = []string{v}
			}
			change := testkit.Must(w.runs[r].Correct(i, v))
			did(r, change, id, from, to)
		},
		"undo": func(t *rapid.T) {
			r := run.Draw(t, "run")
			if len(w.done[r]) == 0 {
				t.Skip()
			}
			last := w.done[r][len(w.done[r])-1]
			w.done[r] = w.done[r][:len(w.done[r])-1]
			err, stands := w.runs[r].Apply(last.change.Undone()), len(without(last.to, w.want[last.id])) == 0
			if stands && err == nil {
				w.want[last.id] = append(without(w.want[last.id], last.to), last.from...)
			} else if stands || !errors.Is(err, ratings.ErrChanged) {
				t.Fatalf("undoing %+v: %v", last, err)
			}
		},
		"edit the file": func(t *rapid.T) {
			if text, err := os.ReadFile(w.path); err == nil {
				w.save([]byte(strings.Replace(string(text), ","+value.Draw(t, "value"), ",5", 1)))
				for id, values := range w.want {
					w.edited[id] = w.edited[id] || slices.Contains(values, "5")
				}
			}
		},
		"open a spreadsheet": func(*rapid.T) { w.copy, _ = os.ReadFile(w.path) },
		"save it, and restore": func(t *rapid.T) {
			if w.copy == nil {
				t.Skip()
			}
			r := run.Draw(t, "run")
			testkit.Must(0, w.runs[r].Settle(false))
			before, edited := w.want, w.edited
			w.save(w.copy)
			if rapid.Bool().Draw(t, "restart") {
				w.restart(r)
			}
			testkit.Must(0, w.runs[r].Settle(true))
			w.want = w.onDisk()
			for _, item := range w.runs[r].items {
				// What was typed into the file stands, and no journal knows of it.
				if got := w.want[item.ID]; !edited[item.ID] && fmt.Sprint(sorted(got)) != fmt.Sprint(sorted(before[item.ID])) {
					t.Fatalf("%s had %v, and now it has %v", item.ID, before[item.ID], got)
				}
			}
		},
		"rate in the middle of a save": func(t *rapid.T) {
			text, err := os.ReadFile(w.path)
			if err != nil {
				t.Skip()
			}
			r, i, v := run.Draw(t, "run"), item.Draw(t, "item"), value.Draw(t, "value")
			w.runs[r].Status("")
			written := bytes.TrimRight(text[:rapid.IntRange(0, len(text)-1).Draw(t, "written")], "\n")
			testkit.Must(0, os.WriteFile(w.path, written, 0o666))
			change := testkit.Must(w.runs[r].Answer(Card{i, i}, v))
			w.save(text)
			did(r, change, w.runs[r].items[i].ID, nil, []string{v})
			w.runs[r].Status("")
		},
		"kill": func(t *rapid.T) { w.restart(run.Draw(t, "run")) },
		"": func(t *rapid.T) {
			if got, want := spelled(w.onDisk()), spelled(w.want); got != want {
				t.Fatalf("the file has %s, want %s", got, want)
			}
			if got, want := w.runs[1].Status("").Given, len(strings.Fields(spelled(w.want))); got != want {
				t.Fatalf("the page counts %d of %d", got, want)
			}
		},
	}
}

func (w *world) restart(run int) { w.runs[run], w.done[run] = deskOn(w.t, w.path, 4, onScale), nil }

func sorted(values []string) []string { return slices.Sorted(slices.Values(values)) }

// without takes each of some values out of a list once.
func without(list, values []string) []string {
	list = slices.Clone(list)
	for _, value := range values {
		if at := slices.Index(list, value); at >= 0 {
			list = slices.Delete(list, at, at+1)
		}
	}
	return list
}

// save replaces the file as a spreadsheet does.
func (w *world) save(text []byte) {
	w.saves++
	long := time.Unix(int64(w.saves), 0) // ago, so that no run waits to see whether more will come
	temporary := w.path + "~"
	testkit.Must(0, errors.Join(os.WriteFile(temporary, text, 0o666), os.Chtimes(temporary, long, long)))
	testkit.Must(0, os.Rename(temporary, w.path))
	w.want = w.onDisk()
}

func TestNoConfirmedRatingIsEverLostOrChanged(t *testing.T) {
	folder, count := t.TempDir(), 0
	rapid.Check(t, func(r *rapid.T) {
		count++
		w := &world{t: t, path: fmt.Sprintf("%s/%d.csv", folder, count), want: map[string][]string{}}
		w.edited = map[string]bool{}
		w.runs = [2]*desk{deskOn(t, w.path, 4, onScale), deskOn(t, w.path, 4, onScale)}
		r.Repeat(w.actions())
	})
}
