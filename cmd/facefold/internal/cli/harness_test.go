package cli

import (
	"bytes"
	"encoding/csv"
	"strings"
	"testing"

	"facefold/internal/testkit"
	"facefold/internal/testkit/owncache"
)

func TestMain(m *testing.M) {
	defer owncache.Use()()
	m.Run()
}

// outcome is what a command line gave.
type outcome struct {
	stdout, stderr string
	status         int
}

// run carries out a command line in this process.
func run(t testing.TB, args ...string) outcome {
	t.Helper()
	var stdout, stderr bytes.Buffer
	status := Run(t.Context(), args, &stdout, &stderr)
	return outcome{stdout.String(), stderr.String(), status}
}

// mustRun is [run] for a command line that has to succeed.
func mustRun(t testing.TB, args ...string) outcome {
	t.Helper()
	return run(t, args...).want(t, statusDone)
}

// want fails the test unless the command ended with this status and said each phrase on stderr.
func (o outcome) want(t testing.TB, status int, phrases ...string) outcome {
	t.Helper()
	if o.status != status {
		t.Fatalf("status %d, want %d; stderr:\n%s", o.status, status, o.stderr)
	}
	for _, phrase := range phrases {
		if !strings.Contains(o.stderr, phrase) {
			t.Fatalf("stderr lacks %q:\n%s", phrase, o.stderr)
		}
	}
	return o
}

// columns parses stdout as CSV, and returns each column under its name.
func (o outcome) columns() map[string][]string {
	records := testkit.Must(csv.NewReader(strings.NewReader(o.stdout)).ReadAll())
	columns := map[string][]string{}
	for _, record := range records[1:] {
		for i, name := range records[0] {
			columns[name] = append(columns[name], record[i])
		}
	}
	return columns
}
