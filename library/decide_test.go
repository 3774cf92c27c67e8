package library

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"

	"facefold/encoder"
	"facefold/internal/seq"
	"facefold/internal/testkit"
	"facefold/library/project"
)

// picksAndAlbums holds each item's place with each of its values.
func picksAndAlbums(t *testing.T, lib *Library) map[string]bool {
	all := map[string]bool{}
	for _, name := range []string{"pick", "album"} {
		for item, own := range testkit.Must(lib.Column(t.Context(), name)).Values() {
			for _, value := range own {
				all[fmt.Sprint(item, value)] = true
			}
		}
	}
	return all
}

// TestUndoRetracesAnyEdits compares the columns with plain sets, on the way forth and back.
func TestUndoRetracesAnyEdits(t *testing.T) {
	const photos = 3
	_, lib := withProject(t, photos)
	random := testkit.Random(1)
	values := map[project.Kind][]string{project.Picks: {project.Keep, project.Reject}, project.Albums: {"a", "b, c"}}
	states := []map[string]bool{{}}
	var changes []project.Change
	for turn := range 40 {
		kind := []project.Kind{project.Picks, project.Albums}[turn%2]
		want := maps.Clone(states[turn])
		edits := seq.Map(random.Perm(photos)[:1+random.IntN(photos)], func(item int) Edit {
			edit := Edit{ID: fmt.Sprintf("%03d.pgm", item), Value: values[kind][random.IntN(2)], Withdraw: random.IntN(3) == 0}
			for _, value := range values[kind] {
				if kind == project.Picks || value == edit.Value {
					delete(want, fmt.Sprint(item, value))
				}
			}
			if !edit.Withdraw {
				want[fmt.Sprint(item, edit.Value)] = true
			}
			return edit
		})
		changes, states = append(changes, testkit.Must(lib.Apply(t.Context(), kind, edits...))), append(states, want)
		if got := picksAndAlbums(t, lib); !maps.Equal(got, want) {
			t.Fatalf("%+v gave %v, want %v", edits, got, want)
		}
	}
	for turn, change := range slices.Backward(changes) {
		testkit.Must(0, lib.Projects()[0].Undo(t.Context(), change))
		if got := picksAndAlbums(t, lib); !maps.Equal(got, states[turn]) {
			t.Fatalf("undoing %+v gave %v, want %v", change, got, states[turn])
		}
	}
}

func TestAnUndoNeverOverrulesALaterDecision(t *testing.T) {
	folder, lib := withProject(t, 1)
	pick := func(value string, withdraw bool) project.Change {
		return testkit.Must(lib.Apply(t.Context(), project.Picks, Edit{"000.pgm", value, withdraw}))
	}
	earlier := []project.Change{pick(project.Keep, false), pick("", true)}
	pick(project.Reject, false)
	for _, change := range earlier {
		err := lib.Projects()[0].Undo(t.Context(), change)
		if got := columnOf(t, "pick", folder); !errors.Is(err, project.ErrChanged) || got != "[[reject]]" {
			t.Errorf("undoing %+v gave %v, and left %s", change, err, got)
		}
	}
}

func TestAProjectsEncoderServesWhereNoneIsAskedFor(t *testing.T) {
	t.Setenv("HF_HUB_OFFLINE", "1")
	folder := greyPhotos(t, 2)
	testkit.Must(Create(t.Context(), folder, project.Settings{Encoder: encoder.Pixels}, Options{}))
	for asked, want := range map[string]string{"": encoder.Pixels, encoder.SigLIP2Large: encoder.SigLIP2Large} {
		lib := testkit.Must(Open(t.Context(), []string{folder}, Options{Photos: encoder.Settings{Encoder: asked}}))
		if got := testkit.Must(lib.openEmbedder()).Settings.Encoder; got != want {
			t.Errorf("asked for %q, it takes %s", asked, got)
		}
	}
}
