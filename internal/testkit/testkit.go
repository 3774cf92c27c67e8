// Package testkit holds what the tests of several packages need.
package testkit

import (
	"encoding/binary"
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"unsafe"

	"github.com/edsrzf/mmap-go"

	"facefold/internal/drawn"
	"facefold/internal/must"
	"facefold/matrix"
)

// Root returns the top folder of the checkout.
func Root() string { return root }

// root is settled before any test changes its folder, since under Wine the source's path has no drive.
var root = func() string {
	_, file, _, _ := runtime.Caller(0)
	return Must(filepath.Abs(filepath.Join(filepath.Dir(file), "..", "..")))
}()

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

// File writes a file of this name in a new temporary folder, and returns its path.
func File(t testing.TB, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	Must(0, os.WriteFile(path, []byte(content), 0o666))
	return path
}

// Photos returns a new folder of small drawn faces, and gives the test a cache of its own.
func Photos(t testing.TB, count int) (folder string, faces []drawn.Face) {
	t.Setenv("FACEFOLD_CACHE", t.TempDir())
	folder, faces = t.TempDir(), drawn.Faces(count, 1)
	Must(0, drawn.Save(folder, faces, 64))
	return folder, faces
}

// Close fails unless got differs from want by at most tolerance times want's largest magnitude.
func Close[T matrix.Float](t testing.TB, what string, got, want []T, tolerance float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s: %d values, want %d", what, len(got), len(want))
	}
	scale := 0.0
	for _, value := range want {
		scale = max(scale, math.Abs(float64(value)))
	}
	for i := range want {
		if !(math.Abs(float64(got[i]-want[i])) <= tolerance*scale) {
			t.Fatalf("%s[%d] = %v, want %v within %g", what, i, got[i], want[i], tolerance*scale)
		}
	}
}

// Random returns a seeded generator.
func Random(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

// Normal returns a matrix of independent standard normal values.
func Normal[T matrix.Float](random *rand.Rand, rows, cols int) matrix.Dense[T] {
	m := matrix.New[T](rows, cols)
	for i := range m.Data {
		m.Data[i] = T(random.NormFloat64())
	}
	return m
}

// Rows copies equally long rows into a matrix.
func Rows[T matrix.Float](rows [][]T) matrix.Dense[T] {
	m := matrix.New[T](len(rows), len(rows[0]))
	for i, row := range rows {
		copy(m.Row(i), row)
	}
	return m
}

// ReadOnly returns a copy of x in a mapped file. Writing to it ends the test's process.
func ReadOnly(t testing.TB, x matrix.F32) matrix.F32 {
	file := Must(os.Create(filepath.Join(t.TempDir(), "view")))
	defer file.Close()
	Must(0, binary.Write(file, binary.NativeEndian, x.Data))
	x.Data = MapFloats(t, file)
	return x
}

// MapFloats maps a file of float32 for reading, until the test ends.
func MapFloats(t testing.TB, file *os.File) []float32 {
	bytes := Must(mmap.Map(file, mmap.RDONLY, 0))
	t.Cleanup(func() { _ = bytes.Unmap() })
	return unsafe.Slice((*float32)(unsafe.Pointer(&bytes[0])), len(bytes)/4)
}
