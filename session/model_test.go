package session

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"facefold/internal/seq"
	"facefold/internal/testkit"
	"facefold/table"
)

// world is what the file must hold, kept apart from the session: the ratings of each photo, in no order.
type world struct {
	t    *testing.T
	runs [2]*desk
	path string
	want map[string][]string
	done [2][]step
	copy []byte // what a spreadsheet has open
}

type step struct {
	action Action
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
	did := func(r int, id string, from, to []string) {
		w.done[r] = append(w.done[r], step{Action{Number: w.runs[r].count}, id, from, to})
		w.want[id] = append(without(w.want[id], from), to...)
	}
	return map[string]func(*rapid.T){
		"rate": func(t *rapid.T) {
			r, i, v := run.Draw(t, "run"), item.Draw(t, "item"), value.Draw(t, "value")
			testkit.Must(0, w.runs[r].Answer(w.runs[r].next(), Card{i, i}, v, 0))
			did(r, w.runs[r].items[i].ID, nil, []string{v})
		},
		"correct": func(t *rapid.T) {
			r, i, v := run.Draw(t, "run"), item.Draw(t, "item"), rapid.SampledFrom([]string{"", "4"}).Draw(t, "value")
			id := w.runs[r].items[i].ID
			from, to := w.onDisk()[id], []string(nil)
			if v != "" {
				from, to = from[:min(len(from), 1)], []string{v}
			}
			testkit.Must(0, w.runs[r].Correct(w.runs[r].next(), i, v))
			did(r, id, from, to)
		},
		"undo": func(t *rapid.T) {
			r := run.Draw(t, "run")
			if len(w.done[r]) == 0 {
				t.Skip()
			}
			last := w.done[r][len(w.done[r])-1]
			w.done[r] = w.done[r][:len(w.done[r])-1]
			err, stands := w.runs[r].Undo(last.action), len(without(last.to, w.want[last.id])) == 0
			if stands && err == nil {
				w.want[last.id] = append(without(w.want[last.id], last.to), last.from...)
			} else if stands || !errors.Is(err, table.ErrChanged) {
				t.Fatalf("undoing %+v: %v", last, err)
			}
		},
		"edit the file": func(t *rapid.T) {
			if text, err := os.ReadFile(w.path); err == nil {
				w.save([]byte(strings.Replace(string(text), ","+value.Draw(t, "value"), ",5", 1)))
			}
		},
		"open a spreadsheet": func(*rapid.T) { w.copy, _ = os.ReadFile(w.path) },
		"save it, and restore": func(t *rapid.T) {
			if w.copy == nil {
				t.Skip()
			}
			d, before := w.runs[0], w.want
			d.Status("")
			testkit.Must(0, d.Settle(false))
			w.save(w.copy)
			saved := w.want
			d.Status("")
			testkit.Must(0, d.Settle(true))
			w.want = w.onDisk()
			for id, values := range before {
				if got := w.want[id]; len(got) != max(len(values), len(saved[id])) || len(without(got, slices.Concat(values, saved[id]))) > 0 {
					t.Fatalf("%s had %v, the spreadsheet %v, and now it has %v", id, values, saved[id], got)
				}
			}
		},
		"kill": func(t *rapid.T) { // a session keeps nothing but its file
			r := run.Draw(t, "run")
			w.runs[r], w.done[r] = deskOn(w.t, w.path, 4, onScale), nil
		},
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

// save replaces the file as a spreadsheet does.
func (w *world) save(text []byte) {
	testkit.Must(0, errors.Join(os.WriteFile(w.path+"~", text, 0o666), os.Rename(w.path+"~", w.path)))
	w.want = w.onDisk()
}

func TestNoConfirmedRatingIsEverLostOrChanged(t *testing.T) {
	folder, count := t.TempDir(), 0
	rapid.Check(t, func(r *rapid.T) {
		count++
		w := &world{t: t, path: fmt.Sprintf("%s/%d.csv", folder, count), want: map[string][]string{}}
		w.runs = [2]*desk{deskOn(t, w.path, 4, onScale), deskOn(t, w.path, 4, onScale)}
		r.Repeat(w.actions())
	})
}
