package photo

import (
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"facefold/internal/testkit"
)

func sourceOf(name string) *Source { return NewSource(read(name), Needs{}) }

// The sides are such that the larger test photos are decoded at several sizes.
var requests = []func(*Source) []any{
	func(s *Source) []any { return results(s.Decode(20)) },
	func(s *Source) []any { return results(s.Skim(4)) },
	func(s *Source) []any { return results(s.RenderQuickly(20)) },
	func(s *Source) []any { return results(s.Preview(16)) },
	func(s *Source) []any {
		img, patches, err := s.Examine(5)
		return []any{img, patches, err}
	},
}

func results[T any](value T, err error) []any { return []any{value, err} }

func TestASourceGivesWhatEachRequestWouldGetAlone(t *testing.T) {
	random := testkit.Random(1)
	names := slices.Concat(
		testkit.Must(filepath.Glob("testdata/*/*")),
		testkit.Must(filepath.Glob("internal/scaledjpeg/testdata/shrunk/*.jpg")))
	for _, name := range names {
		isSlow := strings.HasSuffix(name, ".heic") || strings.HasSuffix(name, ".avif")
		if isSlow && !strings.Contains(name, "thumb") {
			continue
		}
		shared := NewSource(read(name), Needs{Side: 20, ExaminedSide: 5})
		for _, r := range random.Perm(len(requests)) {
			if !reflect.DeepEqual(requests[r](shared), requests[r](sourceOf(name))) {
				t.Errorf("%s: request %d differs", name, r)
			}
		}
	}
}

func TestASourceDecodesOnce(t *testing.T) {
	files := map[string][]byte{"JPEG": testkit.JPEG(testkit.Scene(1, 200, 120), 90), "PNG": read("testdata/picture.png")}
	for name, data := range files {
		source := NewSource(data, Needs{Side: 20, ExaminedSide: 5})
		for _, request := range slices.Backward(requests) {
			request(source)
		}
		if source.Decodings() != 1 {
			t.Errorf("a %s is decoded %d times", name, source.Decodings())
		}
	}
}
