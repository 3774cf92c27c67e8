package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"facefold"
	"facefold/cmd/facefold/internal/outputs"
	"facefold/internal/testkit"
	"facefold/library"
	"facefold/score"
	"facefold/table"
)

// probe is a command that uses each shared kind of flag, and lists its items.
type probe struct {
	output, save string
	words, tests []string
	scale        *score.Range
	failure      error
}

func (p *probe) run(ctx context.Context, args ...string) outcome {
	var stdout, stderr bytes.Buffer
	a := &app{console: newConsole(&stdout, &stderr)}
	cmd := &cobra.Command{Use: "probe INPUT... [flags]", Args: needArgs}
	var in library.Options
	a.addInputFlags(cmd, &in)
	a.tableFlag(cmd, &p.output, outputs.Suggestions)
	outputFlag(cmd, &p.save, "save", outputs.Model, "", nil)
	describeFlag(cmd, &p.words)
	wordsFlag(cmd, &p.tests, "test", "`FILE...`", anyNumber)
	cmd.Flags().Var(scaleValue{&p.scale}, "scale", "")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		items, err := facefold.Load(cmd.Context(), args, in)
		if err = errors.Join(err, p.failure); err != nil {
			return err
		}
		return a.writeTable(p.output, table.Result{Columns: []table.ResultColumn{{Name: "id", Text: items.IDs}}})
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
		new(probe).run(t.Context(), args...).want(t, statusUsage, want, "facefold probe --help")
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
	photos, faces := testkit.Photos(t, 2)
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
		{statusUsage, "also an input", []string{photos, "--test", "a", input, "--save", "x.csv"}},
		{statusUsage, "part of the input", []string{photos, "--save", filepath.Join(photos, faces[0].Name)}},
		{statusUsage, "both name", []string{input, "-o", "new.csv", "--save", "./new.csv"}},
		{statusFailed, "the folder absent does not exist", []string{"unread", "-o", "absent/new.csv"}},
		{statusDone, "", []string{photos, "--encoder", "pixels", "-o", filepath.Join(photos, "scores.csv")}},
	} {
		new(probe).run(t.Context(), test.args...).want(t, test.status, test.phrase)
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
