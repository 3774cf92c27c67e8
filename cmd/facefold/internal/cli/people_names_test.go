package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"facefold/internal/testkit"
	"facefold/library/project"
)

// facesOfTwelve writes features as SFace might give them, of three faces a person.
func facesOfTwelve(t *testing.T) string {
	const people, columns = 12, 128
	looks := testkit.Normal[float32](testkit.Random(1), people, columns)
	noise := testkit.Normal[float32](testkit.Random(2), 3*people, columns)
	var text strings.Builder
	for face := range noise.Rows {
		fmt.Fprintf(&text, "%02d.jpg", face)
		for j, look := range looks.Row(face / 3) {
			fmt.Fprint(&text, ",", look+0.5*noise.Row(face)[j])
		}
		text.WriteString("\n")
	}
	return testkit.File(t, "sface.csv", text.String())
}

func TestReplacingOneLabelChangesNoOther(t *testing.T) {
	labels := mustRun(t, "people", facesOfTwelve(t)).columns()["person"]
	if labels[0] != "unnamed-01" || labels[35] != "unnamed-12" {
		t.Errorf("the labels are %q", labels)
	}
}

func TestPeopleStartsFromNames(t *testing.T) {
	features := facesOfTwelve(t)
	// Nan has two looks. The number was facefold's, and binds nobody.
	names := testkit.File(t, "names.csv",
		"id,name\n00.jpg,Nan\n03.jpg,Nan\n06.jpg,unnamed-3\n09.jpg,unnamed-3\n12.jpg,NaN\n"+
			"15.jpg,Unknown\n18.jpg,?\n21.jpg,unnamed 2\n")
	first := mustRun(t, "people", features, "--by", names)
	found := first.columns()
	labels := found["person"]
	nans := slices.Repeat([]string{"Nan"}, 6)
	if !slices.Equal(labels[:6], nans) || labels[6] == labels[9] || labels[12] != "unnamed-03" {
		t.Fatalf("the labels are %q", labels)
	}
	if found["note"][0] != "" || found["note"][1] != "named after its group" {
		t.Errorf("the notes are %q", found["note"])
	}

	// A guess does not come back as a person's.
	table := testkit.File(t, "faces.csv", first.stdout)
	if again := mustRun(t, "people", features, "--by", table); again.stdout != first.stdout {
		t.Errorf("the second table is\n%s", again.stdout)
	}
	gallery := filepath.Join(t.TempDir(), "people.gallery")
	run(t, "enroll", gallery, features, "--by", table).want(t, statusDone, "2 photos of 1 person", "marks a guess")
	run(t, "people", features, "--by", table, "-o", table, "--force").want(t, statusUsage, "faces.csv")
}

func TestGuessesInAProjectAreNotConfirmed(t *testing.T) {
	features, folder := facesOfTwelve(t), filepath.Join(t.TempDir(), "facefold")
	testkit.Must(project.Create(t.Context(), folder, project.Settings{}))
	first := mustRun(t, "people", features, "--by", testkit.File(t, "names.csv", "id,name\n00.jpg,Nan\n"))
	write(project.Names.In(folder), first.stdout)
	if again := mustRun(t, "people", features, "--project", folder); again.stdout != first.stdout {
		t.Errorf("the second table is\n%s", again.stdout)
	}
	enroll := []string{"enroll", filepath.Join(t.TempDir(), "people.gallery"), features, "--project", folder}
	run(t, enroll...).want(t, statusDone, "1 photo of 1 person", "marks a guess")
	write(project.Names.In(folder), "id,person,best_match\n00.jpg,Nan,Nan\n")
	run(t, enroll...).want(t, statusFailed, "guesses", "best_match")
}

func TestOneNameOnTwoFacesOfAPhotoIsReported(t *testing.T) {
	text := string(testkit.Must(os.ReadFile(facesOfTwelve(t))))
	text = strings.NewReplacer("00.jpg", "party.jpg#1", "01.jpg", "party.jpg#2").Replace(text)
	features := testkit.File(t, "sface.csv", text)
	names := testkit.File(t, "names.csv", "id,name\nparty.jpg#1,Ann\nparty.jpg#2,Ann\n02.jpg,Ann\n")
	const report = `party.jpg#1, party.jpg#2: "Ann"`
	run(t, "people", features, "--by", names).want(t, statusDone, report)
	gallery := filepath.Join(t.TempDir(), "people.gallery")
	run(t, "enroll", gallery, features, "--by", names).want(t, statusDone, report, "3 photos")
	notes := mustRun(t, "identify", gallery, features).columns()["note"]
	if !strings.Contains(notes[0], "another face") || notes[1] != notes[0] || notes[2] != "" {
		t.Errorf("the notes are %q", notes)
	}
}
