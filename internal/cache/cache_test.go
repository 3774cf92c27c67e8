package cache

import (
	"os"
	"slices"
	"testing"

	"facefold/internal/testkit"
)

// eachDamage cuts the file short, and flips a bit of it, at every place in turn.
func eachDamage(t *testing.T, path string, isRead func() bool) {
	whole := testkit.Must(os.ReadFile(path))
	for i := range whole {
		flipped := slices.Clone(whole)
		flipped[i] ^= 1
		for _, damaged := range [][]byte{whole[:i], flipped} {
			if err := os.WriteFile(path, damaged, 0o600); err != nil || isRead() {
				t.Fatalf("damage at byte %d went unnoticed (%v)", i, err)
			}
		}
	}
}

func TestEntryIsReadOnlyWhole(t *testing.T) {
	t.Setenv("FACEFOLD_CACHE", t.TempDir())
	entry := Axes.Entry("recipe", []byte("input"))
	values := []float32{1, 0, -2.5}
	for range 2 { // the second time over the damaged files
		if err := entry.Write(values); err != nil {
			t.Fatal(err)
		}
		if !slices.Equal(entry.Read(), values) {
			t.Fatalf("read %v", entry.Read())
		}
		eachDamage(t, testkit.Must(entry.path()), func() bool { return entry.Read() != nil })
	}
	if entry == Axes.Entry("recipei", []byte("nput")) {
		t.Error("two keys name one entry")
	}
}

func TestLargeFileIsMappedOnlyWhole(t *testing.T) {
	t.Setenv("FACEFOLD_CACHE", t.TempDir())
	if err := Weights.WriteLarge("w", []byte("weights")); err != nil {
		t.Fatal(err)
	}
	isRead := func() bool {
		mapped, ok := Weights.MapLarge("w")
		defer mapped.Close()
		if ok && string(mapped.Bytes) != "weights" {
			t.Errorf("read %q", mapped.Bytes)
		}
		return ok
	}
	if !isRead() {
		t.Fatal("not read back")
	}
	eachDamage(t, testkit.Must(Weights.Path("w")), isRead)
}
