package delivery

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"facefold/internal/testkit"
)

func save(path, content string) { testkit.Must(0, os.WriteFile(path, []byte(content), 0o666)) }

// shownIn returns the content of each file under a folder that is not hidden.
func shownIn(folder string) map[string]string {
	files := map[string]string{}
	testkit.Must(0, fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasPrefix(name, ".") {
			files[name] = string(testkit.Must(os.ReadFile(filepath.Join(folder, name))))
		}
		return err
	}))
	return files
}

// replacing asks for the named photos, such as "a b", in a subfolder.
func replacing(folder, names string) Request {
	r := Request{Folder: folder, Earlier: TakeBack, Inputs: []string{"photos"}}
	for name := range strings.FieldsSeq(names) {
		r.Picks = append(r.Picks, Pick{Path: filepath.Join("photos", name+".jpg"), Subfolder: "top"})
	}
	return r
}

// watched calls a function whenever a run asks whether to go on, which it does before each step.
type watched struct {
	context.Context
	look func()
}

func (w watched) Err() error {
	w.look()
	return nil
}

func TestARunThatEndsAtAnyStepCanBeFinishedOrUndone(t *testing.T) {
	t.Chdir(t.TempDir())
	testkit.Must(0, os.Mkdir("photos", 0o777))
	for _, name := range strings.Fields("a.jpg a.xmp b.jpg b.xmp c.jpg c.xmp d.jpg") {
		save("photos/"+name, name)
	}
	testkit.Must(Deliver(t.Context(), replacing("best", "a b d")))
	save("photos/b.xmp", "new stars")
	first := shownIn("best")
	first["top/b.xmp"] = "new stars"

	var states []string
	keepState := func() {
		state := fmt.Sprint("state", len(states))
		testkit.Must(0, os.CopyFS(state, os.DirFS("best")))
		states = append(states, state)
	}
	testkit.Must(Deliver(watched{t.Context(), keepState}, replacing("best", "b c")))
	second := shownIn("best")
	if len(second) != 4 || second["top/b.xmp"] != "new stars" || len(states) < 5 {
		t.Fatalf("got %q after %d states", second, len(states))
	}
	for _, state := range states {
		for names, want := range map[string]map[string]string{"a b d": first, "b c": second} {
			testkit.Must(0, os.CopyFS(state+names, os.DirFS(state)))
			testkit.Must(Deliver(t.Context(), replacing(state+names, names)))
			if got := shownIn(state + names); !maps.Equal(got, want) {
				t.Errorf("%s became %q, want %q", state, got, want)
			}
		}
	}
}

func TestAnEditDuringARunStands(t *testing.T) {
	for moment := range 6 {
		t.Chdir(t.TempDir())
		testkit.Must(0, os.Mkdir("photos", 0o777))
		for _, name := range strings.Fields("a.jpg b.jpg b.xmp") {
			save("photos/"+name, name)
		}
		testkit.Must(Deliver(t.Context(), replacing("best", "a b")))
		save("photos/b.xmp", "new stars")
		looks := 0
		edit := func() {
			if looks++; looks == moment+1 {
				save("best/top/a.jpg", "my crop")
				save("best/top/b.xmp", "my stars")
			}
		}
		testkit.Must(Deliver(watched{t.Context(), edit}, replacing("best", "b")))
		if got := shownIn("best"); looks > moment && (got["top/a.jpg"] != "my crop" || got["top/b.xmp"] != "my stars") {
			t.Errorf("an edit at moment %d left %q", moment, got)
		}
	}
}

// The fixture has a.jpg with a sidecar, b.jpg that was there already, and c.jpg that was deleted from the folder.
func TestARecordOfVersion1IsRead(t *testing.T) {
	folder := t.TempDir()
	testkit.Must(0, os.CopyFS(folder, os.DirFS("testdata/version1")))
	t.Chdir(folder)
	report := testkit.Must(Deliver(t.Context(), replacing("best", "c")))
	if report.TakenBack != 2 || len(report.Stayed) != 1 || len(report.Deleted) != 1 || len(shownIn("best")) != 1 {
		t.Errorf("got %+v, and %q", report, shownIn("best"))
	}
}
