package testkit

import (
	"strings"
	"testing"
)

// Check compares a result with want. A want that starts with "error: " lists phrases of the error, between "…".
func Check(t testing.TB, want string, got func() string, err error) {
	t.Helper()
	phrases, wantError := strings.CutPrefix(want, "error: ")
	switch {
	case err == nil && got() != want:
		t.Errorf("got  %s\nwant %s", got(), want)
	case err != nil && !wantError:
		t.Errorf("got  error: %v\nwant %s", err, want)
	case err != nil:
		for phrase := range strings.SplitSeq(phrases, "…") {
			if !strings.Contains(err.Error(), phrase) {
				t.Errorf("the error lacks %q: %v", phrase, err)
			}
		}
	}
}
