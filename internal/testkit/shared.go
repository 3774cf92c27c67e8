// Package testkit holds what the tests of several packages need.
package testkit

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"facefold/internal/must"
)

// Root returns the top folder of the checkout.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// Shared returns the path of a reference file in the folder "shared" beside
// the checkout. Without it the test is skipped, or fails if
// FACEFOLD_TEST_SHARED is "required".
func Shared(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(Root(), "..", "shared", filepath.FromSlash(name))
	if _, err := os.Stat(path); err != nil {
		if os.Getenv("FACEFOLD_TEST_SHARED") == "required" {
			t.Fatal(err)
		}
		t.Skipf("needs ../shared/%s", name)
	}
	return path
}

// Golden decodes a file of reference values into result.
func Golden(t testing.TB, name string, result any) {
	t.Helper()
	data := Must(os.ReadFile(Shared(t, "golden/"+name)))
	if err := json.Unmarshal(data, result); err != nil {
		t.Fatal(err)
	}
}

// Slow skips a test that downloads weights or runs for long, unless
// FACEFOLD_TEST_SLOW is set, as it is in CI.
func Slow(t testing.TB) {
	t.Helper()
	if os.Getenv("FACEFOLD_TEST_SLOW") == "" {
		t.Skip("slow: set FACEFOLD_TEST_SLOW=1")
	}
}

// Must returns the value of a call that the test needs to succeed.
func Must[T any](value T, err error) T { return must.Get(value, err) }
