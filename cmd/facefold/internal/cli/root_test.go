package cli

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"facefold"
	"facefold/cmd/facefold/internal/tasks"
	"facefold/internal/testkit"
	"facefold/library"
	"facefold/score"
	"facefold/table"
)

// probe is a command that uses each shared kind of flag, and lists its items.
type probe struct {
	words, tests []string
	scale        *score.Range
}

func (p *probe) run(ctx context.Context, args ...string) outcome {
	var stdout, stderr bytes.Buffer
	a := newApp(&stdout, &stderr)
	cmd := &cobra.Command{Use: "probe INPUT... [flags]", Args: needArgs}
	var options library.Options
	addInputFlags(cmd, &options)
	describeFlag(cmd, &p.words)
	wordsFlag(cmd, &p.tests, "test", "`FILE...`", anyNumber)
	cmd.Flags().Var(scaleValue{&p.scale}, "scale", "")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		lib, err := a.runner.Open(cmd.Context(), tasks.InputsAt(args...), options)
		if err != nil {
			return err
		}
		items, err := lib.Features(cmd.Context())
		if err != nil {
			return err
		}
		return table.Result{Columns: []table.ResultColumn{table.IDs("id", items.IDs)}}.WriteCSV(a.stdout)
	}
	status := a.run(ctx, append([]string{"probe"}, args...), []*cobra.Command{cmd})
	return outcome{stdout.String(), stderr.String(), status}
}

func TestWrongUsageHasItsOwnStatus(t *testing.T) {
	for want, args := range map[string][]string{
		"INPUT is missing":        {},
		"unknown flag":            {"x", "--bogus"},
		"use one of none, face":   {"x", "--crop", "head"},
		"unknown encoder":         {"x", "--encoder", "clip"},
		"as in 1,5":               {"x", "--scale", "5,1"},
		".parquet":                {"x", "-o", "scores.doc"},
		`followed by "HIGH" "LOW`: {"x", "--describe", "smiling", "-o", "s.csv"},
	} {
		run(t, append([]string{"suggest"}, args...)...).want(t, statusUsage, want, "facefold suggest --help")
	}
	new(probe).run(t.Context(), "absent").want(t, statusFailed, "absent")
}

func TestFlagsTakeSeveralWords(t *testing.T) {
	features := testkit.File(t, "x.csv", "id,a,b\np,1,2\nq,3,4\n")
	var p probe
	got := p.run(t.Context(), "--describe", "old", "very, young", features, "--describe=a", "b", "--test", "one", "two", "--scale", "-3,3").want(t, statusDone)
	if state, want := fmt.Sprintf("%q %q %v", p.words, p.tests, *p.scale), `["old" "very, young" "a" "b"] ["one" "two"] {-3 3}`; state != want {
		t.Errorf("got %s, want %s", state, want)
	}
	if ids := got.columns()["id"]; !slices.Equal(ids, []string{"p", "q"}) {
		t.Errorf("ids %q", ids)
	}
}

func TestOutputsAreCheckedBeforeTheWork(t *testing.T) {
	photos, faces := testkit.Photos(t, 6)
	ratings := testkit.File(t, "ratings.csv", "rating\n1\n2\n3\n4\n5\n6\n")
	input := testkit.File(t, "x.csv", "id,a\np,1\n")
	t.Chdir(filepath.Dir(input))
	if err := os.Link(input, "link.csv"); err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		status int
		phrase string
		args   []string
	}{
		{statusUsage, "also an input", []string{input, "-o", "x.csv"}},
		{statusUsage, "also an input", []string{input, "-o", "link.csv"}},
		{statusUsage, "also an input", []string{photos, "--group", input, "--save", "x.csv"}},
		{statusUsage, "part of the input", []string{photos, "--save", filepath.Join(photos, faces[0].Name)}},
		{statusUsage, "both name", []string{input, "-o", "new.csv", "--save", "./new.csv"}},
		{statusFailed, "the folder absent does not exist", []string{"unread", "-o", "absent/new.csv"}},
		{statusDone, "", []string{photos, "--encoder", "pixels", "-o", filepath.Join(photos, "scores.csv")}},
	} {
		run(t, append([]string{"score", "--ratings", ratings}, test.args...)...).want(t, test.status, test.phrase)
	}
	if got := string(testkit.Must(os.ReadFile(input))); got != "id,a\np,1\n" {
		t.Errorf("the input became %q", got)
	}
}

func TestAnUnreadablePhotoIsReportedWithoutItsEscapes(t *testing.T) {
	photos, _ := testkit.Photos(t, 2)
	if err := os.WriteFile(filepath.Join(photos, "\x1b[2Jbad.jpg"), nil, 0o666); err != nil {
		t.Skip(err) // Windows allows no such name
	}
	got := new(probe).run(t.Context(), photos, "--encoder", "pixels").want(t, statusDone, "No features for 1 item:", `\x1b[2Jbad.jpg`)
	if len(got.columns()["id"]) != 3 {
		t.Errorf("a row was dropped:\n%s", got.stdout)
	}
}

func TestTerminalOutputIsInertHoweverItIsSplit(t *testing.T) {
	const text, want = "é\u009b\r\u202e\xff\t한\nend\x1b", `é\u009b\r\u202e\xff` + "\t한\nend" + `\x1b`
	for cut := range len(text) {
		var shown strings.Builder
		c := console{stdout: &inertWriter{to: &shown}}
		fmt.Fprint(c.stdout, text[:cut])
		fmt.Fprint(c.stdout, text[cut:])
		if err := c.finish(); err != nil || shown.String() != want {
			t.Fatalf("cut at %d: got %q and %v, want %q", cut, shown.String(), err, want)
		}
	}
}

func TestAnInterruptionSaysSo(t *testing.T) {
	photos, _ := testkit.Photos(t, 2)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	new(probe).run(ctx, photos, "--encoder", "pixels").want(t, statusFailed, "interrupted")
}

func TestVersionAndHelp(t *testing.T) {
	if got := mustRun(t, "--version").stdout; !strings.HasPrefix(got, "facefold "+facefold.Version+" (") {
		t.Errorf("--version gave %q", got)
	}
	for _, cmd := range newApp(io.Discard, io.Discard).commands() {
		if !strings.Contains(mustRun(t, cmd.Name(), "--help").stdout, "Examples:\n  facefold ") {
			t.Errorf("the help of %s has no example", cmd.Name())
		}
	}
}

func TestTheHelpHasTheEverydayFlagsFirst(t *testing.T) {
	help := mustRun(t, "score", "--help").stdout
	_, flags, _ := strings.Cut(help, "\nFlags:\n")
	everyday, rest, _ := strings.Cut(flags, "\n\n")
	areFew := strings.Count(everyday, "\n") <= 15
	if !strings.Contains(everyday, "--ratings") || !areFew || !strings.Contains(rest, "--beta") {
		t.Errorf("the help is\n%s", help)
	}
}

func TestAMistypedFolderIsNamedBeforeWhatItsProjectWouldSupply(t *testing.T) {
	for _, command := range []string{"score", "audit", "stars", "names"} {
		run(t, command, "no-such-folder").want(t, statusUsage, "no-such-folder does not exist")
	}
}
